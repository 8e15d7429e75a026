"""Run a function that other code may call, only to learn what it could change. All of that becomes unknown."""

from __future__ import annotations

import ast
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from sphinx_configdoc.model import limits

from ..errors import GaveUpError
from ..journal import Journal
from ..observer import Watch
from ..values.frames import Frame
from ..values.objects import Bound, Class, Function, Instance, OpaqueCall, Partial, Paused, Scope
from ..values.terms import CONTAINERS, MUTABLE, Object, Unknown, Value
from . import effects, functions, names, sweeping, uncertainty

if TYPE_CHECKING:
    from ..machine import Machine

_MOST_VOLATILE = 64
#: The methods that Python calls when an instance is an operand.
_OPERAND_METHODS = [
    f"__{name}__"
    for name in "bool len iter next reversed contains getitem str repr format int float index hash eq ne lt le gt ge "  # noqa: SIM905
    "add radd sub rsub mul rmul truediv rtruediv floordiv mod pow or ror and rand xor lshift rshift rrshift matmul "
    "neg pos abs invert fspath missing".split()
]


@dataclass
class Rehearsals:
    """The rehearsals of one run."""

    running: set[ast.AST] = field(default_factory=set)
    #: The functions that were too costly to rehearse once, and are not tried again.
    costly: set[ast.AST] = field(default_factory=set)
    #: The names to which callbacks assign. Any later call that is not followed may do so again.
    volatile: deque[tuple[Scope, str]] = field(default_factory=lambda: deque(maxlen=_MOST_VOLATILE))
    #: The names of the containers that callbacks change. They will change whatever these names hold later.
    touched: deque[tuple[Scope, str]] = field(default_factory=lambda: deque(maxlen=_MOST_VOLATILE))
    #: Until a generator has been made, no operand need be searched for one.
    has_generators: bool = False


def cautiously(frame: Frame, callee: Value, work: Callable[[], Value]) -> Value:
    """Do the work of a hook on a budget of its own. Past that, all that the callee mentions is unknown."""
    return _or_sweep(frame, callee, work, frame.machine.allowance(limits.STEPS_PER_HOOK))


def _or_sweep(frame: Frame, callee: Value, work: Callable[[], Value], share: AbstractContextManager[None]) -> Value:
    """Do the work on the share, or on that of the callback that is running. If it is stopped, go by its text."""
    budget = frame.machine.budget
    try:
        with nullcontext() if budget.in_callback else share:
            return work()
    except (GaveUpError, RecursionError):
        if budget.in_callback:
            budget.spend(0)  # the outermost callback stops too, and its text leads to this one's
        sweeping.give_up_on_callee(frame, callee)
        return Unknown()


def rehearse(machine: Machine, callee: Value, given: Sequence[Value]) -> list[Value]:
    """Forget what calls of the callee could change, if its arguments come from `given`. Returns its results."""
    match callee:
        case Function():
            return _rehearse_function(callee, [], given)
        case Bound(method=Function() as function):
            return _rehearse_function(function, [callee.receiver], given)
        case Bound(method=str()):
            effects.hand_over(machine.modules.frame(machine.modules.target), [callee])
        case Partial():
            kept = [argument.value for argument in (*callee.args, *callee.kwargs.values())]
            return rehearse(machine, machine.state.resolved(callee.callee), [*kept, *given])
        case Paused():
            return _rehearse(callee.frame, callee, callee.node, lambda: callee.run(None))
        case Instance() if method := callee.of.method("__call__"):
            return _rehearse_function(method, [callee], given)
        case Class():
            _rehearse_construction(callee, given)
    return []


def _rehearse_construction(cls: Class, given: Sequence[Value]) -> None:
    if isinstance(cls.metaclass, Class) and (method := cls.metaclass.method("__call__")):
        _rehearse_function(method, [cls], given)
    if method := cls.method("__new__"):
        _rehearse_function(method, [cls], given)
    for name in ("__init__", "__post_init__"):
        if method := cls.method(name):
            _rehearse_function(method, [Instance(cls)], given, is_new=True)


def _rehearse_function(
    function: Function, leading: list[Value], given: Sequence[Value], is_new: bool = False
) -> list[Value]:
    machine = function.frame.machine
    if not machine.modules.is_projects(function):
        return []
    results = []
    if function.wrapped and isinstance(function.replacement, Object):
        results = rehearse(machine, function.replacement, [*leading, *given])
    given = list(filter(names.is_loaded, given))

    def work() -> Value:
        argument = effects.share(function.frame, Unknown(tuple(given)), given)
        first = [Instance(leading[0].of)] if is_new else leading
        return functions.run_on_anything(function, first, argument)

    return results + _rehearse(function.frame, function, function.node, work)


