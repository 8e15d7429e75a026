"""Models of the functions that copy, convert, wrap or iterate over a value."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

from sphinx_configdoc.interpreter.values import operations
from sphinx_configdoc.interpreter.values.objects import Call, Environ, Partial, Stream
from sphinx_configdoc.interpreter.values.terms import MUTABLE, SCALARS, UNBOUND, Failure, Term, Value

from ..runtime import calls, containers
from ..side_effects import escapes, invalidation
from . import Model, environ, take

_TRUTH_WORDS = {
    **dict.fromkeys(("y", "yes", "t", "true", "on", "1"), 1),
    **dict.fromkeys(("n", "no", "f", "false", "off", "0"), 0),
}


def _sequence(kind: type, call: Call) -> Value:
    """Return `list(x)` and `tuple(x)`, keeping the elements themselves."""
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
    outcome = containers.call_method(call.frame, result, "update", call.values, call.keywords)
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
        return containers.call_method(call.frame, value, "copy", [], {})
    if machine.reach.held_by([value]):
        return UNBOUND
    frozen = machine.state.fresh(machine.state.freeze(value))
    parts, copies = (machine.state.mutables_in([whole], outermost=False) for whole in (value, frozen))
    if len(copies) > len(parts) or any(map(machine.state.has_aliases, parts)):  # Python's copy shares them too
        containers_copied = [part for part in copies if isinstance(part, MUTABLE)]
        for first in containers_copied[:1]:
            machine.state.relate(first, containers_copied)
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


def _lazy(make: Callable[[Call, list[list[Value]]], Value], skip: int = 0, most: int = 9) -> Callable[[Call], Value]:
    """Return an iterator over the call's iterables, which follow `skip` other arguments."""

    def handle(call: Call) -> Value:
        if make is _iter and len(call.args) != 1:
            return UNBOUND

        def gather(done: list[list[Value]], rest: list[Value]) -> Value:
            if not rest:
                return make(call, done) if done else escapes.unknown_call(call)
            return containers.over(
                call.frame,
                rest[0],
                lambda items: gather([*done, items], rest[1:]),
                lambda: escapes.pure_call(call),
            )

        return gather([], call.values[skip : skip + most])

    return handle


def _iter(call: Call, iterables: list[list[Value]]) -> Value:
    return Stream(iterables[0])


def _reversed(call: Call, iterables: list[list[Value]]) -> Value:
    return Stream(iterables[0][::-1])


def _enumerate(call: Call, iterables: list[list[Value]]) -> Value:
    start = call.keywords.get("start", call.values[1] if len(call.args) > 1 else 0)
    return Stream(list(enumerate(iterables[0], start))) if isinstance(start, int) else escapes.unknown_call(call)


def _zip(call: Call, iterables: list[list[Value]]) -> Value:
    if call.kwargs and len(set(map(len, iterables))) > 1:
        return escapes.unknown_call(call)
    return Stream(list(zip(*iterables, strict=False)))


def _map(call: Call, iterables: list[list[Value]]) -> Value:
    rows = list(zip(*iterables, strict=False))
    results = invalidation.run_if_harmless(
        call.frame.machine, lambda: [calls.call_value(call.frame, call.values[0], *row) for row in rows]
    )
    return Stream(results) if isinstance(results, list) else results


def _filter(call: Call, iterables: list[list[Value]]) -> Value:
    function, items = call.values[0], iterables[0]
    machine = call.frame.machine

    def test_of(item: Value) -> Value:
        return machine.truth(item if function is None else calls.call_value(call.frame, function, item))

    tests = invalidation.run_if_harmless(machine, lambda: list(map(test_of, items)))
    if isinstance(tests, Term) or any(isinstance(test, Term) for test in tests):
        return containers.unknown_part(call.frame, [items, tests])
    return Stream([item for item, test in zip(items, tests, strict=True) if test])


def _next(call: Call) -> Value:
    source, *fallback = take(call, 1, 2)

    def unknown() -> Value:
        return escapes.pure_call(call)

    def first(stream: Value) -> Value:
        if not isinstance(stream, Stream):
            return unknown()
        if stream.items:
            return stream.items[0]
        return fallback[0] if fallback else Failure(StopIteration)

    return call.frame.machine.with_concrete(source, first, unknown)


MODELS: dict[str, Model] = {
    "builtins.bool": _bool,
    "builtins.dict": _dict,
    "builtins.enumerate": _lazy(_enumerate, most=1),
    "builtins.filter": _lazy(_filter, skip=1),
    "builtins.iter": _lazy(_iter, most=1),
    "builtins.list": partial(_sequence, list),
    "builtins.map": _lazy(_map, skip=1),
    "builtins.next": _next,
    "builtins.pow": _pow,
    "builtins.reversed": _lazy(_reversed, most=1),
    "builtins.tuple": partial(_sequence, tuple),
    "builtins.zip": _lazy(_zip),
    "copy.copy": _copied,
    "copy.deepcopy": _copied,
    "distutils.util.strtobool": _strtobool,
    "functools.partial": _partial,
    "typing.cast": _cast,
    "typing_extensions.cast": _cast,
}
