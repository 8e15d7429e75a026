"""Attributes and items of the interpreter's objects."""

from __future__ import annotations

import ast

from . import calls, containers, environ, names
from .objects import (
    Bound,
    Call,
    Class,
    Environ,
    External,
    Frame,
    Function,
    Generic,
    Instance,
    Made,
    Member,
    Module,
    Namespace,
    Super,
)
from .terms import UNBOUND, Failure, Term, Thing, Unknown, Value

#: Bases that add nothing which could change an attribute's value.
_INERT_BASES = ("builtins.object", "typing.Generic", "typing.Protocol", "abc.ABC")


def get_attribute(frame: Frame, owner: Value, name: str, to_call: bool = False) -> Value:
    return frame.machine.each_case(owner, lambda case: _get_attribute(frame, case, name, to_call))


def _get_attribute(frame: Frame, owner: Value, name: str, to_call: bool) -> Value:
    machine = frame.machine
    match owner:
        case Module() if name == "__dict__":
            return Namespace(owner)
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
        case Environ() | Namespace():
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
    is_reliable = isinstance(value, Member | Class) or (_is_plain(owner) and not _is_descriptor(frame, value))
    return value if value is not UNBOUND and is_reliable else frame.machine.unknown()


def _inherited(frame: Frame, instance: Instance, name: str, after: Class | None) -> Value:
    value = instance.of.find(name, after)
    if isinstance(value, Function):
        if value.binding == "property":
            return calls.invoke(Call(frame, None, Bound(instance, value), []))
        if value.binding == "staticmethod":
            return value
        return Bound(instance.of if value.binding == "classmethod" else instance, value)
    bases = [base for base in instance.of.external_bases if base not in _INERT_BASES]
    if value is UNBOUND and after and bases:
        return Bound(instance, External(f"{bases[0]}.{name}"))
    # On a model or a class with traits, the class's value is only where the instance's starts from.
    if value is UNBOUND or _is_descriptor(frame, value) or (bases and _is_field(instance.of, name)):
        return frame.machine.unknown()
    return value


def _is_field(owner: Class, name: str) -> bool:
    return any(name in dict(ancestor.annotated_fields()) for ancestor in owner.readable_lineage)


def _is_plain(owner: Class) -> bool:
    """Whether nothing but its body decides the class's attributes."""
    return all(
        "metaclass" not in ancestor.keywords if isinstance(ancestor, Class) else _is_inert(ancestor)
        for ancestor in owner.lineage
    )


def _is_inert(base: Value) -> bool:
    return isinstance(base, External) and base.name in _INERT_BASES


def _is_descriptor(frame: Frame, value: Value) -> bool:
    return isinstance(value, Instance) and (value.of.find("__get__") is not UNBOUND or not _is_plain(value.of))


def set_attribute(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    def store(case: Value) -> None:
        if isinstance(case, Module) and isinstance(name, str):
            frame.machine.modules.lookup(case, name)  # the module's own assignment comes first
        if isinstance(case, Module | Class | Instance) and isinstance(name, str):
            frame.machine.state.assign(case.scope, name, value)
        elif isinstance(case, Made) and isinstance(name, str):
            case.kwargs[name] = value
        elif isinstance(case, Module):
            names.blur_module(frame, case, node, "an assignment by a computed name")
        elif isinstance(case, Class | Instance):
            for known, old in list(case.scope.names.items()):
                if not isinstance(old, Thing):
                    frame.machine.state.assign(case.scope, known, frame.machine.unknown(old, name, value))
        else:
            frame.machine.unknown()

    frame.machine.each_case(owner, store)


def get_item(frame: Frame, owner: Value, key: Value) -> Value:
    return frame.machine.each_case(owner, lambda case: _get_item(frame, case, frame.machine.state.resolved(key)))


def _get_item(frame: Frame, owner: Value, key: Value) -> Value:
    match owner:
        case Environ():
            return environ.call_method(frame, owner, "__getitem__", [key], {})
        case Namespace() if isinstance(key, str):
            return frame.machine.modules.attribute(owner.module, key)
        case External(name="sys.modules") if isinstance(key, str):
            return frame.machine.modules.get(key)
        case External() if _is_generic(owner.name):
            return Generic(owner.name, key if isinstance(key, tuple) else (key,))
        case Class() if owner.is_enum:
            member = owner.find(key) if isinstance(key, str) else None
            return member if isinstance(member, Member) else frame.machine.unknown(key)
        case Class() | Generic():
            return owner
        case Thing():
            return frame.machine.unknown(key)
    return containers.subscript(frame, owner, key)


def _is_generic(name: str) -> bool:
    package, _, last = name.rpartition(".")
    return package in ("typing", "typing_extensions", "builtins", "collections", "collections.abc") or last.istitle()


def set_item(frame: Frame, owner: Value, key: Value, value: Value, node: ast.AST | None) -> None:
    """Store an item, or delete it if the value is `UNBOUND`."""
    key = frame.machine.state.resolved(key)
    method, args = ("__delitem__", [key]) if value is UNBOUND else ("__setitem__", [key, value])

    def store(case: Value) -> None:
        if isinstance(case, Environ):
            environ.call_method(frame, case, method, args, {})
        elif isinstance(case, Namespace):
            set_attribute(frame, case.module, key, value, node)
        elif isinstance(case, list | dict | Term):
            containers.call_method(frame, case, method, args, {})
        else:
            frame.machine.risky(Unknown() if isinstance(case, Thing) else Failure(TypeError))

    frame.machine.each_case(owner, store)
