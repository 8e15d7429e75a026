"""Set and delete the attributes of the interpreter's objects. To delete is to store `UNBOUND`."""

from __future__ import annotations

import ast

from ..stdlib import environ
from ..values.frames import Frame
from ..values.objects import Bound, Class, External, Function, Instance, Module, OpaqueCall
from ..values.terms import UNBOUND, Term, Unknown, Value
from . import attributes, calls, effects, names, rehearsal, sweeping, uncertainty


def set_attribute(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """`owner.name = value`, where even the name may be a term."""
    hook_name = "__delattr__" if value is UNBOUND else "__setattr__"

    def store(case: Value) -> None:
        if isinstance(case, Instance) and (hook := case.of.method(hook_name)):
            calls.run_hook(frame, Bound(case, hook), name, *_given(value))
        else:
            set_plainly(frame, case, name, value, node)

    frame.machine.each_case(owner, store)


def set_plainly(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """What `object.__setattr__` does."""
    role = "deleter" if value is UNBOUND else "setter"
    if isinstance(owner, Instance) and isinstance(name, str) and (setter := attributes.accessor(owner, name, role)):
        calls.call_hook(frame, setter, *_given(value))
    elif isinstance(owner, Instance) and isinstance(name, str) and _is_read_only(owner, name):
        frame.machine.unknown()  # it raises
    else:
        set_in_scope(frame, owner, name, value, node)


def set_in_scope(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """What storing into the owner's `__dict__` does."""

    def by_name(known: Value) -> None:
        if isinstance(known, str):
            _set_by_name(frame, owner, known, value)
        else:
            _set_any(frame, owner, known, value, node)

    if isinstance(owner, Module | Class | Instance):
        frame.machine.with_concrete(name, by_name, lambda: _set_any(frame, owner, name, value, node))
    else:
        by_name(name)


def _given(value: Value) -> list[Value]:
    return [] if value is UNBOUND else [value]


def _is_read_only(instance: Instance, name: str) -> bool:
    method = instance.of.method(name)
    return method is not None and method.binding == "property" and method.memo is None


def _set_by_name(frame: Frame, owner: Value, name: str, value: Value) -> None:
    machine = frame.machine
    if isinstance(owner, Module):
        machine.modules.will_rebind(owner, name)
    if isinstance(owner, Instance):
        _set_on_instance(frame, owner, name, value)
    elif isinstance(owner, Module | Class | Function):
        machine.state.assign(owner.scope, name, value)
        if isinstance(owner, Function) and name in ("__defaults__", "__kwdefaults__", "__code__"):
            owner.wrapped = True
    elif owner != External("os") or name != "environ":
        _set_on_unknown(frame, owner, name, value, None)
    elif value is not machine.environ:
        environ.blur(frame, machine.environ)


def _set_on_instance(frame: Frame, instance: Instance, name: str, value: Value) -> None:
    state = frame.machine.state
    if name in ("__dict__", "__class__"):
        effects.hand_over(frame, [instance, value])
        if name == "__dict__":
            state.assign(instance.scope, name, Unknown())
    elif instance.scope.names.get("__dict__", UNBOUND) is not UNBOUND:
        effects.hand_over(frame, _given(value))  # whoever shares the dict can reach the value, or replace it
        state.assign(instance.scope, name, Unknown((state.freeze(value),)))
    else:
        state.assign(instance.scope, name, value)


def _set_any(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    machine = frame.machine
    if isinstance(owner, Module):
        sweeping.blur_module(frame, owner, node, "an assignment by a computed name")
    elif isinstance(owner, Class | Instance):
        effects.open_up(frame, owner, (machine.state.freeze(name), machine.state.freeze(value)))
    else:
        _set_on_unknown(frame, owner, name, value, node)


def _set_on_unknown(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """The owner may be any object that went into it, and from now on it holds the value."""
    machine = frame.machine
    machine.unknown()
    kept = [item for item in _given(value) if names.is_loaded(item) and not frame.stores]
    if not isinstance(owner, Term):
        machine.state.forget(kept)
        return
    if isinstance(owner, OpaqueCall) and isinstance(name, str):
        owner.kwargs[name] = value
    effects.share(frame, owner, kept)
    for thing in machine.reach.behind([owner]):
        if isinstance(thing, Instance | Class | Module):
            _maybe_set(frame, thing, name, node)


def _maybe_set(frame: Frame, owner: Instance | Class | Module, name: Value, node: ast.AST | None) -> None:
    def store() -> None:
        set_attribute(frame, owner, name, Unknown(), node)

    rehearsal.cautiously(frame, owner, lambda: uncertainty.maybe(frame.machine, store, None))
