"""Run `def`, `lambda` and `class`."""

from __future__ import annotations

import ast

from ...source.syntax import FunctionNode, default_nodes, last_part
from ..runtime import calls, names
from ..values.frames import Call, Frame
from ..values.objects import Bound, Class, External, Function, Generic, Instance, Made, Member, Scope
from ..values.terms import SCALARS, UNBOUND, Thing, Unknown, Value
from . import expressions, statements

_BINDINGS = {
    "staticmethod": "staticmethod",
    "classmethod": "classmethod",
    "property": "property",
    "cached_property": "property",
}
#: Decorators after which a function still returns what its body says.
_TRANSPARENT = frozenset(
    {"cache", "lru_cache", "wraps", "final", "override", "overload", "abstractmethod", "no_type_check"}
)
#: The types of value that an enum member keeps. Any other could change later.
_MEMBER_TYPES = SCALARS | {tuple}


def decorator_names(frame: Frame, node: FunctionNode | ast.ClassDef) -> list[str]:
    """The dotted name of each decorator, with imports spelled out."""
    callees = [item.func if isinstance(item, ast.Call) else item for item in node.decorator_list]
    return [names.written_name(frame, callee)[0] for callee in callees]


def make_function(frame: Frame, node: FunctionNode | ast.Lambda) -> Function:
    """The function that a `def` or a `lambda` makes, with its defaults evaluated."""
    defaults = {name: expressions.evaluate(frame, default) for name, default in default_nodes(node).items()}
    if isinstance(node, ast.Lambda):
        return Function(f"{frame.name}.<lambda>", node, frame, defaults)
    function = Function(f"{frame.name}.{node.name}", node, frame, defaults)
    for name in decorator_names(frame, node):
        _decorate(function, name)
    if function.wrapped and frame.module.whole and not frame.function:
        for decorator in node.decorator_list:
            if isinstance(decorator, ast.Call):
                frame.machine.observer.decorated(function, decorator)
    return function


def _decorate(function: Function, decorator: str) -> None:
    if function.frame.machine.observer.keeps_function(decorator):
        return
    word = last_part(decorator)
    if word in _BINDINGS:
        function.binding = _BINDINGS[word]
    elif word not in _TRANSPARENT:
        function.wrapped = True


def make_class(frame: Frame, node: ast.ClassDef) -> Class:
    """The class that a `class` statement makes, after running its body."""
    name = f"{frame.name}.{node.name}"
    bases = [_without_arguments(expressions.operand(frame, base)) for base in node.bases]
    keywords = {item.arg: expressions.evaluate(frame, item.value) for item in node.keywords if item.arg}
    body = Frame(frame.machine, frame.module, Scope(), frame, name, is_class=True)
    made = Class(name, node, body, bases, keywords, decorator_names(frame, node))
    made.lineage = [made, *_linearise(bases)]
    for statement in node.body:
        statements.run_declaration(body, statement)
    for value in body.scope.names.values():
        if isinstance(value, Function) and value.owner is None:
            value.owner = made
    if made.is_enum:
        _make_members(made)
    for attribute, value in list(body.scope.names.items()):
        if isinstance(value, Instance) and isinstance(hook := value.of.find("__set_name__"), Function):
            frame.machine.attempt(calls.call_hook, frame, Bound(value, hook), made, attribute)
    return made


def class_from_call(call: Call, metaclass: Class | None) -> Value:
    """The class that `type(name, bases, names)` makes, or `UNBOUND` if its arguments are not known."""
    frame = call.frame
    if call.node is None or len(call.args) != 3:
        return UNBOUND
    name, given, namespace = map(frame.machine.state.resolved, call.values)
    if not isinstance(name, str) or not isinstance(given, tuple) or not isinstance(namespace, dict):
        return UNBOUND
    bases = [frame.machine.state.resolved(base) for base in given]
    node = ast.parse("class _(" + "_, " * len(bases) + "): pass").body[0]
    assert isinstance(node, ast.ClassDef)
    node.name = name
    for part in ast.walk(node):
        ast.copy_location(part, call.node)
    full_name = f"{frame.module.name}.{name}"
    body = Frame(frame.machine, frame.module, Scope(dict(namespace)), frame, full_name, is_class=True)
    made = Class(full_name, node, body, bases, {"metaclass": metaclass} if metaclass else {}, [])
    made.lineage = [made, *_linearise(bases)]
    return made


def _without_arguments(base: Value) -> Value:
    return External(base.origin) if isinstance(base, Generic) else base


def _linearise(bases: list[Value]) -> list[Value]:
    """Python's C3 order. Where bases that were not read leave it undecided, left to right."""
    lines = [base.lineage if isinstance(base, Class) else [base] for base in bases]
    lines.append(bases)
    order: list[Value] = []
    while lines := [line for line in lines if line]:
        head = _next_ancestor(lines)
        order.append(head)
        lines = [[item for item in line if item != head] for line in lines]
    return order


def _next_ancestor(lines: list[list[Value]]) -> Value:
    heads = [line[0] for line in lines]
    for head in heads:
        if not any(head in line[1:] for line in lines):
            return head
    return heads[0]


def _make_members(enum: Class) -> None:
    is_custom = any(isinstance(enum.find(name), Function) for name in ("__new__", "_generate_next_value_"))
    previous: Value = 0
    for name, value in list(enum.scope.names.items()):
        if name.startswith("_") or isinstance(value, Thing):
            continue
        if isinstance(value, Made) and value.maker == "enum.auto":
            value = _automatic_value(enum, name, previous)
        if is_custom or type(value) not in _MEMBER_TYPES:
            value = Unknown()
        enum.scope.names[name] = Member(enum, name, value)
        previous = value


def _automatic_value(enum: Class, name: str, previous: Value) -> Value:
    if "enum.StrEnum" in enum.external_bases:
        return name.lower()
    is_flag = any("Flag" in base for base in enum.external_bases)
    if is_flag or type(previous) is not int:
        return Unknown()
    return previous + 1
