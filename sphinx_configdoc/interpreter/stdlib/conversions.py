"""Models of the functions that copy, convert or wrap a value."""

from __future__ import annotations

import operator
from functools import partial

from ..pure import operations
from ..runtime import containers, methods
from ..values.frames import Call
from ..values.objects import Environ, Partial
from ..values.terms import SCALARS, UNBOUND, Failure, Value
from . import environ
from .signatures import Model, take

_TRUTH_WORDS = {
    **dict.fromkeys(("y", "yes", "t", "true", "on", "1"), 1),
    **dict.fromkeys(("n", "no", "f", "false", "off", "0"), 0),
}


def _sequence(kind: type, call: Call) -> Value:
    """`list(x)` and `tuple(x)`, keeping the elements themselves."""
    if len(call.args) != 1 or call.kwargs:
        return UNBOUND
    (source,) = take(call, 1)
    items = containers.known_items(call.frame, source)
    return UNBOUND if items is None else call.frame.machine.state.fresh(kind(items))


def _dict(call: Call) -> Value:
    first = call.frame.machine.state.resolved(call.values[0]) if call.args else None
    if isinstance(first, Environ) and not call.kwargs:
        return environ.call_method(call.frame, first, "copy", [], {})
    result = call.frame.machine.state.fresh({})
    outcome = methods.call_method(call.frame, result, "update", call.values, call.keywords)
    return outcome if isinstance(outcome, Failure) else result


def _bool(call: Call) -> Value:
    if not call.args:
        return False
    (value,) = take(call, 1)
    return call.frame.machine.truth(value)


def _pow(call: Call) -> Value:
    base, exponent = take(call, 2)
    return call.frame.machine.apply(operations.power, base, exponent)


def _cast(call: Call) -> Value:
    _, value = take(call, 2)
    return value


def _partial(call: Call) -> Value:
    if not call.args:
        return UNBOUND
    return Partial(call.values[0], call.args[1:], call.kwargs)


def _copied(call: Call) -> Value:
    (value,) = take(call, 1)
    machine = call.frame.machine
    if type(value) in SCALARS:
        return value
    if not isinstance(value, list | dict | set):
        return UNBOUND
    if call.callee.name == "copy.copy":
        return methods.call_method(call.frame, value, "copy", [], {})
    if machine.reach.held_by([value]):
        return UNBOUND
    frozen = machine.state.fresh(machine.state.freeze(value))
    return frozen if machine.state.is_concrete(value) else machine.apply(operator.getitem, (frozen,), 0)


def _strtobool(call: Call) -> Value:
    (text,) = take(call, 1)
    machine = call.frame.machine
    lowered = machine.apply(operations.call_method, text, "lower")
    return machine.branch(
        machine.apply(operations.contains, lowered, _TRUTH_WORDS),
        lambda: machine.apply(operator.getitem, _TRUTH_WORDS, lowered),
        lambda: machine.risky(Failure(ValueError, deliberate=True)),
    )


MODELS: dict[str, Model] = {
    "builtins.bool": _bool,
    "builtins.dict": _dict,
    "builtins.list": partial(_sequence, list),
    "builtins.pow": _pow,
    "builtins.tuple": partial(_sequence, tuple),
    "copy.copy": _copied,
    "copy.deepcopy": _copied,
    "distutils.util.strtobool": _strtobool,
    "functools.partial": _partial,
    "typing.cast": _cast,
    "typing_extensions.cast": _cast,
}
