"""Which of a value's variables wins when several are set."""

from __future__ import annotations

import itertools
from dataclasses import replace

from ...model import EnvVar
from ..values.terms import Value
from .solver import solved_literal

_MOST_RANKED = 6
_MOST_SAMPLES = 8


def ranked(value: Value, variables: list[EnvVar]) -> list[EnvVar]:
    """The variables, each with the names of those that it wins over, and winners first."""
    if len(variables) > _MOST_RANKED:
        return variables
    found = []
    for variable in variables:
        rivals = [other for other in variables if other is not variable]
        beaten = tuple(rival.name for rival in rivals if _wins(value, variable, rival))
        found.append(replace(variable, wins_over=beaten))
    return sorted(found, key=lambda variable: -len(variable.wins_over))


def _samples(variable: EnvVar, number: str) -> list[str]:
    texts = list(variable.values)[:_MOST_SAMPLES]
    if variable.other_text != "error":
        texts.append(number)
    return texts


def _wins(value: Value, winner: EnvVar, loser: EnvVar) -> bool:
    """Whether, with both set, the result is the winner's alone, even where the loser alone would give another."""
    loser_texts = _samples(loser, "22")
    matters = False
    for first, second in itertools.product(_samples(winner, "11"), loser_texts):
        alone = solved_literal(value, {winner.name: first})
        if alone is None or alone != solved_literal(value, {winner.name: first, loser.name: second}):
            return False
        if solved_literal(value, {loser.name: second}) not in (alone, None):
            matters = True
    # A variable that has no effect of its own is not worth winning over.
    usual = solved_literal(value, {})
    return matters and any(solved_literal(value, {loser.name: text}) != usual for text in loser_texts)
