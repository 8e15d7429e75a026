"""What code that is not followed may have changed: all that it could reach."""

from __future__ import annotations

from collections.abc import Sequence

from ..answers.abridging import abridged_input
from ..pure import purity, tables
from ..stdlib import environ
from ..values.frames import Call, Frame
from ..values.objects import (
    ANY_NAME,
    Bound,
    Class,
    Environ,
    External,
    Function,
    Import,
    Instance,
    Module,
    Namespace,
    OpaqueCall,
    Partial,
    Paused,
)
from ..values.terms import CONTAINERS, MUTABLE, SCALARS, Object, Term, Unknown, Value
from . import names, rehearsal, sweeping

#: What an unknown value is taken to pass on when it is handed over.
_PASSED_ON = (Function, Bound, Partial, Paused, Instance)


def unknown_call(call: Call, maker: str = "", may_change: bool = True) -> Value:
    """The result is unknown, and so is whatever the callee could reach."""
    machine = call.frame.machine
    values = [*call.values, *call.keywords.values()]
    callee = call.callee.receiver if isinstance(call.callee, Bound) else call.callee
    inputs = tuple(_as_input(call.frame, value) for value in (callee, *values))
    if may_change and not _only_reads(call.callee):
        escape = Escape(call, inputs)
        escape.by_calling(call.callee, values)
        escape.of(values)
        rehearsal.repeat_callbacks(machine)
    if maker:
        return machine.risky(OpaqueCall(inputs, maker, tuple(call.values), call.keywords))
    return machine.risky(Unknown(inputs))


def pure_call(call: Call, maker: str = "") -> Value:
    """The result of a call that changes nothing itself, but may call, keep or hand back what it is given."""
    machine = call.frame.machine
    given = list(filter(names.is_loaded, [*call.values, *call.keywords.values()]))
    rehearsal.resume_generators(machine, given)
    if maker.startswith("collections."):  # these draw items from what they are given
        rehearsal.use_as_operands(machine, given, None)
    returned = [] if purity.is_inert(maker) else rehearsal.call_back(machine, given)
    if not purity.is_inert(maker) and any(map(_changes_operand, call.values)):
        hand_over(call.frame, given)
    result = unknown_call(call, maker, may_change=False)
    if not purity.gives_new_value(maker):
        share(call.frame, result, [*given, *returned])
    return result


def share(frame: Frame, term: Value, values: Sequence[Value]) -> Value:
    """Give the term back, noting that it may be, or hold, any container in the values."""
    state = frame.machine.state
    parts = state.mutables_in(values)
    state.relate(term, [part for part in parts if isinstance(part, MUTABLE) or state.has_kin(part)])
    return term


def hand_over(frame: Frame, values: Sequence[Value]) -> None:
    """The values have gone where they are not followed."""
    Escape(Call(frame, None, None, []), ()).of(values)


def change_behind(frame: Frame, term: Term, method: str) -> None:
    """A method changes an unknown value in place. It may be a part of any object that went into it."""
    rehearsal.rehearse_own_methods(frame.machine, term, [method])
    behind = frame.machine.reach.behind([term])
    hand_over(frame, [thing for thing in behind if isinstance(thing, Instance | Environ | Namespace)])


def open_up(frame: Frame, owner: Class | Instance, because: tuple[Value, ...] = ()) -> None:
    """Any attribute of the object may have been rebound, or added."""
    state = frame.machine.state
    for name, old in list(owner.scope.names.items()):
        if not isinstance(old, Object | Unknown):  # an unknown one may stand for a declaration
            state.assign(owner.scope, name, share(frame, Unknown((state.freeze(old), *because)), [old]))
    if isinstance(owner, Class):
        owner.is_exposed = True
    elif not isinstance(owner.scope.names.get(ANY_NAME), Unknown):
        state.assign(owner.scope, ANY_NAME, Unknown(because))


def _as_input(frame: Frame, value: Value) -> Value:
    return abridged_input(frame.machine.state, value) if names.is_loaded(value) else None


def _changes_operand(callback: Value) -> bool:
    return isinstance(callback, External | Import) and purity.changes_operand(callback.name)


def _only_reads(callee: Value) -> bool:
    """Whether the callee is a method of plain data that changes nothing."""
    if not isinstance(callee, Bound) or callee.method in tables.MUTATORS:
        return False
    return type(callee.receiver) in SCALARS or isinstance(callee.receiver, CONTAINERS)


