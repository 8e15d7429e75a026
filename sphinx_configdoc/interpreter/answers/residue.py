"""What is left of a value once one variable has a text, whatever the others have.

Every text falls into one of a few cases: those that the code singles out, and all the rest. So what holds in each
case is proved for every text.
"""

from __future__ import annotations

import operator

from ..pure import operations
from ..values.literals import literal
from ..values.queries import children
from ..values.terms import SCALARS, Apply, Choice, Term, Value, Variable
from .probe import OtherText, Prober, Speller
from .solver import RaisesError, Solver, UnsettledError

_MOST_CASES = 64


def has_no_effect(value: Value, name: str) -> bool:
    """Whether the frozen value is proved to be the same for every text that the code does not reject."""
    residues = _Residues(value)
    try:
        unset = residues.under(Solver({name: None}))
        others = {residues.under(Solver({name: ""})), *residues.for_every_text(name)}
        return others <= {unset, residues.raising}
    except (UnsettledError, RecursionError):
        return False


def still_consulted(value: Value, name: str) -> set[str] | None:
    """The other variables that may matter once this one has some non-empty text; None if that is not known."""
    residues = _Residues(value)
    try:
        return {other for residue in residues.for_every_text(name) for other in residues.variables[residue]}
    except (UnsettledError, RecursionError):
        return None


class _Residues:
    """Simplifies one value under several solvers. A residue is a number, the same for two that are built alike."""

    def __init__(self, value: Value) -> None:
        self._value = value
        self._numbers: dict[object, int] = {}
        #: The variables that are left in each residue.
        self.variables: list[frozenset[str]] = []
        #: The residue of a value that raises.
        self.raising = self._number("raises")
        self._solver = Solver({})
        self._done: dict[int, int] = {}
        self._items: dict[tuple[int, object], Value] = {}

    def for_every_text(self, name: str) -> list[int]:
        """The residue in each case of a non-empty text."""
        prober = Prober(name)
        residues = [self.under(prober)]
        cases = {(text, other.fold is not None, other.trimmed) for text, other in prober.compared}
        if len(cases) > _MOST_CASES:
            raise UnsettledError
        return residues + [self.under(Speller(name, *case)) for case in cases]

    def under(self, solver: Solver) -> int:
        """The residue under a solver that has the text of one variable."""
        solver.others_are_open = True
        self._solver, self._done = solver, {}
        return self._of(self._value)

    def _number(self, mark: object, parts: tuple[int, ...] = (), variable: str | None = None) -> int:
        if (mark, parts) not in self._numbers:
            self._numbers[mark, parts] = len(self.variables)
            own = frozenset([variable] if variable else [])
            self.variables.append(own.union(*(self.variables[part] for part in parts)))
        return self._numbers[mark, parts]

    def _of(self, value: Value) -> int:
        if not isinstance(value, Term):
            return self._of_plain(value)
        if id(value) not in self._done:
            try:
                self._done[id(value)] = self._of_plain(self._solver.solve(value))
            except RaisesError:
                self._done[id(value)] = self.raising
            except UnsettledError:
                self._done[id(value)] = self._of_open(value)
        return self._done[id(value)]

    def _of_plain(self, value: Value) -> int:
        if type(value) in SCALARS:
            return self._number((literal(value), repr(value)))
        if isinstance(value, OtherText):
            return self._number(self._solver)  # it is like no other
        parts = tuple(map(self._of, children(value)))
        return self._number(type(value) if parts or literal(value) else id(value), parts)

    def _of_open(self, term: Term) -> int:
        if isinstance(term, Variable):
            return self._number(("variable", term.name), variable=term.name)
        if isinstance(term, Choice):
            return self._of_choice(term)
        if isinstance(term, Apply) and term.function is operator.getitem and type(term.args[1]) in (str, int):
            item = self._item_of(*term.args)
            if item is not None:
                return self._of(item)
        mark = (term.function, *term.kwargs) if isinstance(term, Apply) else id(term)
        return self._number(mark, tuple(map(self._of, term.parts())))

    def _of_choice(self, choice: Choice) -> int:
        try:
            taken = choice.then if self._solver.solve(choice.test) else choice.otherwise
        except UnsettledError:
            then, otherwise = self._of(choice.then), self._of(choice.otherwise)
            return then if then == otherwise else self._number(Choice, (self._of(choice.test), then, otherwise))
        return self._of(taken)

    def _item_of(self, table: Value, key: Value) -> Value:
        """A term for one item of a dict that does not depend on its other items, or None."""
        if (id(table), key) not in self._items:
            self._items[id(table), key] = _narrowed(table, key)
        return self._items[id(table), key]


def _narrowed(table: Value, key: Value) -> Value:
    def item(inner: Value) -> Value:
        return Apply(operator.getitem, (inner, key))

    match table:
        case dict() if key in table:
            return Choice(True, table[key], None)
        case Choice():
            return Choice(table.test, item(table.then), item(table.otherwise))
        case Apply(function=operations.after_method, args=(earlier, "__setitem__", str() as written, stored)):
            return Choice(written == key, stored, item(earlier))
    return None
