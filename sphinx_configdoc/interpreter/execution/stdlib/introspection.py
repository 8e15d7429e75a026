"""Models of the functions that inspect or change an object, and of the methods of `object` and `type`."""

import ast
from collections.abc import Callable

from sphinx_configdoc.source.syntax import last_part

from ...values import operations
from ...values.objects import Call, Class, External, Frame, Function, Generic, Instance, Member, Module, Super
from ...values.queries import is_always_data, is_loaded, leaves, loaded
from ...values.terms import CONTAINERS, SCALARS, UNBOUND, Object, Unknown, Value
from .. import attributes, calls, definitions, escapes
from . import Model, take


def _len(call: Call) -> Value:
    (value,) = take(call, 1)
    return len(value) if isinstance(value, CONTAINERS) and call.frame.machine.is_concrete(value) else UNBOUND


def _callable(call: Call) -> Value:
    (value,) = take(call, 1)
    if isinstance(value, Class) or (isinstance(value, Function) and not value.wrapped):
        return True
    return False if all(is_always_data(leaf) or isinstance(leaf, CONTAINERS) for leaf in leaves(value)) else UNBOUND


def _isinstance(call: Call) -> Value:
    machine = call.frame.machine
    value, wanted = take(call, 2)
    classes = _classes_in(call.frame, wanted)
    if isinstance(value, Class):
        return External("builtins.type") in classes or _is_of_metaclass(call.frame, value, classes)
    if isinstance(value, Instance | Member):
        return _descends(call.frame, value.of if isinstance(value, Instance) else value.owner, classes)
    if isinstance(value, Object) or not all(map(_is_ordinary, classes)):
        return machine.unknown(value)
    kinds = tuple(last_part(item.name) for item in classes if getattr(item, "name", "") in operations.TYPES)
    if type(value) in SCALARS or isinstance(value, CONTAINERS):
        return operations.is_instance(value, kinds)
    return machine.apply(operations.is_instance, value, kinds)


def _issubclass(call: Call) -> Value:
    cls, wanted = take(call, 2)
    return _descends(call.frame, cls, _classes_in(call.frame, wanted)) if isinstance(cls, Class) else UNBOUND


def _descends(frame: Frame, cls: Class, wanted: list[Value]) -> Value:
    """Return whether the class is one of the wanted ones or descends from one, or an unknown value."""
    if any(item in cls.lineage for item in wanted):
        return True
    return False if cls.is_fully_read and all(map(_is_ordinary, wanted)) else frame.machine.unknown()


def _is_of_metaclass(frame: Frame, cls: Class, wanted: list[Value]) -> Value:
    metaclass = cls.metaclass
    if isinstance(metaclass, Class) and any(item in metaclass.lineage for item in wanted):
        return True
    is_plain = metaclass is None and cls.is_fully_read
    return False if is_plain and all(isinstance(item, Class) for item in wanted) else frame.machine.unknown(cls)


def _is_ordinary(cls: Value) -> bool:
    """Tell whether the class is `type`, a type of plain data, or one that only its own descendants count as."""
    if not isinstance(cls, Class):
        return isinstance(cls, External) and (cls.name in operations.TYPES or cls.name == "builtins.type")
    is_protocol = any(isinstance(base, External) and base.name.endswith(".Protocol") for base in cls.bases)
    may_admit_others = is_protocol or cls.method("__subclasshook__") or (cls.external_bases and cls.is_exposed)
    return len(cls.external_bases) <= 1 and cls.metaclass is None and not may_admit_others


def _classes_in(frame: Frame, wanted: Value) -> list[Value]:
    """Return the classes that nested tuples and unions name."""
    wanted = frame.machine.resolved(wanted)
    if isinstance(wanted, Generic) and wanted.origin == "typing.Union":
        wanted = wanted.args
    return [cls for item in wanted for cls in _classes_in(frame, item)] if isinstance(wanted, tuple) else [wanted]


def _getattr(call: Call) -> Value:
    owner, name, *fallback = take(call, 2, 3)
    machine = call.frame.machine

    def by_name(known: str) -> Value:
        found = attributes.get_attribute(call.frame, owner, known)
        if fallback and isinstance(found, External | Unknown) and _may_be_missing(owner, known):
            return machine.any_of([found, *fallback], found, *fallback)
        return found

    def by_any_name() -> Value:
        result = escapes.unknown_call(call, may_change=False)
        if isinstance(owner, Module | Class):
            return machine.any_of(loaded(owner.scope.names.values()), result)
        return machine.state.share(result, [owner])

    if isinstance(name, str) or isinstance(owner, Module | Class | Instance):
        return machine.with_known(str, name, by_name, by_any_name)
    return by_any_name()


