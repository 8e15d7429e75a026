"""Evaluate expressions."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from . import attributes, calls, containers, definitions, environ, names, pure, targets
from .objects import Class, Environ, External, Frame, Generic, Instance, Namespace, Scope, Stream
from .terms import CONTAINERS, SCALARS, UNBOUND, Choice, Label, Term, Value

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_CONTAINER_TYPES = ("callable", "dict", "list", "set", "tuple", "type", "mapping", "sequence", "iterable")


def evaluate(frame: Frame, node: ast.expr) -> Value:
    if type(node) is ast.Constant:
        return node.value
    frame.machine.spend(1)
    handler = _HANDLERS.get(type(node))
    return handler(frame, node) if handler else frame.machine.unknown()


def operand(frame: Frame, node: ast.expr) -> Value:
    return frame.machine.state.resolved(evaluate(frame, node))


def condition(frame: Frame, node: ast.expr) -> Value:
    return frame.machine.truth(evaluate(frame, node))


def label_for(frame: Frame, node: ast.expr) -> Label | None:
    """The condition's place, unless it speaks of a helper's own variables, which a reader does not know."""
    if frame.function and any(
        isinstance(inner, ast.Name) and inner.id in frame.scope.names for inner in ast.walk(node)
    ):
        return None
    return frame.source, node


def _sequence(frame: Frame, elements: Sequence[ast.expr]) -> Value:
    items: Value = []
    for element in elements:
        if isinstance(element, ast.Starred):
            items = containers.extended(frame, items, evaluate(frame, element.value))
        elif isinstance(items, list):
            items.append(evaluate(frame, element))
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
        if key is None:
            result = containers.combine(frame, operator.or_, result, containers.build_dict(frame, pairs))
            result, pairs = containers.combine(frame, operator.or_, result, operand(frame, value)), []
        else:
            pairs.append((evaluate(frame, key), evaluate(frame, value)))
    last = containers.build_dict(frame, pairs)
    return containers.combine(frame, operator.or_, result, last) if None in node.keys else last


def _is_type(value: Value) -> bool:
    if isinstance(value, External):
        return value.name in pure.TYPES or value.name.rpartition(".")[2].istitle() or value.name.startswith("typing.")
    return isinstance(value, Class | Generic)


def binary(frame: Frame, op: ast.operator, left: Value, right: Value) -> Value:
    if isinstance(op, ast.BitOr) and (_is_type(left) or _is_type(right)):
        return Generic("typing.Union", (left, right))
    if isinstance(op, ast.BitOr) and isinstance(left, External) and right is None:
        return Generic("typing.Union", (left, right))
    return containers.combine(frame, pure.BINARY[type(op)], left, right)


def _unary(frame: Frame, node: ast.UnaryOp) -> Value:
    value = condition(frame, node.operand) if isinstance(node.op, ast.Not) else operand(frame, node.operand)
    return frame.machine.apply(pure.UNARY[type(node.op)], value)


def _boolean(frame: Frame, node: ast.BoolOp, start: int = 0) -> Value:
    value = evaluate(frame, node.values[start])
    if start == len(node.values) - 1:
        return value
    sides = [lambda: value, lambda: _boolean(frame, node, start + 1)]
    then, otherwise = sides if isinstance(node.op, ast.Or) else reversed(sides)
    return frame.machine.branch(frame.machine.truth(value), then, otherwise)


def _conditional(frame: Frame, node: ast.IfExp) -> Value:
    test = condition(frame, node.test)
    label = label_for(frame, node.test) if isinstance(test, Term) else None
    return frame.machine.branch(test, lambda: evaluate(frame, node.body), lambda: evaluate(frame, node.orelse), label)


def _comparison(frame: Frame, node: ast.Compare, start: int = 0, left: Value = UNBOUND) -> Value:
    machine = frame.machine
    left = operand(frame, node.left) if start == 0 else left
    right = operand(frame, node.comparators[start])
    function, negated = pure.COMPARISONS[type(node.ops[start])]
    result = compare(frame, function, left, right)
    if negated:
        result = machine.apply(operator.not_, result)
    if start == len(node.ops) - 1:
        return result
    return machine.branch(machine.truth(result), lambda: _comparison(frame, node, start + 1, right), lambda: result)


def compare(frame: Frame, function: Callable[[Any, Any], Any], left: Value, right: Value) -> Value:
    machine = frame.machine
    if function is pure.contains:
        if isinstance(right, Environ):
            return environ.call_method(frame, right, "__contains__", [left], {})
        if isinstance(right, Namespace) and isinstance(left, str):
            bound = machine.modules.lookup(right.module, left)
            return machine.unknown(bound) if isinstance(bound, Term) else bound is not UNBOUND
        if isinstance(right, dict) and machine.state.is_concrete(right):
            return machine.apply(function, left, dict.fromkeys(right))
    if function is operator.is_:
        # A sentinel object differs from all data, and is itself.
        for one, other in ((left, right), (right, left)):
            if isinstance(one, Instance | Class) or calls.is_sentinel(one):
                return machine.each_case(other, partial(_is_object, frame, one))
            if isinstance(one, CONTAINERS) and other is None:
                return False
    return machine.apply(function, left, right)


def _is_object(frame: Frame, one: Value, other: Value) -> Value:
    if one is other:
        return True
    is_distinct = (
        type(other) in SCALARS or isinstance(other, (Instance, Class, *CONTAINERS)) or calls.is_sentinel(other)
    )
    if is_distinct or calls.is_always_data(other):
        return False
    return frame.machine.unknown(other)


def _formatted(frame: Frame, node: ast.FormattedValue) -> Value:
    value = evaluate(frame, node.value)
    spec = evaluate(frame, node.format_spec) if node.format_spec else ""
    return frame.machine.apply(pure.format_value, value, spec, node.conversion)


def _named(frame: Frame, node: ast.NamedExpr) -> Value:
    value = evaluate(frame, node.value)
    home = frame
    while home.outer is not None and not home.name:  # it binds outside the comprehension
        home = home.outer
    names.bind(home, node.target.id, value)
    return value


def _slice(frame: Frame, node: ast.Slice) -> Value:
    bounds = [operand(frame, part) if part else None for part in (node.lower, node.upper, node.step)]
    return frame.machine.apply(slice, *bounds)


def _stored_or(frame: Frame, node: ast.Attribute | ast.Subscript, read: Callable[[], Value]) -> Value:
    stored = frame.stores.names.get(ast.unparse(node), UNBOUND) if frame.stores else UNBOUND
    return read() if stored is UNBOUND else stored


def _attribute(frame: Frame, node: ast.Attribute) -> Value:
    return _stored_or(frame, node, lambda: attributes.get_attribute(frame, evaluate(frame, node.value), node.attr))


def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    def read() -> Value:
        owner = operand(frame, node.value)
        if isinstance(owner, External) and owner.name.rpartition(".")[2].lower() in _CONTAINER_TYPES:
            return Generic(owner.name, ())  # its arguments tell nothing, and could lead through a whole library
        return attributes.get_item(frame, owner, evaluate(frame, node.slice))

    return _stored_or(frame, node, read)


def _comprehension(frame: Frame, node: Comprehension) -> Value:
    machine = frame.machine
    inner = Frame(machine, frame.module, Scope(), frame, function=frame.function)

    def produce(level: int) -> Value:
        """The list of what this loop, and those within it, yield."""
        if level == len(node.generators):
            if isinstance(node, ast.DictComp):
                return [(evaluate(inner, node.key), evaluate(inner, node.value))]
            return [evaluate(inner, node.elt)]
        loop = node.generators[level]
        iterable = operand(inner if level else frame, loop.iter)
        if isinstance(node, ast.SetComp) and isinstance(iterable, set | frozenset):
            iterable = machine.apply(sorted, iterable)

        def keep(tests: Sequence[ast.expr]) -> Value:
            if not tests:
                return produce(level + 1)
            return machine.branch(condition(inner, tests[0]), lambda: keep(tests[1:]), list)

        def turn(item: Value) -> Value:
            targets.assign(inner, loop.target, item)
            return keep(loop.ifs)

        def known(items: list[Value]) -> Value:
            result: Value = []
            for item in items:
                part = turn(item)
                if isinstance(result, list) and isinstance(part, list):
                    result += part
                else:
                    result = machine.apply(operator.add, result, part)
            return result

        def unknown() -> Value:
            results = machine.maybe(lambda: turn(containers.unknown_part(frame, iterable)), iterable)
            return containers.unknown_part(frame, [iterable, *results])

        return containers.over(frame, iterable, known, unknown)

    def finish(items: Value) -> Value:
        is_known = isinstance(items, list) and machine.state.is_concrete(items)
        if isinstance(node, ast.GeneratorExp):
            return Stream(items) if is_known else machine.apply(pure.as_stream, items)
        if isinstance(node, ast.DictComp):
            return containers.build_dict(frame, items) if is_known else machine.apply(dict, items)
        return machine.apply(set, items) if isinstance(node, ast.SetComp) else items

    is_lazy = isinstance(node, ast.GeneratorExp) and machine.risks is not None
    if is_lazy:
        machine.unknown()  # which of its items are ever computed is not modelled
    items = produce(0)
    return machine.each_case(items, finish) if isinstance(items, Choice) else finish(items)


_HANDLERS: dict[type[ast.expr], Callable[[Frame, Any], Value]] = {
    ast.Name: lambda frame, node: names.load(frame, node.id),
    ast.List: lambda frame, node: _sequence(frame, node.elts),
    ast.Tuple: _tuple,
    ast.Set: lambda frame, node: frame.machine.apply(set, _sequence(frame, node.elts)),
    ast.Dict: _dict,
    ast.BinOp: lambda frame, node: binary(frame, node.op, operand(frame, node.left), operand(frame, node.right)),
    ast.UnaryOp: _unary,
    ast.BoolOp: _boolean,
    ast.IfExp: _conditional,
    ast.Compare: _comparison,
    ast.JoinedStr: lambda frame, node: frame.machine.apply(
        pure.concatenate, *(evaluate(frame, v) for v in node.values)
    ),
    ast.FormattedValue: _formatted,
    ast.NamedExpr: _named,
    ast.Slice: _slice,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Call: lambda frame, node: calls.evaluate_call(frame, node),
    ast.Lambda: lambda frame, node: definitions.make_function(frame, node),
    **dict.fromkeys((ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp), _comprehension),
}
