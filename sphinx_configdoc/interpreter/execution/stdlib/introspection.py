"""Models of the functions that inspect or change an object, and of the methods of `object` and `type`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from sphinx_configdoc.interpreter.values import operations
from sphinx_configdoc.interpreter.values.objects import (
    Call,
    Class,
    External,
    Frame,
    Function,
    Generic,
    Instance,
    Member,
    Module,
    Super,
)
from sphinx_configdoc.interpreter.values.queries import is_always_data, leaves
from sphinx_configdoc.interpreter.values.terms import CONTAINERS, SCALARS, UNBOUND, Object, Unknown, Value

from ..language import classes
from ..runtime import attributes, functions, names
from ..side_effects import callbacks, escapes
from . import Model, take


def _len(call: Call) -> Value:
    (value,) = take(call, 1)
    return len(value) if isinstance(value, CONTAINERS) and call.frame.machine.state.is_concrete(value) else UNBOUND


def _callable(call: Call) -> Value:
    (value,) = take(call, 1)
    if isinstance(value, Class) or (isinstance(value, Function) and not value.wrapped):
        return True
    if all(is_always_data(leaf) or isinstance(leaf, CONTAINERS) for leaf in leaves(value)):
        return False
    return UNBOUND


def _isinstance(call: Call) -> Value:
    value, wanted = take(call, 2)
    classes = _classes_in(call.frame, wanted)
    if isinstance(value, Class) and all(isinstance(item, Class) for item in classes):
        return _is_of_metaclass(call.frame, value, classes)
    if isinstance(value, Instance | Member):
        cls = value.of if isinstance(value, Instance) else value.owner
        if any(item in cls.lineage for item in classes):
            return True
        if len(cls.readable_lineage) < len(cls.lineage):
            return call.frame.machine.unknown()
    if not all(_is_data_type(item) or _is_ordinary_class(item) for item in classes):
        return call.frame.machine.unknown(value)
    return _is_of_data_type(call.frame, value, classes)


def _is_of_metaclass(frame: Frame, cls: Class, wanted: list[Class]) -> Value:
    metaclass = cls.metaclass
    if isinstance(metaclass, Class) and any(item in metaclass.lineage for item in wanted):
        return True
    is_plain = metaclass is None and not attributes.active_bases(cls) and cls.lineage == cls.readable_lineage
    return False if is_plain else frame.machine.unknown()


def _classes_in(frame: Frame, wanted: Value) -> list[Value]:
    """Return the classes that nested tuples and unions name."""
    classes = []
    pending = [wanted]
    while pending:
        item = frame.machine.state.resolved(pending.pop())
        if isinstance(item, tuple):
            pending += item
        elif isinstance(item, Generic) and item.origin == "typing.Union":
            pending += item.args
        else:
            classes.append(item)
    return classes


def _is_data_type(cls: Value) -> bool:
    return isinstance(cls, External) and cls.name in operations.TYPES


def _is_ordinary_class(cls: Value) -> bool:
    return isinstance(cls, Class) and len(cls.external_bases) <= 1 and not cls.keywords


def _is_of_data_type(frame: Frame, value: Value, classes: list[Value]) -> Value:
    if isinstance(value, Instance):
        return False
    if isinstance(value, Object):
        return frame.machine.unknown(value)
    kinds = tuple(operations.TYPES[item.name] for item in classes if _is_data_type(item))
    if type(value) in SCALARS or isinstance(value, CONTAINERS):
        return isinstance(value, kinds)
    return frame.machine.apply(operations.is_instance, value, tuple(kind.__name__ for kind in kinds))


def _getattr(call: Call) -> Value:
    owner, name, *fallback = take(call, 2, 3)
    frame = call.frame

    def by_name(known: Value) -> Value:
        if not isinstance(known, str):
            return _any_attribute(call, owner)
        found = attributes.get_attribute(frame, owner, known)
        if fallback and isinstance(found, External | Unknown) and _may_be_missing(owner, known):
            return escapes.share(frame, frame.machine.unknown(found, *fallback), [found, *fallback])
        return found

    if isinstance(owner, Module | Class | Instance):
        return frame.machine.with_concrete(name, by_name, lambda: _any_attribute(call, owner))
    return by_name(name)


def _may_be_missing(owner: Value, name: str) -> bool:
    if isinstance(owner, Instance):
        return name not in owner.scope.names and owner.of.find(name) is UNBOUND
    return not isinstance(owner, Module | Class) or name not in owner.scope.names


def _any_attribute(call: Call, owner: Value) -> Value:
    """Return some attribute of the owner. Calling it, or changing it, reaches whatever the owner holds."""
    frame = call.frame
    result = escapes.unknown_call(call, may_change=False)
    if not isinstance(owner, Module | Class):
        return escapes.share(frame, result, [owner])
    held = list(filter(names.is_loaded, owner.scope.names.values()))
    return escapes.share(frame, frame.machine.unknown(result, *frame.machine.reach.held_by(held)), held)


def _store(store: Callable[[Frame, Value, Value, Value, ast.AST | None], None], count: int, call: Call) -> Value:
    """Set an attribute, or delete it if the call takes no value."""
    owner, name, value = [*take(call, count), UNBOUND][:3]
    store(call.frame, owner, name, value, call.node)
    return None


def _super(call: Call) -> Value:
    if len(call.args) == 2:
        after, instance = take(call, 2)
        is_known = isinstance(after, Class) and isinstance(instance, Instance | Class)
        return Super(instance, after) if is_known else UNBOUND
    function = call.frame.function
    if function is None or function.owner is None:
        return UNBOUND
    parameters = functions.parameters_of(function)
    if not parameters:
        return UNBOUND
    instance = call.frame.scope.names.get(parameters[0].arg)
    return Super(instance, function.owner) if isinstance(instance, Instance | Class) else UNBOUND


def _type(call: Call) -> Value:
    if len(call.args) == 3:
        return classes.class_from_call(call, None)
    (value,) = take(call, 1)
    return value.of if isinstance(value, Instance) else UNBOUND


def _get_args(call: Call) -> Value:
    (alias,) = take(call, 1)
    is_flat = isinstance(alias, Generic) and all(type(item) in SCALARS for item in alias.args)
    if is_flat and alias.origin.endswith(".Literal") and len(set(alias.args)) == len(alias.args):
        return alias.args
    return UNBOUND


def _nothing(call: Call) -> Value:
    return None


def _new_class(call: Call) -> Value:
    """Run `type.__new__` within a metaclass that is at work on a class statement."""
    machine = call.frame.machine
    if len(call.args) != 4 or not machine.unfinished:
        return escapes.pure_call(call)
    cls = machine.unfinished[-1]
    classes.finish(cls, machine.state.resolved(call.values[3]), call.keywords)
    return cls


def _dataclass_replace(call: Call) -> Value:
    """Simulate `__post_init__`, which `dataclasses.replace` runs on fields that the original shares."""
    for original in call.frame.machine.reach.held_by(call.values[:1]):
        if isinstance(original, Instance) and original.of.method("__post_init__"):
            call.frame.machine.state.forget(filter(names.is_loaded, original.scope.names.values()))
            callbacks.simulate(call.frame.machine, original.of, call.values)
    return UNBOUND


MODELS: dict[str, Model] = {
    "abc.ABCMeta.__init__": _nothing,
    "abc.ABCMeta.__new__": _new_class,
    "builtins.callable": _callable,
    "builtins.delattr": lambda call: _store(attributes.set_attribute, 2, call),
    "builtins.getattr": _getattr,
    "builtins.isinstance": _isinstance,
    "builtins.len": _len,
    "builtins.object.__delattr__": lambda call: _store(attributes.set_plainly, 2, call),
    "builtins.object.__init__": _nothing,
    "builtins.object.__init_subclass__": _nothing,
    "builtins.object.__setattr__": lambda call: _store(attributes.set_plainly, 3, call),
    "builtins.setattr": lambda call: _store(attributes.set_attribute, 3, call),
    "builtins.super": _super,
    "builtins.type": _type,
    "builtins.type.__init__": _nothing,
    "builtins.type.__new__": _new_class,
    "builtins.type.__setattr__": lambda call: _store(attributes.set_plainly, 3, call),
    "dataclasses.replace": _dataclass_replace,
    "typing.get_args": _get_args,
    "typing_extensions.get_args": _get_args,
}
