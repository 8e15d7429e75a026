"""The value of a frozen term in one environment."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import pure
from .objects import Stream
from .terms import CONTAINERS, SCALARS, UNBOUND, Apply, Choice, Concealed, Failure, Term, Unknown, Value, Variable, same


class UnsettledError(Exception):
    """The source alone does not give the value."""


class RaisesError(UnsettledError):
    """The documented code would raise."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Solver:
    def __init__(self, environment: Mapping[str, Value]) -> None:
        self.environment = environment
        self._known: dict[int, tuple[Term, Value]] = {}

    @property
    def work(self) -> int:
        return len(self._known)

    def solve(self, value: Value) -> Value:
        try:
            return self._solve(value)
        except RecursionError:
            raise UnsettledError from None

    def _solve(self, value: Value) -> Value:
        if type(value) in SCALARS:
            return value
        if isinstance(value, Term):
            if id(value) not in self._known:
                try:
                    self._known[id(value)] = value, self._solve_term(value)
                except UnsettledError as error:
                    self._known[id(value)] = value, error
            result = self._known[id(value)][1]
            if isinstance(result, UnsettledError):
                raise result.with_traceback(None)
            return result
        if isinstance(value, dict):
            return {key: self._solve(item) for key, item in value.items()}
        if isinstance(value, CONTAINERS):
            return type(value)([self._solve(item) for item in value])
        if isinstance(value, Stream):
            return Stream(self._solve_lazy(value.items))
        if value is UNBOUND:
            raise UnsettledError
        return value

    def _solve_lazy(self, items: list[Value]) -> list[Value]:
        try:
            return [self._solve(item) for item in items]
        except RaisesError:  # Python might stop before it reaches the item that fails
            raise UnsettledError from None

    def _solve_term(self, term: Term) -> Value:
        if isinstance(term, Variable):
            return self.environment.get(term.name)
        if isinstance(term, Choice):
            return self._solve_choice(term)
        if isinstance(term, Concealed):
            return self._solve(term.value)
        result: Value = term
        if isinstance(term, Apply):
            if term.function is first_error:
                return self._first_error(term.args)
            args = [self._solve(argument) for argument in term.args]
            result = self.compute(term.function, args, {name: self._solve(v) for name, v in term.kwargs.items()})
        if isinstance(result, Failure):
            raise RaisesError(result)
        if isinstance(result, Unknown):
            raise UnsettledError
        return result

    def compute(self, function: Callable[..., Any], args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
        return pure.compute(function, args, kwargs)

    def _solve_choice(self, choice: Choice) -> Value:
        try:
            test = self._solve(choice.test)
        except RaisesError:
            raise
        except UnsettledError:
            return self._agreement(choice)
        return self._solve(choice.then if test else choice.otherwise)

    def _agreement(self, choice: Choice) -> Value:
        """With the test unknown, the value on which all sides that do not abort agree."""
        outcomes = []
        for side in (choice.then, choice.otherwise):
            try:
                outcomes.append(self._solve(side))
            except RaisesError as raised:
                if not raised.failure.deliberate:
                    raise UnsettledError from None
        if not outcomes or not same(outcomes[0], outcomes[-1]):
            raise UnsettledError
        return outcomes[0]

    def _first_error(self, risks: Sequence[Value]) -> str | None:
        try:
            for risk in risks:
                if not isinstance(risk, BranchRisks):
                    self._solve(risk)
                elif error := self._first_error(risk.then if self._solve(risk.test) else risk.otherwise):
                    return error
        except RaisesError as raised:
            return _ancestry(raised.failure)
        return None


class BranchRisks(Choice):
    """What could raise on each side of a branch."""

    __slots__ = ()


def first_error(*risks: Value) -> None:
    """As the function of an `Apply`: the ancestry of the first exception among the risks, or None."""


def _ancestry(failure: Failure) -> str:
    if failure.error is None:
        raise UnsettledError
    return " ".join(f"builtins.{ancestor.__name__}" for ancestor in failure.error.__mro__) + " "


def solve(value: Value, environment: Mapping[str, Value]) -> Value:
    return value if type(value) in SCALARS else Solver(environment).solve(value)
