"""One run of the interpreter: its budget, and the few operations that all the rest is made of."""

import ast
import operator
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.problems import Code, Problem
from sphinx_configdoc.source.sources import Sources

from ..analysis.solver import BranchRisks, Condition, Conditions, Solver, UnsettledError
from ..analysis.widening import widened
from ..budget import Budget
from ..state import Journal, State
from ..values import operations
from ..values.objects import Bound, Class, Environ, External, Frame, Function, Instance, Module, Scope, Stream
from ..values.queries import choose, is_partly_bound, is_same, leaves, loaded, walk
from ..values.terms import (
    CONTAINERS,
    MUTABLE,
    SCALARS,
    UNBOUND,
    Alternatives,
    Apply,
    Choice,
    Failure,
    GaveUpError,
    Label,
    Symbol,
    Term,
    Unknown,
    Value,
)
from . import escapes
from .modules.loading import Modules
from .modules.own_files import Override
from .observer import Observer, Watch
from .outcomes import is_raise

_STORING = ("append", "insert", "get", "setdefault", "__setitem__")
_SIZED = (str, bytes, *CONTAINERS)
_SINGLE = SCALARS | {Bound, Class, External, Function, Instance, Module}
#: The contents of a container that can still be changed in place.
_LIVE = (Alternatives, *MUTABLE)


