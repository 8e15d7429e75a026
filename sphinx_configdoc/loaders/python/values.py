"""The value that a draft has in each environment, and the expression that shows it."""

from __future__ import annotations

import ast

from ...evaluate import (
    UNBOUND,
    Argument,
    Frame,
    Function,
    Instance,
    Thing,
    Unknown,
    Value,
    call_value,
    get_attribute,
    is_sentinel,
    variables_in,
)
from ...source.syntax import dotted
from . import facts
from .declarations import Declaration
from .drafts import Draft

#: How an option object hands out its value.
_GETTERS = ("get", "get_value", "value", "read", "__call__", "_value", "default", "_default")
_PARSED_FROM_TEXT = ("bool", "int", "float", "list")


def value_of(draft: Draft) -> Value:
    """The draft's value, before the variables that its class reads; `UNBOUND` if the option is required."""
    declaration = draft.declaration
    if declaration is None or declaration.returns_value or draft.settled_elsewhere:
        return draft.value
    default = _declared_default(declaration)
    got = from_getter(declaration)
    if got is not UNBOUND:
        if default is UNBOUND or not isinstance(draft.frame.machine.settle(got), Unknown):
            return got
        declaration.variables = variables_in(got)
    return declaration.factory.value(declaration, default)


def from_getter(declaration: Declaration) -> Value:
    """What the option object's own accessor returns, if that depends on the environment."""
    instance, frame = declaration.instance, declaration.call.frame
    if instance is None:
        return UNBOUND
    for name in _GETTERS:
        if name in instance.scope.names or instance.of.find(name) is not UNBOUND:
            with frame.machine.state.trial():
                value = frame.machine.attempt(_ask, frame, instance, name)
            if variables_in(value):
                return value
    return UNBOUND


def _ask(frame: Frame, instance: Instance, name: str) -> Value:
    found = get_attribute(frame, instance, name)
    method = instance.of.find(name)
    if isinstance(method, Function) and method.binding != "property":
        found = call_value(frame, found)
    return frame.machine.state.freeze(found)


def _declared_default(declaration: Declaration) -> Value:
    given = _given_default(declaration)
    is_required = declaration.value_of(facts.REQUIRED) is True
    if given is UNBOUND:
        return UNBOUND if is_required else _fallback(declaration)
    if given is ... or (given is None and is_required):
        return UNBOUND
    return _as_the_library_takes_it(declaration, given)


def _given_default(declaration: Declaration) -> Value:
    frame = declaration.call.frame
    if declaration.inner_default is not UNBOUND:
        return declaration.inner_default
    if default := declaration.facts.get(facts.DEFAULT):
        return frame.machine.state.resolved(default.value)
    factory = declaration.facts.get(facts.DEFAULT_FACTORY)
    if factory and factory.value is not None:
        return frame.machine.attempt(call_value, frame, factory.value)
    return UNBOUND


def _fallback(declaration: Declaration) -> Value:
    value = declaration.factory.fallback
    stands_for_nothing = isinstance(value, Thing) or is_sentinel(value) or value is ...
    if declaration.guessed and stands_for_nothing:
        return UNBOUND
    return value


def _as_the_library_takes_it(declaration: Declaration, value: Value) -> Value:
    frame = declaration.call.frame
    machine = frame.machine
    if isinstance(value, Function) and (declaration.factory.calls_default or declaration.guessed):
        return Unknown()
    if declaration.factory.type in _PARSED_FROM_TEXT and isinstance(machine.settle(value), str):
        return Unknown((machine.state.freeze(value),))
    if converter := declaration.facts.get(facts.CONVERTER):
        return machine.attempt(call_value, frame, converter.value, value)
    return value


def expression_of(draft: Draft) -> str | None:
    """The source text that gives the default."""
    declaration = draft.declaration
    if declaration is None or declaration.returns_value:
        return draft.expression
    if default := declaration.facts.get(facts.DEFAULT):
        return None if default.value is ... else default.text
    if factory := declaration.facts.get(facts.DEFAULT_FACTORY):
        return _call_of(factory)
    return None


def _call_of(factory: Argument) -> str | None:
    if factory.node is None or factory.frame is None or factory.value is None:
        return None
    if isinstance(factory.node, ast.Lambda):
        return factory.frame.source.segment(factory.node.body)
    return f"{factory.text}()" if dotted(factory.node) else f"({factory.text})()"