def _rehearse(frame: Frame, callee: Object, node: ast.AST, work: Callable[[], Value]) -> list[Value]:
    machine = frame.machine
    rehearsals = machine.rehearsals
    if node in rehearsals.running:
        return []
    if node in rehearsals.costly:
        machine.spend(sweeping.give_up_on_callee(frame, callee))
        return []
    machine.spend(4)
    rehearsals.running.add(node)
    outer_risks, machine.risks = machine.risks, None
    try:
        with machine.watching(Watch.NOTHING):
            repeated = partial(uncertainty.maybe, machine, work, None, uncertainty.ROUNDS)
            results = _or_sweep(frame, callee, repeated, machine.budget.callback_share())
    finally:
        machine.risks = outer_risks
        rehearsals.running.discard(node)
    if isinstance(results, list):
        return results
    rehearsals.costly.add(node)
    return []


def keep_callback(machine: Machine, callback: Object) -> list[Value]:
    """Rehearse a callback that other code may call now or later. Returns its results."""
    with machine.state.trial() as journal:
        results = rehearse(machine, callback, ())
    machine.state.redo(journal)
    for write in journal.writes.values():
        if write.name is not None and (write.holder, write.name) not in machine.rehearsals.volatile:
            machine.rehearsals.volatile.append((write.holder, write.name))
    if isinstance(callback, Function) and journal.writes:
        _note_touched(machine, callback.frame.module.scope, journal)
    return results


def _note_touched(machine: Machine, scope: Scope, journal: Journal) -> None:
    for name, value in scope.names.items():
        if (id(value), None) in journal.writes and (scope, name) not in machine.rehearsals.touched:
            machine.rehearsals.touched.append((scope, name))


def repeat_callbacks(machine: Machine) -> None:
    """Code that is not followed is running, and may call what it was given earlier."""
    for scope, name in machine.rehearsals.volatile:
        value = scope.names.get(name, Unknown())
        if not isinstance(value, Unknown):
            machine.state.assign(scope, name, Unknown((value,)))
    for scope, name in machine.rehearsals.touched:
        value = scope.names.get(name)
        if isinstance(value, MUTABLE) and not machine.state.is_replaced(value):
            machine.state.forget([value])


def call_back(machine: Machine, given: Sequence[Value]) -> list[Value]:
    """Rehearse the callables among the arguments of a call that changes nothing itself. Returns their results."""
    use_as_operands(machine, given, None)
    arguments = [machine.state.resolved(value) for value in given]
    results = []
    for thing in [*machine.reach.held_by(arguments), *machine.reach.behind(arguments)]:
        if isinstance(thing, Function | Bound | Partial | Instance):
            results += rehearse(machine, thing, [value for value in arguments if value is not thing])
    return results


def use_as_operands(machine: Machine, operands: Sequence[Value], key: Value) -> None:
    """Rehearse what an operation sets going: special methods, generators, and its `key` function."""
    for operand in operands:
        if isinstance(operand, Instance | OpaqueCall):
            others = [other for other in operands if other is not operand]
            rehearse_own_methods(machine, operand, _OPERAND_METHODS, others)
    containers = [operand for operand in operands if isinstance(operand, CONTAINERS)]
    _rehearse_held(machine, containers, lambda name, method: name in _OPERAND_METHODS)
    resume_generators(machine, operands)
    if key is not None:
        for thing in machine.reach.held_by([machine.state.resolved(key)]):
            rehearse(machine, thing, operands)


def read_any_attribute(machine: Machine, values: Sequence[Value]) -> None:
    """Rehearse what reading an attribute of an instance among or inside the values sets going."""
    _rehearse_held(machine, values, lambda name, method: name == "__getattr__" or method.binding == "property")


def _rehearse_held(machine: Machine, values: Sequence[Value], is_wanted: Callable[[str, Function], bool]) -> None:
    """Rehearse the wanted methods that reach beyond their instance. One instance stands for all of its class."""
    instances = {id(thing.of): thing for thing in machine.reach.held_by(values) if isinstance(thing, Instance)}
    for instance in instances.values():
        for cls in instance.of.readable_lineage:
            for name, method in list(cls.scope.names.items()):
                if isinstance(method, Function) and is_wanted(name, method) and sweeping.reaches_out(method):
                    _rehearse_function(method, [instance], ())


def resume_generators(machine: Machine, values: Sequence[Value]) -> None:
    """Rehearse each generator that the values may draw from."""
    if machine.rehearsals.has_generators:
        for thing in machine.reach.behind(values):
            if isinstance(thing, Paused):
                rehearse(machine, thing, ())


def rehearse_own_methods(machine: Machine, receiver: Value, wanted: Sequence[str], given: Sequence[Value] = ()) -> None:
    """Rehearse those of the methods that the receiver's class defines, if that is one whose source was read."""
    cls = receiver.of if isinstance(receiver, Instance) else None
    if isinstance(receiver, OpaqueCall) and receiver.inputs:
        cls = receiver.inputs[0]
    if isinstance(cls, Class):
        for method in filter(None, map(cls.method, wanted)):
            _rehearse_function(method, [receiver], given)
