"""What an environment variable's text does to a value.

The value is solved once with a stand-in for "any text that the code does not single out". The texts that the
stand-in is compared with are then tried for real. So `otherwise` is proved, not sampled.
"""

from __future__ import annotations

import itertools
import json
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..model import EnvVar
from . import pure
from .solve import RaisesError, Solver, UnsettledError, solve
from .terms import Thing, Unknown, Value, Variable, literal, terms_in, variables_in

_MOST_VARIABLES = 64
_MOST_TEXTS = 64
_FOLDS = ("lower", "upper", "casefold")
_CONVERSIONS: dict[object, str] = {int: "integer", float: "number", json.loads: "json"}


@dataclass(frozen=True)
class _Other(Thing):
    """The stand-in, after whatever has been done to it."""

    fold: str | None = None
    trimmed: bool = False
    #: Reshaped in some other way, so that comparisons no longer tell about the original.
    altered: bool = False


@dataclass
class _Findings:
    #: Each text that the stand-in was compared with, and how the stand-in had been prepared.
    compared: list[tuple[str, _Other]] = field(default_factory=list)
    conversion: str | None = None


class _Prober(Solver):
    def __init__(self, name: str) -> None:
        super().__init__({name: _Other()})
        self.findings = _Findings()

    def compute(self, function: Callable[..., Any], args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        other = next((argument for argument in args if isinstance(argument, _Other)), None)
        if other is None or function is operator.is_:
            return super().compute(function, args, kwargs)
        rest = [argument for argument in args if argument is not other]
        if function in _CONVERSIONS and not rest and not other.altered:
            self.findings.conversion = _CONVERSIONS[function]
        elif function is str and len(args) == 1:
            return other
        elif function is pure.is_instance:
            return pure.is_instance("", args[1])
        elif function is pure.call_method and args[0] is other:
            return self._method(other, args[1], args[2:])
        elif not other.altered:
            return self._test(function, args, other, rest)
        return Unknown()

    def _method(self, other: _Other, name: str, args: Sequence[Value]) -> Value:
        if name in _FOLDS and not args:
            return replace(other, fold=name, altered=other.altered or other.fold not in (None, name))
        if name in ("strip", "lstrip", "rstrip"):
            return replace(other, trimmed=True) if name == "strip" and not args else replace(other, altered=True)
        if name == "split" and list(args) == [","]:
            self.findings.conversion = "list"
        return Unknown()

    def _test(self, function: Callable[..., Any], args: Sequence[Value], other: _Other, rest: list[Value]) -> Value:
        if function in (bool, operator.not_):
            return function is bool
        if function in (operator.eq, pure.is_same) and len(rest) == 1 and self._differs(other, rest):
            return False
        if function is pure.contains and args[0] is other and self._differs(other, rest[0] if rest else None):
            return False
        is_lookup = function is operator.getitem or (function is pure.call_method and args[1] == "get")
        key_position = 1 if function is operator.getitem else 2
        if is_lookup and isinstance(args[0], dict) and args[key_position] is other and self._differs(other, args[0]):
            return super().compute(function, [{}, *args[1:key_position], "", *args[key_position + 1 :]], {})
        return Unknown()

    def _differs(self, other: _Other, constants: Value) -> bool:
        """Single out the constants, so that the stand-in is none of them."""
        if not isinstance(constants, list | tuple | set | frozenset | dict):
            return False
        if any(isinstance(constant, Thing) for constant in constants):
            return False
        texts = [constant for constant in constants if isinstance(constant, str) and constant]
        for text in sorted(texts) if isinstance(constants, set | frozenset) else texts:
            if other.fold is None or getattr(text, other.fold)() == text:  # else no text can match it
                self.findings.compared.append((text, other))
        return True


def _outcome(value: Value, environment: Mapping[str, str]) -> str | None:
    try:
        return literal(solve(value, environment))
    except UnsettledError:
        return None


def explain(value: Value) -> list[EnvVar]:
    """Each variable that the frozen value depends on, those that win over others first."""
    names = variables_in(value)
    if len(names) > _MOST_VARIABLES:
        return [EnvVar(name=name) for name in names]
    own = {term.name for term in terms_in(value) if isinstance(term, Variable) and not term.incidental}
    found = [_explain_one(value, name) for name in names]
    found = [one for one in found if one.name in own or one.values or one.otherwise or one.other_text]
    if 1 < len(found) <= 6:
        found = [replace(one, wins_over=tuple(o.name for o in found if _wins(value, one, o))) for one in found]
    return sorted(found, key=lambda variable: -len(variable.wins_over))


def default_texts(value: Value, variables: Sequence[EnvVar]) -> dict[str, str]:
    """For each variable, a text that gives the same value as leaving it unset, where one can be found."""
    usual = solve(value, {})
    spelled = [str(usual)] if isinstance(usual, str | int | float) and not isinstance(usual, bool) else []
    if isinstance(usual, list | tuple):
        spelled.append(",".join(map(str, usual)))
    found = {}
    for variable in variables[:_MOST_VARIABLES]:
        candidates = (*variable.values, *spelled, *(("0", "1") if isinstance(usual, bool) else ()))
        for text in candidates:
            if _outcome(value, {variable.name: text}) == literal(usual):
                found[variable.name] = text
                break
    return found


def _explain_one(value: Value, name: str) -> EnvVar:
    prober = _Prober(name)
    otherwise = other_text = None
    trimmed = False
    try:
        result = prober.solve(value)
        otherwise = literal(result)
        trimmed = result == _Other(trimmed=True)
        other_text = "text" if result in (_Other(), _Other(trimmed=True)) else None
    except RaisesError as raised:
        other_text = None if raised.failure.missing else "error"
    except UnsettledError:
        other_text = prober.findings.conversion
    compared = prober.findings.compared
    folded = {other.fold is not None for text, other in compared if text.lower() != text.upper()}
    any_case = folded == {True}
    texts = list(dict.fromkeys(text.lower() if any_case else text for text, _ in compared))
    trimmed |= any(other.trimmed for _, other in compared)
    is_exact = len(folded) < 2 and len(texts) <= _MOST_TEXTS
    if other_text == "integer" and _outcome(value, {name: "1"}) in ("True", "False"):
        texts += [text for text in ("1", "0") if text not in texts]
    values = {}
    for text in texts[:_MOST_TEXTS]:
        outcome = _outcome(value, {name: text})
        if outcome is None:
            is_exact = False
            continue
        values[text] = outcome
        if any_case and _outcome(value, {name: text.upper()}) != outcome:
            any_case = is_exact = False
    if not is_exact or (other_text == "error" and not values):
        otherwise, other_text = None, other_text if other_text != "error" else None
    return EnvVar(
        name=name,
        values=values,
        otherwise=otherwise,
        text_any_case=any_case,
        text_trimmed=trimmed,
        other_text=other_text,
    )


def _samples(variable: EnvVar, number: str) -> list[str]:
    return [*list(variable.values)[:8], *([] if variable.other_text == "error" else [number])]


def _wins(value: Value, winner: EnvVar, loser: EnvVar) -> bool:
    """Whether, with both set, the result is the winner's alone, even where the loser alone would give another."""
    matters = False
    for first, second in (
        itertools.product(_samples(winner, "11"), _samples(loser, "22")) if winner is not loser else ()
    ):
        alone = _outcome(value, {winner.name: first})
        if alone is None or alone != _outcome(value, {winner.name: first, loser.name: second}):
            return False
        matters |= _outcome(value, {loser.name: second}) not in (alone, None)
    # A variable that has no effect of its own is not worth winning over.
    usual = _outcome(value, {})
    return matters and any(_outcome(value, {loser.name: text}) != usual for text in _samples(loser, "22"))
