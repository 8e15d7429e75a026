"""Models of the builtins that make and use iterators."""

from __future__ import annotations

from collections.abc import Callable

from ..runtime import calls, containers, effects, uncertainty
from ..values.frames import Call
from ..values.objects import Stream
from ..values.terms import UNBOUND, Failure, Term, Value
from .signatures import Model, take


def _lazy(make: Callable[[Call, list[list[Value]]], Value], skip: int = 0, most: int = 9) -> Callable[[Call], Value]:
    """An iterator over the call's iterables, which follow `skip` other arguments."""

    def handle(call: Call) -> Value:
        if make is _iter and len(call.args) != 1:
            return UNBOUND

        def gather(done: list[list[Value]], rest: list[Value]) -> Value:
            if not rest:
                return make(call, done) if done else effects.unknown_call(call)
            return containers.over(
                call.frame,
                rest[0],
                lambda items: gather([*done, items], rest[1:]),
                lambda: effects.pure_call(call),
            )

        return gather([], call.values[skip : skip + most])

    return handle


def _iter(call: Call, iterables: list[list[Value]]) -> Value:
    return Stream(iterables[0])


def _reversed(call: Call, iterables: list[list[Value]]) -> Value:
    return Stream(iterables[0][::-1])


def _enumerate(call: Call, iterables: list[list[Value]]) -> Value:
    start = call.keywords.get("start", call.values[1] if len(call.args) > 1 else 0)
    return Stream(list(enumerate(iterables[0], start))) if isinstance(start, int) else effects.unknown_call(call)


def _zip(call: Call, iterables: list[list[Value]]) -> Value:
    if call.kwargs and len(set(map(len, iterables))) > 1:
        return effects.unknown_call(call)
    return Stream(list(zip(*iterables, strict=False)))


def _map(call: Call, iterables: list[list[Value]]) -> Value:
    rows = list(zip(*iterables, strict=False))
    results = uncertainty.perhaps(
        call.frame.machine, lambda: [calls.call_value(call.frame, call.values[0], *row) for row in rows]
    )
    return Stream(results) if isinstance(results, list) else results


def _filter(call: Call, iterables: list[list[Value]]) -> Value:
    function, items = call.values[0], iterables[0]
    machine = call.frame.machine

    def test_of(item: Value) -> Value:
        return machine.truth(item if function is None else calls.call_value(call.frame, function, item))

    tests = uncertainty.perhaps(machine, lambda: list(map(test_of, items)))
    if isinstance(tests, Term) or any(isinstance(test, Term) for test in tests):
        return containers.unknown_part(call.frame, [items, tests])
    return Stream([item for item, test in zip(items, tests, strict=True) if test])


def _next(call: Call) -> Value:
    source, *fallback = take(call, 1, 2)

    def unknown() -> Value:
        return effects.pure_call(call)

    def first(stream: Value) -> Value:
        if not isinstance(stream, Stream):
            return unknown()
        if stream.items:
            return stream.items[0]
        return fallback[0] if fallback else Failure(StopIteration)

    return call.frame.machine.with_concrete(source, first, unknown)


MODELS: dict[str, Model] = {
    "builtins.enumerate": _lazy(_enumerate, most=1),
    "builtins.filter": _lazy(_filter, skip=1),
    "builtins.iter": _lazy(_iter, most=1),
    "builtins.map": _lazy(_map, skip=1),
    "builtins.next": _next,
    "builtins.reversed": _lazy(_reversed, most=1),
    "builtins.zip": _lazy(_zip),
}
