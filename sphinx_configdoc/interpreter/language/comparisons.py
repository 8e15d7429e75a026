"""Evaluate comparisons, including `in` and `is`."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from ..pure import operations, tables
from ..stdlib import environ, namespaces
from ..values.frames import Frame
from ..values.objects import Class, Environ, External, Instance, Namespace
from ..values.queries import is_always_data, is_sentinel
from ..values.terms import CONTAINERS, SCALARS, Value
from . import expressions


def evaluate_chain(frame: Frame, node: ast.Compare, left: Value, start: int = 0) -> Value:
    """The result of a chain of comparisons from `start` on, given the value to the left of that."""
    machine = frame.machine
    right = expressions.operand(frame, node.comparators[start])
    function, negated = tables.COMPARISONS[type(node.ops[start])]
    result = compare(frame, function, left, right)
    if negated:
        result = machine.apply(operator.not_, result)
    if start == len(node.ops) - 1:
        return result
    return machine.branch(machine.truth(result), lambda: evaluate_chain(frame, node, right, start + 1), lambda: result)


def compare(frame: Frame, function: Callable[[Any, Any], Any], left: Value, right: Value) -> Value:
    """The result of one comparison."""
    if function is operations.contains:
        return _contains(frame, left, right)
    if function in (operator.is_, operator.eq) and (_is_marker(left) or _is_marker(right)):
        texts = [tables.MARKERS[side.name] if _is_marker(side) else side for side in (left, right)]
        return frame.machine.apply(operator.eq, *texts)
    if function is operator.is_:
        return _is(frame, left, right)
    return frame.machine.apply(function, left, right)


def _is_marker(value: Value) -> bool:
    return isinstance(value, External) and value.name in tables.MARKERS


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
    """Whether the value is an object that differs from all data, and from every other such object."""
    return isinstance(value, Instance | Class) or is_sentinel(value)


def _is_object(frame: Frame, one: Value, other: Value) -> Value:
    if one is other:
        return True
    if type(other) in SCALARS or isinstance(other, CONTAINERS):
        return False
    if _has_identity(other) or is_always_data(other):
        return False
    return frame.machine.unknown(other)
