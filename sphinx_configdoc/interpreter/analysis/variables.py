"""What an environment variable's text does to a value.

The value is solved once with a stand-in for any other text. The texts that the stand-in is compared with are then
tried for real. So `otherwise` is proved, not sampled.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.entry import EnvVar

from ..values import operations
from ..values.objects import OpaqueCall
from ..values.queries import literal, terms_in, variables_in
from ..values.terms import CONTAINERS, Apply, Choice, Term, Unknown, Value, Variable
from .partial_eval import OtherText, Prober, SpellingProber, has_no_effect, still_consulted
from .solver import RaisesError, Solver, UnsettledError
from .widening import is_widened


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
        if _is_idle(value, variable, usual):
            continue
        if name in own or variable.values or variable.otherwise or variable.other_text:
            found.append(variable)
    return ranked(value, found)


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
    return outcomes <= {None, usual} and has_no_effect(value, variable.name)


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


def ranked(value: Value, variables: list[EnvVar]) -> list[EnvVar]:
    """Return the variables, each with the names of those that it wins over, and winners first."""
    if not 1 < len(variables) <= limits.VARIABLES_RANKED:
        return variables
    usual = Solver({}).literal(value)
    losing = {variable.name: _outcomes(value, variable, "22") for variable in variables}
    found = []
    for variable in variables:
        consulted, winning = still_consulted(value, variable.name), _outcomes(value, variable, "11")
        rivals = [name for name in losing if name != variable.name and consulted is not None and name not in consulted]
        # It is worth saying only if the loser alone gives something else than the default, and than the winner.
        beaten = [name for name in rivals if winning and losing[name] - {usual} and len(losing[name] | winning) > 1]
        found.append(replace(variable, wins_over=tuple(beaten)))
    return sorted(found, key=lambda variable: -len(variable.wins_over))


def _outcomes(value: Value, variable: EnvVar, other_text: str) -> set[str | None]:
    """Return the literals that the variable gives alone, with its listed texts and with one other."""
    other = None if variable.other_text == "error" else Solver({variable.name: other_text}).literal(value)
    return {*variable.values.values(), other} - {None}
