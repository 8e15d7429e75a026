"""Call something whose source is not read, through its model if it has one."""

from __future__ import annotations

from functools import cache

from ...source.syntax import last_part
from ..pure import tables
from ..runtime import effects, methods, names
from ..values.frames import Call
from ..values.terms import UNBOUND, Term, Value
from . import conversions, environ, introspection, iterators, namespaces
from .signatures import ArgumentsError, Model

#: Standard library callees that change an argument in place. No other one is taken to.
_CHANGING = ("random.shuffle", "heapq.", "bisect.insort", "operator.", "functools.", "builtins.list.", "builtins.dict.")
#: Logging and printing, by method name, whoever's logger it is.
_REPORTING = frozenset({"debug", "info", "warning", "warn", "error", "critical", "exception", "log"})


def call_external(call: Call, name: str) -> Value:
    """The result of calling whatever has this dotted name."""
    if model := _models().get(name):
        try:
            result = model(call)
        except ArgumentsError:
            return effects.unknown_call(call)
        if result is not UNBOUND:
            return result
    if name in tables.FUNCTIONS:
        return call.frame.machine.apply(tables.FUNCTIONS[name], *call.values, **call.keywords)
    if name.startswith("builtins.str.") and call.args:
        text, *args = call.values
        return methods.call_method(call.frame, text, name.split(".")[2], args, call.keywords)
    return _call_unmodelled(call, name)


@cache
def _models() -> dict[str, Model]:
    """Every model by dotted name. They are gathered at the first call, since their modules import this one."""
    return conversions.MODELS | environ.MODELS | introspection.MODELS | iterators.MODELS | namespaces.MODELS


def _call_unmodelled(call: Call, name: str) -> Value:
    machine = call.frame.machine
    is_standard = machine.modules.sources.is_standard(name)
    is_harmless = (is_standard and not name.startswith(_CHANGING)) or last_part(name) in _REPORTING
    result = effects.unknown_call(call, name, may_change=not is_harmless)
    if is_standard:  # it may hand back, or keep, what it was given
        given = machine.state.mutables_in(filter(names.is_loaded, call.values))
        machine.state.relate(result, [part for part in given if not isinstance(part, Term)])
    return result
