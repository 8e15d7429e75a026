"""Call the documented code's own classes."""

from __future__ import annotations

import operator

from sphinx_configdoc.source.syntax import last_part

from ..language import classes
from ..values.frames import Argument, Call
from ..values.objects import ANY_NAME, Class, Instance, Member
from ..values.terms import UNBOUND, Failure, Unknown, Value
from . import effects, functions, names

_DATA_TYPES = ("str", "int", "float", "dict", "list", "tuple", "set")


def instantiate(call: Call, cls: Class) -> Value:
    """A new instance of the class, or the member of an enum that has the given value."""
    machine = call.frame.machine
    if cls.is_enum:
        return _member_by_value(call, cls)
    if classes.is_metaclass(cls) and (made := classes.class_from_call(call, cls)) is not UNBOUND:
        return made
    if _is_made_its_own_way(cls):
        return effects.unknown_call(call, cls.name)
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
    """An initialiser that is not read may put its arguments into any attribute."""
    given = list(filter(names.is_loaded, [*call.values, *call.keywords.values()]))
    machine = call.frame.machine
    machine.unknown()  # it could raise
    if not given or any(map(machine.observer.knows, instance.of.external_bases)):
        return
    anything = effects.share(call.frame, Unknown(tuple(machine.reach.held_by(given))), given)
    machine.state.assign(instance.scope, ANY_NAME, anything)


def _member_by_value(call: Call, enum: Class) -> Value:
    machine = call.frame.machine
    members = enum.members
    if len(call.args) != 1 or call.kwargs or enum.find("_missing_") is not UNBOUND:
        return effects.unknown_call(call)
    wanted = machine.state.resolved(call.args[0].value)
    if isinstance(wanted, Member):
        return wanted

    def search(index: int) -> Value:
        if index == len(members):
            return machine.risky(Failure(ValueError))
        test = machine.apply(operator.eq, wanted, members[index].value)
        return machine.branch(test, lambda: members[index], lambda: search(index + 1))

    return search(0)
