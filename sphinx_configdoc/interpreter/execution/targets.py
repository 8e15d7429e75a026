"""Assign to, and delete, the targets of statements."""

from __future__ import annotations

import ast

from ..values import operations
from ..values.objects import Bound, Environ, Frame, Import, Instance, Namespace, Scope
from ..values.queries import leaves
from ..values.terms import MUTABLE, UNBOUND, Apply, Choice, Failure, Object, Term, Unknown, Value
from . import attributes, calls, containers, escapes, expressions, names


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
    frame.machine.assign(stores, text, value)


def _unpack(frame: Frame, elements: list[ast.expr], value: Value) -> None:
    def spread(parts: list[Value]) -> None:
        if len(parts) != len(elements):
            parts = [frame.machine.risky(Failure(ValueError))] * len(elements)
        for element, part in zip(elements, parts, strict=True):
            assign(frame, element.value if isinstance(element, ast.Starred) else element, part)

    def unknown() -> None:
        spread([UNBOUND if value is UNBOUND else containers.unknown_part(frame, value) for _ in elements])

    containers.over(frame, value, lambda items: spread(_gather_starred(elements, items)), unknown)


def _gather_starred(elements: list[ast.expr], items: list[Value]) -> list[Value]:
    """Return the items, with those that a starred target takes put into one list."""
    for start, element in enumerate(elements):
        end = start + 1 + len(items) - len(elements)
        if isinstance(element, ast.Starred) and end >= start:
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
    old = machine.resolved(old)
    right = expressions.operand(frame, node.value)
    has_identity = any(machine.state.has_aliases(case) or isinstance(case, Object | Import) for case in leaves(old))
    if isinstance(old, Choice) and not has_identity and not operations.may_be_mutable(old):
        return expressions.binary(frame, node.op, old, right)
    new = machine.each_case(old, lambda case: _updated(frame, node.op, case, right))
    return old if isinstance(old, MUTABLE) and not isinstance(new, Failure) else new


def _updated(frame: Frame, op: ast.operator, old: Value, right: Value) -> Value:
    """Return the result of an operator that changes its left operand in place, if that allows it."""
    machine = frame.machine
    name = f"__i{operations.BINARY[type(op)].__name__.rstrip('_')}__"
    if isinstance(old, Environ | Namespace):
        calls.call_value(frame, Bound(old, "update"), right)
        return old
    if isinstance(old, Instance) and (method := old.of.method(name)):
        return calls.call_hook(frame, Bound(old, method), right)
    may_be_mutable = operations.may_be_mutable(old)
    usual = machine.settle(old) if may_be_mutable and isinstance(old, Term) else old
    if name in operations.MUTATORS and isinstance(usual, MUTABLE):
        result = containers.call_method(frame, old, name, [right], {})
        return result if isinstance(result, Failure) else old
    result = expressions.binary(frame, op, old, right)
    is_open = isinstance(old, Apply | Unknown) and type(right) not in (int, float)
    if is_open and (may_be_mutable or isinstance(right, MUTABLE) or machine.state.has_aliases(old)):
        machine.state.replace(old, Unknown((result,)))  # it may be a container, or a part of an object
        machine.state.share(result, [old, right])
        escapes.change_behind(frame, old, name)
    return result
