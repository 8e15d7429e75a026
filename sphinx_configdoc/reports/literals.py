"""Compare the texts of values."""

from __future__ import annotations

import ast
from typing import Any

from ..model import Option
from ..source.files import one_line, parse_expression, same_expression

NO_LITERAL = object()


def value_of(text: str | None) -> Any:
    """The value of Python literal text, or `NO_LITERAL`."""
    try:
        node = parse_expression(text) if text else None
        return NO_LITERAL if node is None else ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        return NO_LITERAL


def _equal(left: Any, right: Any) -> bool:
    if isinstance(left, list | tuple) and type(left) is type(right):
        return len(left) == len(right) and all(map(_equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_equal(left[key], right[key]) for key in left)
    return bool(left == right) and isinstance(left, bool) == isinstance(right, bool)


def same_value(left: str, right: str) -> bool:
    """Whether two texts are the same value or the same expression, however they are spelled."""
    if left == right:
        return True
    one, other = value_of(left), value_of(right)
    return same_expression(left, right) if one is NO_LITERAL or other is NO_LITERAL else _equal(one, other)


def annotation_objection(option: Option, annotation: str) -> str | None:
    """What is wrong with a hand-typed `:annotation:`, if it states a value."""
    before, equals, typed = annotation.strip().partition("=")
    truths = [text for text in (option.expression, option.default) if text]
    if not equals or (before.strip() and not before.startswith(":")) or not truths:
        return None
    if any(same_value(typed.strip(), truth) for truth in truths):
        return None
    # An expression that the code goes on to change is not the right text.
    is_changed = value_of(truths[0]) is not NO_LITERAL and not same_value(truths[0], truths[-1])
    written = one_line(truths[-1] if is_changed else truths[0])
    also = "" if is_changed or same_value(truths[0], truths[-1]) else f" (or, by default, = {truths[-1]})"
    return f"the annotation of {option.name} says = {typed.strip()}, but the source says = {written}{also}"
