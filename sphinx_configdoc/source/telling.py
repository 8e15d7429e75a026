"""The texts that would give a hidden value away."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator

from .files import parse_expression
from .syntax import string_of

#: A shorter text occurs in other values by chance.
_TELLING_LENGTH = 4


def telling_texts(values: Iterable[ast.expr | str | None]) -> set[str]:
    """The strings and long numbers that the expressions, as trees or as text, put into their values."""
    found: set[str] = set()
    for value in values:
        tree = parse_expression(value) if isinstance(value, str) else value
        if tree:
            found.update(filter(None, map(_telling, _constants(tree))))
    return found


def _telling(value: object) -> str | None:
    if isinstance(value, bytes):
        value = value.decode("latin-1")
    if isinstance(value, str) and len(value) >= _TELLING_LENGTH:
        return value
    # Round numbers and ports are everywhere.
    if type(value) is int and len(str(abs(value)).rstrip("0")) > _TELLING_LENGTH:
        return str(abs(value))
    return None


def _constants(tree: ast.expr) -> Iterator[object]:
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Constant):
            yield node.value
        else:
            pending += _value_parts(node)


def _value_parts(node: ast.AST) -> Iterable[ast.AST]:
    """The parts of a node, without keys, tests and the name of a variable that is looked up."""
    match node:
        case ast.Dict(values=values):
            return values
        case ast.Subscript(value=value):
            return [value]
        case ast.IfExp(body=body, orelse=orelse):
            return [body, orelse]
        case ast.Call(func=callee, args=[first, *rest], keywords=keywords) if _names_variable(first):
            return [callee, *rest, *keywords]
    return ast.iter_child_nodes(node)


def _names_variable(node: ast.expr) -> bool:
    text = string_of(node) or ""
    return text.isidentifier() and text.isupper()
