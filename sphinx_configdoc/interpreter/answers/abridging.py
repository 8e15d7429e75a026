"""Keep terms small. Where each value builds on the last, the work would else grow with the square of their number."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sphinx_configdoc.model import limits

from ..pure.mutability import may_be_mutable
from ..values.objects import Import, OpaqueCall
from ..values.queries import children, leaves, terms_in
from ..values.terms import SCALARS, Apply, Choice, Concealed, Object, Term, Unknown, Value, Variable
from .solver import RaisesError, Solver, UnsettledError

if TYPE_CHECKING:
    from ..state import State


class _Digest(Unknown):
    """Stands for a large term, of which it keeps the variables and the marks of hidden values."""

    __slots__ = ("kept",)

    def __init__(self, kept: dict[object, Value]) -> None:
        super().__init__(tuple(kept.values()))
        #: The inputs by what tells them apart, so that a later digest takes them over at once.
        self.kept = kept


class _DefaultSolver(Solver):
    """With no variable set, it need not ask for each one of an abridged term."""

    def _solve_choice(self, choice: Choice) -> Value:
        return self._solve(choice.then) if is_abridged(choice) else super()._solve_choice(choice)


def abridged(state: State, term: Term) -> Value:
    """The term itself; or if it is large, one that keeps only its default and what it depends on."""
    if not _is_large(state, term) or may_be_mutable(term) or any(map(_has_identity, leaves(term))):
        return term
    term = state.freeze(term)
    digest = _digest(state, term)
    try:
        default = _DefaultSolver({}).solve(term)
    except RaisesError as raised:
        default = raised.failure
    except UnsettledError:
        return digest
    variables = [part for part in digest.inputs if isinstance(part, Variable)]
    return Choice(Apply(all_unset, tuple(variables)), default, digest)


def abridged_input(state: State, value: Value) -> Value:
    """Return the value frozen, as the input of an unknown one."""
    value = state.freeze(value)
    return _digest(state, value) if isinstance(value, Term) and _is_large(state, value) else value


def is_abridged(value: Value) -> bool:
    """Whether the value keeps nothing of its variables but their names."""
    return isinstance(value, Choice) and isinstance(value.test, Apply) and value.test.function is all_unset


def all_unset(*texts: Value) -> bool:
    """Whether none of the variables is set."""
    return all(text is None for text in texts)


def _has_identity(leaf: Value) -> bool:
    return isinstance(leaf, Object | Import) or (isinstance(leaf, Unknown) and not isinstance(leaf, _Digest))


def _is_large(state: State, term: Term) -> bool:
    seen = set()
    pending: list[Value] = [term]
    while pending:
        item = pending.pop()
        if type(item) in SCALARS or id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, _Digest) or len(seen) > limits.TERM_SIZE:
            break
        pending += item.parts() if isinstance(item, Term) else children(item)
    state.spend(len(seen) // 16)
    return isinstance(item, _Digest) or len(seen) > limits.TERM_SIZE


def _digest(state: State, value: Value) -> _Digest:
    kept: dict[object, Value] = {}
    terms = list(terms_in(value, _parts_to_digest))
    state.spend(len(terms) // 4)
    for term in terms:
        if isinstance(term, _Digest):
            kept |= term.kept
        elif isinstance(term, Variable):
            kept.setdefault((term.name, term.incidental), term)
        elif isinstance(term, Concealed):
            kept.setdefault(Concealed, Concealed())
        elif isinstance(term, OpaqueCall):
            kept.setdefault(term.maker, OpaqueCall((), term.maker))
        kept |= {id(part): part for part in _parts_to_digest(term) if isinstance(part, Object)}
    return _Digest(kept)


def _parts_to_digest(term: Term) -> Iterable[Value]:
    """An earlier digest has all that lies behind it, the variables of the test before it included."""
    if isinstance(term, _Digest):
        return ()
    if isinstance(term, Choice) and is_abridged(term) and isinstance(term.otherwise, _Digest):
        return term.then, term.otherwise
    return term.parts()
