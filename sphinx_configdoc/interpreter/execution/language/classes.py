"""Make classes, enums and instances as Python does, with their metaclasses, hooks and decorators."""

from __future__ import annotations

import ast
import operator

from sphinx_configdoc.interpreter.values.objects import (
    ANY_NAME,
    Argument,
    Bound,
    Call,
    Class,
    External,
    Frame,
    Function,
    Generic,
    Instance,
    Member,
    OpaqueCall,
    Scope,
)
from sphinx_configdoc.interpreter.values.queries import is_data, leaves
from sphinx_configdoc.interpreter.values.terms import SCALARS, UNBOUND, Failure, Object, Unknown, Value
from sphinx_configdoc.source.syntax import last_part

from ..runtime import calls, functions, names
from ..side_effects import callbacks, escapes
from . import definitions, expressions, statements

_METACLASSES = ("builtins.type", "abc.ABCMeta")
#: The type to which each base converts the values.
_MIXED_IN = {
    "builtins.str": str,
    "builtins.int": int,
    "builtins.float": float,
    "builtins.bytes": bytes,
    "builtins.tuple": tuple,
    "enum.StrEnum": str,
    "enum.IntEnum": int,
    "enum.IntFlag": int,
}
_DATA_TYPES = ("str", "int", "float", "dict", "list", "tuple", "set")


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
    """Tell whether the instances of the class are classes."""
    return any(base in _METACLASSES for base in cls.external_bases)


def class_from_call(call: Call, metaclass: Class | None) -> Value:
    """Return the class that `type(name, bases, names)` or a metaclass makes; `UNBOUND` for unknown arguments."""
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
        make_members(cls)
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
    """Give the class the names that its metaclass hands to `type.__new__`. Declarations stay as written."""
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
            _simulate_subclass_hooks(cls, base)


def _simulate_subclass_hooks(cls: Class, base: Unknown) -> None:
    machine = cls.frame.machine
    for item in machine.reach.behind([base]):
        if isinstance(item, Class) and (hook := item.method("__init_subclass__")):
            callbacks.simulate(machine, Bound(cls, hook), ())


def _without_arguments(base: Value) -> Value:
    return External(base.origin) if isinstance(base, Generic) else base


def _linearise(bases: list[Value]) -> list[Value]:
    """Return the ancestors in Python's C3 order; left to right where unread bases leave that open."""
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


def make_members(enum: Class) -> None:
    """Put a member in the place of each value. Names with equal values share one."""
    members: list[Member] = []
    for name, given in list(enum.scope.names.items()):
        if _is_no_member(name, given):
            continue
        value = _member_value(enum, name, given, [member.value for member in members])
        member = next((earlier for earlier in members if earlier.value == value), None)
        if member is None:
            is_doubtful = any(isinstance(item, Unknown) for item in (value, *(other.value for other in members)))
            member = Member(enum, name, value, is_doubtful)
            members.append(member)
        enum.scope.names[name] = member
    if members:
        callbacks.simulate(enum.frame.machine, enum, ())


def _is_no_member(name: str, value: Value) -> bool:
    is_reserved = name.startswith("__") or (name.startswith("_") and name.endswith("_"))
    return is_reserved or value is UNBOUND or (isinstance(value, Object) and not isinstance(value, Member))


def _member_value(enum: Class, name: str, given: Value, earlier: list[Value]) -> Value:
    if any(enum.find(hook) is not UNBOUND for hook in ("__new__", "_generate_next_value_", "_ignore_")):
        return Unknown()
    if isinstance(given, OpaqueCall) and given.maker == "enum.auto":
        given = _automatic_value(enum, name, earlier)
    if not _is_constant(given):
        return Unknown()
    kinds = [_MIXED_IN[base] for base in enum.external_bases if base in _MIXED_IN]
    return given if all(type(given) is kind for kind in kinds) else Unknown()


def _is_constant(value: Value) -> bool:
    return type(value) in SCALARS or (type(value) is tuple and is_data(value))


def _automatic_value(enum: Class, name: str, earlier: list[Value]) -> Value:
    if "enum.StrEnum" in enum.external_bases:
        return name.lower()
    if any(type(value) is not int for value in earlier):
        return Unknown()
    highest: int = max(earlier, default=0)
    is_flag = any("Flag" in base for base in enum.external_bases)
    return 1 << highest.bit_length() if is_flag else highest + 1


def instantiate(call: Call, cls: Class) -> Value:
    """Return a new instance of the class, or the member of an enum that has the given value."""
    machine = call.frame.machine
    if cls.is_enum:
        return _member_by_value(call, cls)
    if is_metaclass(cls) and (made := class_from_call(call, cls)) is not UNBOUND:
        return made
    if _is_made_its_own_way(cls):
        return escapes.unknown_call(call, cls.name)
    instance = Instance(cls, keywords=None if call.args else call.kwargs)
    if machine.observer.initialise(instance, call):
        return instance
    if initialiser := cls.method("__init__"):
        result = functions.run_function(call, initialiser, [Argument(instance), *call.args])
        return result if isinstance(result, Failure) else instance
    _keep_arguments(call, instance)
    return instance


def _is_made_its_own_way(cls: Class) -> bool:
    if any(last_part(base) in _DATA_TYPES for base in cls.external_bases) or cls.find("__new__") is not UNBOUND:
        return True
    return isinstance(cls.metaclass, Class) and cls.metaclass.method("__call__") is not None


def _keep_arguments(call: Call, instance: Instance) -> None:
    """Note that an initialiser which is not read may put its arguments into any attribute."""
    given = list(filter(names.is_loaded, [*call.values, *call.keywords.values()]))
    machine = call.frame.machine
    machine.unknown()  # it could raise
    if not given or any(map(machine.observer.knows, instance.of.external_bases)):
        return
    anything = escapes.share(call.frame, Unknown(tuple(machine.reach.held_by(given))), given)
    machine.state.assign(instance.scope, ANY_NAME, anything)


def _member_by_value(call: Call, enum: Class) -> Value:
    machine = call.frame.machine
    members = enum.members
    if len(call.args) != 1 or call.kwargs or enum.find("_missing_") is not UNBOUND:
        return escapes.unknown_call(call)
    wanted = machine.state.resolved(call.args[0].value)
    if isinstance(wanted, Member):
        return wanted

    def search(index: int) -> Value:
        if index == len(members):
            return machine.risky(Failure(ValueError))
        test = machine.apply(operator.eq, wanted, members[index].value)
        return machine.branch(test, lambda: members[index], lambda: search(index + 1))

    return search(0)
