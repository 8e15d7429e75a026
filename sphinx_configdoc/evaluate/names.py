"""Look names up and bind them."""

from __future__ import annotations

import ast
import builtins

from ..problems import Code, Problem
from ..source.syntax import dotted
from .objects import Class, External, Frame, Function, Import, Module, Stream
from .terms import UNBOUND, Choice, Concealed, Unknown, Value


def lookup(frame: Frame, name: str) -> Value:
    current: Frame | None = frame
    if name in frame.borrowed and frame.borrowed[name] is frame.module.scope:
        current = None
    while current is not None and current.outer is not None:
        # A class's names are visible in its own body only.
        if current is frame or not current.is_class:
            if (value := current.scope.names.get(name, UNBOUND)) is not UNBOUND:
                return value
        current = current.outer
    value = frame.machine.modules.lookup(frame.module, name)
    if value is UNBOUND and hasattr(builtins, name) and not name.startswith("_"):
        return External(f"builtins.{name}")
    return value


def load(frame: Frame, name: str) -> Value:
    value = lookup(frame, name)
    if isinstance(value, Choice) and (value.then is UNBOUND or value.otherwise is UNBOUND):
        frame.machine.unknown(value.test)  # a NameError is possible
    return frame.machine.unknown() if value is UNBOUND else value


def bind(frame: Frame, name: str, value: Value) -> None:
    machine = frame.machine
    if isinstance(value, Stream):
        value = Unknown((machine.state.freeze(value.items),))
    if machine.concealed and (str(frame.source.path), name) in machine.concealed and value is not UNBOUND:
        value = Concealed(machine.state.freeze(value))
    machine.state.assign(frame.borrowed.get(name, frame.scope), name, value)


def written_name(frame: Frame, node: ast.expr) -> tuple[str, bool]:
    """The node's dotted name with its import spelled out, and whether it starts at an import."""
    name = dotted(node)
    if name is None:
        return (f".{node.attr}" if isinstance(node, ast.Attribute) else ""), False
    root, dot, rest = name.partition(".")
    bound = lookup(frame, root)
    if isinstance(bound, Import | External):
        return f"{bound.name}{dot}{rest}", True
    is_global = root in frame.module.scope.names and bound is frame.module.scope.names[root]
    return (f"{frame.module.name}.{name}" if is_global else name), False


def blur_module(frame: Frame, module: Module, node: ast.AST | None, what: str) -> None:
    """Any name of the module may have been rebound, or added."""
    machine = frame.machine
    for name, value in list(module.scope.names.items()):
        is_definition = isinstance(value, Function | Class | Module) or (
            isinstance(value, Import) and not (value.attribute or "").isupper()
        )
        if not is_definition and value is not UNBOUND and not name.startswith("__"):
            machine.state.assign(module.scope, name, Unknown((machine.state.freeze(value),)))
    if module.whole:
        message = f"{what} may add or change options of {module.name}, which cannot be known without running it"
        machine.problems.append(Problem(Code.INCOMPLETE, message, str(frame.source.path), getattr(node, "lineno", 1)))


def give_up_on(frame: Frame, node: ast.AST) -> None:
    """The statement was cut short. Whatever it, or a function that it names, could have written is unknown."""
    machine = frame.machine
    may_declare = not isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign)
    seen: set[ast.AST] = set()
    pending = [(node, frame, True)]
    while pending:
        tree, where, binds_here = pending.pop()
        for inner in ast.walk(tree):
            if isinstance(inner, ast.Global):
                for name in inner.names:
                    machine.state.assign(where.module.scope, name, Unknown())
            elif isinstance(inner, ast.Attribute | ast.Subscript) and isinstance(inner.ctx, ast.Store) and frame.stores:
                machine.state.assign(frame.stores, ast.unparse(inner), Unknown())
            elif isinstance(inner, ast.Name):
                may_declare |= inner.id == "globals"
                value = where.scope.names.get(inner.id, where.module.scope.names.get(inner.id))
                if isinstance(value, Function | Class):
                    if value.node not in seen:
                        seen.add(value.node)
                        pending.append((value.node, value.frame, False))
                elif not isinstance(value, Import) or inner.id.isupper():
                    if isinstance(machine.attempt(machine.state.forget, [value]), Unknown):  # even that costs too much
                        machine.state.assign(where.module.scope, inner.id, Unknown())
                if binds_here and isinstance(inner.ctx, ast.Store):
                    machine.state.assign(frame.scope, inner.id, Unknown())
    if may_declare and (frame.module.whole or frame.stores):
        message = "this statement is too costly to follow, so options that it declares may be missing"
        machine.problems.append(Problem(Code.INCOMPLETE, message, str(frame.source.path), getattr(node, "lineno", 1)))
