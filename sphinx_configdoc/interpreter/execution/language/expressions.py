"""Evaluate expressions."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sphinx_configdoc.interpreter.values import operations
from sphinx_configdoc.interpreter.values.objects import Class, Environ, External, Frame, Generic, Instance, Namespace
from sphinx_configdoc.interpreter.values.queries import is_always_data, is_sentinel
from sphinx_configdoc.interpreter.values.terms import CONTAINERS, SCALARS, UNBOUND, Label, Term, Value
from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import last_part

from ..runtime import attributes, calls, containers, names
from ..side_effects import callbacks, escapes
from ..stdlib import environ, namespaces
from . import definitions, loops

_CONTAINER_TYPES = ("dict", "list", "set", "tuple", "type", "mapping", "sequence", "iterable")


def evaluate(frame: Frame, node: ast.expr) -> Value:
    """Return the value of an expression. An imported name is left unread."""
    machine = frame.machine
    if type(node) is ast.Constant:
        value: Value = node.value
    else:
        machine.spend(1)
        handler = _HANDLERS.get(type(node))
        value = handler(frame, node) if handler else machine.unknown()
    machine.results[node] = value
    if node in machine.concealed:
        return names.conceal(frame, value)
    return value


def named_value(frame: Frame, node: ast.expr) -> Value:
    """Return the value of a keyword or a dict entry. Outside functions, a costly call leaves only itself unknown."""
    if frame.function or not isinstance(node, ast.Call):
        return evaluate(frame, node)
    share = frame.machine.budget.share(limits.STEPS_PER_STATEMENT, limits.STEPS_PER_DECLARATION)
    return callbacks.run_or_invalidate(frame, node, lambda: evaluate(frame, node), share)


def operand(frame: Frame, node: ast.expr) -> Value:
    """Return the value of an expression, with an imported name followed to what it means."""
    return frame.machine.state.resolved(evaluate(frame, node))


def condition(frame: Frame, node: ast.expr) -> Value:
    """Return the truth of an expression: True, False, or a term for one of them."""
    if isinstance(node, ast.BoolOp) and node not in frame.machine.concealed:
        return _joined_conditions(frame, node, 0)
    return frame.machine.truth(evaluate(frame, node))


def _joined_conditions(frame: Frame, node: ast.BoolOp, start: int) -> Value:
    """Return the truth of an `and` or `or`, so that `anything and False` is decided."""
    test = condition(frame, node.values[start])
    if start == len(node.values) - 1:
        return test
    rest = partial(_joined_conditions, frame, node, start + 1)
    if isinstance(node.op, ast.Or):
        return frame.machine.branch(test, lambda: True, rest)
    return frame.machine.branch(test, rest, lambda: False)


def label_for(frame: Frame, node: ast.expr) -> Label | None:
    """Return the condition's place, unless it speaks of a helper's own variables, which a reader does not know."""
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
            result = environ.merged(frame, result, containers.build_dict(frame, pairs))
            result = environ.merged(frame, result, operand(frame, value))
            pairs = []
        else:
            pairs.append((evaluate(frame, key), names.storable(frame, named_value(frame, value))))
    last = containers.build_dict(frame, pairs)
    if None in node.keys:
        return environ.merged(frame, result, last)
    return last


def binary(frame: Frame, op: ast.operator, left: Value, right: Value) -> Value:
    """Return the result of a binary operator, which for `|` may be a union of types."""
    if isinstance(op, ast.BitOr) and _is_union(left, right):
        return Generic("typing.Union", (left, right))
    if isinstance(op, ast.BitOr):
        return environ.merged(frame, left, right)
    return containers.combine(frame, operations.BINARY[type(op)], left, right)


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
    return frame.machine.apply(operations.UNARY[type(node.op)], value)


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
    escapes.escape(frame, [value])
    return frame.machine.unknown()


def _slice(frame: Frame, node: ast.Slice) -> Value:
    bounds = [operand(frame, part) if part else None for part in (node.lower, node.upper, node.step)]
    return frame.machine.apply(slice, *bounds)


def _stored(frame: Frame, node: ast.Attribute | ast.Subscript) -> Value:
    """Return what a documented function has stored under the same text, or `UNBOUND`."""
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
    return containers.get_item(frame, owner, evaluate(frame, node.slice))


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
    ast.Compare: lambda frame, node: evaluate_chain(frame, node, operand(frame, node.left)),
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
    ast.ListComp: lambda frame, node: loops.evaluate_comprehension(frame, node),
    ast.SetComp: lambda frame, node: loops.evaluate_comprehension(frame, node),
    ast.DictComp: lambda frame, node: loops.evaluate_comprehension(frame, node),
    ast.GeneratorExp: lambda frame, node: loops.evaluate_comprehension(frame, node),
}


def evaluate_chain(frame: Frame, node: ast.Compare, left: Value, start: int = 0) -> Value:
    """Return the result of a chain of comparisons from `start` on, given the value to the left of that."""
    machine = frame.machine
    right = operand(frame, node.comparators[start])
    function, negated = operations.COMPARISONS[type(node.ops[start])]
    result = compare(frame, function, left, right)
    if negated:
        result = machine.apply(operator.not_, result)
    if start == len(node.ops) - 1:
        return result
    return machine.branch(machine.truth(result), lambda: evaluate_chain(frame, node, right, start + 1), lambda: result)


def compare(frame: Frame, function: Callable[[Any, Any], Any], left: Value, right: Value) -> Value:
    """Return the result of one comparison."""
    if function is operations.contains:
        return _contains(frame, left, right)
    if function in (operator.is_, operator.eq) and (_is_marker(left) or _is_marker(right)):
        texts = [operations.MARKERS[side.name] if _is_marker(side) else side for side in (left, right)]
        return frame.machine.apply(operator.eq, *texts)
    if function is operator.is_:
        return _is(frame, left, right)
    return frame.machine.apply(function, left, right)


def _is_marker(value: Value) -> bool:
    return isinstance(value, External) and value.name in operations.MARKERS


def _contains(frame: Frame, item: Value, container: Value) -> Value:
    machine = frame.machine
    if isinstance(container, Environ):
        return environ.call_method(frame, container, "__contains__", [item], {})
    if isinstance(container, Namespace):
        return namespaces.has_entry(frame, container, item)
    if isinstance(container, dict) and machine.state.is_concrete(container):
        container = dict.fromkeys(container)  # its values have no bearing
    return machine.apply(operations.contains, item, container)


def _is(frame: Frame, left: Value, right: Value) -> Value:
    for one, other in ((left, right), (right, left)):
        if _has_identity(one):
            return frame.machine.each_case(other, partial(_is_object, frame, one))
        if isinstance(one, CONTAINERS) and other is None:
            return False
    return frame.machine.apply(operator.is_, left, right)


def _has_identity(value: Value) -> bool:
    """Tell whether the value is an object that differs from all data, and from every other such object."""
    return isinstance(value, Instance | Class) or is_sentinel(value)


def _is_object(frame: Frame, one: Value, other: Value) -> Value:
    if one is other:
        return True
    if type(other) in SCALARS or isinstance(other, CONTAINERS):
        return False
    if _has_identity(other) or is_always_data(other):
        return False
    return frame.machine.unknown(other)
