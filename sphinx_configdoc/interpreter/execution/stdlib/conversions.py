"""Models of the functions that copy, convert, wrap or iterate over a value."""

import operator
from collections.abc import Sequence
from functools import partial

from sphinx_configdoc.source.syntax import last_part

from ...values import operations
from ...values.objects import Call, Environ, Partial, Stream
from ...values.terms import MUTABLE, SCALARS, UNBOUND, Failure, Term, Value
from .. import calls, containers, escapes, invalidation
from . import Model, environ, take

_TRUTH_WORDS = {
    **dict.fromkeys(("y", "yes", "t", "true", "on", "1"), 1),
    **dict.fromkeys(("n", "no", "f", "false", "off", "0"), 0),
}


def _sequence(kind: type, call: Call) -> Value:
    """Return `list(x)` and `tuple(x)`, keeping the elements themselves."""
    items = containers.items_of(call.frame, *take(call, 1))
    return UNBOUND if items is None else call.frame.machine.state.fresh(kind(items))


def _dict(call: Call) -> Value:
    first = call.frame.machine.resolved(call.values[0]) if call.args else None
    if isinstance(first, Environ) and not call.kwargs:
        return environ.call_method(call.frame, first, "copy", [], {})
    result = call.frame.machine.state.fresh({})
    outcome = containers.call_method(call.frame, result, "update", call.values, call.keywords)
    return outcome if isinstance(outcome, Failure) else result


def _copied(call: Call) -> Value:
    (value,) = take(call, 1)
    machine = call.frame.machine
    if type(value) in SCALARS:
        return value
    if not isinstance(value, list | dict | set):
        return UNBOUND
    if call.callee.name == "copy.copy":
        return containers.call_method(call.frame, value, "copy", [], {})
    if machine.state.held_by([value]):
        return UNBOUND
    frozen = machine.state.fresh(machine.state.freeze(value))
    parts, copies = (machine.state.mutables_in([whole], outermost=False) for whole in (value, frozen))
    if len(copies) > len(parts) or any(map(machine.state.has_aliases, parts)):  # Python's copy shares them too
        containers_copied = [part for part in copies if isinstance(part, MUTABLE)]
        for first in containers_copied[:1]:
            machine.state.relate(first, containers_copied)
    return frozen if machine.is_concrete(value) else machine.apply(operator.getitem, (frozen,), 0)


def _strtobool(call: Call) -> Value:
    (text,) = take(call, 1)
    machine = call.frame.machine
    lowered = machine.apply(operations.call_method, text, "lower")
    return machine.branch(
        machine.apply(operations.contains, lowered, _TRUTH_WORDS),
        lambda: machine.apply(operator.getitem, _TRUTH_WORDS, lowered),
        lambda: machine.risky(Failure(ValueError, deliberate=True)),
    )


def _iterator(call: Call) -> Value:
    """Return what `iter`, `reversed`, `enumerate`, `zip`, `map` or `filter` gives."""
    word = last_part(call.callee.name)
    iterables = {"map": call.values[1:], "filter": call.values[1:], "zip": call.values}.get(word, call.values[:1])

    def gather(*done: list[Value]) -> Value:
        if len(done) == len(iterables):
            return _iterate(call, word, done)
        unknown = partial(escapes.pure_call, call)
        return containers.over(call.frame, iterables[len(done)], lambda items: gather(*done, items), unknown)

    return gather() if iterables and (word != "iter" or len(call.args) == 1) else UNBOUND


def _iterate(call: Call, word: str, iterables: Sequence[list[Value]]) -> Value:
    rows = list(zip(*iterables, strict=False))
    start = call.keywords.get("start", call.values[1] if len(call.args) > 1 else 0)
    match word:
        case "iter" | "reversed":
            return Stream(iterables[0] if word == "iter" else iterables[0][::-1])
        case "enumerate" if isinstance(start, int):
            return Stream(list(enumerate(iterables[0], start)))
        case "zip" if not call.kwargs or all(len(items) == len(rows) for items in iterables):
            return Stream(rows)
        case "map":
            return _map(call, rows)
        case "filter":
            return _filter(call, iterables[0])
    return escapes.unknown_call(call)


def _map(call: Call, rows: list[tuple[Value, ...]]) -> Value:
    apply = partial(calls.call_value, call.frame, call.values[0])
    results = invalidation.run_if_harmless(call.frame.machine, lambda: [apply(*row) for row in rows])
    return Stream(results) if isinstance(results, list) else results


def _filter(call: Call, items: list[Value]) -> Value:
    function = call.values[0]
    machine = call.frame.machine

    def test_of(item: Value) -> Value:
        return machine.truth(item if function is None else calls.call_value(call.frame, function, item))

    tests = invalidation.run_if_harmless(machine, lambda: list(map(test_of, items)))
    if isinstance(tests, Term) or any(isinstance(test, Term) for test in tests):
        return containers.unknown_part(call.frame, [items, tests])
    return Stream([item for item, test in zip(items, tests, strict=True) if test])


def _next(call: Call) -> Value:
    source, *fallback = take(call, 1, 2)

    def first(stream: Stream) -> Value:
        return [*stream.items[:1], *fallback, Failure(StopIteration)][0]

    return call.frame.machine.with_known(Stream, source, first, lambda: escapes.pure_call(call))


MODELS: dict[str, Model] = {
    **{f"builtins.{name}": _iterator for name in ("enumerate", "filter", "iter", "map", "reversed", "zip")},
    "builtins.bool": lambda call: call.frame.machine.truth(*take(call, 1)),
    "builtins.dict": _dict,
    "builtins.list": partial(_sequence, list),
    "builtins.next": _next,
    "builtins.tuple": partial(_sequence, tuple),
    "copy.copy": _copied,
    "copy.deepcopy": _copied,
    "distutils.util.strtobool": _strtobool,
    "functools.partial": lambda call: Partial(call.values[0], call.args[1:], call.kwargs) if call.args else UNBOUND,
    "typing.cast": lambda call: take(call, 2)[1],
    "typing_extensions.cast": lambda call: take(call, 2)[1],
}