class Escape:
    """Forgets all that one call could reach."""

    def __init__(self, call: Call, because: tuple[Value, ...]) -> None:
        self._call = call
        self._frame = call.frame
        self._machine = call.frame.machine
        self._because = because
        self._seen: dict[int, Object] = {}
        # A library that the observer knows keeps the objects that it is given, and leaves them as they are.
        self._is_known = is_known_callee(call)

    def of(self, values: Sequence[Value]) -> None:
        """The values themselves have been handed over."""
        machine = self._machine
        for value in values:
            if not names.is_loaded(value):
                self._of_import(value)
        loaded = [machine.state.resolved(value) for value in values if names.is_loaded(value)]
        behind = [thing for thing in machine.reach.behind(loaded) if isinstance(thing, _PASSED_ON)]
        things = [*machine.reach.held_by(loaded), *behind]
        machine.state.forget(loaded, self._because)
        for thing in things:
            if id(thing) not in self._seen:
                machine.spend(1)
                self._seen[id(thing)] = thing
                self._of_thing(thing)

    def _of_import(self, imported: Import) -> None:
        modules = self._machine.modules
        modules.handed_over.add(imported.name)
        if module := modules.followed(imported.name):
            self.of([module])

    def by_calling(self, callee: Value, arguments: Sequence[Value]) -> None:
        """The callee has run, on these arguments."""
        if isinstance(callee, Bound) and not isinstance(callee.method, Function):
            self._by_method(callee.receiver, _method_name(callee.method), arguments)
        elif isinstance(callee, Function | Bound | Class):
            rehearsal.rehearse(self._machine, callee, arguments)
        elif not isinstance(callee, External):
            self.of([callee])

    def _by_method(self, receiver: Value, name: str, arguments: Sequence[Value]) -> None:
        if not isinstance(receiver, Term):
            self.of([receiver])
            return
        for thing in self._machine.reach.behind([receiver]):
            cls = thing.of if isinstance(thing, Instance) else thing
            if isinstance(cls, Class) and (method := cls.method(name)):
                owner = thing if isinstance(thing, Instance) else receiver
                rehearsal.rehearse(self._machine, Bound(owner, method), arguments)
            elif not isinstance(thing, Class | Module):
                self.of([thing])
        self._machine.state.forget([receiver], self._because)

    def _of_thing(self, thing: Object) -> None:
        match thing:
            case Environ():
                environ.blur(self._frame, thing)
            case Namespace(owner=Module() as module):
                self._of_module(module)
            case Namespace(owner=owner):
                self.of([owner])
            case _ if self._is_known:
                pass
            case Module() if thing.in_order:
                self._of_module(thing)
            case Module():
                self._machine.modules.handed_over.add(thing.name)
            case Partial():
                self.of([thing.callee, *(argument.value for argument in (*thing.args, *thing.kwargs.values()))])
            case Bound(method=str(name)) if name not in purity.READING_METHODS:
                self.of([thing.receiver])
            case Function() | Bound(method=Function()) | Paused():
                self.of(rehearsal.keep_callback(self._machine, thing))
            case Instance():
                self._of_instance(thing)
            case Class():
                thing.is_exposed = True
                rehearsal.rehearse(self._machine, thing, ())

    def _of_module(self, module: Module) -> None:
        what = f"the call of {self._call.written}" if self._call.written else "code that is not followed"
        sweeping.blur_module(self._frame, module, self._call.node, what)

    def _of_instance(self, instance: Instance) -> None:
        shared = [value for cls in instance.of.readable_lineage for value in cls.scope.names.values()]
        self.of([value for value in instance.scope.names.values() if not isinstance(value, Import | Module)])
        self._machine.state.forget([value for value in shared if isinstance(value, MUTABLE)])
        open_up(self._frame, instance)
        self._machine.spend(len(shared) // 4)
        for method in shared:
            if isinstance(method, Function) and sweeping.reaches_out(method):
                rehearsal.keep_callback(self._machine, Bound(instance, method))


def is_known_callee(call: Call) -> bool:
    """Whether the callee belongs to a library that the observer knows."""
    callee = call.callee.method if isinstance(call.callee, Bound) else call.callee
    if isinstance(callee, OpaqueCall):
        return call.frame.machine.observer.knows(callee.maker)
    return isinstance(callee, External) and call.frame.machine.observer.knows(callee.name)


def _method_name(method: External | str) -> str:
    return method if isinstance(method, str) else method.name.rpartition(".")[2]
