"""The imported names that one file reads."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ..source.files import absolute_module
from ..source.locate import Location
from ..source.syntax import FunctionNode, string_of

_Scope = (
    FunctionNode | ast.Lambda | ast.ClassDef | ast.Module | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
)
_STRINGS_AND_COMMENTS = re.compile(
    r"#[^\n]*|\"\"\"(?:[^\"\\]++|\\.|\"(?!\"\"))*+\"\"\"|'''(?:[^'\\]++|\\.|'(?!''))*+'''"
    r"|\"(?:[^\"\\\n]++|\\.)*+\"|'(?:[^'\\\n]++|\\.)*+'",
    re.DOTALL,
)
_QUOTED_NAME = re.compile(r"""["']\w+["']""")
_DEFINITION = re.compile(r"\n( {0,4}|\t)(?:async +)?def ")


def excerpt(text: str, wanted: re.Pattern[str]) -> str:
    """The text without the bodies of functions and methods in which `wanted` does not occur. Parsing is the cost."""
    flat = _STRINGS_AND_COMMENTS.sub(lambda match: "" if match[0][0] == "#" else match[0].replace("\n", " "), text)
    pieces, done = [], 0
    for start in _DEFINITION.finditer(flat):
        if start.start() < done:
            continue
        end = re.compile(rf"\n[ \t]{{0,{len(start[1])}}}[^\s)\]}}]").search(flat, start.end())
        stop = end.start() if end else len(flat)
        is_wanted = wanted.search(flat, start.start(), stop)
        pieces += [flat[done : start.start()], flat[start.start() : stop] if is_wanted else f"{start[0]}_(): pass"]
        done = stop
    return "".join([*pieces, flat[done:]])


def loose_names(text: str) -> set[str]:
    """Names that the text might read from an object which no import explains: `options.size`, or `"size"`."""
    code = _STRINGS_AND_COMMENTS.sub(
        lambda match: f".{match[0][1:-1]} " if _QUOTED_NAME.fullmatch(match[0]) else " ", text
    )
    return set(re.findall(r"\.(\w+)\b(?!\s*=[^=])", code))


def reads_in(tree: ast.Module, location: Location) -> set[str]:
    """The dotted name of everything that the file reads through an import."""
    found: set[str] = set()
    pending: list[tuple[_Scope, dict[str, str]]] = [(tree, {})]
    while pending:
        scope, outer = pending.pop()
        nodes = list(_own_nodes(scope))
        names = _bindings(scope, nodes, outer, location)
        for node in nodes:
            if isinstance(node, _Scope):
                pending.append((node, outer if isinstance(scope, ast.ClassDef) else names))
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


def _bindings(scope: _Scope, nodes: list[ast.AST], outer: dict[str, str], location: Location) -> dict[str, str]:
    """What each name that is visible in a scope stands for. A star import is kept under `*module`."""
    imported: dict[str, str] = {}
    stored: dict[str, int] = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                imported[alias.asname or top] = alias.name if alias.asname else top
        elif isinstance(node, ast.ImportFrom):
            module = absolute_module(location, node)
            for alias in node.names:
                is_star = alias.name == "*"
                imported[f"*{module}" if is_star else alias.asname or alias.name] = (
                    module if is_star else f"{module}.{alias.name}"
                )
        elif isinstance(node, ast.arg) or (isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)):
            name = node.arg if isinstance(node, ast.arg) else node.id
            stored[name] = stored.get(name, 0) + 1
    names = outer | dict.fromkeys(stored, "") | imported
    for node in reversed(nodes):  # cfg = package.config
        if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name) and stored[target.id] == 1:
            if isinstance(node.value, ast.Name | ast.Attribute) and target.id not in imported:
                names[target.id] = next(_resolved(node.value, names), "")
    return names


def _resolved(node: ast.AST, names: dict[str, str]) -> Iterator[str]:
    path: list[str] = []
    while not isinstance(node, ast.Name):
        match node:
            case ast.Attribute(value=inner, attr=str(part)):
                node = inner
            case (
                ast.Subscript(value=inner, slice=key) | ast.Call(func=ast.Name(id="getattr"), args=[inner, key, *_])
            ) if string_of(key):
                node, part = inner, string_of(key) or ""
            case ast.Call(func=ast.Attribute(value=inner, attr="get"), args=[key, *_]) if string_of(key):
                node, part = inner, string_of(key) or ""
            case _:
                return
        path.insert(0, part)
    if root := names.get(node.id):
        yield ".".join([root, *path])
    elif root is None:
        yield from (".".join([module, node.id, *path]) for name, module in names.items() if name[0] == "*")