def _hasattr(call: Call) -> Value:
    """Simulate the getter that the test runs, and leave its result to the general treatment."""
    owner, name = take(call, 2)
    getter = owner.of.method(name) if isinstance(owner, Instance) and isinstance(name, str) else None
    if getter and getter.binding == "property":
        escapes.simulate_own_methods(call.frame.machine, owner, [name])
    return UNBOUND


def _may_be_missing(owner: Value, name: str) -> bool:
    if isinstance(owner, Instance):
        return name not in owner.scope.names and owner.of.find(name) is UNBOUND
    return not isinstance(owner, Module | Class) or name not in owner.scope.names


def _store(store: Callable[[Frame, Value, Value, Value, ast.AST | None], None], count: int, call: Call) -> Value:
    """Set an attribute, or delete it if the call takes no value."""
    owner, name, value = [*take(call, count), UNBOUND][:3]
    store(call.frame, owner, name, value, call.node)


def _super(call: Call) -> Value:
    function = call.frame.function
    if function and not call.args and (parameters := calls.parameters_of(function)):
        after, instance = function.owner, call.frame.scope.names.get(parameters[0].arg)
    else:
        after, instance = take(call, 2)
    return Super(instance, after) if isinstance(after, Class) and isinstance(instance, Instance | Class) else UNBOUND


def _type(call: Call) -> Value:
    if len(call.args) == 3:
        return definitions.class_from_call(call, None)
    (value,) = take(call, 1)
    return value.of if isinstance(value, Instance) else UNBOUND


def _get_args(call: Call) -> Value:
    (alias,) = take(call, 1)
    is_flat = isinstance(alias, Generic) and all(type(item) in SCALARS for item in alias.args)
    if is_flat and alias.origin.endswith(".Literal") and len(set(alias.args)) == len(alias.args):
        return alias.args
    return UNBOUND


def _new_class(call: Call) -> Value:
    """Run `type.__new__` within a metaclass that is at work on a class statement."""
    cls = call.frame.machine.unfinished
    if len(call.args) != 4 or cls is None:
        return escapes.pure_call(call)
    definitions.finish(cls, call.frame.machine.resolved(call.values[3]), call.keywords)
    return cls


def _dataclass_replace(call: Call) -> Value:
    """Simulate `__post_init__`, which `dataclasses.replace` runs on fields that the original shares."""
    for original in call.frame.machine.state.held_by(call.values[:1]):
        if isinstance(original, Instance) and original.of.method("__post_init__"):
            call.frame.machine.state.forget(filter(is_loaded, original.scope.names.values()))
            escapes.simulate(call.frame.machine, original.of, call.values)
    return UNBOUND


MODELS: dict[str, Model] = {
    **dict.fromkeys(("abc.ABCMeta.__init__", "builtins.type.__init__"), lambda call: None),
    **dict.fromkeys(("builtins.object.__init__", "builtins.object.__init_subclass__"), lambda call: None),
    "abc.ABCMeta.__new__": _new_class,
    "builtins.callable": _callable,
    "builtins.delattr": lambda call: _store(attributes.set_attribute, 2, call),
    "builtins.getattr": _getattr,
    "builtins.hasattr": _hasattr,
    "builtins.isinstance": _isinstance,
    "builtins.issubclass": _issubclass,
    "builtins.len": _len,
    "builtins.object.__delattr__": lambda call: _store(attributes.set_plainly, 2, call),
    "builtins.object.__setattr__": lambda call: _store(attributes.set_plainly, 3, call),
    "builtins.setattr": lambda call: _store(attributes.set_attribute, 3, call),
    "builtins.super": _super,
    "builtins.type": _type,
    "builtins.type.__new__": _new_class,
    "builtins.type.__setattr__": lambda call: _store(attributes.set_plainly, 3, call),
    "dataclasses.replace": _dataclass_replace,
    "typing.get_args": _get_args,
    "typing_extensions.get_args": _get_args,
}
