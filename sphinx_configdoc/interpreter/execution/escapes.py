"""Invalidate all that escapes to code which is not followed.

A function that escapes is simulated: it runs on unknown arguments, and what it writes becomes unknown.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING

from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import last_part

from .. import assumptions
from ..analysis.widening import widened_input
from ..values import operations
from ..values.objects import (
    ANY_NAME,
    Bound,
    Call,
    Class,
    Environ,
    External,
    Frame,
    Function,
    Generator,
    Import,
    Instance,
    Module,
    Namespace,
    Partial,
)
from ..values.queries import is_loaded, loaded
from ..values.terms import CONTAINERS, MUTABLE, GaveUpError, Object, OpaqueCall, Symbol, Term, Unknown, Value
from . import calls, invalidation
from .observer import Watch
from .stdlib import environ

if TYPE_CHECKING:
    from .machine import Machine

#: What an unknown value is taken to pass on when it is handed over.
_PASSED_ON = (Function, Bound, Partial, Generator, Instance)
#: The methods that Python calls when an instance is an operand.
_OPERAND_METHODS = [
    f"__{name}__"
    for name in "bool len iter next reversed contains getitem str repr format int float index hash eq ne lt le gt ge "  # noqa: SIM905
    "add radd sub rsub mul rmul truediv rtruediv floordiv mod pow or ror and rand xor lshift rshift rrshift matmul "
    "neg pos abs invert fspath missing".split()
]


def unknown_call(call: Call, maker: str = "", may_change: bool = True) -> Value:
    """Return an unknown result, and invalidate all that the callee could reach."""
    machine = call.frame.machine
    callee, values = call.callee, call.given
    receiver = callee.receiver if isinstance(callee, Bound) else callee
    inputs = tuple(widened_input(machine.state, value) if is_loaded(value) else None for value in (receiver, *values))
    given = [value if frozen is None else frozen for value, frozen in zip(values, inputs[1:], strict=True)]
    origin = callee, given[: len(call.args)], dict(zip(call.kwargs, given[len(call.args) :], strict=True))
    is_on_data = isinstance(callee, Bound) and not isinstance(receiver, Symbol)
    if may_change and (not is_on_data or callee.method in operations.MUTATORS):
        reached = Escape(call, inputs)
        reached.by_calling(callee, values)
        reached.of(values)
        repeat_callbacks(machine)
    if maker:
        return machine.risky(OpaqueCall(inputs, maker, tuple(call.values), call.keywords, origin=origin))
    return machine.risky(Unknown(inputs, origin=origin))


def pure_call(call: Call, maker: str = "") -> Value:
    """Return the result of a call that changes nothing itself, but may call, keep or hand back what it is given."""
    machine = call.frame.machine
    given = loaded(call.given)
    returned = []
    if not assumptions.is_inert(maker):
        returned = _call_back(call, list(map(machine.resolved, given)))
    elif maker.startswith("collections."):  # these draw items from what they are given
        use_as_operands(machine, given)
    else:
        resume_generators(machine, given)
    result = unknown_call(call, maker, may_change=False)
    return result if assumptions.gives_new_value(maker) else machine.state.share(result, [*given, *returned])


def _call_back(call: Call, given: list[Value]) -> list[Value]:
    """Simulate the callables among the arguments of a pure call. Return their results."""
    machine = call.frame.machine
    use_as_operands(machine, given)
    results = []
    for item in [*machine.state.held_by(given), *machine.state.behind(given)]:
        if isinstance(item, Function | Bound | Partial | Instance):
            results += simulate(machine, item, [value for value in given if value is not item])
    if any(isinstance(value, External | Import) and assumptions.changes_operand(value.name) for value in call.values):
        escape(call.frame, given)
    return results


def escape(frame: Frame, values: Sequence[Value]) -> None:
    """Invalidate values that have gone to code which is not followed."""
    Escape(Call(frame, None, None, []), ()).of(values)


def change_behind(frame: Frame, term: Term, method: str) -> None:
    """Invalidate each object that went into an unknown value, which a method changes in place."""
    simulate_own_methods(frame.machine, term, [method])
    behind = frame.machine.state.behind([term])
    escape(frame, [item for item in behind if isinstance(item, Instance | Environ | Namespace)])


def invalidate_attributes(frame: Frame, owner: Class | Instance, because: tuple[Value, ...] = ()) -> None:
    """Make the object's attributes unknown, and allow for new ones."""
    state = frame.machine.state
    for name, old in list(owner.scope.names.items()):
        if not isinstance(old, Object | Unknown):  # an unknown one may stand for a declaration
            held = loaded([old])
            state.assign(owner.scope, name, state.share(Unknown((*map(state.freeze, held), *because)), held))
    if isinstance(owner, Class):
        owner.is_exposed = True
    elif not isinstance(owner.scope.names.get(ANY_NAME), Unknown):
        state.assign(owner.scope, ANY_NAME, Unknown(because))


