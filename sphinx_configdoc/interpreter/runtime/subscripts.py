"""Get, set and delete the items of any object."""

from __future__ import annotations

import ast

from ..stdlib import environ, namespaces
from ..values.frames import Frame
from ..values.objects import Bound, Class, Environ, External, Generic, Instance, Member, Namespace
from ..values.terms import MUTABLE, UNBOUND, Failure, Object, Term, Value
from . import calls, containers, effects, methods, storing


def get_item(frame: Frame, owner: Value, key: Value) -> Value:
    """`owner[key]`."""
    return frame.machine.each_case(owner, lambda case: _get_item(frame, case, frame.machine.state.resolved(key)))


def _get_item(frame: Frame, owner: Value, key: Value) -> Value:
    match owner:
        case Environ():
            return environ.call_method(frame, owner, "__getitem__", [key], {})
        case Namespace():
            return namespaces.entry(frame, owner, key, frame.machine.unknown)
        case Instance() if method := owner.of.method("__getitem__"):
            return calls.run_hook(frame, Bound(owner, method), key)
        case External(name="sys.modules") if isinstance(key, str):
            return frame.machine.modules.get(key)
        case External() if _is_generic(owner.name):
            return Generic(owner.name, key if isinstance(key, tuple) else (key,))
        case Class() if owner.is_enum:
            member = owner.find(key) if isinstance(key, str) else None
            return member if isinstance(member, Member) else frame.machine.unknown(key)
        case Class() | Generic():
            return owner
        case Object():
            return frame.machine.unknown(owner, key)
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
            storing.set_in_scope(frame, case.owner, key, value, node)
        elif isinstance(case, Instance) and (hook := case.of.method(method)):
            calls.run_hook(frame, Bound(case, hook), *args)
        elif isinstance(case, list | dict | Term):
            methods.call_method(frame, case, method, args, {})
        elif isinstance(case, Object):
            _store_out_of_sight(frame, value)
        else:
            frame.machine.risky(Failure(TypeError))

    frame.machine.each_case(owner, store)


def _store_out_of_sight(frame: Frame, value: Value) -> None:
    frame.machine.unknown()
    if isinstance(value, MUTABLE) and not frame.stores:
        effects.hand_over(frame, [value])
