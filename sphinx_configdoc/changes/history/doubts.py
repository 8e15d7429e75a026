"""Signs that a release has an option although no reading of it shows one."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Set
from pathlib import Path

from sphinx_configdoc.source.pages import text_of
from sphinx_configdoc.source.syntax import flatten, names_bound, string_of

_DECLARED = re.compile(r"""^\s*(\w+)\s*[:=]|["'.](\w+)["']""", re.MULTILINE)
_BRANCHING = (ast.If, ast.Try, ast.For, ast.While, ast.Match)


def former_home(folder: Path, names: Set[str]) -> Path | None:
    """A file that assigns or quotes at least half of the names."""
    if not names:
        return None
    for file in sorted(folder.rglob("*.py")):
        shared = names & {assigned or quoted for assigned, quoted in _DECLARED.findall(text_of(file))}
        if 2 * len(shared) >= len(names):
            return file
    return None


def doubtful_names(tree: ast.Module, inner: str) -> set[str]:
    """The names that the target declares only on some machines, or that a module binds to what is no option yet."""
    names = set()
    for branching in _branchings(tree, set(inner.split("."))):
        for node in ast.walk(branching):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names.add(node.id)
            elif text := string_of(node):
                names |= {text, text.lstrip("-").replace("-", "_")}
    if not inner:
        names.update(name for statement in flatten(tree.body) for name in names_bound(statement))
    return names


def _branchings(holder: ast.AST, target_parts: Set[str]) -> Iterator[ast.AST]:
    """The outermost branching statements, but for those in a function that is not the target."""
    for node in ast.iter_child_nodes(holder):
        is_other_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name not in target_parts
        if isinstance(node, _BRANCHING):
            yield node
        elif isinstance(node, ast.stmt) and not is_other_function:
            yield from _branchings(node, target_parts)
