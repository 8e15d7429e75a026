"""Simulate a function that other code may call: run it on unknown arguments, and invalidate what it writes."""

from __future__ import annotations

import ast
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from sphinx_configdoc.interpreter.state import Journal
from sphinx_configdoc.interpreter.values.objects import (
    Bound,
    Class,
    Frame,
    Function,
    Generator,
    Instance,
    OpaqueCall,
    Partial,
    Scope,
)
from sphinx_configdoc.interpreter.values.terms import CONTAINERS, MUTABLE, GaveUpError, Object, Unknown, Value
from sphinx_configdoc.model import limits

from ..observer import Watch
from ..runtime import functions, names
from . import escapes, invalidation

if TYPE_CHECKING:
    from ..machine import Machine

#: The methods that Python calls when an instance is an operand.
_OPERAND_METHODS = [
    f"__{name}__"
    for name in "bool len iter next reversed contains getitem str repr format int float index hash eq ne lt le gt ge "  # noqa: SIM905
    "add radd sub rsub mul rmul truediv rtruediv floordiv mod pow or ror and rand xor lshift rshift rrshift matmul "
    "neg pos abs invert fspath missing".split()
]


@dataclass
class Callbacks:
    """What one run knows of its callbacks."""

    running: set[ast.AST] = field(default_factory=set)
    #: The functions that were too costly to simulate once, and are not tried again.
    costly: set[ast.AST] = field(default_factory=set)
    #: The names to which callbacks assign. Any later call that is not followed may do so again.
    volatile: deque[tuple[Scope, str]] = field(default_factory=lambda: deque(maxlen=limits.CALLBACK_WRITES))
    #: The names of the containers that callbacks change. They will change whatever these names hold later.
    touched: deque[tuple[Scope, str]] = field(default_factory=lambda: deque(maxlen=limits.CALLBACK_WRITES))
    #: Until a generator has been made, no operand need be searched for one.
    has_generators: bool = False


def within_hook_limit(frame: Frame, callee: Value, work: Callable[[], Value]) -> Value:
    """Do the work of a hook on a budget of its own. Past that, all that the callee mentions is unknown."""
    return run_or_invalidate(frame, callee, work, frame.machine.allowance(limits.STEPS_PER_HOOK))


def run_or_invalidate(
    frame: Frame, callee: Value, work: Callable[[], Value], share: AbstractContextManager[None]
) -> Value:
    """Do the work on the share, or on that of the callback that is running. If it is stopped, go by its text."""
    budget = frame.machine.budget
    try:
        with nullcontext() if budget.in_callback else share:
            return work()
    except (GaveUpError, RecursionError):
        if budget.in_callback:
            budget.spend(0)  # the outermost callback stops too, and its text leads to this one's
        invalidation.invalidate_mentions(frame, callee)
        return frame.machine.unknown()


def simulate(machine: Machine, callee: Value, given: Sequence[Value]) -> list[Value]:
    """Invalidate what calls of the callee could change, if its arguments come from `given`. Return its results."""
    match callee:
        case Function():
            return _simulate_function(callee, [], given)
        case Bound(method=Function() as function):
            return _simulate_function(function, [callee.receiver], given)
        case Bound(method=str()):
            escapes.escape(machine.modules.frame(machine.modules.target), [callee])
        case Partial():
            kept = [argument.value for argument in (*callee.args, *callee.kwargs.values())]
            return simulate(machine, machine.state.resolved(callee.callee), [*kept, *given])
        case Generator():
            return _simulate(callee.frame, callee, callee.node, lambda: callee.run(None))
        case Instance() if method := callee.of.method("__call__"):
            return _simulate_function(method, [callee], given)
        case Class():
            _simulate_construction(callee, given)
    return []


def _simulate_construction(cls: Class, given: Sequence[Value]) -> None:
    if isinstance(cls.metaclass, Class) and (method := cls.metaclass.method("__call__")):
        _simulate_function(method, [cls], given)
    if method := cls.method("__new__"):
        _simulate_function(method, [cls], given)
    for name in ("__init__", "__post_init__"):
        if method := cls.method(name):
            _simulate_function(method, [Instance(cls)], given, is_new=True)


def _simulate_function(
    function: Function, leading: list[Value], given: Sequence[Value], is_new: bool = False
) -> list[Value]:
    machine = function.frame.machine
    if not machine.modules.is_projects(function):
        return []
    results = []
    if function.wrapped and isinstance(function.replacement, Object):
        results = simulate(machine, function.replacement, [*leading, *given])
    given = list(filter(names.is_loaded, given))

    def work() -> Value:
        argument = escapes.share(function.frame, Unknown(tuple(given)), given)
        first = [Instance(leading[0].of)] if is_new else leading
        return functions.run_on_anything(function, first, argument)

    return results + _simulate(function.frame, function, function.node, work)


