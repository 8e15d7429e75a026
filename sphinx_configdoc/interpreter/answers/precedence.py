"""Which of a value's variables wins when several are set."""

from __future__ import annotations

from dataclasses import replace

from sphinx_configdoc.model.entry import EnvVar

from ..values.terms import Value
from .residue import still_consulted
from .solver import solved_literal

_MOST_RANKED = 6
_MOST_SAMPLES = 8


def ranked(value: Value, variables: list[EnvVar]) -> list[EnvVar]:
    """The variables, each with the names of those that it wins over, and winners first."""
    if not 1 < len(variables) <= _MOST_RANKED:
        return variables
    found = []
    for variable in variables:
        consulted = still_consulted(value, variable.name)
        rivals = [other for other in variables if consulted is not None and other.name not in consulted]
        beaten = tuple(rival.name for rival in rivals if rival is not variable and _matters(value, variable, rival))
        found.append(replace(variable, wins_over=beaten))
    return sorted(found, key=lambda variable: -len(variable.wins_over))


def _samples(variable: EnvVar, number: str) -> list[str]:
    texts = list(variable.values)[:_MOST_SAMPLES]
    if variable.other_text != "error":
        texts.append(number)
    return texts


def _matters(value: Value, winner: EnvVar, loser: EnvVar) -> bool:
    """Whether the loser alone gives something else than the winner, and than no variable. Else winning is no news."""
    losing = {solved_literal(value, {loser.name: text}) for text in _samples(loser, "22")} - {None}
    winning = {solved_literal(value, {winner.name: text}) for text in _samples(winner, "11")} - {None}
    if not winning or losing <= {solved_literal(value, {})}:
        return False
    return len(losing | winning) > 1
