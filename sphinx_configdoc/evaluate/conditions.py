"""The open conditions under which each assignment has run."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from .answers.solver import Solver, UnsettledError
from .values.terms import Value

_MOST_RUNS = 16


@dataclass(slots=True)
class Condition:
    """One side of an open test, within the condition around it."""

    test: Value
    side: bool
    outer: Condition | None


class Conditions:
    """Follows the run into its branches, and notes where each assignment was met."""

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
        """Whether an assignment runs when no variable is set; None if the source leaves that open."""
        runs = self._runs.get(statement, [])
        outcomes = {self._holds(condition) for condition in runs[:_MOST_RUNS]}
        if True in outcomes:
            return True
        if None in outcomes or len(runs) > _MOST_RUNS:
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
            condition = condition.outer
        return verdict
