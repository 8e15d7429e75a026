"""Merge what two branches wrote, and widen a term that has grown large to its default and its variables.

Without widening, a chain of values that each build on the last would cost the square of its length.
"""

from __future__ import annotations

from collections.abc import Container, Iterable

from sphinx_configdoc.model import limits

from ..state import Journal, State
from ..values import operations
from ..values.objects import Import
from ..values.queries import choose, leaves, parts_of, reachable
from ..values.terms import (
    MUTABLE,
    Alternatives,
    Apply,
    Choice,
    Concealed,
    Label,
    Object,
    OpaqueCall,
    Term,
    Unknown,
    Value,
    Variable,
)
from .solver import RaisesError, Solver, UnsettledError

#: The contents of a container that can still be changed in place.
_LIVE = (Alternatives, *MUTABLE)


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
    if not _is_large(state, term) or operations.may_be_mutable(term):
        return term
    if any(isinstance(leaf, Object | Import | Unknown) and type(leaf) is not _Widened for leaf in leaves(term)):
        return term  # it may be an object, whose identity has to be kept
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


def _is_large(state: State, term: Term) -> bool:
    for count, item in enumerate(reachable([term], parts_of), 1):
        if count % 16 == 0:
            state.spend(1)
        if count > limits.TERM_SIZE or type(item) is _Widened:
            return True
    return False


def _widen(state: State, value: Value) -> _Widened:
    kept: dict[object, Value] = {}
    items = list(reachable([value], _parts_to_widen))
    state.spend(len(items) // 4)
    for item in items:
        if isinstance(item, _Widened):
            kept |= item.kept
        elif isinstance(item, Variable):
            kept.setdefault((item.name, item.incidental), item)
        elif isinstance(item, Concealed):
            kept.setdefault(Concealed, Concealed())
        elif isinstance(item, OpaqueCall):
            kept.setdefault(item.maker, OpaqueCall((), item.maker))
        elif isinstance(item, Object):
            kept[id(item)] = item
    return _Widened(kept)


def _parts_to_widen(value: Value) -> Iterable[Value]:
    """Return the parts to search. A term that was widened before already holds all that lies behind it."""
    if is_widened(value) and isinstance(value.otherwise, _Widened):
        return value.then, value.otherwise
    return () if isinstance(value, _Widened) else parts_of(value)


def invalidate_writes(state: State, journal: Journal, because: tuple[Value, ...] = ()) -> None:
    """Make all that a trial wrote unknown."""
    for write in journal.writes.values():
        unknown = Unknown((write.before, write.after, *because))
        is_name = write.name is not None
        state.rewrite(write, unknown)
        state.share(unknown if is_name else write.holder, [write.before, write.after], outermost=is_name)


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
        elif type(one) is dict and type(other) is dict and list(one) == list(other):
            merged = {item: choose(test, one[item], other[item], label) for item in one}
        else:
            merged = _merge_contents(state, write.holder, Alternatives(test, one, other, label), writes)
        state.rewrite(write, merged)


def _merge_contents(
    state: State, holder: Value, choice: Alternatives, written: Container[tuple[int, str | None]]
) -> Term:
    """Let each side of a changed container go on as one of its own; or if there would be too many, freeze them."""
    sides = [choice.then, choice.otherwise]
    live = [side for side in sides if isinstance(side, _LIVE)]
    inner = state.mutables_in(live, outermost=False)
    has_parts = isinstance(holder, dict) or any(isinstance(part, MUTABLE) for part in inner)
    _, generation = state.generations.get(id(holder), (None, 0))
    is_small = generation < limits.CONTAINER_BRANCHES and len(leaves(choice)) <= 2**limits.CONTAINER_BRANCHES
    if has_parts and is_small and len(live) == len(sides) and not state.has_aliases(holder):
        state.generations |= {id(side): (state.fresh(side), generation + 1) for side in sides}
        return choice
    inner += [leaf for side in live if isinstance(side, Alternatives) for leaf in leaves(side)]
    state.relate(holder, inner)
    then, otherwise = [state.freeze(side) if isinstance(side, _LIVE) else side for side in sides]
    if any((id(part), None) in written for part in inner):  # the copies would miss these changes
        return Unknown((choice.test, then, otherwise))
    return Choice(choice.test, then, otherwise, choice.label)
