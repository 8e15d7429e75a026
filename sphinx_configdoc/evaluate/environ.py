"""`os.environ`, whose contents are terms. The real environment is never consulted."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence

from . import pure
from .objects import Environ, Frame, Scope
from .terms import UNBOUND, Apply, Choice, Failure, Symbol, Value, Variable, choose


def is_unset(text: Value) -> Value:
    return Apply(operator.is_, (text, None)) if isinstance(text, Symbol) else text is None


def from_variable(name: str, convert: Callable[[Value], Value], fallback: Value) -> Value:
    """`convert` of the variable's text where it is set, else the fallback."""
    text = Variable(name)
    return Choice(is_unset(text), fallback, convert(text))


def by_table(text: Value, table: Mapping[str, Value], otherwise: Value, any_case: bool = False) -> Value:
    """What the table gives for a variable's text, or `otherwise` for a text that it lacks."""
    key = Apply(pure.call_method, (text, "lower")) if any_case else text
    return Choice(Apply(pure.contains, (key, dict(table))), Apply(operator.getitem, (dict(table), key)), otherwise)


def variable_text(frame: Frame, name: str) -> Value:
    """The text of a variable, or None, after whatever the code has done to the environment so far."""
    return call_method(frame, frame.machine.environ, "get", [name], {})


def missing_variable(name: str) -> Failure:
    return Failure(KeyError, missing=name)


def _text(frame: Frame, environ: Environ, name: str) -> Value:
    incidental = bool(frame.function) and not frame.machine.modules.is_own_word(name, frame.module)

    def filled(value: Value) -> Value:
        if isinstance(value, Choice):
            return Choice(value.test, filled(value.then), filled(value.otherwise), value.label)
        return Variable(name, incidental) if value is UNBOUND else value

    return filled(environ.scope.names.get(name, UNBOUND))


def _or_else(text: Value, fallback: Value) -> Value:
    if fallback is None:
        return text
    unset = is_unset(text)
    return choose(unset, fallback, text) if isinstance(unset, Symbol) else fallback if unset else text


def call_method(frame: Frame, environ: Environ, method: str, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    machine = frame.machine
    if method == "copy":
        return Environ(Scope(dict(environ.scope.names)))
    if method == "update":
        given = machine.state.resolved(args[0]) if args else {}
        if isinstance(given, dict) and machine.state.is_concrete(given):
            for key, value in {**given, **kwargs}.items():
                call_method(frame, environ, "__setitem__", [key, value], {})
        return None
    key = args[0] if args else kwargs.get("key", UNBOUND)
    second = args[1] if len(args) > 1 else kwargs.get("default", kwargs.get("value", UNBOUND))

    def give_up() -> Value:
        return machine.unknown(*args, *kwargs.values())

    def act(name: Value) -> Value:
        if not isinstance(name, str):
            return give_up()
        text = _text(frame, environ, name)
        if method in ("__setitem__", "__delitem__"):
            machine.state.assign(environ.scope, name, second if method == "__setitem__" else None)
            return None
        if method == "__contains__":
            return machine.apply(operator.not_, is_unset(text))
        if method not in ("get", "__getitem__", "setdefault", "pop"):
            return give_up()
        if second is UNBOUND and method != "get":
            result = machine.risky(_or_else(text, missing_variable(name)))
        else:
            result = _or_else(text, None if second is UNBOUND else second)
        if method in ("setdefault", "pop"):
            machine.state.assign(environ.scope, name, result if method == "setdefault" else None)
        return result

    return machine.with_concrete(key, act, give_up)
