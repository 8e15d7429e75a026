"""Merge what two branches wrote, and widen a term that has grown large to its default and its variables.

Without widening, a chain of values that each build on the last would cost the square of its length.
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from typing import TYPE_CHECKING

from sphinx_configdoc.model import limits

from ..state import Journal, State
from ..values.compute import may_be_mutable
from ..values.objects import Import, OpaqueCall
from ..values.queries import children, choose, leaves, terms_in
from ..values.terms import (
    MUTABLE,
    SCALARS,
    Alternatives,
    Apply,
    Choice,
    Concealed,
    Label,
    Object,
    Term,
    Unknown,
    Value,
    Variable,
)
from .solver import RaisesError, Solver, UnsettledError

if TYPE_CHECKING:
    from ..state import State


class _Widened(Unknown):
    """Stands for a large term, of which it keeps the variables and the marks of hidden values."""

    __slots__ = ("kept",)

    def __init__(self, kept: dict[object, Value]) -> None:
        super().__init__(tuple(kept.values()))
        #: The inputs by what tells them apart, so that a later one takes them over at once.
        self.kept = kept


class _DefaultSolver(Solver):
    """With no variable set, it need not ask for each one of a widened term."""

    def _solve_choice(self, choice: Choice) -> Value:
        return self._solve(choice.then) if is_widened(choice) else super()._solve_choice(choice)


def widened(state: State, term: Term) -> Value:
    """Return the term itself; or if it is large, one that keeps only its default and what it depends on."""
    if not _is_large(state, term) or may_be_mutable(term) or any(map(_has_identity, leaves(term))):
        return term
    term = state.freeze(term)
    summary = _widen(state, term)
    try:
        default = _DefaultSolver({}).solve(term)
    except RaisesError as raised:
        default = raised.failure
    except UnsettledError:
        return summary
    variables = [part for part in summary.inputs if isinstance(part, Variable)]
    return Choice(Apply(all_unset, tuple(variables)), default, summary)


def widened_input(state: State, value: Value) -> Value:
    """Return the value frozen, as the input of an unknown one."""
    value = state.freeze(value)
    return _widen(state, value) if isinstance(value, Term) and _is_large(state, value) else value


def is_widened(value: Value) -> bool:
    """Tell whether the value keeps nothing of its variables but their names."""
    return isinstance(value, Choice) and isinstance(value.test, Apply) and value.test.function is all_unset


def all_unset(*texts: Value) -> bool:
    """Tell whether none of the variables is set."""
    return all(text is None for text in texts)


def _has_identity(leaf: Value) -> bool:
    return isinstance(leaf, Object | Import) or (isinstance(leaf, Unknown) and not isinstance(leaf, _Widened))


def _is_large(state: State, term: Term) -> bool:
    seen = set()
    pending: list[Value] = [term]
    while pending:
        item = pending.pop()
        if type(item) in SCALARS or id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, _Widened) or len(seen) > limits.TERM_SIZE:
            break
        pending += item.parts() if isinstance(item, Term) else children(item)
    state.spend(len(seen) // 16)
    return isinstance(item, _Widened) or len(seen) > limits.TERM_SIZE


def _widen(state: State, value: Value) -> _Widened:
    kept: dict[object, Value] = {}
    terms = list(terms_in(value, _parts_to_widen))
    state.spend(len(terms) // 4)
    for term in terms:
        if isinstance(term, _Widened):
            kept |= term.kept
        elif isinstance(term, Variable):
            kept.setdefault((term.name, term.incidental), term)
        elif isinstance(term, Concealed):
            kept.setdefault(Concealed, Concealed())
        elif isinstance(term, OpaqueCall):
            kept.setdefault(term.maker, OpaqueCall((), term.maker))
        kept |= {id(part): part for part in _parts_to_widen(term) if isinstance(part, Object)}
    return _Widened(kept)


def _parts_to_widen(term: Term) -> Iterable[Value]:
    """Return the parts to search. A term that was widened before already holds all that lies behind it."""
    if isinstance(term, _Widened):
        return ()
    if isinstance(term, Choice) and is_widened(term) and isinstance(term.otherwise, _Widened):
        return term.then, term.otherwise
    return term.parts()


def invalidate_writes(state: State, journal: Journal, because: tuple[Value, ...] = ()) -> None:
    """Make all that a trial wrote unknown."""
    for write in journal.writes.values():
        unknown = Unknown((write.before, write.after, *because))
        is_name = write.name is not None
        held = state.mutables_in([write.before, write.after], outermost=is_name)
        state.rewrite(write, unknown)
        state.relate(unknown if is_name else write.holder, [part for part in held if _leads_to_container(state, part)])


def _leads_to_container(state: State, value: Value) -> bool:
    return isinstance(value, MUTABLE) or state.has_aliases(value)


def merge(state: State, test: Value, then: Journal, otherwise: Journal, label: Label | None) -> None:
    """Write what two trials wrote, as choices by the test."""
    writes = {**otherwise.writes, **then.writes}
    for key, write in writes.items():
        one = then.writes[key].after if key in then.writes else write.before
        other = otherwise.writes[key].after if key in otherwise.writes else write.before
        if write.name is not None:
            merged = choose(test, one, other, label)
            if isinstance(merged, Choice) and write.holder.born < 0:  # a module's name
                merged = widened(state, merged)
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
    if (
        generation >= limits.CONTAINER_BRANCHES
        or len(leaves(choice)) > limits.CONTAINER_ALTERNATIVES
        or state.has_aliases(holder)
    ):
        return False
    for side in (choice.then, choice.otherwise):
        state.generations[id(side)] = state.fresh(side), generation + 1
    return True
