"""Make classes as Python does: the body, the metaclass, the hooks and the decorators."""

from __future__ import annotations

import ast

from ..runtime import calls, names, rehearsal
from ..values.frames import Call, Frame
from ..values.objects import Bound, Class, External, Function, Generic, Instance, Scope
from ..values.queries import leaves
from ..values.terms import UNBOUND, Object, Unknown, Value
from . import definitions, enums, expressions, statements

_METACLASSES = ("builtins.type", "abc.ABCMeta")


def run_class(frame: Frame, node: ast.ClassDef) -> None:
    """Run a `class` statement."""
    bases = [_without_arguments(expressions.operand(frame, base)) for base in node.bases]
    keywords = {item.arg: expressions.evaluate(frame, item.value) for item in node.keywords if item.arg}
    cls = _empty_class(frame, f"{frame.name}.{node.name}", node, bases, keywords)
    for statement in node.body:
        statements.run_declaration(cls.frame, statement)
    _build(cls)
    result: Value = cls
    for decorator in reversed(node.decorator_list):
        result = definitions.apply_decorator(frame, decorator, result)
        if isinstance(result, Unknown):  # most decorators that cannot be followed give the class back
            result = cls
    if result is not cls:
        cls.is_exposed = True
        cls.replacement = result if isinstance(result, Object) else None
    names.bind(frame, node.name, cls)


def is_metaclass(cls: Class) -> bool:
    """Whether the instances of the class are classes."""
    return any(base in _METACLASSES for base in cls.external_bases)


def class_from_call(call: Call, metaclass: Class | None) -> Value:
    """The class that `type(name, bases, names)` or a metaclass makes; `UNBOUND` if the arguments are not known."""
    frame = call.frame
    state = frame.machine.state
    if call.node is None or len(call.args) != 3:
        return UNBOUND
    name, given, namespace = map(state.resolved, call.values)
    if not isinstance(name, str) or not isinstance(given, tuple) or not _is_known_dict(frame, namespace):
        return UNBOUND
    bases = [state.resolved(base) for base in given]
    keywords = call.keywords | ({"metaclass": metaclass} if metaclass else {})
    cls = _empty_class(frame, f"{frame.module.name}.{name}", _made_up(name, len(bases), call.node), bases, keywords)
    cls.scope.names.update(namespace)
    _build(cls)
    return cls


def _made_up(name: str, base_count: int, place: ast.AST) -> ast.ClassDef:
    (node,) = ast.parse("class _(" + "_, " * base_count + "): pass").body
    assert isinstance(node, ast.ClassDef)
    node.name = name
    for part in ast.walk(node):
        ast.copy_location(part, place)
    return node


def _is_known_dict(frame: Frame, value: Value) -> bool:
    return isinstance(value, dict) and frame.machine.state.is_concrete(value)


def _empty_class(frame: Frame, name: str, node: ast.ClassDef, bases: list[Value], keywords: dict[str, Value]) -> Class:
    body = Frame(frame.machine, frame.module, Scope(), frame, name, is_class=True)
    cls = body.owner = Class(name, node, body, bases, keywords, definitions.decorator_names(frame, node))
    cls.lineage = [cls, *_linearise(bases)]
    return cls


def _build(cls: Class) -> None:
    """Do all that happens between the end of the body and the decorators."""
    frame = cls.frame
    machine = frame.machine
    if cls.is_enum:
        enums.make_members(cls)
    metaclass = cls.metaclass
    if not isinstance(metaclass, Class) or not machine.modules.is_projects(metaclass):
        _run_hooks(cls, _class_keywords(cls))
        return
    namespace = machine.state.fresh({name: value for name, value in cls.scope.names.items() if value is not UNBOUND})
    arguments = cls.node.name, tuple(cls.bases), namespace
    if maker := metaclass.method("__new__"):
        machine.unfinished.append(cls)
        try:
            made = calls.run_hook(frame, maker, metaclass, *arguments, **_class_keywords(cls))
        finally:
            machine.unfinished.pop()
        if not any(leaf is cls for leaf in leaves(made)):
            finish(cls, namespace, {})
    else:
        finish(cls, namespace, _class_keywords(cls))
    if initialiser := metaclass.method("__init__"):
        calls.run_hook(frame, initialiser, cls, *arguments, **_class_keywords(cls))


def finish(cls: Class, namespace: Value, keywords: dict[str, Value]) -> None:
    """What `type.__new__` does with the names that a metaclass hands it. Declarations stay as they are written."""
    state = cls.frame.machine.state
    given = namespace if _is_known_dict(cls.frame, namespace) else {}
    for name in [*cls.scope.names, *(key for key in given if isinstance(key, str))]:
        old = cls.scope.names.get(name)
        if not isinstance(old, Object | Unknown) and old is not given.get(name, UNBOUND):
            state.assign(cls.scope, name, given.get(name, Unknown((state.freeze(old),))))
    _run_hooks(cls, keywords)


def _class_keywords(cls: Class) -> dict[str, Value]:
    return {name: value for name, value in cls.keywords.items() if name != "metaclass"}


def _run_hooks(cls: Class, keywords: dict[str, Value]) -> None:
    for name, value in list(cls.scope.names.items()):
        value = names.as_seen(value)
        if isinstance(value, Instance) and (hook := value.of.method("__set_name__")):
            calls.run_hook(cls.frame, Bound(value, hook), cls, name)
    hook = cls.find("__init_subclass__", after=cls)
    if isinstance(hook, Function) and cls.frame.machine.modules.is_projects(hook):
        calls.run_hook(cls.frame, Bound(cls, hook), **keywords)
    elif hook is not UNBOUND:
        cls.is_exposed = True
    for base in cls.bases:
        if isinstance(base, Unknown):  # it may be any class that went into it
            _rehearse_subclass_hooks(cls, base)


def _rehearse_subclass_hooks(cls: Class, base: Unknown) -> None:
    machine = cls.frame.machine
    for thing in machine.reach.behind([base]):
        if isinstance(thing, Class) and (hook := thing.method("__init_subclass__")):
            rehearsal.rehearse(machine, Bound(cls, hook), ())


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
