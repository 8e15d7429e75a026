"""The attributes that a method, or anything that it hands its instance to, can reach."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from sphinx_configdoc.interpreter import Class, External, Function, Value, operand, parameters_of
from sphinx_configdoc.source.syntax import dotted, last_part, names_in, string_of

from .branches import Branches

_MUTATORS = frozenset(
    {
        "add",
        "append",
        "clear",
        "discard",
        "extend",
        "insert",
        "pop",
        "remove",
        "reverse",
        "setdefault",
        "sort",
        "update",
    }
)
_SETTERS = ("setattr", "__setattr__", "delattr", "__delattr__")
_COLLECTIONS = (list, tuple, set, frozenset, dict)
_LOGGING = ("debug", "info", "warning", "error", "exception")


@dataclass
class Reach:
    """What the methods that were added may do to an instance of `cls`, as their syntax shows."""

    cls: Class
    #: Attributes whose values are taken as known, to leave out the branches that they rule out.
    known: Mapping[str, Value] = field(default_factory=dict)
    read: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    #: The dotted paths of the writes, such as `db.port`, as far as they run through attributes.
    paths: set[str] = field(default_factory=set)
    #: They may write any attribute.
    is_open: bool = False
    #: In some branch, they hand the instance to code that cannot be seen.
    may_hand_over: bool = False
    #: How many nodes their syntax trees have.
    size: int = 0
    _seen: set[tuple[ast.AST, str]] = field(default_factory=set)

    def may_see(self, name: str) -> bool:
        """Whether the attribute may be read or written."""
        return self.may_hand_over or name in self.read or self.may_write(name)

    def may_write(self, name: str) -> bool:
        """Whether the attribute may be assigned, or changed in place."""
        return self.is_open or name in self.written

    def add(self, function: Function, position: int = 0) -> None:
        """Add a function that gets the instance as its parameter at `position`."""
        parameters = parameters_of(function)
        if position >= len(parameters):
            self.is_open = True
            return
        subject = parameters[position].arg
        if (function.node, subject) in self._seen:
            return
        self._seen.add((function.node, subject))
        parents = _parents_in(function.node)
        self.size += len(parents)
        for node in Branches(self.cls, self.known).live_nodes(function, subject):
            if isinstance(node, ast.Name) and node.id == subject:
                self._add_use(function, node, parents)
            elif isinstance(node, ast.Call) and dotted(node.func) == "super":
                self._add_inherited(function, parents[node], parents)

    def _add_use(self, function: Function, node: ast.Name, parents: dict[ast.AST, ast.AST]) -> None:
        match parents[node]:
            case ast.Attribute() as attribute:
                self._add_attribute(attribute, parents)
            case ast.Call() as call:
                self._add_call(function, call, node, parents)
            case ast.keyword() | ast.Assign() | ast.AnnAssign() | ast.NamedExpr() | ast.List() | ast.Tuple():
                self._hand_over(node, parents)

    def _note_written(self, paths: list[str]) -> None:
        self.paths.update(paths)
        self.written.update(path.partition(".")[0] for path in paths)

    def _hand_over(self, node: ast.AST, parents: dict[ast.AST, ast.AST]) -> None:
        if any(isinstance(outer, ast.If) for outer in _around(node, parents)):
            self.may_hand_over = True
        else:
            self.is_open = True

    def _add_attribute(self, attribute: ast.Attribute, parents: dict[ast.AST, ast.AST]) -> None:
        self.read.add(attribute.attr)
        if attribute.attr in ("__dict__", *_SETTERS):
            self.is_open = True
        elif _is_changed(attribute, parents):
            self._note_written([_path_from(attribute, parents)])
        self._add_method(self.cls.find(attribute.attr))

    def _add_inherited(self, function: Function, attribute: ast.AST, parents: dict[ast.AST, ast.AST]) -> None:
        if not isinstance(attribute, ast.Attribute):
            return
        self._add_method(self.cls.find(attribute.attr, function.owner))
        call = parents[attribute]
        if attribute.attr in _SETTERS:
            self.is_open = True
        elif attribute.attr == "__init__" and isinstance(call, ast.Call):
            self._note_written([keyword.arg for keyword in call.keywords if keyword.arg])
            self.is_open |= bool(call.args) and not isinstance(call.args[0], ast.Starred)

    def _add_method(self, method: Value) -> None:
        if isinstance(method, Function) and method.binding not in ("staticmethod", "classmethod"):
            self.add(method)

    def _add_call(self, function: Function, call: ast.Call, node: ast.Name, parents: dict[ast.AST, ast.AST]) -> None:
        verb = last_part(dotted(call.func))
        if verb in (*_SETTERS, "vars"):
            names = self._names(function, call.args[1], parents) if len(call.args) > 1 else None
            self._note_written(names or [])
            self.is_open |= names is None
            return
        callee = _callee(function, call)
        if isinstance(callee, Function) and node in call.args:
            self.add(callee, call.args.index(node))
        elif verb not in _LOGGING and not _is_standard(function, callee):
            self._hand_over(node, parents)

    def _names(self, function: Function, name: ast.expr, parents: dict[ast.AST, ast.AST]) -> list[str] | None:
        """What the name of an attribute may be, where it is spelled out or a loop takes it from a fixed list."""
        if text := string_of(name):
            return [text]
        for outer in _around(name, parents):
            if isinstance(outer, ast.For) and dotted(name) in list(names_in(outer.target)):
                listed = self._fixed_value(function, outer.iter)
                return list(_texts_in(listed)) if isinstance(listed, _COLLECTIONS) else None
        return None

    def _fixed_value(self, function: Function, node: ast.expr) -> Value:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "items":
            node = node.func.value
        machine = function.frame.machine
        if isinstance(node, ast.Attribute) and dotted(node.value) in ("self", "cls"):
            return machine.settle(self.cls.find(node.attr))
        return machine.settle(machine.attempt(operand, function.frame, node))


@lru_cache(maxsize=32)
def _parents_in(tree: ast.AST) -> dict[ast.AST, ast.AST]:
    return {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}


def _texts_in(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, _COLLECTIONS):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def _around(node: ast.AST, parents: dict[ast.AST, ast.AST]) -> Iterator[ast.AST]:
    while node in parents:
        node = parents[node]
        yield node


def _callee(function: Function, call: ast.Call) -> Value:
    if dotted(call.func) is None:
        return None
    machine = function.frame.machine
    return machine.attempt(operand, function.frame, call.func)


def _is_standard(function: Function, callee: Value) -> bool:
    return isinstance(callee, External) and function.frame.machine.modules.sources.is_standard(callee.name)


def _path_from(attribute: ast.Attribute, parents: dict[ast.AST, ast.AST]) -> str:
    outer = parents[attribute]
    if isinstance(outer, ast.Attribute) and outer.attr not in _MUTATORS:
        return f"{attribute.attr}.{_path_from(outer, parents)}"
    return attribute.attr


def _is_changed(attribute: ast.Attribute, parents: dict[ast.AST, ast.AST]) -> bool:
    """Whether the attribute, or something inside it, is assigned or has a mutating method called."""
    node: ast.AST = attribute
    while isinstance(node, ast.Attribute | ast.Subscript):
        if not isinstance(node.ctx, ast.Load):
            return True
        if node is not attribute and getattr(node, "attr", None) in _MUTATORS:
            return True
        if getattr(parents[node], "value", None) is not node:
            return False
        node = parents[node]
    return False
