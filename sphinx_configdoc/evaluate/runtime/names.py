"""Look names up and bind them."""

from __future__ import annotations

import ast
import builtins

from ...source.syntax import dotted
from ..values.frames import Frame
from ..values.objects import External, Import, Stream
from ..values.terms import UNBOUND, Choice, Unknown, Value


def lookup(frame: Frame, name: str) -> Value:
    """The value of a name as the frame sees it, or `UNBOUND`."""
    is_global = frame.borrowed.get(name) is frame.module.scope
    current = frame
    while not is_global and current.outer is not None:
        # A class's names are visible in its own body only.
        if current is frame or not current.is_class:
            value = current.scope.names.get(name, UNBOUND)
            if value is not UNBOUND:
                return value
        current = current.outer
    value = frame.machine.modules.lookup(frame.module, name)
    if value is UNBOUND and hasattr(builtins, name) and not name.startswith("_"):
        return External(f"builtins.{name}")
    return value


def load(frame: Frame, name: str) -> Value:
    """The value of a name in an expression, which is unknown if nothing binds it."""
    value = lookup(frame, name)
    if isinstance(value, Choice) and (value.then is UNBOUND or value.otherwise is UNBOUND):
        frame.machine.unknown(value.test)  # a NameError is possible
    return frame.machine.unknown() if value is UNBOUND else value


def bind(frame: Frame, name: str, value: Value) -> None:
    """Bind a name in the scope where the frame keeps it."""
    machine = frame.machine
    if isinstance(value, Stream):
        value = Unknown((machine.state.freeze(value.items),))
    machine.state.assign(frame.borrowed.get(name, frame.scope), name, value)


def written_name(frame: Frame, node: ast.expr) -> tuple[str, bool]:
    """The node's dotted name with its import spelled out, and whether it starts at an import."""
    name = dotted(node)
    if name is None:
        ending = f".{node.attr}" if isinstance(node, ast.Attribute) else ""
        return ending, False
    root, dot, rest = name.partition(".")
    bound = lookup(frame, root)
    if isinstance(bound, Import | External):
        return f"{bound.name}{dot}{rest}", True
    module_names = frame.module.scope.names
    if root in module_names and bound is module_names[root]:
        return f"{frame.module.name}.{name}", False
    return name, False


def is_loaded(value: Value) -> bool:
    """False for an imported class or function, which is not worth reading only to pass it on."""
    if not isinstance(value, Import):
        return True
    return (value.attribute or "").isupper()  # settings are upper-case
