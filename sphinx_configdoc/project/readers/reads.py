"""The imported names that one file reads."""

from __future__ import annotations

import ast
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Set
from typing import Any

from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.locate import Location
from sphinx_configdoc.source.syntax import string_of

_SCOPES = frozenset(
    {ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef}
    | {ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp}
)
#: Nodes, and the other contents of fields, that hold nothing of interest.
_LEAVES = frozenset({ast.Name, ast.Constant, ast.Load, ast.Store, ast.alias, str, int, bool, type(None)})
#: Among the names of a scope, this one stands for all the modules of its star imports.
_STAR = "*"
#: The nodes of one scope, by their class.
_Nodes = dict[type, list[Any]]


def reads_in(tree: ast.Module, location: Location, options: Set[str]) -> set[str]:
    """Return the dotted names that the file reads through an import, at least those that end in `options`."""
    found: set[str] = set()
    pending: list[tuple[ast.AST, dict[str, str]]] = [(tree, {})]
    while pending:
        scope, outer = pending.pop()
        nodes = _own_nodes(scope)
        names = _bindings(nodes, outer, location)
        # Methods do not see the names of their class.
        passed_on = outer if isinstance(scope, ast.ClassDef) else names
        pending += [(inner, passed_on) for kind in _SCOPES & nodes.keys() for inner in nodes[kind]]
        for node in _candidates(nodes, names, options):
            found.update(_resolved(node, names))
    return found


def _own_nodes(scope: ast.AST) -> _Nodes:
    """Return the nodes of a scope, without those of the scopes in it. `ast.iter_child_nodes` is much slower."""
    nodes: _Nodes = defaultdict(list)
    pending = list(vars(scope).values())
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind is list:
            pending += node
            continue
        nodes[kind].append(node)
        if kind not in _LEAVES and kind not in _SCOPES:
            for name in node._fields:
                pending.append(getattr(node, name))
    return nodes


def _candidates(nodes: _Nodes, names: dict[str, str], options: Set[str]) -> list[ast.expr]:
    """Return the expressions that are read, and that may end in the name of an option."""
    found = [node for node in nodes[ast.Attribute] if node.attr in options]
    found += [node for node in nodes[ast.Name] if names.get(node.id, node.id).rpartition(".")[2] in options]
    found += [node for node in nodes[ast.Subscript] if type(node.slice) is ast.Constant]
    found = [node for node in found if type(node.ctx) is ast.Load]
    found += [node for node in nodes[ast.Call] if not options.isdisjoint(map(string_of, node.args[:2]))]
    return found + [statement.target for statement in nodes[ast.AugAssign]]


def _bindings(nodes: _Nodes, outer: dict[str, str], location: Location) -> dict[str, str]:
    """Return what each name that is visible in a scope stands for: a dotted name, or nothing if it is a local value."""
    stores = [node.id for node in nodes[ast.Name] if not isinstance(node.ctx, ast.Load)]
    stores += [node.arg for node in nodes[ast.arg]]
    imported: dict[str, str] = {}
    for node in (*nodes[ast.Import], *nodes[ast.ImportFrom]):
        imported.update(_imported(node, location))
    starred = [absolute_module(location, node) for node in nodes[ast.ImportFrom] if node.names[0].name == _STAR]
    if starred:
        imported[_STAR] = " ".join(starred)
    names = outer | dict.fromkeys(stores, "") | imported
    stored_once = {name for name, count in Counter(stores).items() if count == 1}
    _follow_shorthands(reversed(nodes[ast.Assign]), stored_once - imported.keys(), names)
    return names


def _imported(node: ast.Import | ast.ImportFrom, location: Location) -> Iterator[tuple[str, str]]:
    """Yield each name that an import binds, and what it stands for."""
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            module = absolute_module(location, node)
            if alias.name != _STAR:
                yield alias.asname or alias.name, f"{module}.{alias.name}"
        elif alias.asname:
            yield alias.asname, alias.name
        else:
            package = alias.name.partition(".")[0]
            yield package, package


def _follow_shorthands(assignments: Iterable[ast.Assign], candidates: set[str], names: dict[str, str]) -> None:
    """Let `cfg` in `names` stand for the module that `cfg = package.config` gives it."""
    for assignment in assignments:
        target, value = assignment.targets[0], assignment.value
        if isinstance(target, ast.Name) and target.id in candidates and isinstance(value, ast.Name | ast.Attribute):
            names[target.id] = next(_resolved(value, names), "")


def _resolved(node: ast.AST, names: dict[str, str]) -> Iterator[str]:
    """Yield the dotted names that an expression may read. Only star imports make it more than one."""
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
        for module in names.get(_STAR, "").split():
            yield ".".join([module, node.id, *path])


def _access(node: ast.AST) -> tuple[ast.expr, str] | None:
    """Return the holder and the name in `a.b`, `a["b"]`, `getattr(a, "b")` or `a.get("b")`."""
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
