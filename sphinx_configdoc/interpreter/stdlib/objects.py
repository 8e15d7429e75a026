"""Models of the methods of `object` and `type`, which a class reaches through `super()`, and of copying."""

from __future__ import annotations

from ..language import classes
from ..runtime import effects, names, rehearsal, storing
from ..values.frames import Call
from ..values.objects import Instance
from ..values.terms import UNBOUND, Value
from .signatures import Model, take


def _nothing(call: Call) -> Value:
    return None


def _new_class(call: Call) -> Value:
    """`type.__new__`, within a metaclass that is at work on a class statement."""
    machine = call.frame.machine
    if len(call.args) != 4 or not machine.unfinished:
        return effects.pure_call(call)
    cls = machine.unfinished[-1]
    classes.finish(cls, machine.state.resolved(call.values[3]), call.keywords)
    return cls


def _set_attribute(call: Call) -> Value:
    owner, name, value = take(call, 3)
    storing.set_plainly(call.frame, owner, name, value, call.node)
    return None


def _delete_attribute(call: Call) -> Value:
    owner, name = take(call, 2)
    storing.set_plainly(call.frame, owner, name, UNBOUND, call.node)
    return None


def _replace(call: Call) -> Value:
    """`dataclasses.replace` runs `__post_init__` again, on fields that the copy shares with the original."""
    for original in call.frame.machine.reach.held_by(call.values[:1]):
        if isinstance(original, Instance) and original.of.method("__post_init__"):
            call.frame.machine.state.forget(filter(names.is_loaded, original.scope.names.values()))
            rehearsal.rehearse(call.frame.machine, original.of, call.values)
    return UNBOUND


MODELS: dict[str, Model] = {
    "abc.ABCMeta.__init__": _nothing,
    "abc.ABCMeta.__new__": _new_class,
    "builtins.object.__delattr__": _delete_attribute,
    "builtins.object.__init__": _nothing,
    "builtins.object.__init_subclass__": _nothing,
    "builtins.object.__setattr__": _set_attribute,
    "builtins.type.__init__": _nothing,
    "builtins.type.__new__": _new_class,
    "builtins.type.__setattr__": _set_attribute,
    "dataclasses.replace": _replace,
}
