"""Call the documented code's own classes."""

from __future__ import annotations

import operator

from ...source.syntax import last_part
from ..language import definitions
from ..values.frames import Argument, Call
from ..values.objects import Class, Function, Instance, Member
from ..values.terms import UNBOUND, Failure, Value
from . import effects, functions

_DATA_TYPES = ("str", "int", "float", "dict", "list", "tuple", "set")


def instantiate(call: Call, cls: Class) -> Value:
    """A new instance of the class, or the member of an enum that has the given value."""
    machine = call.frame.machine
    if cls.is_enum:
        return _member_by_value(call, cls)
    if "builtins.type" in cls.external_bases or "abc.ABCMeta" in cls.external_bases:
        made = definitions.class_from_call(call, cls)
        if made is not UNBOUND:
            return made
    extends_data = any(last_part(base) in _DATA_TYPES for base in cls.external_bases)
    if extends_data or cls.find("__new__") is not UNBOUND:
        return effects.unknown_call(call, cls.name)
    instance = Instance(cls, keywords=None if call.args else call.kwargs)
    initialiser = cls.find("__init__")
    if machine.observer.initialise(instance, call):
        return instance
    if not isinstance(initialiser, Function):
        machine.unknown()  # an initialiser that is not read could raise
        return instance
    result = functions.run_function(call, initialiser, [Argument(instance), *call.args])
    return result if isinstance(result, Failure) else instance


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
