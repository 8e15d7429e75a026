"""Evaluate expressions."""

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import last_part

from ..values import operations
from ..values.objects import Class, Environ, External, Frame, Generic, Instance, Namespace
from ..values.queries import is_always_data
from ..values.terms import CONTAINERS, SCALARS, UNBOUND, Label, Term, Value, is_sentinel
from . import attributes, calls, containers, definitions, escapes, invalidation, loops, names
from .stdlib import environ, namespaces

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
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
    return names.conceal(frame, value, set()) if node in machine.concealed else value


def named_value(frame: Frame, node: ast.expr) -> Value:
    """Return the value of a keyword or a dict entry. Outside functions, a costly call leaves only itself unknown."""
    if frame.function or not isinstance(node, ast.Call):
        return evaluate(frame, node)
    share = frame.machine.budget.share(limits.STEPS_PER_ENTRY, limits.STEPS_PER_DECLARATION)
    return escapes.run_or_invalidate(frame, node, lambda: evaluate(frame, node), share)


def operand(frame: Frame, node: ast.expr) -> Value:
    """Return the value of an expression, with an imported name followed to what it means."""
    return frame.machine.resolved(evaluate(frame, node))


def condition(frame: Frame, node: ast.expr) -> Value:
    """Return the truth of an expression: True, False, or a term for one of them."""
    if isinstance(node, ast.BoolOp) and node not in frame.machine.concealed:
        return _boolean(frame, node, as_condition=True)
    return frame.machine.truth(evaluate(frame, node))


def label_for(frame: Frame, node: ast.expr, test: Value) -> Label | None:
    """Return an open test's place, unless it speaks of a helper's own variables, which a reader does not know."""
    if not isinstance(test, Term):
        return None
    is_local = frame.function and any(name in frame.scope.names for name in invalidation.mentions_of(node).names)
    return None if is_local else (frame.source, node)


def _sequence(frame: Frame, elements: Sequence[ast.expr]) -> Value:
    items: Value = []
    for element in elements:
        if isinstance(element, ast.Starred):
            more = operand(frame, element.value)
            known = containers.items_of(frame, more)
            tail = frame.machine.apply(list, more) if known is None else known
            items = containers.combine(frame, operator.add, items, tail)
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
    return environ.merged(frame, result, last) if None in node.keys else last


def binary(frame: Frame, op: ast.operator, left: Value, right: Value) -> Value:
    """Return the result of a binary operator, which for `|` may be a union of types."""
    if not isinstance(op, ast.BitOr):
        return containers.combine(frame, operations.BINARY[type(op)], left, right)
    if _is_type(left) or _is_type(right) or (isinstance(left, External) and right is None):
        return Generic("typing.Union", (left, right))
    return environ.merged(frame, left, right)


def _is_type(value: Value) -> bool:
    if isinstance(value, External):
        return value.name in operations.TYPES or last_part(value.name).istitle() or value.name.startswith("typing.")
    return isinstance(value, Class | Generic)


def _unary(frame: Frame, node: ast.UnaryOp) -> Value:
    value = condition(frame, node.operand) if isinstance(node.op, ast.Not) else operand(frame, node.operand)
    return frame.machine.apply(operations.UNARY[type(node.op)], value)


def _boolean(frame: Frame, node: ast.BoolOp, as_condition: bool = False, start: int = 0) -> Value:
    """Return the value of an `and` or `or`; or only its truth, so that `anything and False` is decided."""
    value = (condition if as_condition else evaluate)(frame, node.values[start])
    if start == len(node.values) - 1:
        return value
    test = value if as_condition else frame.machine.truth(value)
    rest = partial(_boolean, frame, node, as_condition, start + 1)
    if isinstance(node.op, ast.Or):
        return frame.machine.branch(test, lambda: as_condition or value, rest)
    return frame.machine.branch(test, rest, lambda: not as_condition and value)


def _member(frame: Frame, node: ast.Attribute | ast.Subscript) -> Value:
    """Return an attribute or an item. A documented function finds what it has stored under the same text."""
    if frame.stores and (stored := frame.stores.names.get(ast.unparse(node), UNBOUND)) is not UNBOUND:
        return stored
    if isinstance(node, ast.Attribute):
        return attributes.get_attribute(frame, evaluate(frame, node.value), node.attr)
    owner = operand(frame, node.value)
    if isinstance(owner, External) and last_part(owner.name) == "Callable":
        return Generic(owner.name, ())  # its arguments say nothing about the value
    if isinstance(owner, External) and last_part(owner.name).lower() in _CONTAINER_TYPES:
        return Generic(owner.name, (), (frame, node.slice))  # its arguments could lead through a whole library
    return containers.get_item(frame, owner, evaluate(frame, node.slice))


def _conditional(frame: Frame, node: ast.IfExp) -> Value:
    test = condition(frame, node.test)
    label = label_for(frame, node.test, test)
    return frame.machine.branch(test, lambda: evaluate(frame, node.body), lambda: evaluate(frame, node.orelse), label)


def _applied(frame: Frame, function: Callable[..., Any], nodes: Sequence[ast.expr | None]) -> Value:
    """Return the function's result for the values of the nodes. One that is absent gives None."""
    return frame.machine.apply(function, *[node and evaluate(frame, node) for node in nodes])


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


# The modules of this folder import each other, so their functions are looked up only when they are called.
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
    ast.JoinedStr: lambda frame, node: _applied(frame, operations.concatenate, node.values),
    ast.FormattedValue: _formatted,
    ast.NamedExpr: _named,
    ast.Slice: lambda frame, node: _applied(frame, slice, (node.lower, node.upper, node.step)),
    ast.Yield: _yielded,
    ast.YieldFrom: _yielded,
    ast.Await: _yielded,
    ast.Attribute: _member,
    ast.Subscript: _member,
    ast.Call: lambda frame, node: calls.dispatch(calls.prepare(frame, node)),
    ast.Lambda: lambda frame, node: definitions.make_function(frame, node),
    **dict.fromkeys(_COMPREHENSIONS, lambda frame, node: loops.evaluate_comprehension(frame, node)),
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
    markers = [operations.MARKERS.get(side.name) if isinstance(side, External) else None for side in (left, right)]
    if function in (operator.is_, operator.eq) and any(markers):
        return frame.machine.apply(operator.eq, markers[0] or left, markers[1] or right)
    return _is(frame, left, right) if function is operator.is_ else frame.machine.apply(function, left, right)


def _contains(frame: Frame, item: Value, container: Value) -> Value:
    machine = frame.machine
    if isinstance(container, Environ):
        return environ.call_method(frame, container, "__contains__", [item], {})
    if isinstance(container, Namespace):
        return namespaces.has_entry(frame, container, item)
    if isinstance(container, dict) and machine.is_concrete(container):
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
    if type(other) in SCALARS or isinstance(other, CONTAINERS) or _has_identity(other) or is_always_data(other):
        return one is other
    return frame.machine.unknown(other)
