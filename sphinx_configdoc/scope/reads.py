"""The imported names that one file reads."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Iterable, Iterator

from ..source.files import absolute_module
from ..source.locate import Location
from ..source.syntax import FunctionNode, string_of

_Scope = (
    FunctionNode | ast.Lambda | ast.ClassDef | ast.Module | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
)


def reads_in(tree: ast.Module, location: Location) -> set[str]:
    """The dotted name of everything that the file reads through an import."""
    found: set[str] = set()
    pending: list[tuple[_Scope, dict[str, str]]] = [(tree, {})]
    while pending:
        scope, outer = pending.pop()
        nodes = list(_own_nodes(scope))
        names = _bindings(nodes, outer, location)
        # Methods do not see the names of their class.
        passed_on = outer if isinstance(scope, ast.ClassDef) else names
        for node in nodes:
            if isinstance(node, _Scope):
                pending.append((node, passed_on))
            elif isinstance(node, ast.AugAssign):
                found.update(_resolved(node.target, names))
            elif isinstance(node, ast.Call) or isinstance(getattr(node, "ctx", None), ast.Load):
                found.update(_resolved(node, names))
    return found


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, _Scope | ast.Name | ast.Constant):
            pending += ast.iter_child_nodes(node)


def _bindings(nodes: list[ast.AST], outer: dict[str, str], location: Location) -> dict[str, str]:
    """What each name that is visible in a scope stands for: a dotted name, or nothing if it is a local value."""
    imported: dict[str, str] = {}
    stores: list[str] = []
    assignments: list[ast.Assign] = []
    for node in nodes:
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                stores.append(node.id)
        elif isinstance(node, ast.arg):
            stores.append(node.arg)
        elif isinstance(node, ast.Assign):
            assignments.append(node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            imported.update(_imported(node, location))
    names = outer | dict.fromkeys(stores, "") | imported
    stored_once = {name for name, count in Counter(stores).items() if count == 1}
    _follow_shorthands(reversed(assignments), stored_once - imported.keys(), names)
    return names


def _imported(node: ast.Import | ast.ImportFrom, location: Location) -> Iterator[tuple[str, str]]:
    """Each name that an import binds, and what it stands for. A star import is kept under `*module`."""
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            module = absolute_module(location, node)
            if alias.name == "*":
                yield f"*{module}", module
            else:
                yield alias.asname or alias.name, f"{module}.{alias.name}"
        elif alias.asname:
            yield alias.asname, alias.name
        else:
            package = alias.name.partition(".")[0]
            yield package, package


def _follow_shorthands(assignments: Iterable[ast.Assign], candidates: set[str], names: dict[str, str]) -> None:
    """After `cfg = package.config`, let `cfg` in `names` stand for that module."""
    for assignment in assignments:
        target, value = assignment.targets[0], assignment.value
        if isinstance(target, ast.Name) and target.id in candidates and isinstance(value, ast.Name | ast.Attribute):
            names[target.id] = next(_resolved(value, names), "")


def _resolved(node: ast.AST, names: dict[str, str]) -> Iterator[str]:
    """The dotted names that an expression may read. Only star imports make it more than one."""
    path: list[str] = []
    while not isinstance(node, ast.Name):
        access = _access(node)
        if access is None:
            return
        node, part = access
        path.insert(0, part)
    root = names.get(node.id)
    if root:
        yield ".".join([root, *path])
    elif root is None:
        for name, module in names.items():
            if name[0] == "*":
                yield ".".join([module, node.id, *path])


def _access(node: ast.AST) -> tuple[ast.expr, str] | None:
    """The holder and the name in `a.b`, `a["b"]`, `getattr(a, "b")` or `a.get("b")`."""
    match node:
        case ast.Attribute(value=holder, attr=attribute):
            return holder, attribute
        case (
            ast.Subscript(value=holder, slice=key)
            | ast.Call(func=ast.Name(id="getattr"), args=[holder, key, *_])
            | ast.Call(func=ast.Attribute(value=holder, attr="get"), args=[key, *_])
        ):
            if name := string_of(key):
                return holder, name
    return None
