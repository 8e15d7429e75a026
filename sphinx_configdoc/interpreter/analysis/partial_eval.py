"""Evaluate a term with a text for one variable and the others left open.

Every text falls into one of a few cases: those that the code singles out, and all the rest, for which there is a
stand-in. So what holds in each case is proved for every text.
"""

from __future__ import annotations

import json
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sphinx_configdoc.model import limits

from ..values import operations
from ..values.queries import children, literal, same
from ..values.terms import CONTAINERS, SCALARS, Apply, Choice, Object, Term, Unknown, Value, Variable
from .solver import RaisesError, Solver, UnsettledError

_FOLDS = ("lower", "upper", "casefold")
_CONVERSIONS: dict[object, str] = {int: "integer", float: "number", json.loads: "json"}


@dataclass(frozen=True)
class OtherText(Object):
    """The stand-in, after whatever has been done to it."""

    fold: str | None = None
    trimmed: bool = False
    #: Reshaped in some other way, so that comparisons no longer tell about the original.
    altered: bool = False
    #: The methods that were called on it, as source text.
    calls: str = field(default="", compare=False)

    def prepared(self, text: str) -> str:
        """Return the text after the same has been done to it."""
        text = text.strip() if self.trimmed else text
        return getattr(text, self.fold)() if self.fold else text


