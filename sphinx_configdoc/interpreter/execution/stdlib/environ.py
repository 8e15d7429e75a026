"""`os.environ`, whose contents are terms. The real environment is never consulted."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence

from ...values import operations
from ...values.objects import ANY_NAME, Environ, Frame, Scope
from ...values.queries import choose, leaves
from ...values.terms import UNBOUND, Apply, Choice, Failure, Symbol, Unknown, Value, Variable
from .. import containers
from . import Model

_KEYED_METHODS = ("get", "pop", "setdefault", "__contains__", "__getitem__", "__setitem__", "__delitem__")


def is_unset(text: Value) -> Value:
    """Tell whether a variable's text is None, or a term for that."""
    return Apply(operator.is_, (text, None)) if isinstance(text, Symbol) else text is None


def from_variable(name: str, convert: Callable[[Value], Value], fallback: Value) -> Value:
    """Return a term for `convert` of the variable's text where it is set, else the fallback."""
    text = Variable(name)
    return Choice(is_unset(text), fallback, convert(text))


def by_table(text: Value, table: Mapping[str, Value], otherwise: Value, any_case: bool = False) -> Value:
    """Return what the table gives for a variable's text, or `otherwise` for a text that it lacks."""
    key = Apply(operations.call_method, (text, "lower")) if any_case else text
    table = dict(table)
    return Choice(Apply(operations.contains, (key, table)), Apply(operator.getitem, (table, key)), otherwise)


def variable_text(frame: Frame, name: str) -> Value:
    """Return the text of a variable, or None, after whatever the code has done to the environment so far."""
    return call_method(frame, frame.machine.environ, "get", [name], {})


def missing_variable(name: str) -> Failure:
    """Return what reading a variable that has to be set gives where it is not."""
    return Failure(KeyError, missing=name)


def call_method(frame: Frame, environ: Environ, method: str, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    """Call a method of `os.environ`, or of a copy of it."""
    if method == "copy":
        return Environ(Scope(dict(environ.scope.names)))
    if method in ("update", "__ior__"):
        _update(frame, environ, args, kwargs)
        return None
    if method == "clear":
        for name in [*environ.scope.names, ANY_NAME]:
            frame.machine.assign(environ.scope, name, None)
        return None
    key = args[0] if args else kwargs.get("key", UNBOUND)
    second = args[1] if len(args) > 1 else kwargs.get("default", kwargs.get("value", UNBOUND))

    def give_up() -> Value:
        if method in operations.MUTATORS:
            invalidate(frame, environ)
        return frame.machine.unknown(*args, *kwargs.values())

    if method not in _KEYED_METHODS:
        return give_up()
    return frame.machine.with_known(
        str, key, lambda name: _call_with_name(frame, environ, method, name, second), give_up
    )


def merged(frame: Frame, left: Value, right: Value) -> Value:
    """Return `left | right`. Where one is the environment, that is a copy of it with the other's items."""
    under, over = map(frame.machine.resolved, (left, right))
    if isinstance(under, Environ):
        copy = call_method(frame, under, "copy", [], {})
        _update(frame, copy, [over], {})
        return copy
    if not isinstance(over, Environ):
        return containers.combine(frame, operator.or_, left, right)
    copy = call_method(frame, over, "copy", [], {})
    if not isinstance(under, dict) or not frame.machine.is_concrete(under):
        invalidate(frame, copy)
        return copy
    for name, value in under.items():
        call_method(frame, copy, "setdefault", [name, value], {})
    return copy


def invalidate(frame: Frame, environ: Environ, variables: Iterable[str] | None = None) -> None:
    """Make the variables unknown, or else all."""
    for name in dict.fromkeys([*environ.scope.names, ANY_NAME] if variables is None else sorted(variables)):
        old = environ.scope.names.get(name, UNBOUND)
        if not isinstance(old, Unknown):
            frame.machine.assign(environ.scope, name, Unknown((old,)))


def _update(frame: Frame, environ: Environ, args: Sequence[Value], kwargs: dict[str, Value]) -> None:
    def store(given: Value) -> None:
        pairs = list(given.items()) if isinstance(given, dict) else containers.items_of(frame, given)
        if pairs is None or not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs):
            invalidate(frame, environ)
            return
        for pair in pairs:
            call_method(frame, environ, "__setitem__", pair, {})

    frame.machine.with_known(object, args[0] if args else {}, store, lambda: invalidate(frame, environ))
    store(kwargs)


def _call_with_name(frame: Frame, environ: Environ, method: str, name: str, second: Value) -> Value:
    """Call a method for one variable. `second` is its default or new text, or `UNBOUND` if none is given."""
    machine = frame.machine
    text = _text(frame, environ, name)
    if method == "__contains__":
        return machine.apply(operator.not_, is_unset(text))
    if method == "__setitem__":
        machine.assign(environ.scope, name, machine.state.freeze(second))
        return None
    if second is UNBOUND and method != "get":
        result = machine.risky(_or_else(text, missing_variable(name)))
    else:
        result = text if second is UNBOUND else _or_else(text, second)
    if method in operations.MUTATORS:
        machine.assign(environ.scope, name, result if method == "setdefault" else None)
    return None if method == "__delitem__" else result


def _text(frame: Frame, environ: Environ, name: str) -> Value:
    incidental = bool(frame.function) and not frame.machine.modules.is_own_word(name, frame.module)

    def filled(value: Value, fallback: Value) -> Value:
        if isinstance(value, Choice) and any(leaf is UNBOUND or isinstance(leaf, Unknown) for leaf in leaves(value)):
            return Choice(value.test, filled(value.then, fallback), filled(value.otherwise, fallback), value.label)
        if isinstance(value, Unknown) and any(part is UNBOUND for part in value.inputs):
            return Unknown((*value.inputs, fallback))
        return fallback if value is UNBOUND else value

    written = environ.scope.names
    unwritten = filled(written.get(ANY_NAME, UNBOUND), Variable(name, incidental))
    return filled(written.get(name, UNBOUND), unwritten)


def _or_else(text: Value, fallback: Value) -> Value:
    if fallback is None:
        return text
    if isinstance(text, Symbol):
        return choose(is_unset(text), fallback, text)
    return fallback if text is None else text


MODELS: dict[str, Model] = {
    "os.getenv": lambda call: call_method(call.frame, call.frame.machine.environ, "get", call.values, call.keywords)
}