class Machine:
    """Everything that one run has read, written and spent."""

    def __init__(self, sources: Sources, observer: Observer, package: str) -> None:
        #: The top-level package of the target.
        self.package = package
        self.observer = observer
        #: The expressions whose values are hidden.
        self.concealed: set[ast.expr] = set()
        #: The last value of each expression that has run.
        self.results: dict[ast.expr, Value] = {}
        self.budget = Budget()
        self.spend, self.allowance = self.budget.spend, self.budget.share
        self.modules = Modules(self, sources)
        self.state: State = State(self.modules.resolve, self.spend)
        self.resolved, self.is_concrete, self.assign = self.state.resolved, self.state.is_concrete, self.state.assign
        self.trial, self.redo = self.state.trial, self.state.redo
        self.watch = Watch.ALL
        #: The callbacks that are being simulated.
        self.simulated: tuple[ast.AST, ...] = ()
        #: The functions that were too costly once, as callbacks or by recursion, and are not tried in that way again.
        self.costly: set[ast.AST] = set()
        #: The hooks and decorators for which a full share was too little.
        self.costly_hooks: set[ast.AST] = set()
        #: The names that callbacks bind (True), or whose containers they change (False).
        self.callback_writes: dict[tuple[Scope, str], bool] = {}
        #: Until a generator has been made, no operand need be searched for one.
        self.has_generators = False
        #: The class whose metaclass is at work on it.
        self.unfinished: Class | None = None
        #: The statements that would load a user's own file.
        self.overrides: list[Override] = []
        self.environ: Environ = Environ(Scope(born=-1))
        self.problems: list[Problem] = []
        #: Inside a `try`: each term so far that could raise.
        self.risks: list[Value] | None = None
        #: The module of the innermost `try`, and whether it or one around it catches more than import errors.
        self.catcher: tuple[Module | None, bool] = None, False
        #: Outcomes of the checks passed so far, such as `if mode not in MODES: raise`.
        self.guards: list[Value] = []
        self.conditions = Conditions()
        #: The functions that are running, each with the condition under which it was called.
        self.calls: list[tuple[ast.AST, Condition | None]] = []

    def incomplete(self, frame: Frame, place: ast.AST | int | None, message: str) -> None:
        """Warn that options may be missing because of the code at a node or a line, or else the running statement."""
        running = frame.module.body[frame.module.running[-1]] if frame.module.running else None
        line = place if isinstance(place, int) else getattr(place or running, "lineno", 1)
        self.problems.append(Problem(Code.INCOMPLETE, message, str(frame.source.path), line))

    def freeze(self, value: Value) -> Value:
        """Return a deep copy of the value as it is now, which later changes do not reach."""
        if type(value) in SCALARS:
            return value
        with self.budget.share(at_least=limits.STEPS_PER_HOOK):
            return self.state.freeze(value)

    @contextmanager
    def using(self, **values: object) -> Iterator[None]:
        """Give attributes such as `risks` and `watch` other values for the length of a block."""
        outer = {name: getattr(self, name) for name in values}
        try:
            for name, value in values.items():
                setattr(self, name, value)
            yield
        finally:
            for name, value in outer.items():
                setattr(self, name, value)

    def attempt(self, work: Callable[..., Value], *args: Value, at_least: int = limits.STEPS_AT_LEAST) -> Value:
        """Do a piece of work outside any statement. Past a limit its result is unknown."""
        try:
            with self.allowance(at_least=at_least):
                return work(*args)
        except (GaveUpError, RecursionError):
            return Unknown()

    def undone(self, work: Callable[..., Value], *args: Value) -> Value:
        """Return the frozen result of a piece of work whose effects are taken back."""
        with self.trial(), self.using(guards=list(self.guards)):
            return self.attempt(lambda: self.freeze(work(*args)))

    @property
    def catches_broadly(self) -> bool:
        """Tell whether an open `try` catches more than import errors."""
        return self.risks is not None and self.catcher[1]

    def risky(self, value: Value) -> Value:
        """Give the value back, noting for an enclosing `try` that it could raise."""
        if self.risks is not None and isinstance(value, Term):
            self.risks.append(value)
        return value

    def unknown(self, *inputs: Value) -> Value:
        """Return an unknown value that depends on the inputs, and could raise."""
        return self.risky(Unknown(tuple(map(self.state.freeze, inputs))))

    def any_of(self, values: Iterable[Value], *inputs: Value) -> Value:
        """Return an unknown value that depends on the inputs, and may be or hold any part of the values."""
        values = list(values)
        return self.state.share(self.unknown(*inputs, *self.state.held_by(values)), loaded(values))

    def apply(self, function: Callable[..., Any], /, *args: Value, **kwargs: Value) -> Value:
        """Return the result of a pure function, or a term for it if an operand is still open."""
        operands = (*args, *kwargs.values())
        if SCALARS.issuperset(map(type, operands)):
            result = operations.compute(function, args, kwargs)
            self.spend(len(result) // 32 if isinstance(result, _SIZED) else 0)
            return self.risky(self.state.fresh(result))
        only_stores = function in operations.METHOD_CALLS and args[1] in _STORING
        if not only_stores and function is not operator.is_:
            escapes.use_as_operands(self, operands, kwargs.get("key"))
        frozen = tuple(map(self.state.freeze, args))
        for item in frozen:
            if isinstance(item, Failure):
                return item
        result = self._applied(Apply(function, frozen, {name: self.state.freeze(kwargs[name]) for name in kwargs}))
        self._relate_result(function, operands, result)
        return self.risky(result)

    def _applied(self, term: Apply) -> Value:
        """Return the result of an operation on frozen operands; or the term itself, if they hold another."""
        operands = [part.items if isinstance(part, Stream) else part for part in term.parts()]
        if any(isinstance(item, Term) for item in walk(operands)):
            return term
        result = operations.compute(term.function, term.args, term.kwargs)
        if isinstance(result, Unknown):
            return Unknown(() if term.function in operations.SCALAR_RESULT else term.args, origin=term)
        return self.state.fresh(result)

    def _relate_result(self, function: Callable[..., Any], operands: tuple[Value, ...], result: Value) -> None:
        """Note the parts that Python's result would share with the operands. Ours was computed from copies."""
        if type(result) in SCALARS or function in operations.SCALAR_RESULT:
            return
        shared = self.state.mutables_in(operands, outermost=function in (min, max))
        if shared and (parts := self.state.mutables_in([result])):
            self.state.relate(parts[0], parts + shared)  # a change reaches the others through this one

    def truth(self, value: Value) -> Value:
        """Return True, False, or a term for one of them."""
        value = self.resolved(value)
        if type(value) in SCALARS or (isinstance(value, CONTAINERS) and self.is_concrete(value)):
            return bool(value)
        if isinstance(value, Choice):
            outcomes = {None if isinstance(leaf, Term) else self.truth(leaf) for leaf in leaves(value)}
            if outcomes in ({True}, {False}):
                return outcomes.pop()
        return _is_always_true(value) or self.apply(bool, value)

    def branch(
        self, test: Value, then: Callable[[], Value], otherwise: Callable[[], Value], label: Label | None = None
    ) -> Value:
        """Run the side that `test` selects. If that is open, run both and merge what they do."""
        if not isinstance(test, Symbol):
            return then() if test else otherwise()
        if isinstance(test, Failure):
            return test
        self.spend(2)
        one, one_journal, one_risks = self._run_side(test, True, then)
        other, other_journal, other_risks = self._run_side(test, False, otherwise)
        if one_risks or other_risks:
            self.risky(BranchRisks(test, one_risks, other_risks))
        if self.risks is None and is_raise(one) != is_raise(other):
            self.redo(other_journal if is_raise(one) else one_journal)
        else:
            self.spend((len(one_journal.writes) + len(other_journal.writes)) // 2)
            _merge(self.state, test, one_journal, other_journal, label)
        return choose(test, one, other, label)

    def _run_side(self, test: Value, side: bool, work: Callable[[], Value]) -> tuple[Value, Journal, tuple[Value, ...]]:
        """Run one side of a branch and take it back. Return what it gave, wrote and risked."""
        risks: list[Value] | None = None if self.risks is None else []
        with self.using(risks=risks), self.trial() as journal, self.conditions.under(test, side):
            return work(), journal, tuple(risks or ())

    def each_case(self, value: Value, act: Callable[[Value], Value]) -> Value:
        """Act on a value, or on each alternative of a choice between objects."""
        if type(value) in _SINGLE:
            return act(value)
        value = self.state.alternatives(self.resolved(value))
        if not isinstance(value, Choice):
            return act(value)
        cases = leaves(value)
        self.spend(1 + len(cases) // 4)
        if all(type(leaf) in SCALARS for leaf in cases):
            return act(value)
        then, otherwise = partial(self.each_case, value.then, act), partial(self.each_case, value.otherwise, act)
        return self.branch(value.test, then, otherwise, value.label)

    def or_else(self, value: Value, fallback: Callable[[], Value]) -> Value:
        """Return the value where it is bound, and else the fallback."""
        if not is_partly_bound(value):
            return fallback() if value is UNBOUND else value
        then, otherwise = partial(self.or_else, value.then, fallback), partial(self.or_else, value.otherwise, fallback)
        return self.branch(value.test, then, otherwise, value.label)

    def with_known(self, kind: type, value: Value, act: Callable[[Any], Value], give_up: Callable[[], Value]) -> Value:
        """Act on a value that has to be known, and of a kind. A term counts as its default wherever it equals that."""
        value = self.resolved(value)
        if self.is_concrete(value):
            return act(value) if isinstance(value, kind) else give_up()
        if self.state.alternatives(value) is not value:
            return self.each_case(value, lambda case: self.with_known(kind, case, act, give_up))
        term = self.state.freeze(value)
        solver = Solver({})
        try:
            usual = solver.solve(term)
        except UnsettledError:
            return give_up()
        finally:
            self.spend(len(solver.known) // 2)
        shared = self.state.mutables_in([value], outermost=False)
        for part in self.state.mutables_in([usual], outermost=False):
            self.state.relate(part, [value, *shared])
        compared = (Apply(list, (term,)), usual.items) if isinstance(usual, Stream) else (term, usual)
        is_usual = Apply(is_same, (compared[0], self.state.freeze(compared[1])))
        return self.branch(is_usual, lambda: self.with_known(kind, usual, act, give_up), give_up)

    def settle(self, value: Value) -> Value:
        """Return the value with no variable set, or an `Unknown`."""
        try:
            return value if type(value) in SCALARS else self.attempt(lambda: Solver({}).solve(self.freeze(value)))
        except UnsettledError:
            return Unknown()


def _is_always_true(value: Value) -> bool:
    if isinstance(value, Instance):
        return not (value.of.external_bases or value.of.method("__bool__") or value.of.method("__len__"))
    if isinstance(value, Function):
        return not value.wrapped or isinstance(value.replacement, Function)
    return isinstance(value, Module) or (isinstance(value, Class) and value.metaclass is None)


def _merge(state: State, test: Value, then: Journal, otherwise: Journal, label: Label | None) -> None:
    """Write what two trials wrote, as choices by the test."""
    writes = {**otherwise.writes, **then.writes}
    for key, write in writes.items():
        one = then.writes[key].after if key in then.writes else write.before
        other = otherwise.writes[key].after if key in otherwise.writes else write.before
        if write.name is not None:
            merged = choose(test, one, other, label)
            if isinstance(merged, Choice) and write.holder.born < 0:  # a module's name
                merged = widened(state, merged)
        elif type(one) is dict and type(other) is dict and list(one) == list(other):
            merged = {item: choose(test, one[item], other[item], label) for item in one}
        else:
            merged = _merge_contents(state, write.holder, Alternatives(test, one, other, label), writes)
        state.rewrite(write, merged)


def _merge_contents(
    state: State, holder: Value, choice: Alternatives, written: Container[tuple[int, str | None]]
) -> Term:
    """Let each side of a changed container go on as one of its own; or if there would be too many, freeze them."""
    state.spend(2)
    sides = [choice.then, choice.otherwise]
    live = [side for side in sides if isinstance(side, _LIVE)]
    _, generation = state.generations.get(id(holder), (None, 0))
    is_small = generation < limits.CONTAINER_BRANCHES and len(leaves(choice)) <= 2**limits.CONTAINER_BRANCHES
    may_go_on = is_small and len(live) == len(sides) and not state.has_aliases(holder)
    inner = [] if may_go_on and isinstance(holder, dict) else state.mutables_in(live, outermost=False)
    if may_go_on and (isinstance(holder, dict) or any(isinstance(part, MUTABLE) for part in inner)):
        state.generations |= {id(side): (state.fresh(side), generation + 1) for side in sides}
        return choice
    inner += [leaf for side in live if isinstance(side, Alternatives) for leaf in leaves(side)]
    state.relate(holder, inner)
    then, otherwise = [state.freeze(side) if isinstance(side, _LIVE) else side for side in sides]
    if any((id(part), None) in written for part in inner):  # the copies would miss these changes
        return Unknown((choice.test, then, otherwise))
    return Choice(choice.test, then, otherwise, choice.label)
