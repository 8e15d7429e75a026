"""Bring what trials wrote back into the state: as choices after a branch, or as unknown values."""

from __future__ import annotations

from collections.abc import Container

from .answers.abridging import abridged
from .journal import Journal
from .state import State
from .values.queries import choose, leaves
from .values.terms import MUTABLE, Alternatives, Choice, Label, Term, Unknown, Value

#: Each branch that changes a container doubles its alternatives. After so many, its contents become one term.
_MOST_GENERATIONS = 4
_MOST_ALTERNATIVES = 16


def blur(state: State, journal: Journal, because: tuple[Value, ...] = ()) -> None:
    """Make all that a trial wrote unknown."""
    for write in journal.writes.values():
        unknown = Unknown((write.before, write.after, *because))
        is_name = write.name is not None
        held = state.mutables_in([write.before, write.after], outermost=is_name)
        state.rewrite(write, unknown)
        state.relate(unknown if is_name else write.holder, [part for part in held if _leads_to_container(state, part)])


def _leads_to_container(state: State, value: Value) -> bool:
    return isinstance(value, MUTABLE) or state.has_kin(value)


def merge(state: State, test: Value, then: Journal, otherwise: Journal, label: Label | None) -> None:
    """Write what two trials wrote, as choices by the test."""
    writes = {**otherwise.writes, **then.writes}
    for key, write in writes.items():
        one = then.writes[key].after if key in then.writes else write.before
        other = otherwise.writes[key].after if key in otherwise.writes else write.before
        if write.name is not None:
            merged = choose(test, one, other, label)
            if isinstance(merged, Choice) and write.holder.born < 0:  # a module's name
                merged = abridged(state, merged)
        elif _have_same_keys(one, other):
            merged = {item: choose(test, one[item], other[item], label) for item in one}
        else:
            merged = _merge_contents(state, write.holder, Alternatives(test, one, other, label), writes)
        state.rewrite(write, merged)


def _have_same_keys(one: Value, other: Value) -> bool:
    return type(one) is dict and type(other) is dict and list(one) == list(other)


def _merge_contents(
    state: State, holder: Value, choice: Alternatives, written: Container[tuple[int, str | None]]
) -> Term:
    sides = [choice.then, choice.otherwise]
    live = list(filter(_is_live, sides))
    inner = state.mutables_in(live, outermost=False)
    has_parts = isinstance(holder, dict) or any(isinstance(part, MUTABLE) for part in inner)
    if has_parts and len(live) == len(sides) and _keep_apart(state, holder, choice):
        return choice
    for side in live:
        if isinstance(side, Alternatives):
            inner += leaves(side)
    state.relate(holder, inner)
    has_changed_parts = any((id(part), None) in written for part in inner)
    return _frozen(state, choice, has_changed_parts)


def _is_live(contents: Value) -> bool:
    return isinstance(contents, (Alternatives, *MUTABLE))


def _frozen(state: State, choice: Alternatives, has_changed_parts: bool) -> Term:
    then, otherwise = [state.freeze(side) if _is_live(side) else side for side in (choice.then, choice.otherwise)]
    if has_changed_parts:  # the copies would miss these changes
        return Unknown((choice.test, then, otherwise))
    return Choice(choice.test, then, otherwise, choice.label)


def _keep_apart(state: State, holder: Value, choice: Alternatives) -> bool:
    """Let each side go on as a container of its own, unless there would be too many."""
    _, generation = state.generations.get(id(holder), (None, 0))
    if generation >= _MOST_GENERATIONS or len(leaves(choice)) > _MOST_ALTERNATIVES or state.has_kin(holder):
        return False
    for side in (choice.then, choice.otherwise):
        state.generations[id(side)] = state.fresh(side), generation + 1
    return True
