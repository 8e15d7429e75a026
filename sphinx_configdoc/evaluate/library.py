"""The builtins and standard library functions that the interpreter understands."""

from __future__ import annotations

import operator
from collections.abc import Callable

from . import attributes, calls, containers, environ, names, pure
from .objects import (
    Call,
    Class,
    Environ,
    External,
    Function,
    Generic,
    Import,
    Instance,
    Member,
    Module,
    Namespace,
    Partial,
    Stream,
    Super,
)
from .terms import CONTAINERS, SCALARS, UNBOUND, Failure, Term, Thing, Value, leaves

#: Standard library callees that change an argument in place. No other one is taken to.
_CHANGING = ("random.shuffle", "heapq.", "bisect.insort", "operator.", "functools.", "builtins.list.", "builtins.dict.")
#: Logging and printing, by method name, whoever's logger it is.
_REPORTING = frozenset({"debug", "info", "warning", "warn", "error", "critical", "exception", "log"})


def is_loaded(value: Value) -> bool:
    """False for an imported class or function, which is not worth reading only to pass it on."""
    return not isinstance(value, Import) or (value.attribute or "").isupper()


def call_external(call: Call, name: str) -> Value:
    machine = call.frame.machine
    if handler := _HANDLERS.get(name):
        try:
            if (result := handler(call)) is not UNBOUND:
                return result
        except _ArgumentsError:
            return calls.unknown_call(call)
    if name in pure.FUNCTIONS:
        return machine.apply(pure.FUNCTIONS[name], *call.values, **call.keywords)
    if name.startswith("builtins.str.") and call.args:
        return containers.call_method(call.frame, call.values[0], name.split(".")[2], call.values[1:], call.keywords)
    is_standard = machine.modules.sources.is_standard(name)
    is_harmless = (is_standard and not name.startswith(_CHANGING)) or name.rpartition(".")[2] in _REPORTING
    result = calls.unknown_call(call, name, may_change=not is_harmless)
    if is_standard:  # it may hand back, or keep, what it was given
        given = machine.state.mutables_in(filter(is_loaded, call.values))
        machine.state.relate(result, [part for part in given if not isinstance(part, Term)])
    return result


class _ArgumentsError(Exception):
    pass


def _take(call: Call, least: int, most: int | None = None) -> list[Value]:
    if call.kwargs or not least <= len(call.args) <= (most or least):
        raise _ArgumentsError
    return [call.frame.machine.state.resolved(value) for value in call.values]


def _copy(kind: type) -> Callable[[Call], Value]:
    """`list(x)` and `tuple(x)`, keeping the elements themselves."""

    def copy(call: Call) -> Value:
        if len(call.args) != 1 or call.kwargs:
            return UNBOUND
        (source,) = _take(call, 1)
        items = containers.items_of(call.frame, source) if call.frame.machine.state.is_concrete(source) else None
        return UNBOUND if items is None else kind(items)

    return copy


def _dict(call: Call) -> Value:
    first = call.frame.machine.state.resolved(call.values[0]) if call.args else None
    if isinstance(first, Environ) and not call.kwargs:
        return environ.call_method(call.frame, first, "copy", [], {})
    result: dict[Value, Value] = {}
    outcome = containers.call_method(call.frame, result, "update", call.values, call.keywords)
    return outcome if isinstance(outcome, Failure) else result


def _lazy(make: Callable[[Call, list[list[Value]]], Value], skip: int = 0, most: int = 9) -> Callable[[Call], Value]:
    """An iterator over the call's iterables, which follow `skip` other arguments."""

    def handle(call: Call) -> Value:
        def gather(done: list[list[Value]], rest: list[Value]) -> Value:
            if not rest:
                return make(call, done) if done else calls.unknown_call(call)
            return containers.over(
                call.frame,
                rest[0],
                lambda items: gather([*done, items], rest[1:]),
                lambda: containers.unknown_part(call.frame, call.values),
            )

        return gather([], call.values[skip : skip + most])

    return handle


def _enumerate(call: Call, iterables: list[list[Value]]) -> Value:
    start = call.keywords.get("start", call.values[1] if len(call.args) > 1 else 0)
    return Stream(list(enumerate(iterables[0], start))) if isinstance(start, int) else calls.unknown_call(call)


