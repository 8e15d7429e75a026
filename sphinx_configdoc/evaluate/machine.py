"""One run of the interpreter: its budget, and the few operations that all the rest is made of."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from typing import Any

from .. import limits
from ..problems import Problem
from ..source.sources import Sources
from . import pure
from .modules import Modules
from .objects import Class, Environ, Function, Instance, Module, Observer, Scope, Stream
from .solve import BranchRisks, Solver, UnsettledError, solve
from .state import State
from .terms import (
    CONTAINERS,
    SCALARS,
    Apply,
    Choice,
    Failure,
    Label,
    LimitError,
    Symbol,
    Term,
    Unknown,
    Value,
    choose,
    leaves,
    walk,
)


class Machine:
    def __init__(self, sources: Sources, observer: Observer, package: str, concealed: Set[tuple[str, str]]) -> None:
        #: The top-level package of the target.
        self.package = package
        self.observer = observer
        #: (file, name) of each assignment whose value is hidden.
        self.concealed = concealed
        self.modules = Modules(self, sources)
        self.state = State(self.modules.resolve, self.spend)
        self.environ: Environ = Environ(Scope(born=-1))
        self.problems: list[Problem] = []
        #: Inside a `try`: each term so far that could raise.
        self.risks: list[Value] | None = None
        #: Outcomes of the checks passed so far, such as `if mode not in MODES: raise`.
        self.guards: list[Value] = []
        self.depth = 0
        self._steps_left = limits.STEPS_PER_TARGET
        self._allowance = limits.STEPS_PER_STATEMENT

    def spend(self, steps: int) -> None:
        self._steps_left -= steps
        self._allowance -= steps
        if self._allowance < 0:
            raise LimitError

    @contextmanager
    def allowance(self) -> Iterator[None]:
        """Give one statement its own share of steps. Once the run's are spent, that is enough for a literal."""
        outer = self._allowance
        self._allowance = min(limits.STEPS_PER_STATEMENT, max(self._steps_left, 40))
        try:
            yield
        finally:
            self._allowance = outer

    def attempt(self, work: Callable[..., Value], *args: Value) -> Value:
        """Do a piece of work outside any statement. Past a limit its result is unknown."""
        try:
            with self.allowance():
                return work(*args)
        except (LimitError, RecursionError):
            return Unknown()

    def risky(self, value: Value) -> Value:
        if self.risks is not None and isinstance(value, Term):
            self.risks.append(value)
        return value

    def unknown(self, *inputs: Value) -> Value:
        return self.risky(Unknown(tuple(map(self.state.freeze, inputs))))

    def apply(self, function: Callable[..., Any], /, *args: Value, **kwargs: Value) -> Value:
        """A pure function of the operands: its result now, or a term for later."""
        operands = (*args, *kwargs.values())
        if all(type(operand) in SCALARS for operand in operands):
            result = pure.compute(function, args, kwargs)
            if isinstance(result, (str, bytes, *CONTAINERS)):
                self.spend(len(result) // 32)
            return self.risky(result)
        frozen = tuple(map(self.state.freeze, args))
        keywords = {name: self.state.freeze(value) for name, value in kwargs.items()}
        if failure := next((item for item in frozen if isinstance(item, Failure)), None):
            return failure
        result = Apply(function, frozen, keywords)
        if not _holds_term([*frozen, *keywords.values()]):
            result = pure.compute(function, frozen, keywords)
        if type(result) not in SCALARS and function not in pure.SCALAR_RESULT:
            shared = self.state.mutables_in(operands, outermost=function in (min, max))
            for part in self.state.mutables_in([result]) if shared else ():
                self.state.relate(part, shared)
        return self.risky(result)

    def truth(self, value: Value) -> Value:
        """True, False, or a term for one of them."""
        value = self.state.resolved(value)
        if type(value) in SCALARS or (isinstance(value, CONTAINERS) and self.state.is_concrete(value)):
            return bool(value)
        if isinstance(value, Function | Module | Class):
            return True
        if isinstance(value, Instance) and not value.of.external_bases:
            has_say = any(isinstance(value.of.find(name), Function) for name in ("__bool__", "__len__"))
            return self.unknown() if has_say else True
        if isinstance(value, Choice):
            outcomes = {self.truth(leaf) if not isinstance(leaf, Term) else None for leaf in leaves(value)}
            if outcomes in ({True}, {False}):
                return outcomes.pop()
        return self.apply(bool, value)

    def branch(
        self, test: Value, then: Callable[[], Value], otherwise: Callable[[], Value], label: Label | None = None
    ) -> Value:
        """Run the side that `test` selects. If that is open, run both and merge what they do."""
        if not isinstance(test, Symbol):
            return then() if test else otherwise()
        if isinstance(test, Failure):
            return test
        self.spend(2)
        outer_risks = self.risks
        results, journals, risks = [], [], []
        try:
            for side in (then, otherwise):
                self.risks = None if outer_risks is None else []
                with self.state.trial() as journal:
                    results.append(side())
                journals.append(journal)
                risks.append(tuple(self.risks or ()))
        finally:
            self.risks = outer_risks
        if any(risks):
            self.risky(BranchRisks(test, risks[0], risks[1]))
        aborts = [isinstance(result, Failure) and result.deliberate for result in results]
        if self.risks is None and aborts[0] != aborts[1]:
            self.state.redo(journals[aborts[0]])  # only the other side goes on
        else:
            self.state.merge(test, journals[0], journals[1], label)
        return choose(test, results[0], results[1], label)

    def each_case(self, value: Value, act: Callable[[Value], Value]) -> Value:
        """Act on a value, or on each alternative of a choice between objects."""
        value = self.state.resolved(value)
        if not isinstance(value, Choice):
            return act(value)
        cases = leaves(value)
        self.spend(1 + len(cases) // 4)
        if all(type(leaf) in SCALARS for leaf in cases):
            return act(value)
        return self.branch(
            value.test,
            lambda: self.each_case(value.then, act),
            lambda: self.each_case(value.otherwise, act),
            value.label,
        )

    def with_concrete(self, value: Value, act: Callable[[Value], Value], give_up: Callable[[], Value]) -> Value:
        """Act on a value that has to be known. A term stands for its default in environments that leave it so."""
        value = self.state.resolved(value)
        if self.state.is_concrete(value):
            return act(value)
        term = self.state.freeze(value)
        solver = Solver({})
        try:
            usual = solver.solve(term)
        except UnsettledError:
            return give_up()
        finally:
            self.spend(solver.work // 2)
        shared = self.state.mutables_in([value], outermost=False)
        for part in self.state.mutables_in([usual], outermost=False):
            self.state.relate(part, [value, *shared])
        now, then = (Apply(list, (term,)), usual.items) if isinstance(usual, Stream) else (term, usual)
        test = Apply(pure.is_same, (now, self.state.freeze(then)))
        return self.branch(test, lambda: act(usual), give_up)

    def settle(self, value: Value) -> Value:
        """The value with no variable set, or an `Unknown`."""

        def work() -> Value:
            try:
                return solve(self.state.freeze(value), {})
            except UnsettledError:
                return Unknown()

        return value if type(value) in SCALARS else self.attempt(work)

    def maybe(self, work: Callable[[], Value], because: Value, rounds: int = 1) -> list[Value]:
        """Do work that may happen any number of times: all that it writes becomes unknown."""
        reason = (self.state.freeze(because),)
        self.risky(Unknown(reason))
        results, written = [], set[object]()
        for turn in range(rounds):
            with self.state.trial() as journal:
                results.append(work())
            self.state.blur(journal, reason)
            if journal.writes.keys() <= written:
                break
            if turn and turn == rounds - 1:
                raise LimitError
            written |= journal.writes.keys()
        return results


def _holds_term(values: list[Value]) -> bool:
    unpacked = [value.items if isinstance(value, Stream) else value for value in values]
    return any(isinstance(item, Term) for item in walk(unpacked))
