"""The open conditions under which each assignment and star import has run."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from .answers.solver import Solver, UnsettledError
from .values.terms import Value

_MOST_RUNS = 16


@dataclass(slots=True)
class Condition:
    """One side of an open test, within the condition around it."""

    test: Value
    side: bool
    outer: Condition | None
    #: Conditions that may hold in place of `outer`, as when several branches import one module.
    others: list[Condition | None] = field(default_factory=list)


class Conditions:
    """Follows the run into its branches, and notes where each such statement was met."""

    def __init__(self) -> None:
        self.current: Condition | None = None
        self._runs: dict[ast.stmt, list[Condition | None]] = {}
        self._solver = Solver({})

    @contextmanager
    def under(self, test: Value, side: bool = True) -> Iterator[Condition]:
        """Run something that happens only where the test comes out as `side`."""
        condition = self.current = Condition(test, side, self.current)
        try:
            yield condition
        finally:
            self.current = condition.outer

    def note(self, statement: ast.stmt) -> None:
        """Note that the statement is running."""
        self._runs.setdefault(statement, []).append(self.current)

    def runs_by_default(self, statement: ast.stmt) -> bool | None:
        """Whether a statement runs when no variable is set; None if the source leaves that open."""
        runs = self._runs.get(statement, [])
        return self._any_holds(runs)

    def _any_holds(self, conditions: list[Condition | None]) -> bool | None:
        outcomes = {self._holds(condition) for condition in conditions[:_MOST_RUNS]}
        if True in outcomes:
            return True
        if None in outcomes or len(conditions) > _MOST_RUNS:
            return None
        return False

    def _holds(self, condition: Condition | None) -> bool | None:
        verdict: bool | None = True
        while condition:
            try:
                if bool(self._solver.solve(condition.test)) != condition.side:
                    return False
            except UnsettledError:
                verdict = None
            if condition.others:
                around = self._any_holds([condition.outer, *condition.others])
                return verdict if around else around
            condition = condition.outer
        return verdict