def _zip(call: Call, iterables: list[list[Value]]) -> Value:
    if call.kwargs and len(set(map(len, iterables))) > 1:
        return calls.unknown_call(call)
    return Stream(list(zip(*iterables, strict=False)))


def _map(call: Call, iterables: list[list[Value]]) -> Value:
    return Stream([calls.call_value(call.frame, call.values[0], *row) for row in zip(*iterables, strict=False)])


def _filter(call: Call, iterables: list[list[Value]]) -> Value:
    function, items = call.values[0], iterables[0]
    tests = [item if function is None else calls.call_value(call.frame, function, item) for item in items]
    tests = [call.frame.machine.truth(test) for test in tests]
    if any(isinstance(test, Term) for test in tests):
        return containers.unknown_part(call.frame, [items, tests])
    return Stream([item for item, test in zip(items, tests, strict=True) if test])


def _next(call: Call) -> Value:
    source, *fallback = _take(call, 1, 2)

    def first(stream: Value) -> Value:
        if not isinstance(stream, Stream):
            return containers.unknown_part(call.frame, call.values)
        return [*stream.items, *fallback, Failure(StopIteration)][0]

    return call.frame.machine.with_concrete(source, first, lambda: first(None))


def _len(call: Call) -> Value:
    (value,) = _take(call, 1)
    return len(value) if isinstance(value, CONTAINERS) and call.frame.machine.state.is_concrete(value) else UNBOUND


def _callable(call: Call) -> Value:
    (value,) = _take(call, 1)
    if isinstance(value, Function | Class):
        return True
    return (
        False if all(calls.is_always_data(leaf) or isinstance(leaf, CONTAINERS) for leaf in leaves(value)) else UNBOUND
    )


def _isinstance(call: Call) -> Value:
    value, wanted = _take(call, 2)
    machine = call.frame.machine
    classes, pending = [], [wanted]
    while pending:
        item = machine.state.resolved(pending.pop())
        if isinstance(item, tuple) or (isinstance(item, Generic) and item.origin == "typing.Union"):
            pending += item if isinstance(item, tuple) else item.args
        else:
            classes.append(item)
    own = [item for item in classes if isinstance(item, Class) and not item.external_bases[1:] and not item.keywords]
    builtin = tuple(pure.TYPES[item.name] for item in classes if isinstance(item, External) and item.name in pure.TYPES)
    if isinstance(value, Instance | Member):
        cls = value.of if isinstance(value, Instance) else value.owner
        if any(item in cls.lineage for item in classes):
            return True
        if cls.external_bases or len(cls.readable_lineage) < len(cls.lineage):
            return machine.unknown()
    if len(own) + len(builtin) < len(classes) or (isinstance(value, Thing) and not isinstance(value, Instance)):
        return machine.unknown(value)
    if isinstance(value, Instance) or type(value) in SCALARS or isinstance(value, CONTAINERS):
        return isinstance(value, builtin)
    return machine.apply(pure.is_instance, value, tuple(kind.__name__ for kind in builtin))


def _getattr(call: Call) -> Value:
    owner, name, *fallback = _take(call, 2, 3)
    if not isinstance(name, str):
        return calls.unknown_call(call, may_change=False)
    found = attributes.get_attribute(call.frame, owner, name)
    return call.frame.machine.unknown(found, *fallback) if fallback and isinstance(found, External) else found


def _setattr(call: Call) -> Value:
    owner, name, value = _take(call, 3)
    attributes.set_attribute(call.frame, owner, name, value, call.node)
    return None


def _namespace(call: Call) -> Value:
    if call.args:
        (owner,) = _take(call, 1)
        return Namespace(owner) if isinstance(owner, Module) else UNBOUND
    is_global = call.callee.name == "builtins.globals" or call.frame.outer is None
    return Namespace(call.frame.module) if is_global else UNBOUND


def _exec(call: Call) -> Value:
    given = next((value for value in call.values[1:] if isinstance(value, Namespace)), None)
    if given or (len(call.args) == 1 and call.frame.outer is None):
        names.blur_module(call.frame, given.module if given else call.frame.module, call.node, "exec()")
        return None
    return calls.unknown_call(call)


