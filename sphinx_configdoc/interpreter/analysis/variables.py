"""Say what an environment variable's text does to a value.

Every text falls into one of a few cases: those that the code singles out, and all the rest, for which there is a
stand-in. The value is solved, or partially evaluated, in each case. So what is said holds for every text.
"""

from __future__ import annotations

import json
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.entry import EnvVar

from ..values import operations
from ..values.queries import children, is_same, literal, terms_in, variables_in
from ..values.terms import CONTAINERS, SCALARS, Apply, Choice, Object, OpaqueCall, Term, Unknown, Value, Variable
from .solver import RaisesError, Solver, UnsettledError
from .widening import is_widened

_FOLDS = ("lower", "upper", "casefold")
_CONVERSIONS: dict[object, str] = {int: "integer", float: "number", json.loads: "json"}


def explain(value: Value) -> list[EnvVar]:
    """Return each variable that can change the frozen value, those that win over others first."""
    used = variables_in(value)
    if len(used) > limits.VARIABLES_EXPLAINED:
        return [EnvVar(name=name) for name in used]
    own = {term.name for term in terms_in(value) if isinstance(term, Variable) and not term.incidental}
    if is_widened(value):
        return [EnvVar(name=name) for name in used if name in own]
    usual = Solver({}).literal(value) if used else None
    found = []
    for name in used:
        variable = _explain_one(value, name)
        is_told = name in own or variable.values or variable.otherwise or variable.other_text
        if is_told and not _is_idle(value, variable, usual):
            found.append(variable)
    return _ranked(value, found)


def default_texts(value: Value, variables: Sequence[EnvVar]) -> dict[str, str]:
    """Return for each variable a text that gives the same value as leaving it unset, where there is one."""
    if is_widened(value):
        return {}
    usual = Solver({}).solve(value)
    spellings = _spellings(usual)
    found = {}
    for variable in variables[: limits.VARIABLES_EXPLAINED]:
        for text in (*variable.values, *spellings):
            if Solver({variable.name: text}).literal(value) == literal(usual):
                found[variable.name] = text
                break
    return found


def text_change(value: Value, name: str) -> str:
    """Return the calls that make the value of any text of the variable, such as `.upper()`; else ""."""
    prober = Prober(name)
    try:
        result = prober.solve(value)
    except UnsettledError:
        return ""
    return result.calls if isinstance(result, OtherText) and not prober.compared else ""


def is_made_from(value: Value, name: str) -> bool:
    """Tell whether the value can be the variable's text or a conversion of it, with nothing added."""

    def holds(part: Value) -> bool:
        return isinstance(part, Term) and term_holds(part)

    @cache
    def term_holds(term: Term) -> bool:
        if isinstance(term, Variable):
            return term.name == name
        if isinstance(term, Choice):
            return (holds(term.then) or holds(term.otherwise)) and not _has_to_agree(term.test, name)
        if isinstance(term, Apply) and term.function is operations.call_method:
            return holds(term.args[0])
        if isinstance(term, Unknown) and not getattr(term, "maker", "").endswith((".join", "Path")):
            return any(map(holds, term.inputs))  # code that is not read may only convert or check it
        parts = [part for part in term.parts() if isinstance(part, (Term, str, *CONTAINERS))]
        return bool(parts) and all(map(holds, parts))

    try:
        return holds(value)
    except RecursionError:
        return False


def _has_to_agree(test: Value, name: str) -> bool:
    """Tell whether the test holds the variable's text against something from outside, such as the working folder."""
    calls = (term for term in terms_in(test) if isinstance(term, OpaqueCall))
    return name in variables_in(test) and any(not variables_in(call) for call in calls)


def _spellings(usual: Value) -> list[str]:
    """Return the texts by which a variable might give the value."""
    if isinstance(usual, bool):
        return ["0", "1"]
    if isinstance(usual, str | int | float):
        return [str(usual)]
    if isinstance(usual, list | tuple):
        return [",".join(map(str, usual))]
    return []


def _is_idle(value: Value, variable: EnvVar, usual: str | None) -> bool:
    """Tell whether the variable is proved not to change the value."""
    outcomes = {*variable.values.values(), variable.otherwise}
    if variable.other_text:  # one text that changes the value spares the proof
        outcomes.add(Solver({variable.name: "11"}).literal(value))
    return outcomes <= {None, usual} and _has_no_effect(value, variable.name)


def _explain_one(value: Value, name: str) -> EnvVar:
    prober = Prober(name)
    other = _with_any_other_text(value, name, prober)
    variable, is_exact = _with_table(value, other, prober)
    # It may be that the tests ignore white space and the result does not, or the other way round.
    if other.other_text == "text" and (other.text_trimmed != variable.text_trimmed or not is_exact):
        variable = replace(variable, other_text=None)
    if other.other_text == "error" and not (is_exact and variable.values):
        variable = replace(variable, other_text=None)
    return variable if is_exact else replace(variable, otherwise=None)


def _with_any_other_text(value: Value, name: str, prober: Prober) -> EnvVar:
    """Return what the variable does with a text that the code does not single out."""
    try:
        result = prober.solve(value)
    except RaisesError as raised:
        return EnvVar(name=name, other_text=None if raised.failure.missing else "error")
    except UnsettledError:
        return EnvVar(name=name, other_text=prober.conversion)
    if result in (OtherText(), OtherText(trimmed=True)):
        return EnvVar(name=name, other_text="text", text_trimmed=result.trimmed)
    return EnvVar(name=name, otherwise=literal(result))


