"""The value that a draft has in each environment."""

from __future__ import annotations

import ast

from ..evaluate import (
    UNBOUND,
    Function,
    Instance,
    Thing,
    Unknown,
    Value,
    call_value,
    from_variable,
    get_attribute,
    is_sentinel,
    variables_in,
)
from ..source.syntax import dotted
from .declarations import Declaration
from .drafts import Draft
from .readers import by_table

#: How an option object hands out its value.
_GETTERS = ("get", "get_value", "value", "read", "__call__", "_value", "default", "_default")
_PARSED_FROM_TEXT = ("bool", "int", "float", "list")


def names_in(declaration: Declaration, key: str) -> list[str]:
    value = declaration.value_of(key)
    names = value if isinstance(value, list | tuple) else [value]
    return [name for name in names if isinstance(name, str) and name]


def from_getter(declaration: Declaration) -> Value:
    """What the option object's own accessor returns, if that depends on the environment."""
    instance, frame = declaration.instance, declaration.call.frame

    def ask(owner: Instance, name: str) -> Value:
        found = get_attribute(frame, owner, name)
        method = owner.of.find(name)
        is_method = isinstance(method, Function) and method.binding != "property"
        return frame.machine.state.freeze(call_value(frame, found) if is_method else found)

    for name in _GETTERS if instance else ():
        if instance and (name in instance.scope.names or instance.of.find(name) is not UNBOUND):
            with frame.machine.state.trial():
                value = frame.machine.attempt(ask, instance, name)
            if variables_in(value):
                return value
    return UNBOUND


def declared_default(declaration: Declaration) -> Value:
    """The default that the call declares; `UNBOUND` if the option is required."""
    frame, facts = declaration.call.frame, declaration.facts
    machine = frame.machine
    if declaration.inner_default is not UNBOUND:
        value = declaration.inner_default
    elif "default" in facts:
        value = machine.state.resolved(facts["default"].value)
    elif "default_factory" in facts and facts["default_factory"].value is not None:
        value = machine.attempt(lambda: call_value(frame, facts["default_factory"].value))
    else:
        value = UNBOUND if declaration.value_of("required") is True else declaration.factory.fallback
        if declaration.inferred and (isinstance(value, Thing) or is_sentinel(value) or value is ...):
            return UNBOUND
        return value
    if value is ... or (value is None and declaration.value_of("required") is True):
        return UNBOUND
    if isinstance(value, Function) and (declaration.factory.calls_default or declaration.inferred):
        return Unknown()
    if declaration.factory.type in _PARSED_FROM_TEXT and isinstance(machine.settle(value), str):
        return Unknown((machine.state.freeze(value),))
    if "converter" in facts:
        return machine.attempt(lambda: call_value(frame, facts["converter"].value, value))
    return value


def value_of(draft: Draft) -> Value:
    declaration = draft.declaration
    if declaration is None or declaration.returns_value or draft.settled_elsewhere:
        return draft.value
    machine = draft.frame.machine
    value = declared_default(declaration)
    if (got := from_getter(declaration)) is not UNBOUND:
        if value is UNBOUND or not isinstance(machine.settle(got), Unknown):
            return got
        declaration.variables = variables_in(got)
    if (texts := declaration.factory.texts) and value is not UNBOUND:
        for name in reversed([*names_in(declaration, "forcing_env"), *names_in(declaration, "env")]):
            value = from_variable(name, lambda text: by_table(text, texts, text), value)
    return value


def expression_of(draft: Draft) -> str | None:
    declaration = draft.declaration
    if declaration is None or declaration.returns_value:
        return draft.expression
    if default := declaration.facts.get("default"):
        return None if default.value is ... else default.text
    factory = declaration.facts.get("default_factory")
    if factory is None or factory.node is None or factory.frame is None or factory.value is None:
        return None
    if isinstance(factory.node, ast.Lambda):
        return factory.frame.source.segment(factory.node.body)
    return f"{factory.text}()" if dotted(factory.node) else f"({factory.text})()"
