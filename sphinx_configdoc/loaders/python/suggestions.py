"""Which other targets in a module have options."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from itertools import islice

from sphinx_configdoc.source.syntax import FunctionNode, names_bound, string_of

#: Each object that is tried is a run of its own.
_MOST_TRIED = 8
_MOST_NAMED = 3


def better_targets(tree: ast.Module, module: str, count_options: Callable[[str], int]) -> list[str]:
    """Return the objects of a module that have the most options. `count_options` reads one, given its dotted path."""
    sizes = dict(_candidates(tree.body, ""))
    likeliest = sorted(sizes, key=lambda inner: -sizes[inner])
    counts = {inner: count_options(inner) for inner in islice(likeliest, _MOST_TRIED)}
    best = sorted(filter(counts.__getitem__, counts), key=lambda inner: -counts[inner])
    return [f"{module}:{inner}" for inner in best[:_MOST_NAMED]]


def _candidates(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, int]]:
    """Yield each object that may be a target, with a rough count of what looks like an option in it."""
    for statement in body:
        is_table = isinstance(getattr(statement, "value", None), ast.Dict | ast.Call | ast.List | ast.Tuple)
        if is_table or isinstance(statement, ast.ClassDef | FunctionNode):
            size = _size(statement, is_member=bool(prefix))
            names = [name for name in names_bound(statement) if not name.startswith("__")]
            if size and names:
                yield prefix + names[0], size
        if isinstance(statement, ast.ClassDef):
            yield from _candidates(statement.body, f"{prefix}{statement.name}.")


def _size(statement: ast.stmt, is_member: bool) -> int:
    nodes = list(filter(_may_declare, ast.walk(statement)))
    if is_member and isinstance(statement, FunctionNode):  # what a method assigns is its object's state
        nodes = [node for node in nodes if isinstance(node, ast.Call | ast.Dict | ast.Subscript)]
    return len(nodes)


def _may_declare(node: ast.AST) -> bool:
    match node:
        case ast.Call(args=[first, *rest], keywords=keywords):
            return string_of(first) is not None and bool(rest or keywords)
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()) | ast.AnnAssign() | ast.Dict():
            return True
        case ast.arguments(defaults=[_, _, *_]):
            return True
    return False
