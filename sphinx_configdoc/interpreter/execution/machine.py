"""One run of the interpreter: its budget, and the few operations that all the rest is made of."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.problems import Problem
from sphinx_configdoc.source.sources import Sources

from ..analysis.solver import BranchRisks, Conditions, Solver, UnsettledError, solve
from ..analysis.widening import merge
from ..budget import Budget
from ..state import Journal, Reach, State
from ..values import operations
from ..values.compute import compute
from ..values.objects import Bound, Class, Environ, External, Function, Instance, Module, Scope, Stream
from ..values.queries import choose, leaves, walk
from ..values.terms import (
    CONTAINERS,
    SCALARS,
    Apply,
    Choice,
    Failure,
    GaveUpError,
    Label,
    Object,
    Symbol,
    Term,
    Unknown,
    Value,
)
from .modules.imports import Catcher
from .modules.loading import Modules
from .modules.own_files import Override
from .observer import Observer, Watch
from .side_effects import callbacks

_SIZED = (str, bytes, *CONTAINERS)
_SINGLE = SCALARS | {Bound, Class, External, Function, Instance, Module}


class Machine:
    """Everything that one run has read, written and spent."""

    def __init__(self, sources: Sources, observer: Observer, package: str) -> None:
        #: The top-level package of the target.
        self.package = package
        self.observer = observer
        #: The expressions whose values are hidden. The observer adds to them as modules are opened.
        self.concealed: set[ast.expr] = set()
        #: The last value of each expression that has run.
        self.results: dict[ast.expr, Value] = {}
        self.budget = Budget()
        self.spend = self.budget.spend
        self.modules = Modules(self, sources)
        self.state: State = State(self.modules.resolve, self.spend)
        self.reach = Reach(self.state)
        self.watch = Watch.ALL
        self.callbacks = callbacks.Callbacks()
        #: The classes whose metaclasses are at work on them, innermost last.
        self.unfinished: list[Class] = []
        #: The statements that would load a user's own file.
        self.overrides: list[Override] = []
        self.environ: Environ = Environ(Scope(born=-1))
        self.problems: list[Problem] = []
        #: Inside a `try`: each term so far that could raise.
        self.risks: list[Value] | None = None
        self.catcher: Catcher | None = None
        #: Outcomes of the checks passed so far, such as `if mode not in MODES: raise`.
        self.guards: list[Value] = []
        self.conditions = Conditions()
        self.depth = 0

    def resolved(self, value: Value) -> Value:
        """Return the value itself, or what it refers to if it is an imported name."""
        return self.state.resolved(value)

    def freeze(self, value: Value) -> Value:
        """Return a deep copy of the value as it is now, which later changes do not reach."""
        if type(value) in SCALARS:
            return value
        with self.budget.share(limits.STEPS_PER_STATEMENT, at_least=limits.STEPS_PER_HOOK):
            return self.state.freeze(value)

    def is_concrete(self, value: Value) -> bool:
        """Return whether the value's outermost shape is known."""
        return self.state.is_concrete(value)

    def assign(self, scope: Scope, name: str, value: Value) -> None:
        """Bind a name of a scope, in the branch that is running."""
        self.state.assign(scope, name, value)

    def trial(self) -> AbstractContextManager[Journal]:
        """Run a block and take it back. The journal then holds what it wrote."""
        return self.state.trial()

    def redo(self, journal: Journal) -> None:
        """Write again all that a trial wrote."""
        self.state.redo(journal)

    def allowance(self, steps: int = limits.STEPS_PER_STATEMENT) -> AbstractContextManager[None]:
        """Give a piece of work its own share of the target's steps."""
        return self.budget.share(steps)

    @contextmanager
    def watching(self, watch: Watch) -> Iterator[None]:
        """Show the observer no more than these calls."""
        outer = self.watch
        if outer is not Watch.NOTHING:
            self.watch = watch
        try:
            yield
        finally:
            self.watch = outer

    @contextmanager
    def at_top_level(self, risks: list[Value] | None) -> Iterator[None]:
        """Run statements of another module, on which the importer's calls have no bearing."""
        outer = self.risks, self.depth, self.watch
        self.risks, self.depth, self.watch = risks, 0, Watch.ALL
        try:
            yield
        finally:
            self.risks, self.depth, self.watch = outer

    def attempt(self, work: Callable[..., Value], *args: Value) -> Value:
        """Do a piece of work outside any statement. Past a limit its result is unknown."""
        try:
            with self.allowance():
                return work(*args)
        except (GaveUpError, RecursionError):
            return Unknown()

    @property
    def catches_broadly(self) -> bool:
        """Tell whether an open `try` catches more than import errors."""
        return self.risks is not None and self.catcher is not None and self.catcher.is_broad

    def risky(self, value: Value) -> Value:
        """Give the value back, noting for an enclosing `try` that it could raise."""
        if self.risks is not None and isinstance(value, Term):
            self.risks.append(value)
        return value

    def unknown(self, *inputs: Value) -> Value:
        """Return an unknown value that depends on the inputs, and could raise."""
        return self.risky(Unknown(tuple(map(self.state.freeze, inputs))))

    def apply(self, function: Callable[..., Any], /, *args: Value, **kwargs: Value) -> Value:
        """Return the result of a pure function, or a term for it if an operand is still open."""
        operands = (*args, *kwargs.values())
        if SCALARS.issuperset(map(type, operands)):
            return self._apply_to_scalars(function, args, kwargs)
        if _looks_at_operands(function, args):
            callbacks.use_as_operands(self, operands, kwargs.get("key"))
        frozen = tuple(map(self.state.freeze, args))
        keywords = {name: self.state.freeze(value) for name, value in kwargs.items()}
        for item in frozen:
            if isinstance(item, Failure):
                return item
        if _holds_term([*frozen, *keywords.values()]):
            result: Value = Apply(function, frozen, keywords)
        else:
            result = self.state.fresh(compute(function, frozen, keywords))
            if isinstance(result, Unknown):
                inputs = () if function in operations.SCALAR_RESULT else frozen
                result = Unknown(inputs, origin=Apply(function, frozen, keywords))
        self._relate_result(function, operands, result)
        return self.risky(result)

    def _apply_to_scalars(
        self, function: Callable[..., Any], args: tuple[Value, ...], kwargs: dict[str, Value]
    ) -> Value:
        result = compute(function, args, kwargs)
        if isinstance(result, _SIZED):
            self.spend(len(result) // 32)
        return self.risky(self.state.fresh(result))

    def _relate_result(self, function: Callable[..., Any], operands: tuple[Value, ...], result: Value) -> None:
        """Note the parts that Python's result would share with the operands. Ours was computed from copies."""
        if type(result) in SCALARS or function in operations.SCALAR_RESULT:
            return
        shared = self.state.mutables_in(operands, outermost=function in (min, max))
        if shared:
            for part in self.state.mutables_in([result]):
                self.state.relate(part, shared)

    def truth(self, value: Value) -> Value:
        """Return True, False, or a term for one of them."""
        value = self.state.resolved(value)
        if type(value) in SCALARS or (isinstance(value, CONTAINERS) and self.state.is_concrete(value)):
            return bool(value)
        if isinstance(value, Function | Module | Class) and _is_always_true(value):
            return True
        if isinstance(value, Instance) and not value.of.external_bases:
            return self.apply(bool, value) if _decides_own_truth(value.of) else True
        if isinstance(value, Choice):
            return self._truth_of_choice(value)
        return self.apply(bool, value)

    def _truth_of_choice(self, choice: Choice) -> Value:
        outcomes = {None if isinstance(leaf, Term) else self.truth(leaf) for leaf in leaves(choice)}
        if outcomes in ({True}, {False}):
            return outcomes.pop()
        return self.apply(bool, choice)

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
        sides = []
        try:
            for side, work in ((True, then), (False, otherwise)):
                self.risks = None if outer_risks is None else []
                with self.state.trial() as journal, self.conditions.under(test, side):
                    result = work()
                sides.append(_Side(result, journal, tuple(self.risks or ())))
        finally:
            self.risks = outer_risks
        return self._join(test, sides[0], sides[1], label)

    def _join(self, test: Value, then: _Side, otherwise: _Side, label: Label | None) -> Value:
        if then.risks or otherwise.risks:
            self.risky(BranchRisks(test, then.risks, otherwise.risks))
        if self.risks is None and then.aborts != otherwise.aborts:
            survivor = otherwise if then.aborts else then
            self.state.redo(survivor.journal)
        else:
            self.spend((len(then.journal.writes) + len(otherwise.journal.writes)) // 2)
            merge(self.state, test, then.journal, otherwise.journal, label)
        return choose(test, then.result, otherwise.result, label)

    def each_case(self, value: Value, act: Callable[[Value], Value]) -> Value:
        """Act on a value, or on each alternative of a choice between objects."""
        if type(value) in _SINGLE:
            return act(value)
        value = self.state.alternatives(self.state.resolved(value))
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
        if self.state.alternatives(value) is not value:
            return self.each_case(value, lambda case: self.with_concrete(case, act, give_up))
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
        return self.branch(self._is_usual(term, usual), lambda: act(usual), give_up)

    def _is_usual(self, term: Value, usual: Value) -> Term:
        if isinstance(usual, Stream):
            term = Apply(list, (term,))
            usual = usual.items
        return Apply(operations.is_same, (term, self.state.freeze(usual)))

    def settle(self, value: Value) -> Value:
        """Return the value with no variable set, or an `Unknown`."""

        def work() -> Value:
            try:
                return solve(self.freeze(value), {})
            except UnsettledError:
                return Unknown()

        return value if type(value) in SCALARS else self.attempt(work)


@dataclass(slots=True)
class _Side:
    """What one side of an open branch gave, wrote and risked."""

    result: Value
    journal: Journal
    risks: tuple[Value, ...]

    @property
    def aborts(self) -> bool:
        """Tell whether the side ends in a `raise`."""
        return isinstance(self.result, Failure) and self.result.deliberate


def _looks_at_operands(function: Callable[..., Any], args: tuple[Value, ...]) -> bool:
    """Tell whether an operation does more than store its operands or compare their identity."""
    if function in operations.METHOD_CALLS:
        return args[1] not in ("append", "insert", "get", "setdefault", "__setitem__")
    return function is not operator.is_


def _is_always_true(value: Object) -> bool:
    if isinstance(value, Function):
        return not value.wrapped or isinstance(value.replacement, Function)
    return not isinstance(value, Class) or value.metaclass is None


def _decides_own_truth(cls: Class) -> bool:
    return any(isinstance(cls.find(name), Function) for name in ("__bool__", "__len__"))


def _holds_term(values: list[Value]) -> bool:
    unpacked = [value.items if isinstance(value, Stream) else value for value in values]
    return any(isinstance(item, Term) for item in walk(unpacked))
