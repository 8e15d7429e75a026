"""What an environment variable's text does to a value.

The value is solved once with a stand-in for any other text. The texts that the stand-in is compared with are then
tried for real. So `otherwise` is proved, not sampled.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.entry import EnvVar

from ..values import operations
from ..values.objects import OpaqueCall
from ..values.queries import literal, terms_in, variables_in
from ..values.terms import CONTAINERS, Apply, Choice, Term, Unknown, Value, Variable
from .partial_eval import OtherText, Prober, SpellingProber, has_no_effect, still_consulted
from .solver import RaisesError, UnsettledError, solve, solved_literal
from .widening import is_widened


def explain(value: Value) -> list[EnvVar]:
    """Return each variable that can change the frozen value, those that win over others first."""
    used = variables_in(value)
    if len(used) > limits.VARIABLES_EXPLAINED:
        return [EnvVar(name=name) for name in used]
    own = _own_variables(value)
    if is_widened(value):
        return [EnvVar(name=name) for name in used if name in own]
    usual = solved_literal(value, {}) if used else None
    found = []
    for name in used:
        variable = _explain_one(value, name)
        if _is_idle(value, variable, usual):
            continue
        if name in own or variable.values or variable.otherwise or variable.other_text:
            found.append(variable)
    return ranked(value, found)


def _own_variables(value: Value) -> set[str]:
    return {term.name for term in terms_in(value) if isinstance(term, Variable) and not term.incidental}


def default_texts(value: Value, variables: Sequence[EnvVar]) -> dict[str, str]:
    """Return for each variable a text that gives the same value as leaving it unset, where there is one."""
    if is_widened(value):
        return {}
    usual = solve(value, {})
    spellings = _spellings(usual)
    found = {}
    for variable in variables[: limits.VARIABLES_EXPLAINED]:
        for text in (*variable.values, *spellings):
            if solved_literal(value, {variable.name: text}) == literal(usual):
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
        outcomes.add(solved_literal(value, {variable.name: "11"}))
    return outcomes <= {None, usual} and has_no_effect(value, variable.name)


def _explain_one(value: Value, name: str) -> EnvVar:
    prober = Prober(name)
    variable = _with_any_other_text(value, name, prober)
    table = _table_of(prober, variable.text_trimmed)
    if variable.other_text == "integer" and solved_literal(value, {name: "1"}) in ("True", "False"):
        table.add("1")
        table.add("0")
    table.try_texts(value, name)
    # It may be that the tests ignore white space and the result does not, or the other way round.
    if variable.other_text == "text" and (variable.text_trimmed != table.trimmed or not table.is_exact):
        variable = replace(variable, other_text=None)
    variable = replace(variable, values=table.values, text_any_case=table.any_case, text_trimmed=table.trimmed)
    if variable.other_text == "error" and not (table.is_exact and table.values):
        return replace(variable, otherwise=None, other_text=None)
    if not table.is_exact:
        return replace(variable, otherwise=None)
    return variable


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


@dataclass
class _Table:
    """The texts that the code singles out, and what each of them gives."""

    texts: list[str]
    any_case: bool
    trimmed: bool
    #: Every text that is not listed does what the stand-in did.
    is_exact: bool
    values: dict[str, str] = field(default_factory=dict)

    def add(self, text: str) -> None:
        """List a text, unless it is there already."""
        if text not in self.texts:
            self.texts.append(text)

    def try_texts(self, value: Value, name: str) -> None:
        """Solve the value for each text, and withdraw each claim that is not proved for all of them."""
        for text in self.texts[: limits.TEXTS_EXPLAINED]:
            outcome = solved_literal(value, {name: text})
            if outcome is None:
                self.is_exact = False
                continue
            self.values[text] = outcome
        if self.any_case and not self._holds(value, name, any_case=True, padded=False):
            self.any_case = self.is_exact = False
        if self.trimmed and not self._holds(value, name, self.any_case, padded=True):
            self.trimmed = self.is_exact = False

    def _holds(self, value: Value, name: str, any_case: bool, padded: bool) -> bool:
        """Tell whether every spelling of each text does what the text does."""
        for text in self.texts[: limits.TEXTS_EXPLAINED]:
            try:
                outcome = literal(SpellingProber(name, text, any_case, padded).solve(value))
            except UnsettledError:
                outcome = None
            if outcome != self.values.get(text):
                return False
        return True


def _table_of(prober: Prober, is_result_trimmed: bool) -> _Table:
    any_case = any(other.fold and text.lower() != text.upper() for text, other in prober.compared)
    trimmed = prober.tested_trimmed or is_result_trimmed
    spelled = [text.lower() if any_case else text for text, _ in prober.compared]
    texts = list(dict.fromkeys(text.strip() if trimmed else text for text in spelled))
    return _Table(texts, any_case, trimmed, is_exact=len(texts) <= limits.TEXTS_EXPLAINED)


def ranked(value: Value, variables: list[EnvVar]) -> list[EnvVar]:
    """Return the variables, each with the names of those that it wins over, and winners first."""
    if not 1 < len(variables) <= limits.VARIABLES_RANKED:
        return variables
    found = []
    for variable in variables:
        consulted = still_consulted(value, variable.name)
        rivals = [other for other in variables if consulted is not None and other.name not in consulted]
        beaten = tuple(rival.name for rival in rivals if rival is not variable and _matters(value, variable, rival))
        found.append(replace(variable, wins_over=beaten))
    return sorted(found, key=lambda variable: -len(variable.wins_over))


def _samples(variable: EnvVar, number: str) -> list[str]:
    texts = list(variable.values)[: limits.TEXTS_RANKED]
    if variable.other_text != "error":
        texts.append(number)
    return texts


def _matters(value: Value, winner: EnvVar, loser: EnvVar) -> bool:
    """Tell whether the loser alone gives something else than the winner does, and than the default."""
    losing = {solved_literal(value, {loser.name: text}) for text in _samples(loser, "22")} - {None}
    winning = {solved_literal(value, {winner.name: text}) for text in _samples(winner, "11")} - {None}
    if not winning or losing <= {solved_literal(value, {})}:
        return False
    return len(losing | winning) > 1