def _super(call: Call) -> Value:
    function = call.frame.function
    parameters = calls.parameters_of(function) if function else []
    instance = call.frame.scope.names.get(parameters[0].arg) if parameters else None
    return (
        Super(instance, function.owner) if function and function.owner and isinstance(instance, Instance) else UNBOUND
    )


def _get_args(call: Call) -> Value:
    (alias,) = _take(call, 1)
    is_flat = isinstance(alias, Generic) and all(type(item) in SCALARS for item in alias.args)
    if is_flat and alias.origin.endswith(".Literal") and len(set(alias.args)) == len(alias.args):
        return alias.args
    return UNBOUND


def _copied(call: Call) -> Value:
    (value,) = _take(call, 1)
    machine = call.frame.machine
    if type(value) in SCALARS:
        return value
    if not isinstance(value, list | dict | set):
        return UNBOUND
    if call.callee.name == "copy.copy":
        return containers.call_method(call.frame, value, "copy", [], {})
    frozen = machine.state.freeze(value)
    return frozen if machine.state.is_concrete(value) else machine.apply(operator.getitem, (frozen,), 0)


def _strtobool(call: Call) -> Value:
    (text,) = _take(call, 1)
    table = dict.fromkeys(("y", "yes", "t", "true", "on", "1"), 1) | dict.fromkeys(
        ("n", "no", "f", "false", "off", "0"), 0
    )
    machine = call.frame.machine
    lowered = machine.apply(pure.call_method, text, "lower")
    known = machine.apply(pure.contains, lowered, table)
    return machine.branch(
        known, lambda: machine.apply(operator.getitem, table, lowered), lambda: machine.risky(Failure(ValueError, True))
    )


def namespace_method(call: Call, namespace: Namespace, name: str) -> Value:
    frame, state = call.frame, call.frame.machine.state
    first = state.resolved(call.values[0]) if call.args else {}
    if name == "update" and isinstance(first, dict) and state.is_concrete(first):
        for key, value in {**first, **call.keywords}.items():
            attributes.set_attribute(frame, namespace.module, key, value, call.node)
        return None
    if name == "get" and isinstance(first, str):
        found = frame.machine.modules.lookup(namespace.module, first)
        return [*call.values, None][1] if found is UNBOUND else found
    if name in ("update", "setdefault"):
        names.blur_module(frame, namespace.module, call.node, f"globals().{name}()")
    return frame.machine.unknown()


_HANDLERS: dict[str, Callable[[Call], Value]] = {
    "os.getenv": lambda call: environ.call_method(
        call.frame, call.frame.machine.environ, "get", call.values, call.keywords
    ),
    "builtins.list": _copy(list),
    "builtins.tuple": _copy(tuple),
    "builtins.dict": _dict,
    "builtins.bool": lambda call: call.frame.machine.truth(*_take(call, 1)) if call.args else False,
    "builtins.len": _len,
    "builtins.callable": _callable,
    "builtins.pow": lambda call: call.frame.machine.apply(pure.power, *_take(call, 2)),
    "builtins.iter": _lazy(lambda call, iterables: Stream(iterables[0]) if len(call.args) == 1 else UNBOUND, most=1),
    "builtins.reversed": _lazy(lambda call, iterables: Stream(iterables[0][::-1]), most=1),
    "builtins.enumerate": _lazy(_enumerate, most=1),
    "builtins.zip": _lazy(_zip),
    "builtins.map": _lazy(_map, skip=1),
    "builtins.filter": _lazy(_filter, skip=1),
    "builtins.next": _next,
    "builtins.isinstance": _isinstance,
    "builtins.getattr": _getattr,
    "builtins.setattr": _setattr,
    "builtins.exec": _exec,
    "builtins.super": _super,
    **dict.fromkeys(("builtins.globals", "builtins.locals", "builtins.vars"), _namespace),
    **dict.fromkeys(("typing.cast", "typing_extensions.cast"), lambda call: _take(call, 2)[1]),
    **dict.fromkeys(("typing.get_args", "typing_extensions.get_args"), _get_args),
    **dict.fromkeys(("copy.copy", "copy.deepcopy"), _copied),
    "functools.partial": lambda call: Partial(call.values[0], call.args[1:], call.kwargs) if call.args else UNBOUND,
    "distutils.util.strtobool": _strtobool,
}
