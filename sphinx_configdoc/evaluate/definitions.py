"""Run `def`, `lambda` and `class`."""

from __future__ import annotations

import ast

from ..source.syntax import FunctionNode, default_nodes, last_part
from . import expressions, names, statements
from .objects import Class, External, Frame, Function, Generic, Made, Member, Scope
from .terms import SCALARS, Thing, Unknown, Value

_BINDINGS = {"staticmethod": "staticmethod", "classmethod": "classmethod"} | dict.fromkeys(
    ("property", "cached_property"), "property"
)
#: Decorators after which a function still returns what its body says.
_TRANSPARENT = frozenset(
    {"cache", "lru_cache", "wraps", "final", "override", "overload", "abstractmethod", "no_type_check"}
)


def decorator_names(frame: Frame, node: FunctionNode | ast.ClassDef) -> list[str]:
    callees = [item.func if isinstance(item, ast.Call) else item for item in node.decorator_list]
    return [names.written_name(frame, callee)[0] for callee in callees]


def make_function(frame: Frame, node: FunctionNode | ast.Lambda) -> Function:
    defaults = {name: expressions.evaluate(frame, default) for name, default in default_nodes(node).items()}
    if isinstance(node, ast.Lambda):
        return Function(f"{frame.name}.<lambda>", node, frame, defaults)
    function = Function(f"{frame.name}.{node.name}", node, frame, defaults)
    for name in decorator_names(frame, node):
        if frame.machine.observer.keeps_function(name):
            continue
        decorator = last_part(name)
        function.binding = _BINDINGS.get(decorator, function.binding)
        function.wrapped |= decorator not in _BINDINGS and decorator not in _TRANSPARENT
    for item in node.decorator_list if function.wrapped and frame.module.whole and not frame.function else ():
        if isinstance(item, ast.Call):
            frame.machine.observer.decorated(function, item)
    return function


def make_class(frame: Frame, node: ast.ClassDef) -> Class:
    name = f"{frame.name}.{node.name}"
    bases = [expressions.operand(frame, base) for base in node.bases]
    bases = [External(base.origin) if isinstance(base, Generic) else base for base in bases]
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
    return made


def _linearise(bases: list[Value]) -> list[Value]:
    """Python's C3 order. Where bases that were not read leave it undecided, left to right."""
    pending = [list(base.lineage) if isinstance(base, Class) else [base] for base in bases] + [list(bases)]
    order: list[Value] = []
    while pending := [line for line in pending if line]:
        heads = [line[0] for line in pending]
        head = next((h for h in heads if not any(h in line[1:] for line in pending)), heads[0])
        order.append(head)
        pending = [[item for item in line if item != head] for line in pending]
    return order


def _make_members(enum: Class) -> None:
    is_text = "enum.StrEnum" in enum.external_bases
    is_custom = any(isinstance(enum.find(name), Function) for name in ("__new__", "_generate_next_value_"))
    counts = not any("Flag" in base for base in enum.external_bases)
    previous: Value = 0
    for name, value in list(enum.scope.names.items()):
        if name.startswith("_") or isinstance(value, Thing):
            continue
        if is_custom:
            value = Unknown()
        elif isinstance(value, Made) and value.maker == "enum.auto":
            value = name.lower() if is_text else previous + 1 if counts and type(previous) is int else Unknown()
        previous = value
        enum.scope.names[name] = Member(
            enum, name, value if type(value) in SCALARS or type(value) is tuple else Unknown()
        )
