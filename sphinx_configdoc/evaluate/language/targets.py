"""Assign to, and delete, the targets of statements."""

from __future__ import annotations

import ast

from ..runtime import attributes, containers, methods, names, subscripts
from ..values.frames import Frame
from ..values.terms import MUTABLE, UNBOUND, Apply, Choice, Failure, Term, Unknown, Value
from . import expressions

_IN_PLACE: dict[type[ast.operator], str] = {
    ast.Add: "__iadd__",
    ast.BitOr: "__ior__",
    ast.BitAnd: "__iand__",
    ast.Sub: "__isub__",
    ast.BitXor: "__ixor__",
}


def assign(frame: Frame, target: ast.expr, value: Value) -> None:
    """Store the value, or delete the target if the value is `UNBOUND`."""
    if isinstance(target, ast.Name):
        names.bind(frame, target.id, value)
    elif isinstance(target, ast.Tuple | ast.List):
        _unpack(frame, target.elts, value)
    elif isinstance(target, ast.Attribute | ast.Subscript):
        owner = expressions.evaluate(frame, target.value)
        if frame.stores:
            frame.machine.state.assign(frame.stores, ast.unparse(target), value)
        if isinstance(target, ast.Attribute):
            attributes.set_attribute(frame, owner, target.attr, value, target)
        else:
            subscripts.set_item(frame, owner, expressions.evaluate(frame, target.slice), value, target)


def _unpack(frame: Frame, elements: list[ast.expr], value: Value) -> None:
    def spread(parts: list[Value]) -> None:
        for element, part in zip(elements, parts, strict=True):
            target = element.value if isinstance(element, ast.Starred) else element
            assign(frame, target, part)

    def known(items: list[Value]) -> None:
        parts = _gather_starred(elements, items)
        if len(parts) != len(elements):
            parts = [frame.machine.risky(Failure(ValueError))] * len(elements)
        spread(parts)

    def unknown() -> None:
        spread([containers.unknown_part(frame, value) for _ in elements])

    if value is UNBOUND:
        spread([UNBOUND] * len(elements))
    else:
        containers.over(frame, value, known, unknown)


def _gather_starred(elements: list[ast.expr], items: list[Value]) -> list[Value]:
    """The items, with those that a starred target takes put into one list."""
    if len(items) < len(elements) - 1:
        return items
    for start, element in enumerate(elements):
        if isinstance(element, ast.Starred):
            following = len(elements) - start - 1
            end = len(items) - following
            return [*items[:start], items[start:end], *items[end:]]
    return items


def augment(frame: Frame, node: ast.AugAssign) -> None:
    """Run an augmented assignment, such as `x += 1`."""
    old = expressions.operand(frame, node.target)
    right = expressions.operand(frame, node.value)
    if isinstance(old, Choice):
        new = frame.machine.each_case(old, lambda case: _updated(frame, node.op, case, right))
    else:
        new = _updated(frame, node.op, old, right)
    assign(frame, node.target, new)


def _updated(frame: Frame, op: ast.operator, old: Value, right: Value) -> Value:
    machine = frame.machine
    usual = machine.settle(old) if isinstance(old, Term) else old
    if isinstance(usual, MUTABLE):
        return _updated_in_place(frame, op, old, right)
    result = expressions.binary(frame, op, old, right)
    if isinstance(usual, Unknown) and isinstance(old, Apply | Unknown) and isinstance(right, MUTABLE):
        machine.state.replace(old, Unknown((result,)))  # it may be a container that has changed in place
    return result


def _updated_in_place(frame: Frame, op: ast.operator, container: Value, right: Value) -> Value:
    state = frame.machine.state
    if method := _IN_PLACE.get(type(op)):
        result = methods.call_method(frame, container, method, [right], {})
        return result if isinstance(result, Failure) else container
    contents = state.freeze(expressions.binary(frame, op, container, right))
    if not isinstance(contents, Term):
        contents = Apply(type(contents), (contents,))
    state.replace(container, contents)
    return container
