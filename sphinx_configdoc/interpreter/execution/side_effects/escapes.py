"""Invalidate the values that escape to code which is not followed, and all that they hold."""

from __future__ import annotations

from collections.abc import Sequence

from sphinx_configdoc.interpreter import assumptions
from sphinx_configdoc.interpreter.analysis.widening import widened_input
from sphinx_configdoc.interpreter.values import operations
from sphinx_configdoc.interpreter.values.objects import (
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
    OpaqueCall,
    Partial,
)
from sphinx_configdoc.interpreter.values.terms import CONTAINERS, MUTABLE, SCALARS, Object, Term, Unknown, Value

from ..runtime import names
from ..stdlib import environ
from . import callbacks, invalidation

#: What an unknown value is taken to pass on when it is handed over.
_PASSED_ON = (Function, Bound, Partial, Generator, Instance)


def unknown_call(call: Call, maker: str = "", may_change: bool = True) -> Value:
    """Return an unknown result, and invalidate all that the callee could reach."""
    machine = call.frame.machine
    values = [*call.values, *call.keywords.values()]
    callee = call.callee.receiver if isinstance(call.callee, Bound) else call.callee
    inputs = tuple(_as_input(call.frame, value) for value in (callee, *values))
    given = [value if frozen is None else frozen for value, frozen in zip(values, inputs[1:], strict=True)]
    keywords = dict(zip(call.kwargs, given[len(call.args) :], strict=True))
    origin = call.callee, given[: len(call.args)], keywords
    if may_change and not _only_reads(call.callee):
        reached = Escape(call, inputs)
        reached.by_calling(call.callee, values)
        reached.of(values)
        callbacks.repeat_callbacks(machine)
    if maker:
        return machine.risky(OpaqueCall(inputs, maker, tuple(call.values), call.keywords, origin=origin))
    return machine.risky(Unknown(inputs, origin=origin))


def pure_call(call: Call, maker: str = "") -> Value:
    """Return the result of a call that changes nothing itself, but may call, keep or hand back what it is given."""
    machine = call.frame.machine
    given = list(filter(names.is_loaded, [*call.values, *call.keywords.values()]))
    callbacks.resume_generators(machine, given)
    if maker.startswith("collections."):  # these draw items from what they are given
        callbacks.use_as_operands(machine, given, None)
    returned = [] if assumptions.is_inert(maker) else callbacks.call_back(machine, given)
    if not assumptions.is_inert(maker) and any(map(_changes_operand, call.values)):
        escape(call.frame, given)
    result = unknown_call(call, maker, may_change=False)
    if not assumptions.gives_new_value(maker):
        share(call.frame, result, [*given, *returned])
    return result


def share(frame: Frame, term: Value, values: Sequence[Value]) -> Value:
    """Give the term back, noting that it may be, or hold, any container in the values."""
    state = frame.machine.state
    parts = state.mutables_in(values)
    state.relate(term, [part for part in parts if isinstance(part, MUTABLE) or state.has_aliases(part)])
    return term


def escape(frame: Frame, values: Sequence[Value]) -> None:
    """Invalidate values that have gone to code which is not followed."""
    Escape(Call(frame, None, None, []), ()).of(values)


def change_behind(frame: Frame, term: Term, method: str) -> None:
    """Invalidate each object that went into an unknown value, which a method changes in place."""
    callbacks.simulate_own_methods(frame.machine, term, [method])
    behind = frame.machine.reach.behind([term])
    escape(frame, [item for item in behind if isinstance(item, Instance | Environ | Namespace)])


def invalidate_attributes(frame: Frame, owner: Class | Instance, because: tuple[Value, ...] = ()) -> None:
    """Make the object's attributes unknown, and allow for new ones."""
    state = frame.machine.state
    for name, old in list(owner.scope.names.items()):
        if not isinstance(old, Object | Unknown):  # an unknown one may stand for a declaration
            state.assign(owner.scope, name, share(frame, Unknown((state.freeze(old), *because)), [old]))
    if isinstance(owner, Class):
        owner.is_exposed = True
    elif not isinstance(owner.scope.names.get(ANY_NAME), Unknown):
        state.assign(owner.scope, ANY_NAME, Unknown(because))


def _as_input(frame: Frame, value: Value) -> Value:
    return widened_input(frame.machine.state, value) if names.is_loaded(value) else None


