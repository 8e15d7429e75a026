"""Read and compare the texts of values."""

import ast
import re
from functools import lru_cache
from typing import Any

from ..model.entry import Option
from .files import one_line, parse_expression, same_expression

NO_LITERAL = object()
#: The same few texts are asked for again and again. Values are made anew, since callers may change them.
_parsed = lru_cache(1024)(parse_expression)


def value_of(text: str | None) -> Any:
    """Return the value of Python literal text, or `NO_LITERAL`."""
    try:
        node = _parsed(text) if text else None
        return NO_LITERAL if node is None else ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        return NO_LITERAL


def is_literal(text: str | None) -> bool:
    """Return whether the text is a Python literal. `...` stands for a value that is left out, and is none."""
    return value_of(text) not in (NO_LITERAL, ...)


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
    stated = re.fullmatch(r"(?::[^=]*)?=\s*(.*)", annotation.strip(), re.DOTALL)  # any other annotation is prose
    truths = [text for text in (option.expression, option.default) if text]
    if not stated or not truths or any(same_value(stated[1], truth) for truth in truths):
        return None
    written, default = truths[0], truths[-1]
    correction = one_line(written)
    if not same_value(written, default):
        # The code goes on to change a literal, so that is not the right text.
        correction = one_line(default) if is_literal(written) else f"{correction} (or, by default, = {default})"
    return f"the annotation of {option.name} says = {stated[1]}, but the source says = {correction}"
