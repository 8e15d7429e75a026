"""Assign to, and delete, the targets of statements."""

from __future__ import annotations

import ast

from . import attributes, containers, expressions, names
from .objects import Frame
from .terms import MUTABLE, UNBOUND, Apply, Choice, Failure, Term, Unknown, Value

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
            attributes.set_item(frame, owner, expressions.evaluate(frame, target.slice), value, target)


def _unpack(frame: Frame, targets: list[ast.expr], value: Value) -> None:
    plain = [target.value if isinstance(target, ast.Starred) else target for target in targets]
    star = next((index for index, target in enumerate(targets) if isinstance(target, ast.Starred)), None)

    def spread(parts: list[Value]) -> None:
        for target, part in zip(plain, parts, strict=True):
            assign(frame, target, part)

    def known(items: list[Value]) -> None:
        if star is not None and len(items) >= len(targets) - 1:
            end = len(items) - (len(targets) - star - 1)
            items = [*items[:star], items[star:end], *items[end:]]
        fits = len(items) == len(targets)
        spread(items if fits else [frame.machine.risky(Failure(ValueError))] * len(targets))

    if value is UNBOUND:
        spread([UNBOUND] * len(targets))
    else:
        containers.over(frame, value, known, lambda: spread([containers.unknown_part(frame, value) for _ in targets]))


def augment(frame: Frame, node: ast.AugAssign) -> None:
    machine = frame.machine
    old = expressions.operand(frame, node.target)
    right = expressions.operand(frame, node.value)

    def updated(case: Value) -> Value:
        usual = machine.settle(case) if isinstance(case, Term) else case
        if not isinstance(usual, MUTABLE):
            result = expressions.binary(frame, node.op, case, right)
            if isinstance(usual, Unknown) and isinstance(case, Apply | Unknown) and isinstance(right, MUTABLE):
                machine.state.replace(case, Unknown((result,)))
            return result
        if method := _IN_PLACE.get(type(node.op)):
            result = containers.call_method(frame, case, method, [right], {})
            return result if isinstance(result, Failure) else case
        changed = machine.state.freeze(expressions.binary(frame, node.op, case, right))
        machine.state.replace(case, changed if isinstance(changed, Term) else Apply(type(changed), (changed,)))
        return case

    assign(frame, node.target, machine.each_case(old, updated) if isinstance(old, Choice) else updated(old))