def _with_table(value: Value, variable: EnvVar, prober: Prober) -> tuple[EnvVar, bool]:
    """Add what each text gives that the code singles out. Also tell whether all others do what the stand-in did."""
    any_case = any(other.fold and text.lower() != text.upper() for text, other in prober.compared)
    trimmed = prober.tested_trimmed or variable.text_trimmed
    texts = [text.lower() if any_case else text for text, _ in prober.compared]
    if variable.other_text == "integer" and Solver({variable.name: "1"}).literal(value) in ("True", "False"):
        texts += ["1", "0"]
    texts = list(dict.fromkeys(text.strip() if trimmed else text for text in texts))
    outcomes = {text: Solver({variable.name: text}).literal(value) for text in texts[: limits.TEXTS_EXPLAINED]}
    values = {text: outcome for text, outcome in outcomes.items() if outcome is not None}
    is_exact = len(values) == len(texts)

    def holds_for_spellings(padded: bool) -> bool:
        spelled = {text: SpellingProber(variable.name, text, any_case, padded).literal(value) for text in outcomes}
        return spelled == outcomes

    if any_case and not holds_for_spellings(padded=False):
        any_case = is_exact = False
    if trimmed and not holds_for_spellings(padded=True):
        trimmed = is_exact = False
    return replace(variable, values=values, text_any_case=any_case, text_trimmed=trimmed), is_exact


def _ranked(value: Value, variables: list[EnvVar]) -> list[EnvVar]:
    """Return the variables, each with the names of those that it wins over, and winners first."""
    if not 1 < len(variables) <= limits.VARIABLES_RANKED:
        return variables
    usual = Solver({}).literal(value)
    losing = {variable.name: _outcomes(value, variable, "22") for variable in variables}
    found = []
    for variable in variables:
        consulted, winning = _still_consulted(value, variable.name), _outcomes(value, variable, "11")
        rivals = [name for name in losing if name != variable.name and consulted is not None and name not in consulted]
        # It is worth saying only if the loser alone gives something else than the default, and than the winner.
        beaten = [name for name in rivals if winning and losing[name] - {usual} and len(losing[name] | winning) > 1]
        found.append(replace(variable, wins_over=tuple(beaten)))
    return sorted(found, key=lambda variable: -len(variable.wins_over))


def _outcomes(value: Value, variable: EnvVar, other_text: str) -> set[str | None]:
    """Return the literals that the variable gives alone, with its listed texts and with one other."""
    other = None if variable.other_text == "error" else Solver({variable.name: other_text}).literal(value)
    return {*variable.values.values(), other} - {None}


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
        return self._use(function, args, other, [argument for argument in args if argument is not other])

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
        if function in (operator.eq, is_same) and len(rest) == 1:
            return False if self._differs(other, rest) else Unknown()
        if function is operations.contains and args[0] is other and rest:
            return False if self._differs(other, rest[0]) else Unknown()
        return self._look_up(function, args, other)

    def _look_up(self, function: Callable[..., Any], args: Sequence[Value], other: OtherText) -> Value:
        """Return what a dict gives for the stand-in as a key, which is what it gives for a missing one."""
        match args:
            case [dict(table), key] if function is operator.getitem:
                missing: list[Value] = [{}, ""]
            case [dict(table), "get", key, *fallback] if function is operations.call_method:
                missing = [{}, "get", "", *fallback]
            case _:
                return Unknown()
        return super().compute(function, missing, {}) if key is other and self._differs(other, table) else Unknown()

    def _differs(self, other: OtherText, constants: Value) -> bool:
        """Single out the constants, so that the stand-in is none of them."""
        if not isinstance(constants, CONTAINERS) or any(isinstance(constant, Object) for constant in constants):
            return False
        # No text can match a constant that the same preparation would change.
        self.compared += [(text, other) for text in _texts_among(constants) if other.prepared(text) == text]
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
        own = self._text.strip().casefold()
        is_singled_out = super()._differs(other, constants)
        return is_singled_out and all(text.strip().casefold() != own for text in _texts_among(constants))


def _texts_among(constants: Iterable[Value]) -> list[str]:
    texts = [constant for constant in constants if isinstance(constant, str) and constant]
    return sorted(texts) if isinstance(constants, set | frozenset) else texts


def _has_no_effect(value: Value, name: str) -> bool:
    """Tell whether the frozen value is proved to be the same for every text that the code does not reject."""
    forms = _PartialEvaluator(value)
    try:
        unset = forms.under(Solver({name: None}))
        others = {forms.under(Solver({name: ""})), *forms.for_every_text(name)}
        return others <= {unset, forms.raising}
    except (UnsettledError, RecursionError):
        return False


def _still_consulted(value: Value, name: str) -> set[str] | None:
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
            table, key = term.args
            if (item := self._items.setdefault((id(table), key), _item_alone(table, key))) is not None:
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


def _item_alone(table: Value, key: Value) -> Value:
    """Return a term for one item of a dict that does not depend on its other items, or None."""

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
