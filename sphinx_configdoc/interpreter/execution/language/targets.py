"""Assign to, and delete, the targets of statements."""

from __future__ import annotations

import ast

from sphinx_configdoc.interpreter.values import operations
from sphinx_configdoc.interpreter.values.compute import may_be_mutable
from sphinx_configdoc.interpreter.values.objects import Bound, Environ, Frame, Import, Instance, Namespace, Scope
from sphinx_configdoc.interpreter.values.queries import leaves
from sphinx_configdoc.interpreter.values.terms import (
    MUTABLE,
    UNBOUND,
    Apply,
    Choice,
    Failure,
    Object,
    Term,
    Unknown,
    Value,
)

from ..runtime import attributes, calls, containers, names
from ..side_effects import escapes
from . import expressions

_OPERATOR_WORDS: dict[type[ast.operator], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.BitAnd: "and",
    ast.MatMult: "matmul",
}


def assign(frame: Frame, target: ast.expr, value: Value) -> None:
    """Store the value, or delete the target if the value is `UNBOUND`."""
    if isinstance(target, ast.Name):
        names.bind(frame, target.id, value)
    elif isinstance(target, ast.Tuple | ast.List):
        _unpack(frame, target.elts, value)
    elif isinstance(target, ast.Attribute | ast.Subscript):
        _store(frame, target, *_place(frame, target), names.storable(frame, value))


def _place(frame: Frame, target: ast.Attribute | ast.Subscript) -> tuple[Value, Value]:
    """Return the object that is stored into, and the attribute's name or the key."""
    owner = expressions.evaluate(frame, target.value)
    return owner, target.attr if isinstance(target, ast.Attribute) else expressions.evaluate(frame, target.slice)


def _store(frame: Frame, target: ast.Attribute | ast.Subscript, owner: Value, key: Value, value: Value) -> None:
    if isinstance(target, ast.Attribute):
        attributes.set_attribute(frame, owner, key, value, target)
    else:
        containers.set_item(frame, owner, key, value, target)
    if frame.stores:
        _note_store(frame, frame.stores, target, owner, value)


def _note_store(frame: Frame, stores: Scope, target: ast.Attribute | ast.Subscript, owner: Value, value: Value) -> None:
    """Keep what a documented function has stored, and follow what other code stores there later."""
    text = ast.unparse(target)
    if isinstance(owner, Instance) and isinstance(target, ast.Attribute) and value is not UNBOUND:
        owner.scope.mirrors = (owner.scope.mirrors or {}) | {target.attr: (stores, text)}
        if attributes.accessor(owner, target.attr, "setter"):
            value = attributes.get_attribute(frame, owner, target.attr)
        else:
            value = owner.scope.names.get(target.attr, value)
    frame.machine.state.assign(stores, text, value)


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
    """Return the items, with those that a starred target takes put into one list."""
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
    target = node.target
    if isinstance(target, ast.Attribute | ast.Subscript) and not frame.stores:
        owner, key = _place(frame, target)
        get = attributes.get_attribute if isinstance(target, ast.Attribute) else containers.get_item
        _store(frame, target, owner, key, _augmented(frame, node, get(frame, owner, key)))
    else:
        assign(frame, target, _augmented(frame, node, expressions.evaluate(frame, target)))


def _augmented(frame: Frame, node: ast.AugAssign, old: Value) -> Value:
    machine = frame.machine
    old = machine.state.resolved(old)
    right = expressions.operand(frame, node.value)
    if isinstance(old, Choice) and not _may_change_in_place(frame, old):
        return expressions.binary(frame, node.op, old, right)
    new = machine.each_case(old, lambda case: _updated(frame, node.op, case, right))
    return old if isinstance(old, MUTABLE) and not isinstance(new, Failure) else new


def _may_change_in_place(frame: Frame, choice: Choice) -> bool:
    cases = leaves(choice)
    has_aliases = any(map(frame.machine.state.has_aliases, cases))
    return has_aliases or may_be_mutable(choice) or any(isinstance(case, Object | Import) for case in cases)


def _in_place_method(op: ast.operator) -> str:
    return f"__i{_OPERATOR_WORDS[type(op)]}__"


def _updated(frame: Frame, op: ast.operator, old: Value, right: Value) -> Value:
    machine = frame.machine
    if isinstance(old, Environ | Namespace):
        calls.call_value(frame, Bound(old, "update"), right)
        return old
    if isinstance(old, Instance) and (method := old.of.method(_in_place_method(op))):
        return calls.call_hook(frame, Bound(old, method), right)
    usual = machine.settle(old) if isinstance(old, Term) and may_be_mutable(old) else old
    if isinstance(usual, MUTABLE):
        return _updated_in_place(frame, op, old, right)
    result = expressions.binary(frame, op, old, right)
    if isinstance(old, Apply | Unknown) and type(right) not in (int, float):
        _perhaps_updated_in_place(frame, op, old, right, result)
    return result


def _perhaps_updated_in_place(frame: Frame, op: ast.operator, old: Term, right: Value, result: Value) -> None:
    """Return the term may be a container, or a part of an object, that has changed in place."""
    state = frame.machine.state
    if isinstance(right, MUTABLE) or state.has_aliases(old) or may_be_mutable(old):
        state.replace(old, Unknown((result,)))
        escapes.share(frame, result, [old, right])
        escapes.change_behind(frame, old, _in_place_method(op))


def _updated_in_place(frame: Frame, op: ast.operator, container: Value, right: Value) -> Value:
    if _in_place_method(op) not in operations.MUTATORS:
        return expressions.binary(frame, op, container, right)
    result = containers.call_method(frame, container, _in_place_method(op), [right], {})
    return result if isinstance(result, Failure) else container