def _changes_operand(callback: Value) -> bool:
    return isinstance(callback, External | Import) and assumptions.changes_operand(callback.name)


def _only_reads(callee: Value) -> bool:
    """Tell whether the callee is a method of plain data that changes nothing."""
    if not isinstance(callee, Bound) or callee.method in operations.MUTATORS:
        return False
    return type(callee.receiver) in SCALARS or isinstance(callee.receiver, CONTAINERS)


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
        for value in values:
            if not names.is_loaded(value):
                self._of_import(value)
        loaded = [machine.state.resolved(value) for value in values if names.is_loaded(value)]
        behind = [item for item in machine.reach.behind(loaded) if isinstance(item, _PASSED_ON)]
        items = [*machine.reach.held_by(loaded), *behind]
        machine.state.forget(loaded, self._because)
        for item in items:
            if id(item) not in self._seen:
                machine.spend(1)
                self._seen[id(item)] = item
                self._of_object(item)

    def _of_import(self, imported: Import) -> None:
        modules = self._machine.modules
        modules.escaped.add(imported.name)
        if module := modules.followed(imported.name):
            self.of([module])

    def by_calling(self, callee: Value, arguments: Sequence[Value]) -> None:
        """Invalidate what a call of the callee with these arguments could change."""
        if isinstance(callee, Bound) and not isinstance(callee.method, Function):
            self._by_method(callee.receiver, _method_name(callee.method), arguments)
        elif isinstance(callee, Function | Bound | Class):
            callbacks.simulate(self._machine, callee, arguments)
        elif not isinstance(callee, External):
            self.of([callee])

    def _by_method(self, receiver: Value, name: str, arguments: Sequence[Value]) -> None:
        if not isinstance(receiver, Term):
            self.of([receiver])
            return
        for item in self._machine.reach.behind([receiver]):
            cls = item.of if isinstance(item, Instance) else item
            if isinstance(cls, Class) and (method := cls.method(name)):
                owner = item if isinstance(item, Instance) else receiver
                callbacks.simulate(self._machine, Bound(owner, method), arguments)
            elif not isinstance(item, Class | Module):
                self.of([item])
        self._machine.state.forget([receiver], self._because)

    def _of_object(self, item: Object) -> None:
        match item:
            case Environ():
                environ.invalidate(self._frame, item)
            case Namespace(owner=Module() as module):
                self._of_module(module)
            case Namespace(owner=owner):
                self.of([owner])
            case _ if self._is_known:
                pass
            case Module() if item.in_order:
                self._of_module(item)
            case Module():
                self._machine.modules.escaped.add(item.name)
            case Partial():
                self.of([item.callee, *(argument.value for argument in (*item.args, *item.kwargs.values()))])
            case Bound(method=str(name)) if name not in assumptions.READING_METHODS:
                self.of([item.receiver])
            case Function() | Bound(method=Function()) | Generator():
                self.of(callbacks.keep_callback(self._machine, item))
            case Instance():
                self._of_instance(item)
            case Class():
                item.is_exposed = True
                callbacks.simulate(self._machine, item, ())

    def _of_module(self, module: Module) -> None:
        what = f"the call of {self._call.written}" if self._call.written else "code that is not followed"
        invalidation.invalidate_module(self._frame, module, self._call.node, what)

    def _of_instance(self, instance: Instance) -> None:
        shared = [value for cls in instance.of.readable_lineage for value in cls.scope.names.values()]
        self.of([value for value in instance.scope.names.values() if not isinstance(value, Import | Module)])
        self._machine.state.forget([value for value in shared if isinstance(value, MUTABLE)])
        invalidate_attributes(self._frame, instance)
        self._machine.spend(len(shared) // 4)
        for method in shared:
            if isinstance(method, Function) and invalidation.reaches_out(method):
                callbacks.keep_callback(self._machine, Bound(instance, method))


def is_known_callee(call: Call) -> bool:
    """Tell whether the callee belongs to a library that the observer knows."""
    callee = call.callee.method if isinstance(call.callee, Bound) else call.callee
    if isinstance(callee, OpaqueCall):
        return call.frame.machine.observer.knows(callee.maker)
    return isinstance(callee, External) and call.frame.machine.observer.knows(callee.name)


def _method_name(method: External | str) -> str:
    return method if isinstance(method, str) else method.name.rpartition(".")[2]
