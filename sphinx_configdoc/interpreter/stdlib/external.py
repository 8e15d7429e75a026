"""Call something whose source is not read, through its model if it has one."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from ..pure import purity, tables
from ..runtime import attributes, calls, effects
from ..values.frames import Call
from ..values.objects import Bound
from ..values.terms import UNBOUND, Value
from . import conversions, environ, introspection, iterators, namespaces, objects
from .signatures import ArgumentsError, Model

_DATA_TYPES = ("builtins.str", "builtins.list", "builtins.dict", "builtins.set")


def call_external(call: Call, name: str) -> Value:
    """The result of calling whatever has this dotted name."""
    if model := _models().get(name):
        try:
            result = model(call)
        except ArgumentsError:
            result = UNBOUND
        if result is not UNBOUND:
            return result
    if name == "json.loads" and call.kwargs:  # its hooks are callbacks
        return call_unmodelled(call, name)
    if name in tables.FUNCTIONS:
        return call.frame.machine.apply(tables.FUNCTIONS[name], *call.values, **call.keywords)
    owner, _, method = name.rpartition(".")
    if owner in _DATA_TYPES and call.args and method not in ("fromkeys", "maketrans"):
        bound = attributes.get_attribute(call.frame, call.values[0], method, to_call=True)
        return call.frame.machine.each_case(bound, lambda case: _call_unbound(call, case))
    return call_unmodelled(call, name)


def _call_unbound(call: Call, bound: Value) -> Value:
    """`list.append(items, 1)`."""
    if isinstance(bound, Bound) and isinstance(bound.method, str):
        return calls.invoke(replace(call, callee=bound, args=call.args[1:]))
    return effects.unknown_call(call)


@cache
def _models() -> dict[str, Model]:
    """Every model by dotted name. They are gathered at the first call, since their modules import this one."""
    modules = (conversions, environ, introspection, iterators, namespaces, objects)
    return {name: model for module in modules for name, model in module.MODELS.items()}


def call_unmodelled(call: Call, name: str) -> Value:
    """The result of a call that has no model, or whose arguments do not fit it."""
    if name == "builtins.print" and "file" in call.kwargs:
        effects.hand_over(call.frame, [call.keywords["file"]])
    if purity.is_pure(name) or name in tables.FUNCTIONS:
        return effects.pure_call(call, name)
    return effects.unknown_call(call, name)


def call_incomplete(call: Call, name: str) -> Value:
    """The result of a call to which `*` or `**` supplied unknown arguments."""
    if purity.is_pure(name) or name in tables.FUNCTIONS:
        return effects.pure_call(call)
    return effects.unknown_call(call)
