"""Widen a term that has grown large to its default and its variables.

Without widening, a chain of values that each build on the last would cost the square of its length.
"""

from collections.abc import Iterable

from sphinx_configdoc.model import limits

from ..state import State
from ..values import operations
from ..values.objects import Import
from ..values.queries import leaves, parts_of, reachable
from ..values.terms import Apply, Choice, Concealed, Object, OpaqueCall, Term, Unknown, Value, Variable
from .solver import RaisesError, Solver, UnsettledError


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
        if count % 8 == 0:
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
