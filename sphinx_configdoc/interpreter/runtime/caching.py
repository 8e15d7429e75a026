"""Call a function under `functools.cache` or one of its kin, which runs once for the same arguments."""

from __future__ import annotations

from dataclasses import replace

from ..values.frames import Argument, Call
from ..values.literals import literal
from ..values.objects import Function
from ..values.terms import UNBOUND, Object, Value
from . import attributes, functions, uncertainty


def run_cached(call: Call, function: Function, args: list[Argument]) -> Value:
    """The result of the first call with these arguments."""
    machine = call.frame.machine
    memo = function.memo
    assert memo is not None
    plain = replace(function, memo=None)
    texts = [_key_of(machine.state.resolved(argument.value)) for argument in (*args, *call.kwargs.values())]
    if None in texts:
        return _run_or_not(call, plain, args)
    key = repr((texts, list(call.kwargs)))

    def first_call() -> Value:
        result = functions.run_function(call, plain, args)
        machine.state.assign(memo, key, result)
        return result

    return attributes.or_else(call.frame, memo.names.get(key, UNBOUND), first_call)


def _key_of(value: Value) -> str | None:
    return str(id(value)) if isinstance(value, Object) else literal(value)


def _run_or_not(call: Call, function: Function, args: list[Argument]) -> Value:
    """Whether an earlier call had the same arguments is open. That matters only if the function writes."""
    return uncertainty.perhaps(call.frame.machine, lambda: functions.run_function(call, function, args))
