"""Models of the functions that ask about an object, or reach its attributes by name."""

from __future__ import annotations

from ..language import classes as class_making
from ..pure import operations
from ..runtime import attributes, effects, functions, names, storing
from ..values.frames import Call, Frame
from ..values.objects import Class, External, Function, Generic, Instance, Member, Module, Super
from ..values.queries import is_always_data, leaves
from ..values.terms import CONTAINERS, SCALARS, UNBOUND, Object, Unknown, Value
from .signatures import Model, take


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
    """The classes that nested tuples and unions name."""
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
            return effects.share(frame, frame.machine.unknown(found, *fallback), [found, *fallback])
        return found

    if isinstance(owner, Module | Class | Instance):
        return frame.machine.with_concrete(name, by_name, lambda: _any_attribute(call, owner))
    return by_name(name)


def _may_be_missing(owner: Value, name: str) -> bool:
    if isinstance(owner, Instance):
        return name not in owner.scope.names and owner.of.find(name) is UNBOUND
    return not isinstance(owner, Module | Class) or name not in owner.scope.names


def _any_attribute(call: Call, owner: Value) -> Value:
    """Some attribute of the owner. Calling it, or changing it, reaches whatever the owner holds."""
    frame = call.frame
    result = effects.unknown_call(call, may_change=False)
    if not isinstance(owner, Module | Class):
        return effects.share(frame, result, [owner])
    held = list(filter(names.is_loaded, owner.scope.names.values()))
    return effects.share(frame, frame.machine.unknown(result, *frame.machine.reach.held_by(held)), held)


def _setattr(call: Call) -> Value:
    owner, name, value = take(call, 3)
    storing.set_attribute(call.frame, owner, name, value, call.node)
    return None


def _delattr(call: Call) -> Value:
    owner, name = take(call, 2)
    storing.set_attribute(call.frame, owner, name, UNBOUND, call.node)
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
        return class_making.class_from_call(call, None)
    (value,) = take(call, 1)
    return value.of if isinstance(value, Instance) else UNBOUND


def _get_args(call: Call) -> Value:
    (alias,) = take(call, 1)
    is_flat = isinstance(alias, Generic) and all(type(item) in SCALARS for item in alias.args)
    if is_flat and alias.origin.endswith(".Literal") and len(set(alias.args)) == len(alias.args):
        return alias.args
    return UNBOUND


MODELS: dict[str, Model] = {
    "builtins.callable": _callable,
    "builtins.delattr": _delattr,
    "builtins.getattr": _getattr,
    "builtins.isinstance": _isinstance,
    "builtins.len": _len,
    "builtins.setattr": _setattr,
    "builtins.super": _super,
    "builtins.type": _type,
    "typing.get_args": _get_args,
    "typing_extensions.get_args": _get_args,
}