class Escape:
    """Invalidates all that one call could reach."""

    def __init__(self, call: Call, because: tuple[Value, ...]) -> None:
        self._call = call
        self._frame = call.frame
        self._machine = call.frame.machine
        self._because = because
        self._seen: dict[int, Object] = {}
        # A library that the observer knows keeps the objects that it is given, and leaves them as they are.
        self._is_known = is_known_callee(call)

    def of(self, values: Sequence[Value]) -> None:
        """Invalidate the values and all that they hold."""
        machine = self._machine
        for imported in (value for value in values if not is_loaded(value)):
            machine.modules.escaped.add(imported.name)
            if module := machine.modules.followed(imported.name):
                self.of([module])
        values = list(map(machine.resolved, loaded(values)))
        behind = [item for item in machine.state.behind(values) if isinstance(item, _PASSED_ON)]
        items = [*machine.state.held_by(values), *behind]
        machine.state.forget(values, self._because)
        for item in items:
            if id(item) not in self._seen:
                machine.spend(1)
                self._seen[id(item)] = item
                self._of_object(item)

    def by_calling(self, callee: Value, arguments: Sequence[Value]) -> None:
        """Invalidate what a call of the callee with these arguments could change."""
        match callee:
            case Function() | Class() | Bound(method=Function()):
                simulate(self._machine, callee, arguments)
            case Bound(receiver=Term() as receiver, method=str(name) | External(name=name)):
                self._by_method(receiver, last_part(name), arguments)
            case _:
                self.of([callee.receiver if isinstance(callee, Bound) else callee])

    def _by_method(self, receiver: Value, name: str, arguments: Sequence[Value]) -> None:
        for item in self._machine.state.behind([receiver]):
            cls = item.of if isinstance(item, Instance) else item
            if isinstance(cls, Class) and (method := cls.method(name)):
                owner = item if isinstance(item, Instance) else receiver
                simulate(self._machine, Bound(owner, method), arguments)
            elif not isinstance(item, Class | Module):
                self.of([item])
        self._machine.state.forget([receiver], self._because)

    def _of_object(self, item: Object) -> None:
        match item:
            case Environ():
                environ.invalidate(self._frame, item)
            case Namespace(owner=Module() as module):
                what = f"the call of {self._call.written}" if self._call.written else "code that is not followed"
                invalidation.invalidate_module(self._frame, module, self._call.node, what)
            case Namespace(owner=owner):
                self.of([owner])
            case _ if self._is_known:
                pass
            case Module() if item.in_order:
                self._of_object(Namespace(item))
            case Module():
                self._machine.modules.escaped.add(item.name)
            case Partial():
                self.of([item.callee, *(argument.value for argument in (*item.args, *item.kwargs.values()))])
            case Bound(method=str(name)) if name not in assumptions.READING_METHODS:
                self.of([item.receiver])
            case Function() | Bound(method=Function()) | Generator():
                self.of(keep_callback(self._machine, item))
            case Instance():
                self._of_instance(item)
            case Class():
                item.is_exposed = True
                simulate(self._machine, item, ())

    def _of_instance(self, instance: Instance) -> None:
        shared = [value for cls in instance.of.readable_lineage for value in cls.scope.names.values()]
        self.of([value for value in instance.scope.names.values() if not isinstance(value, Import | Module)])
        self._machine.state.forget([value for value in shared if isinstance(value, MUTABLE)])
        invalidate_attributes(self._frame, instance)
        self._machine.spend(len(shared) // 4)
        for method in shared:
            if isinstance(method, Function) and invalidation.reaches_out(method):
                keep_callback(self._machine, Bound(instance, method))


def is_known_callee(call: Call) -> bool:
    """Tell whether the callee belongs to a library that the observer knows."""
    match call.callee:
        case External(name=name) | OpaqueCall(maker=name) | Bound(method=External(name=name)):
            return call.frame.machine.observer.knows(name)
    return False


def run_or_invalidate(
    frame: Frame,
    callee: Value,
    work: Callable[[], Value],
    share: AbstractContextManager[None] | None = None,
    given: Sequence[Value] = (),
) -> Value:
    """Do the work on a share of steps, by default a hook's. Past that, all that the callee mentions is unknown.

    A hook for which a full share was too little is tried again only for the target's own statements.
    """
    machine, budget = frame.machine, frame.machine.budget
    hook = getattr(callee.method if isinstance(callee, Bound) else callee, "node", None)
    has_full_share = not share and not budget.in_callback and budget.left >= 2 * limits.STEPS_PER_HOOK
    at_least = limits.STEPS_PER_DECLARATION if frame.module is machine.modules.target else limits.STEPS_AT_LEAST
    try:
        if hook in machine.costly_hooks and (budget.in_surroundings or not frame.module.in_order):
            raise GaveUpError
        with nullcontext() if budget.in_callback else share or budget.share(limits.STEPS_PER_HOOK, at_least):
            return work()
    except (GaveUpError, RecursionError):
        if budget.in_callback:
            budget.spend(0)  # the outermost callback stops too, and its text leads to this one's
        if hook and has_full_share:
            machine.costly_hooks.add(hook)
        invalidation.invalidate_mentions(frame, callee, given)
        return machine.unknown()


def simulate(machine: Machine, callee: Value, given: Sequence[Value]) -> list[Value]:
    """Invalidate what calls of the callee could change, if its arguments come from `given`. Return its results."""
    match callee:
        case Function():
            return _simulate_function(callee, [], given)
        case Bound(method=Function() as function):
            return _simulate_function(function, [callee.receiver], given)
        case Bound(method=str()):
            escape(machine.modules.frame(machine.modules.target), [callee])
        case Partial():
            kept = [argument.value for argument in (*callee.args, *callee.kwargs.values())]
            return simulate(machine, machine.resolved(callee.callee), [*kept, *given])
        case Generator():
            return _simulate(callee.frame, callee, callee.node, lambda: callee.run(None))
        case Instance() if method := callee.of.method("__call__"):
            return _simulate_function(method, [callee], given)
        case Class():
            if isinstance(callee.metaclass, Class) and (method := callee.metaclass.method("__call__")):
                _simulate_function(method, [callee], given)
            for name in ("__new__", "__init__", "__post_init__"):
                if method := callee.method(name):
                    _simulate_function(method, [callee], given, is_new=name != "__new__")
    return []


def _simulate_function(
    function: Function, leading: list[Value], given: Sequence[Value], is_new: bool = False
) -> list[Value]:
    machine = function.frame.machine
    if not machine.modules.is_projects(function):
        return []
    results = simulate(machine, function.replacement, [*leading, *given]) if function.wrapped else []
    given = loaded(given)

    def work() -> Value:
        argument = machine.state.share(Unknown(tuple(given)), given)
        first = [Instance(leading[0])] if is_new else leading  # each round makes an instance of its own
        return calls.run_on_anything(function, first, argument)

    reached = [function, *(item for item in (*leading, *given) if not isinstance(item, Class))]
    return results + _simulate(function.frame, reached, function.node, work)


def _simulate(frame: Frame, callee: Value, node: ast.AST, work: Callable[[], Value]) -> list[Value]:
    machine = frame.machine
    if node in machine.simulated:
        return []
    if node in machine.costly:
        machine.spend(invalidation.invalidate_mentions(frame, callee))
        return []
    machine.spend(4)
    repeated = partial(invalidation.run_uncertainly, machine, work, None, repeats=True)
    with machine.using(risks=None, watch=Watch.NOTHING, simulated=(*machine.simulated, node)):
        results = run_or_invalidate(frame, callee, repeated, machine.budget.callback_share())
    if isinstance(results, list):
        return results
    machine.costly.add(node)
    return []


def keep_callback(machine: Machine, callback: Object) -> list[Value]:
    """Simulate a callback that other code may call now or later. Return its results."""
    with machine.trial() as journal:
        results = simulate(machine, callback, ())
    machine.redo(journal)
    written = machine.callback_writes
    written |= {(write.holder, write.name): True for write in journal.writes.values() if write.name is not None}
    if isinstance(callback, Function) and journal.writes:
        scope = callback.frame.module.scope
        for name, value in scope.names.items():
            if (id(value), None) in journal.writes:
                written.setdefault((scope, name), False)
    return results


def repeat_callbacks(machine: Machine) -> None:
    """Invalidate again what earlier callbacks write, since the unread code that is running may call them."""
    machine.spend(len(machine.callback_writes) // 64)
    for (scope, name), is_bound in list(machine.callback_writes.items()):
        value = scope.names.get(name, Unknown())
        if isinstance(value, MUTABLE) and machine.is_concrete(value):
            machine.state.forget([value])
        if is_bound and not isinstance(value, Unknown):
            machine.assign(scope, name, Unknown((value,)))


def use_as_operands(machine: Machine, operands: Sequence[Value], key: Value = None) -> None:
    """Simulate what an operation sets going: special methods, generators, and its `key` function."""
    for operand in operands:
        if isinstance(operand, (Instance, OpaqueCall)):
            others = [other for other in operands if other is not operand]
            simulate_own_methods(machine, operand, _OPERAND_METHODS, others)
    if containers := [operand for operand in operands if isinstance(operand, CONTAINERS)]:
        _simulate_held(machine, containers, lambda name, method: name in _OPERAND_METHODS)
    resume_generators(machine, operands)
    for item in () if key is None else machine.state.held_by([machine.resolved(key)]):
        simulate(machine, item, operands)


def read_any_attribute(machine: Machine, values: Sequence[Value]) -> None:
    """Simulate what reading an attribute of an instance among or inside the values sets going."""
    _simulate_held(machine, values, lambda name, method: name == "__getattr__" or method.binding == "property")


def _simulate_held(machine: Machine, values: Sequence[Value], is_wanted: Callable[[str, Function], bool]) -> None:
    """Simulate the wanted methods that reach beyond their instance. One instance stands for all of its class."""
    instances = {id(item.of): item for item in machine.state.held_by(values) if isinstance(item, Instance)}
    for instance in instances.values():
        for cls in instance.of.readable_lineage:
            for name, method in list(cls.scope.names.items()):
                if isinstance(method, Function) and is_wanted(name, method) and invalidation.reaches_out(method):
                    _simulate_function(method, [instance], ())


def resume_generators(machine: Machine, values: Sequence[Value]) -> None:
    """Simulate each generator that the values may draw from."""
    if machine.has_generators:
        for item in machine.state.behind(values):
            if isinstance(item, Generator):
                simulate(machine, item, ())


def simulate_own_methods(machine: Machine, receiver: Value, wanted: Sequence[str], given: Sequence[Value] = ()) -> None:
    """Simulate those of the methods that the receiver's class defines, if that is one whose source was read."""
    cls = receiver.of if isinstance(receiver, Instance) else None
    if isinstance(receiver, OpaqueCall) and receiver.inputs:
        cls = receiver.inputs[0]
    if isinstance(cls, Class):
        for method in filter(None, map(cls.method, wanted)):
            _simulate_function(method, [receiver], given)
