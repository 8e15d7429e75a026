"""The statements of a method, with those of the methods that it calls on its own object."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from sphinx_configdoc.interpreter import Frame, Function, Instance, Value, function_frame, parameters_of
from sphinx_configdoc.source.syntax import FunctionNode, dotted, flatten, last_part


@dataclass(frozen=True)
class Step:
    """One statement, and where it stands."""

    frame: Frame
    statement: ast.stmt
    following: ast.stmt | None
    #: It stands under no condition, and neither does any call that leads to it.
    always: bool
    #: The line where its function starts.
    floor: int
    #: What its function calls `self`.
    receiver: str
    local_names: frozenset[str]


def receiver_of(frame: Frame) -> Instance | None:
    """The object whose method has run in the frame."""
    assert frame.function
    if frame.function.owner is None or frame.function.binding:
        return None
    value = frame.scope.names.get(_first_parameter(frame.function))
    return value if isinstance(value, Instance) else None


def steps_of(frame: Frame, node: FunctionNode) -> Iterator[Step]:
    """The statements in the order in which they are reached."""
    return _steps(frame, node, receiver_of(frame), True, set())


def _steps(
    frame: Frame, node: FunctionNode, instance: Instance | None, always: bool, seen: set[ast.AST]
) -> Iterator[Step]:
    assert frame.function
    seen.add(node)
    ordered = list(flatten(node.body))
    local_names = _local_names(frame, node)
    receiver = _first_parameter(frame.function)
    for statement, following in zip(ordered, [*ordered[1:], None], strict=True):
        is_certain = always and statement in node.body
        yield Step(frame, statement, following, is_certain, node.lineno, receiver, local_names)
        method = _method_called(statement, frame.function, instance) if instance else None
        if isinstance(method, Function) and isinstance(method.node, FunctionNode) and method.node not in seen:
            yield from _steps(function_frame(method), method.node, instance, is_certain, seen)


def _local_names(frame: Frame, node: FunctionNode) -> frozenset[str]:
    parameters = [part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)]
    bound = [part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)]
    return frozenset([*parameters, *bound, *frame.scope.names])


def _first_parameter(function: Function) -> str:
    return next((parameter.arg for parameter in parameters_of(function)), "")


def _method_called(statement: ast.stmt, caller: Function, instance: Instance) -> Value:
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Call(func=ast.Name(id="super")), attr=name))):
            return instance.of.find(name, after=caller.owner)
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=name))):
            if dotted(owner) == _first_parameter(caller):
                return instance.of.find(name)
            named = (base for base in instance.of.readable_lineage if base.node.name == last_part(dotted(owner)))
            return next((base.find(name) for base in named), None)
    return None