class Prober(Solver):
    """A solver that gives one variable the stand-in as its text, and notes what is done with it."""

    def __init__(self, name: str) -> None:
        super().__init__({name: OtherText()})
        #: Each text that the stand-in was compared with, and how the stand-in had been prepared.
        self.compared: list[tuple[str, OtherText]] = []
        #: What the stand-in was parsed as.
        self.conversion: str | None = None
        #: Whether the stand-in was trimmed before any test, so that a text of white space may count as empty.
        self.tested_trimmed = False

    def compute(self, function: Callable[..., Any], args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        """Apply a function to solved operands, of which one may be the stand-in."""
        other = next((argument for argument in args if isinstance(argument, OtherText)), None)
        if other is None or function is operator.is_:
            return super().compute(function, args, kwargs)
        rest = [argument for argument in args if argument is not other]
        return self._use(function, args, other, rest)

    def _use(self, function: Callable[..., Any], args: Sequence[Value], other: OtherText, rest: list[Value]) -> Value:
        if function is str and len(args) == 1:
            return other
        if function is operations.is_instance:
            return operations.is_instance("", args[1])
        if function is operations.call_method and args[0] is other:
            return self._method(other, args[1], args[2:])
        if other.altered:
            return Unknown()
        if function in _CONVERSIONS and not rest:
            self.conversion = _CONVERSIONS[function]
            return Unknown()
        return self._test(function, args, other, rest)

    def _method(self, other: OtherText, name: str, args: Sequence[Value]) -> Value:
        other = replace(other, calls=f"{other.calls}.{name}({', '.join(literal(item) or '…' for item in args)})")
        if name in _FOLDS and not args:
            is_refolded = other.fold not in (None, name)
            return replace(other, fold=name, altered=other.altered or is_refolded)
        if name == "strip" and not args:
            return replace(other, trimmed=True)
        if name in ("strip", "lstrip", "rstrip"):
            return replace(other, altered=True)
        if name == "split" and list(args) == [","]:
            self.conversion = "list"
        return Unknown()

    def _test(self, function: Callable[..., Any], args: Sequence[Value], other: OtherText, rest: list[Value]) -> Value:
        self.tested_trimmed |= other.trimmed
        if function in (bool, operator.not_):
            return function is bool
        if function in (operator.eq, same) and len(rest) == 1:
            return False if self._differs(other, rest) else Unknown()
        if function is operations.contains and args[0] is other and rest:
            return False if self._differs(other, rest[0]) else Unknown()
        return self._look_up(function, args, other)

    def _look_up(self, function: Callable[..., Any], args: Sequence[Value], other: OtherText) -> Value:
        """Return what a dict gives for the stand-in as a key, which is what it gives for a missing one."""
        if function is operator.getitem:
            key_position = 1
        elif function is operations.call_method and args[1] == "get":
            key_position = 2
        else:
            return Unknown()
        table = args[0]
        if not isinstance(table, dict) or args[key_position] is not other or not self._differs(other, table):
            return Unknown()
        missing = list(args)
        missing[0] = {}
        missing[key_position] = ""
        return super().compute(function, missing, {})

    def _differs(self, other: OtherText, constants: Value) -> bool:
        """Single out the constants, so that the stand-in is none of them."""
        if not isinstance(constants, CONTAINERS):
            return False
        if any(isinstance(constant, Object) for constant in constants):
            return False
        for text in _texts_among(constants):
            if other.prepared(text) == text:  # else no text can match it
                self.compared.append((text, other))
        return True


class SpellingProber(Prober):
    """A solver whose stand-in is one text in every spelling at once: in any letter case, or with white space around."""

    def __init__(self, name: str, text: str, any_case: bool, padded: bool) -> None:
        super().__init__(name)
        self._text = text
        self._any_case = any_case and text.lower() != text.upper()
        self._padded = padded
        self.environment = {name: self._narrowed(OtherText())}

    def _narrowed(self, other: OtherText) -> Value:
        """Return the text itself, once all its spellings have become the same."""
        varies = other.altered or (self._any_case and not other.fold) or (self._padded and not other.trimmed)
        return other if varies else other.prepared(self._text)

    def _use(self, function: Callable[..., Any], args: Sequence[Value], other: OtherText, rest: list[Value]) -> Value:
        if function in (int, float) and not rest and not other.altered:  # they ignore case and white space
            return self.compute(function, [self._text], {})
        result = super()._use(function, args, other, rest)
        return self._narrowed(result) if isinstance(result, OtherText) else result

    def _differs(self, other: OtherText, constants: Value) -> bool:
        if not super()._differs(other, constants):
            return False
        own = self._text.strip().casefold()
        return all(text.strip().casefold() != own for text in _texts_among(constants))


def _texts_among(constants: Iterable[Value]) -> list[str]:
    texts = [constant for constant in constants if isinstance(constant, str) and constant]
    return sorted(texts) if isinstance(constants, set | frozenset) else texts


def has_no_effect(value: Value, name: str) -> bool:
    """Tell whether the frozen value is proved to be the same for every text that the code does not reject."""
    forms = _PartialEvaluator(value)
    try:
        unset = forms.under(Solver({name: None}))
        others = {forms.under(Solver({name: ""})), *forms.for_every_text(name)}
        return others <= {unset, forms.raising}
    except (UnsettledError, RecursionError):
        return False


def still_consulted(value: Value, name: str) -> set[str] | None:
    """Return the other variables that may matter once this one has some non-empty text; None if that is not known."""
    forms = _PartialEvaluator(value)
    try:
        return {other for form in forms.for_every_text(name) for other in forms.variables[form]}
    except (UnsettledError, RecursionError):
        return None


class _PartialEvaluator:
    """Simplifies one value under several solvers, and gives the same number to forms that are built alike."""

    def __init__(self, value: Value) -> None:
        self._value = value
        self._numbers: dict[object, int] = {}
        #: The variables that are left in each form.
        self.variables: list[frozenset[str]] = []
        #: The form of a value that raises.
        self.raising = self._number("raises")
        self._solver = Solver({})
        self._done: dict[int, int] = {}
        self._items: dict[tuple[int, object], Value] = {}

    def for_every_text(self, name: str) -> list[int]:
        """Return the number of the simplified term in each case of a non-empty text."""
        prober = Prober(name)
        forms = [self.under(prober)]
        cases = {(text, other.fold is not None, other.trimmed) for text, other in prober.compared}
        if len(cases) > limits.TEXTS_EXPLAINED:
            raise UnsettledError
        return forms + [self.under(SpellingProber(name, *case)) for case in cases]

    def under(self, solver: Solver) -> int:
        """Return the number of the simplified term, under a solver that has the text of one variable."""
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
        """Return a term for one item of a dict that does not depend on its other items, or None."""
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
