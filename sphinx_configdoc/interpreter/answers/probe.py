"""Solve a value with a stand-in for "any text of this variable that the code does not single out"."""

from __future__ import annotations

import json
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..pure import operations
from ..values.terms import CONTAINERS, Object, Unknown, Value
from .solver import Solver

_FOLDS = ("lower", "upper", "casefold")
_CONVERSIONS: dict[object, str] = {int: "integer", float: "number", json.loads: "json"}


@dataclass(frozen=True)
class OtherText(Object):
    """The stand-in, after whatever has been done to it."""

    fold: str | None = None
    trimmed: bool = False
    #: Reshaped in some other way, so that comparisons no longer tell about the original.
    altered: bool = False

    def prepared(self, text: str) -> str:
        """The text after the same has been done to it."""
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
        if function in (operator.eq, operations.is_same) and len(rest) == 1:
            return False if self._differs(other, rest) else Unknown()
        if function is operations.contains and args[0] is other and rest:
            return False if self._differs(other, rest[0]) else Unknown()
        return self._look_up(function, args, other)

    def _look_up(self, function: Callable[..., Any], args: Sequence[Value], other: OtherText) -> Value:
        """As a key of a dict, the stand-in gives what a missing key does."""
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


class Speller(Prober):
    """A solver whose stand-in is one text in every spelling at once: in any letter case, or with white space around."""

    def __init__(self, name: str, text: str, any_case: bool, padded: bool) -> None:
        super().__init__(name)
        self._text = text
        self._any_case = any_case and text.lower() != text.upper()
        self._padded = padded
        self.environment = {name: self._narrowed(OtherText())}

    def _narrowed(self, other: OtherText) -> Value:
        """The text itself, once all its spellings have become the same."""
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
