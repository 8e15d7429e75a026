"""Get and set the attributes of the interpreter's objects."""

from __future__ import annotations

import ast

from ..values.frames import Call, Frame
from ..values.objects import Bound, Class, Environ, External, Function, Globals, Instance, Made, Member, Module, Super
from ..values.terms import UNBOUND, Failure, Thing, Value
from . import calls, containers, effects

#: Bases that add nothing which could change an attribute's value.
_INERT_BASES = ("builtins.object", "typing.Generic", "typing.Protocol", "abc.ABC")


def get_attribute(frame: Frame, owner: Value, name: str, to_call: bool = False) -> Value:
    """`owner.name`. With `to_call`, a name that is not known is taken for a method."""
    return frame.machine.each_case(owner, lambda case: _get_attribute(frame, case, name, to_call))


def _get_attribute(frame: Frame, owner: Value, name: str, to_call: bool) -> Value:
    machine = frame.machine
    match owner:
        case Module() if name == "__dict__":
            return Globals(owner)
        case Module() | External():
            return machine.modules.attribute(owner, name)
        case Class():
            return _of_class(frame, owner, name)
        case Instance():
            own = owner.scope.names.get(name, UNBOUND)
            return own if own is not UNBOUND else _inherited(frame, owner, name, None)
        case Super():
            return _inherited(frame, owner.instance, name, owner.after)
        case Member() if name in ("name", "value"):
            return getattr(owner, name)
        case Made() if to_call:
            return Bound(owner, External(f"{owner.maker}.{name}"))
        case Failure():
            return owner
        case Environ() | Globals():
            return Bound(owner, name)
    if to_call and not isinstance(owner, Thing):
        return Bound(owner, name)
    return containers.unknown_part(frame, owner)


def _of_class(frame: Frame, owner: Class, name: str) -> Value:
    if name == "__name__":
        return owner.node.name
    value = owner.find(name)
    if isinstance(value, Function):
        return Bound(owner, value) if value.binding == "classmethod" else value
    if isinstance(value, Member | Class):
        return value
    if _has_getter(value) and _is_plain(owner):
        return _through_getter(frame, value, None, owner)
    if value is UNBOUND or not _is_plain(owner) or _is_descriptor(value):
        return frame.machine.unknown()
    return value


def _inherited(frame: Frame, instance: Instance, name: str, after: Class | None) -> Value:
    value = instance.of.find(name, after)
    if isinstance(value, Function):
        if value.binding == "property":
            return calls.invoke(Call(frame, None, Bound(instance, value), []))
        return _as_method(instance, value)
    if _has_getter(value):
        return _through_getter(frame, value, instance, instance.of)
    bases = _active_bases(instance.of)
    if value is UNBOUND and after and bases:
        return Bound(instance, External(f"{bases[0]}.{name}"))
    if value is UNBOUND or _is_descriptor(value):
        return frame.machine.unknown()
    # Under a base that is not read, a field's value in the class is only where the instance's starts from.
    if bases and _is_field(instance.of, name):
        return frame.machine.unknown()
    return value


def _has_getter(value: Value) -> bool:
    return isinstance(value, Instance) and isinstance(value.of.find("__get__"), Function)


def _through_getter(frame: Frame, descriptor: Instance, instance: Instance | None, owner: Class) -> Value:
    return calls.call_hook(frame, Bound(descriptor, descriptor.of.find("__get__")), instance, owner)


def _as_method(instance: Instance, function: Function) -> Value:
    if function.binding == "staticmethod":
        return function
    if function.binding == "classmethod":
        return Bound(instance.of, function)
    return Bound(instance, function)


def _active_bases(owner: Class) -> list[str]:
    return [base for base in owner.external_bases if base not in _INERT_BASES]


def _is_field(owner: Class, name: str) -> bool:
    return any(name in dict(ancestor.annotated_fields()) for ancestor in owner.readable_lineage)


def _is_plain(owner: Class) -> bool:
    """Whether nothing but its body decides the class's attributes."""
    return all(map(_is_inert, owner.lineage))


def _is_inert(ancestor: Value) -> bool:
    if isinstance(ancestor, Class):
        return "metaclass" not in ancestor.keywords
    return isinstance(ancestor, External) and ancestor.name in _INERT_BASES


def _is_descriptor(value: Value) -> bool:
    if not isinstance(value, Instance):
        return False
    return value.of.find("__get__") is not UNBOUND or not _is_plain(value.of)


def set_attribute(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """`owner.name = value`, where even the name may be a term."""

    def store(case: Value) -> None:
        if isinstance(name, str):
            _set_by_name(frame, case, name, value)
        else:
            _set_any(frame, case, name, value, node)

    frame.machine.each_case(owner, store)


def _set_by_name(frame: Frame, owner: Value, name: str, value: Value) -> None:
    machine = frame.machine
    if isinstance(owner, Module):
        machine.modules.lookup(owner, name)  # the module's own assignment comes first
    if isinstance(owner, Module | Class | Instance):
        machine.state.assign(owner.scope, name, value)
    elif isinstance(owner, Made):
        owner.kwargs[name] = value
    else:
        machine.unknown()


def _set_any(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    machine = frame.machine
    if isinstance(owner, Module):
        effects.blur_module(frame, owner, node, "an assignment by a computed name")
    elif isinstance(owner, Class | Instance):
        for known, old in list(owner.scope.names.items()):
            if not isinstance(old, Thing):
                machine.state.assign(owner.scope, known, machine.unknown(old, name, value))
    else:
        machine.unknown()
