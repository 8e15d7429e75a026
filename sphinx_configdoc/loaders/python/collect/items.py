"""Where the items of a dict are written."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from sphinx_configdoc.interpreter import Frame, Import, Module, Value, evaluate
from sphinx_configdoc.source.syntax import dotted, flatten, names_bound


@dataclass(frozen=True)
class Item:
    """One written key with its value."""

    frame: Frame
    key: Value
    start: ast.AST
    value: ast.expr
    #: The line where its dict starts.
    floor: int


class ItemFinder:
    """Follows one body's statements, and the other dicts that they copy."""

    def __init__(self, frame: Frame, body: list[ast.stmt], seen: set[tuple[str, str]] | None = None) -> None:
        self._frame = frame
        self._body = body
        self._seen = set() if seen is None else seen

    def of_name(self, name: str) -> list[Item]:
        """The items of the dict called `name`, in order."""
        identity = self._frame.module.name, name
        if identity in self._seen:
            return []
        self._seen.add(identity)
        found = [item for statement in flatten(self._body) for item in self._of_statement(statement, name)]
        return found or self._of_import(name)

    def of_expression(self, node: ast.expr) -> Iterator[Item]:
        """The items of the dict that an expression makes."""
        match node:
            case ast.Dict():
                yield from self._of_display(node)
            case ast.Call():
                yield from self._of_call(node)
            case ast.BinOp(left=left, right=right):
                yield from self.of_expression(left)
                yield from self.of_expression(right)
            case ast.Name(id=name):
                yield from self.of_name(name)

    def _of_statement(self, statement: ast.stmt, name: str) -> Iterator[Item]:
        match statement:
            case ast.Assign(targets=[ast.Subscript(value=ast.Name(id=owner), slice=key) as target]) if owner == name:
                yield Item(self._frame, self._key(key), target, statement.value, statement.lineno)
            case ast.Assign() | ast.AnnAssign() | ast.AugAssign() if statement.value and name in names_bound(statement):
                yield from self.of_expression(statement.value)
            case ast.Expr(value=ast.Call(func=callee) as call) if dotted(callee) == f"{name}.update":
                yield from self._of_call(call)

    def _of_import(self, name: str) -> list[Item]:
        imported = self._frame.module.scope.names.get(name)
        if not isinstance(imported, Import) or not imported.attribute:
            return []
        modules = self._frame.machine.modules
        origin = modules.get(imported.module)
        if not isinstance(origin, Module) or not origin.source:
            return []
        return ItemFinder(modules.frame(origin), origin.source.tree.body, self._seen).of_name(imported.attribute)

    def _of_display(self, node: ast.Dict) -> Iterator[Item]:
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                yield from self.of_expression(value)
            else:
                yield Item(self._frame, self._key(key), key, value, node.lineno)

    def _of_call(self, node: ast.Call) -> Iterator[Item]:
        if isinstance(node.func, ast.Attribute) and node.func.attr == "copy":
            yield from self.of_expression(node.func.value)
        spread = [keyword.value for keyword in node.keywords if not keyword.arg]
        for part in (*node.args, *spread):
            yield from self.of_expression(part)
        for keyword in node.keywords:
            if keyword.arg:
                yield Item(self._frame, keyword.arg, keyword, keyword.value, node.lineno)

    def _key(self, node: ast.expr) -> Value:
        machine = self._frame.machine
        return machine.settle(machine.attempt(evaluate, self._frame, node))
