"""Which functions, instances and other objects a value holds, or may turn out to be."""

from __future__ import annotations

from collections.abc import Iterable

from .pure import tables
from .state import State
from .values.objects import External, Generic, Import, Member, Stream
from .values.queries import children
from .values.terms import SCALARS, Apply, Choice, Object, Signal, Term, Value

_INERT = (External, Generic, Member, Signal)


class Reach:
    """Finds the objects in values. What went into a term never changes, so each is searched once."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._found: dict[int, tuple[Term, list[Object]]] = {}

    def held_by(self, values: Iterable[Value]) -> list[Object]:
        """The objects that the values are or contain, in any environment."""
        return [item for item in self._search(values, into_terms=False) if isinstance(item, Object)]

    def behind(self, values: Iterable[Value]) -> list[Object]:
        """The objects that went into the terms among and inside the values."""
        found: dict[int, Object] = {}
        for term in self._search(values, into_terms=False):
            if isinstance(term, Term):
                if id(term) not in self._found:
                    self._found[id(term)] = term, self._search([term], into_terms=True)
                found |= {id(thing): thing for thing in self._found[id(term)][1]}
        self._state.spend(len(found) // 16)
        return list(found.values())

    def _search(self, values: Iterable[Value], into_terms: bool) -> list[Value]:
        found = []
        seen = set()
        pending = list(values)
        while pending:
            item = pending.pop()
            if type(item) in SCALARS or isinstance(item, _INERT) or id(item) in seen:
                continue
            seen.add(id(item))
            inside = self._inside(item, into_terms)
            if inside is None:
                found.append(item)
            else:
                pending += inside
        self._state.spend(len(seen) // 16)
        return found

    def _inside(self, item: Value, into_terms: bool) -> Iterable[Value] | None:
        """What to search next; None for something that is itself a find."""
        if isinstance(item, Import):
            return [item.value]
        if isinstance(item, Stream):
            return item.items
        if isinstance(item, Choice):
            return item.then, item.otherwise
        if isinstance(item, Term):
            return self._inputs_of(item) if into_terms else None
        if isinstance(item, Object):
            return None
        if self._state.is_replaced(item):
            return (*children(item), self._state.contents(item))
        return children(item)

    def _inputs_of(self, term: Term) -> Iterable[Value]:
        if id(term) in self._found:
            return self._found[id(term)][1]
        if isinstance(term, Apply) and term.function in tables.SCALAR_RESULT:
            return ()
        return term.parts()
