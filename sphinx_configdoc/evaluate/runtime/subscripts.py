"""Get, set and delete the items of any object."""

from __future__ import annotations

import ast

from ..stdlib import environ
from ..values.frames import Frame
from ..values.objects import Class, Environ, External, Generic, Globals, Member
from ..values.terms import UNBOUND, Failure, Term, Thing, Unknown, Value
from . import attributes, containers, methods


def get_item(frame: Frame, owner: Value, key: Value) -> Value:
    """`owner[key]`."""
    return frame.machine.each_case(owner, lambda case: _get_item(frame, case, frame.machine.state.resolved(key)))


def _get_item(frame: Frame, owner: Value, key: Value) -> Value:
    match owner:
        case Environ():
            return environ.call_method(frame, owner, "__getitem__", [key], {})
        case Globals() if isinstance(key, str):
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
        elif isinstance(case, Globals):
            attributes.set_attribute(frame, case.module, key, value, node)
        elif isinstance(case, list | dict | Term):
            methods.call_method(frame, case, method, args, {})
        else:
            frame.machine.risky(Unknown() if isinstance(case, Thing) else Failure(TypeError))

    frame.machine.each_case(owner, store)
