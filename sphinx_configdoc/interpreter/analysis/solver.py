"""Solve a frozen term in one environment, and tell whether a statement runs with no variable set."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ..values import operations
from ..values.objects import Stream
from ..values.queries import is_same, literal
from ..values.terms import CONTAINERS, SCALARS, UNBOUND, Apply, Choice, Failure, Term, Unknown, Value, Variable


class UnsettledError(Exception):
    """The source alone does not give the value."""


class RaisesError(UnsettledError):
    """The documented code would raise."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Solver:
    """Solves terms for one environment, each term only once."""

    def __init__(self, environment: Mapping[str, Value]) -> None:
        self.environment = environment
        #: The variables that the environment lacks may have any text, rather than being unset.
        self.others_are_open = False
        #: Each term's result or error, by id. The term is kept alive so that its id stays its own.
        self.known: dict[int, tuple[Term, Value]] = {}

    def solve(self, value: Value) -> Value:
        """Return the value with no terms left in it. Raise UnsettledError if there is none."""
        try:
            return self._solve(value)
        except RecursionError:
            raise UnsettledError from None

    def literal(self, value: Value) -> str | None:
        """Return the solved value as a literal, if it has one."""
        try:
            return literal(self.solve(value))
        except UnsettledError:
            return None

    def decided(self, value: Value) -> Value:
        """Follow the value's outermost choices for as long as their tests are settled."""
        with suppress(UnsettledError):
            while isinstance(value, Choice):
                value = value.then if self.solve(value.test) else value.otherwise
        return value

    def compute(self, function: Callable[..., Any], args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        """Apply a function to solved operands."""
        return operations.compute(function, args, kwargs)

    def _solve(self, value: Value) -> Value:
        if type(value) in SCALARS:
            return value
        if not isinstance(value, Term):
            return self._solve_inside(value)
        if id(value) not in self.known:
            try:
                self.known[id(value)] = value, self._solve_term(value)
            except UnsettledError as error:
                self.known[id(value)] = value, error
        _, result = self.known[id(value)]
        if isinstance(result, UnsettledError):
            raise result.with_traceback(None)
        return result

    def _solve_inside(self, value: Value) -> Value:
        if isinstance(value, dict):
            return dict(zip(value, map(self._solve, value.values()), strict=True))
        if isinstance(value, CONTAINERS):
            return type(value)(list(map(self._solve, value)))
        if isinstance(value, Stream):
            try:
                return Stream(self._solve(value.items))
            except RaisesError:  # Python might stop before it reaches the item that fails
                raise UnsettledError from None
        if value is UNBOUND:
            raise UnsettledError
        return value

    def _solve_term(self, term: Term) -> Value:
        if isinstance(term, Variable):
            if self.others_are_open and term.name not in self.environment:
                raise UnsettledError
            return self.environment.get(term.name)
        if isinstance(term, Choice):
            return self._solve_choice(term)
        result: Value = term
        if isinstance(term, Apply):
            if term.function is first_error:
                return self._first_error(term.args)
            args = [self._solve(argument) for argument in term.args]
            kwargs = {name: self._solve(argument) for name, argument in term.kwargs.items()}
            result = self.compute(term.function, args, kwargs)
        if isinstance(result, Failure):
            raise RaisesError(result)
        if isinstance(result, Unknown):
            raise UnsettledError
        return result

    def _solve_choice(self, choice: Choice) -> Value:
        try:
            test = self._solve(choice.test)
        except RaisesError:
            raise
        except UnsettledError:
            return self._agreement(choice)
        return self._solve(choice.then if test else choice.otherwise)

    def _agreement(self, choice: Choice) -> Value:
        """Return the value on which all sides that do not abort agree, for a test that is unknown."""
        outcomes = []
        for side in (choice.then, choice.otherwise):
            try:
                outcomes.append(self._solve(side))
            except RaisesError as raised:
                if not raised.failure.deliberate:
                    raise UnsettledError from None
        if not outcomes or not is_same(outcomes[0], outcomes[-1]):
            raise UnsettledError
        return outcomes[0]

    def _first_error(self, risks: Sequence[Value]) -> str | None:
        try:
            for risk in risks:
                if not isinstance(risk, BranchRisks):
                    self._solve(risk)
                    continue
                taken = risk.then if self._solve(risk.test) else risk.otherwise
                if error := self._first_error(taken):
                    return error
        except RaisesError as raised:
            if raised.failure.error is None:
                raise UnsettledError from None
            return "".join(f"builtins.{ancestor.__name__} " for ancestor in raised.failure.error.__mro__)
        return None


class BranchRisks(Choice):
    """What could raise on each side of a branch."""

    __slots__ = ()


def first_error(*risks: Value) -> None:
    """Mark an `Apply` that gives the ancestry of the first exception among the risks, or None."""


@dataclass(eq=False, repr=False, slots=True)
class Condition:
    """One side of an open test, within the condition around it."""

    test: Value
    side: bool
    outer: Condition | None
    #: Conditions that may hold in place of `outer`, as when several branches import one module.
    others: tuple[Condition | None, ...] = ()


class Conditions:
    """Follows the run into its branches, and notes where each such statement was met."""

    def __init__(self) -> None:
        self.current: Condition | None = None
        self._runs: dict[ast.stmt, set[Condition | None]] = {}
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
        self._runs.setdefault(statement, set()).add(self.current)

    def runs_by_default(self, statement: ast.stmt) -> bool | None:
        """Tell whether a statement runs when no variable is set; None if the source leaves that open."""
        return self._any_holds(self._runs.get(statement, ()))

    def _any_holds(self, conditions: Iterable[Condition | None]) -> bool | None:
        outcomes = set(map(self._holds, conditions))
        return True in outcomes or (None if None in outcomes else False)

    def _holds(self, condition: Condition | None) -> bool | None:
        verdict: bool | None = True
        while condition:
            try:
                if bool(self._solver.solve(condition.test)) != condition.side:
                    return False
            except UnsettledError:
                verdict = None
            if condition.others:
                return self._any_holds([condition.outer, *condition.others]) and verdict
            condition = condition.outer
        return verdict
