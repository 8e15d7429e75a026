"""Evaluate expressions."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sphinx_configdoc.source.syntax import last_part

from ..pure import operations, tables
from ..runtime import attributes, calls, concealing, containers, effects, names, subscripts
from ..values.frames import Frame
from ..values.objects import Class, External, Generic
from ..values.terms import UNBOUND, Label, Term, Value
from . import comparisons, comprehensions, definitions

_CONTAINER_TYPES = ("dict", "list", "set", "tuple", "type", "mapping", "sequence", "iterable")


def evaluate(frame: Frame, node: ast.expr) -> Value:
    """The value of an expression. An imported name is left unread."""
    machine = frame.machine
    if type(node) is ast.Constant:
        value: Value = node.value
    else:
        machine.spend(1)
        handler = _HANDLERS.get(type(node))
        value = handler(frame, node) if handler else machine.unknown()
    machine.results[node] = value
    if node in machine.concealed:
        return concealing.conceal(frame, value)
    return value


def operand(frame: Frame, node: ast.expr) -> Value:
    """The value of an expression, with an imported name followed to what it means."""
    return frame.machine.state.resolved(evaluate(frame, node))


def condition(frame: Frame, node: ast.expr) -> Value:
    """The truth of an expression: True, False, or a term for one of them."""
    if isinstance(node, ast.BoolOp) and node not in frame.machine.concealed:
        return _joined_conditions(frame, node, 0)
    return frame.machine.truth(evaluate(frame, node))


def _joined_conditions(frame: Frame, node: ast.BoolOp, start: int) -> Value:
    """Only the truth counts, so that `anything and False` is decided."""
    test = condition(frame, node.values[start])
    if start == len(node.values) - 1:
        return test
    rest = partial(_joined_conditions, frame, node, start + 1)
    if isinstance(node.op, ast.Or):
        return frame.machine.branch(test, lambda: True, rest)
    return frame.machine.branch(test, rest, lambda: False)


def label_for(frame: Frame, node: ast.expr) -> Label | None:
    """The condition's place, unless it speaks of a helper's own variables, which a reader does not know."""
    if frame.function:
        for inner in ast.walk(node):
            if isinstance(inner, ast.Name) and inner.id in frame.scope.names:
                return None
    return frame.source, node


def _sequence(frame: Frame, elements: Sequence[ast.expr]) -> Value:
    items: Value = []
    for element in elements:
        if isinstance(element, ast.Starred):
            items = containers.extended(frame, items, evaluate(frame, element.value))
        elif isinstance(items, list):
            items.append(names.storable(frame, evaluate(frame, element)))
        else:
            items = frame.machine.apply(operator.add, items, [evaluate(frame, element)])
    return items


def _tuple(frame: Frame, node: ast.Tuple) -> Value:
    items = _sequence(frame, node.elts)
    return tuple(items) if isinstance(items, list) else frame.machine.apply(tuple, items)


def _dict(frame: Frame, node: ast.Dict) -> Value:
    result: Value = {}
    pairs: list[tuple[Value, Value]] = []
    for key, value in zip(node.keys, node.values, strict=True):
        if key is None:  # `**value`
            result = containers.combine(frame, operator.or_, result, containers.build_dict(frame, pairs))
            result = containers.combine(frame, operator.or_, result, operand(frame, value))
            pairs = []
        else:
            pairs.append((evaluate(frame, key), names.storable(frame, evaluate(frame, value))))
    last = containers.build_dict(frame, pairs)
    if None in node.keys:
        return containers.combine(frame, operator.or_, result, last)
    return last


def binary(frame: Frame, op: ast.operator, left: Value, right: Value) -> Value:
    """The result of a binary operator, which for `|` may be a union of types."""
    if isinstance(op, ast.BitOr) and _is_union(left, right):
        return Generic("typing.Union", (left, right))
    return containers.combine(frame, tables.BINARY[type(op)], left, right)


def _is_union(left: Value, right: Value) -> bool:
    if isinstance(left, External) and right is None:
        return True
    return _is_type(left) or _is_type(right)


def _is_type(value: Value) -> bool:
    if isinstance(value, External):
        return (
            value.name in operations.TYPES
            or value.name.rpartition(".")[2].istitle()
            or value.name.startswith("typing.")
        )
    return isinstance(value, Class | Generic)


def _unary(frame: Frame, node: ast.UnaryOp) -> Value:
    value = condition(frame, node.operand) if isinstance(node.op, ast.Not) else operand(frame, node.operand)
    return frame.machine.apply(tables.UNARY[type(node.op)], value)


def _boolean(frame: Frame, node: ast.BoolOp, start: int = 0) -> Value:
    value = evaluate(frame, node.values[start])
    if start == len(node.values) - 1:
        return value

    def rest() -> Value:
        return _boolean(frame, node, start + 1)

    test = frame.machine.truth(value)
    if isinstance(node.op, ast.Or):
        return frame.machine.branch(test, lambda: value, rest)
    return frame.machine.branch(test, rest, lambda: value)


def _conditional(frame: Frame, node: ast.IfExp) -> Value:
    test = condition(frame, node.test)
    label = label_for(frame, node.test) if isinstance(test, Term) else None
    return frame.machine.branch(test, lambda: evaluate(frame, node.body), lambda: evaluate(frame, node.orelse), label)


def _joined(frame: Frame, node: ast.JoinedStr) -> Value:
    pieces = [evaluate(frame, piece) for piece in node.values]
    return frame.machine.apply(operations.concatenate, *pieces)


def _formatted(frame: Frame, node: ast.FormattedValue) -> Value:
    value = evaluate(frame, node.value)
    spec = evaluate(frame, node.format_spec) if node.format_spec else ""
    return frame.machine.apply(operations.format_value, value, spec, node.conversion)


def _named(frame: Frame, node: ast.NamedExpr) -> Value:
    value = evaluate(frame, node.value)
    home = frame
    while home.outer is not None and not home.name:  # it binds outside the comprehension
        home = home.outer
    names.bind(home, node.target.id, value)
    return value


def _yielded(frame: Frame, node: ast.Yield | ast.YieldFrom | ast.Await) -> Value:
    value = evaluate(frame, node.value) if node.value else None
    if frame.on_yield and isinstance(node, ast.Yield):
        frame.on_yield(value)
        return None
    effects.hand_over(frame, [value])
    return frame.machine.unknown()


def _slice(frame: Frame, node: ast.Slice) -> Value:
    bounds = [operand(frame, part) if part else None for part in (node.lower, node.upper, node.step)]
    return frame.machine.apply(slice, *bounds)


def _stored(frame: Frame, node: ast.Attribute | ast.Subscript) -> Value:
    """What a documented function has stored under the same text, or `UNBOUND`."""
    if not frame.stores:
        return UNBOUND
    return frame.stores.names.get(ast.unparse(node), UNBOUND)


def _attribute(frame: Frame, node: ast.Attribute) -> Value:
    stored = _stored(frame, node)
    if stored is not UNBOUND:
        return stored
    return attributes.get_attribute(frame, evaluate(frame, node.value), node.attr)


def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    stored = _stored(frame, node)
    if stored is not UNBOUND:
        return stored
    owner = operand(frame, node.value)
    if isinstance(owner, External) and last_part(owner.name) == "Callable":
        return Generic(owner.name, ())  # its arguments say nothing about the value
    if isinstance(owner, External) and last_part(owner.name).lower() in _CONTAINER_TYPES:
        return Generic(owner.name, (), (frame, node.slice))  # its arguments could lead through a whole library
    return subscripts.get_item(frame, owner, evaluate(frame, node.slice))


# The modules of the language import each other, so their functions are looked up only when they are called.
_HANDLERS: dict[type[ast.expr], Callable[[Frame, Any], Value]] = {
    ast.Name: lambda frame, node: names.load(frame, node.id),
    ast.List: lambda frame, node: frame.machine.state.fresh(_sequence(frame, node.elts)),
    ast.Tuple: _tuple,
    ast.Set: lambda frame, node: frame.machine.apply(set, _sequence(frame, node.elts)),
    ast.Dict: _dict,
    ast.BinOp: lambda frame, node: binary(frame, node.op, operand(frame, node.left), operand(frame, node.right)),
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.IfExp: _conditional,
    ast.Compare: lambda frame, node: comparisons.evaluate_chain(frame, node, operand(frame, node.left)),
    ast.JoinedStr: _joined,
    ast.FormattedValue: _formatted,
    ast.NamedExpr: _named,
    ast.Slice: _slice,
    ast.Yield: _yielded,
    ast.YieldFrom: _yielded,
    ast.Await: _yielded,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Call: lambda frame, node: calls.evaluate_call(frame, node),
    ast.Lambda: lambda frame, node: definitions.make_function(frame, node),
    ast.ListComp: lambda frame, node: comprehensions.evaluate_comprehension(frame, node),
    ast.SetComp: lambda frame, node: comprehensions.evaluate_comprehension(frame, node),
    ast.DictComp: lambda frame, node: comprehensions.evaluate_comprehension(frame, node),
    ast.GeneratorExp: lambda frame, node: comprehensions.evaluate_comprehension(frame, node),
}
