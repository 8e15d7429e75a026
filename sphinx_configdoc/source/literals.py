"""Read and compare the texts of values."""

from __future__ import annotations

import ast
from typing import Any

from ..model.entry import Option
from .files import one_line, parse_expression, same_expression

NO_LITERAL = object()


def value_of(text: str | None) -> Any:
    """Return the value of Python literal text, or `NO_LITERAL`."""
    try:
        node = parse_expression(text) if text else None
        return NO_LITERAL if node is None else ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        return NO_LITERAL


def is_literal(text: str | None) -> bool:
    """Return whether the text is a Python literal."""
    return value_of(text) is not NO_LITERAL


def are_equal(left: Any, right: Any) -> bool:
    """Return whether two values are the same default. `60` and `60.0` are, but `1` and `True` are not."""
    if isinstance(left, list | tuple) and type(left) is type(right):
        return len(left) == len(right) and all(map(are_equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(are_equal(left[key], right[key]) for key in left)
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def same_value(left: str, right: str) -> bool:
    """Return whether two texts are the same value or the same expression, however they are spelled."""
    if left == right:
        return True
    one, other = value_of(left), value_of(right)
    if one is NO_LITERAL or other is NO_LITERAL:
        return same_expression(left, right)
    return are_equal(one, other)


def annotation_objection(option: Option, annotation: str) -> str | None:
    """Return what is wrong with a hand-typed `:annotation:`, if it states a value."""
    typed = _value_in(annotation)
    truths = [text for text in (option.expression, option.default) if text]
    if typed is None or not truths:
        return None
    if any(same_value(typed, truth) for truth in truths):
        return None
    correction = _correction(written=truths[0], default=truths[-1])
    return f"the annotation of {option.name} says = {typed}, but the source says = {correction}"


def _value_in(annotation: str) -> str | None:
    """Return the value in `= 1` or `: int = 1`. Other annotations are prose."""
    before, equals, value = annotation.strip().partition("=")
    if equals and (not before or before.startswith(":")):
        return value.strip()
    return None


def _correction(written: str, default: str) -> str:
    if same_value(written, default):
        return one_line(written)
    if is_literal(written):  # the code goes on to change it, so it is not the right text
        return one_line(default)
    return f"{one_line(written)} (or, by default, = {default})"