def _simulate(frame: Frame, callee: Object, node: ast.AST, work: Callable[[], Value]) -> list[Value]:
    machine = frame.machine
    if node in machine.callbacks.running:
        return []
    if node in machine.callbacks.costly:
        machine.spend(invalidation.invalidate_mentions(frame, callee))
        return []
    machine.spend(4)
    machine.callbacks.running.add(node)
    outer_risks, machine.risks = machine.risks, None
    try:
        with machine.watching(Watch.NOTHING):
            repeated = partial(invalidation.run_uncertainly, machine, work, None, repeats=True)
            results = run_or_invalidate(frame, callee, repeated, machine.budget.callback_share())
    finally:
        machine.risks = outer_risks
        machine.callbacks.running.discard(node)
    if isinstance(results, list):
        return results
    machine.callbacks.costly.add(node)
    return []


def keep_callback(machine: Machine, callback: Object) -> list[Value]:
    """Simulate a callback that other code may call now or later. Return its results."""
    with machine.state.trial() as journal:
        results = simulate(machine, callback, ())
    machine.state.redo(journal)
    for write in journal.writes.values():
        if write.name is not None and (write.holder, write.name) not in machine.callbacks.volatile:
            machine.callbacks.volatile.append((write.holder, write.name))
    if isinstance(callback, Function) and journal.writes:
        _note_touched(machine, callback.frame.module.scope, journal)
    return results


def _note_touched(machine: Machine, scope: Scope, journal: Journal) -> None:
    for name, value in scope.names.items():
        if (id(value), None) in journal.writes and (scope, name) not in machine.callbacks.touched:
            machine.callbacks.touched.append((scope, name))


def repeat_callbacks(machine: Machine) -> None:
    """Invalidate again what earlier callbacks write, since the unread code that is running may call them."""
    for scope, name in machine.callbacks.volatile:
        value = scope.names.get(name, Unknown())
        if not isinstance(value, Unknown):
            machine.state.assign(scope, name, Unknown((value,)))
    for scope, name in machine.callbacks.touched:
        value = scope.names.get(name)
        if isinstance(value, MUTABLE) and not machine.state.is_replaced(value):
            machine.state.forget([value])


def call_back(machine: Machine, given: Sequence[Value]) -> list[Value]:
    """Simulate the callables among the arguments of a call that changes nothing itself. Return their results."""
    use_as_operands(machine, given, None)
    arguments = [machine.state.resolved(value) for value in given]
    results = []
    for item in [*machine.reach.held_by(arguments), *machine.reach.behind(arguments)]:
        if isinstance(item, Function | Bound | Partial | Instance):
            results += simulate(machine, item, [value for value in arguments if value is not item])
    return results


def use_as_operands(machine: Machine, operands: Sequence[Value], key: Value) -> None:
    """Simulate what an operation sets going: special methods, generators, and its `key` function."""
    for operand in operands:
        if isinstance(operand, Instance | OpaqueCall):
            others = [other for other in operands if other is not operand]
            simulate_own_methods(machine, operand, _OPERAND_METHODS, others)
    containers = [operand for operand in operands if isinstance(operand, CONTAINERS)]
    _simulate_held(machine, containers, lambda name, method: name in _OPERAND_METHODS)
    resume_generators(machine, operands)
    if key is not None:
        for item in machine.reach.held_by([machine.state.resolved(key)]):
            simulate(machine, item, operands)


def read_any_attribute(machine: Machine, values: Sequence[Value]) -> None:
    """Simulate what reading an attribute of an instance among or inside the values sets going."""
    _simulate_held(machine, values, lambda name, method: name == "__getattr__" or method.binding == "property")


def _simulate_held(machine: Machine, values: Sequence[Value], is_wanted: Callable[[str, Function], bool]) -> None:
    """Simulate the wanted methods that reach beyond their instance. One instance stands for all of its class."""
    instances = {id(item.of): item for item in machine.reach.held_by(values) if isinstance(item, Instance)}
    for instance in instances.values():
        for cls in instance.of.readable_lineage:
            for name, method in list(cls.scope.names.items()):
                if isinstance(method, Function) and is_wanted(name, method) and invalidation.reaches_out(method):
                    _simulate_function(method, [instance], ())


def resume_generators(machine: Machine, values: Sequence[Value]) -> None:
    """Simulate each generator that the values may draw from."""
    if machine.callbacks.has_generators:
        for item in machine.reach.behind(values):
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
