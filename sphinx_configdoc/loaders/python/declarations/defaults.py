"""The value that a candidate has in each environment."""

import re
from dataclasses import replace

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Class,
    Frame,
    Function,
    Import,
    Instance,
    Object,
    Unknown,
    Value,
    call_value,
    get_attribute,
    is_sentinel,
    literal,
    variables_in,
)

from ..candidate import Candidate
from . import facts
from .arguments import Position, Signature
from .declaration import Declaration

#: How an option object hands out its value.
_GETTERS = ("get", "get_value", "value", "read", "__call__", "__get__", "_value", "default", "_default")
_HOLDS_DEFAULT = (*facts.DEFAULT.parameters, "_default", "_default_value")
_PARSED_FROM_TEXT = ("bool", "int", "float", "list")
_NAMES_THE_ENVIRONMENT = re.compile(r"(?:^|_)env(?:$|_|var|iron)|Env(?:$|[A-Z_]|iron)")
_CAPITALS = re.compile(r"[A-Z][A-Z0-9_]+")


def evaluated(candidate: Candidate) -> Candidate:
    """Return the candidate with the value that its declaration gives, and with the variables that this reads."""
    result = candidate.frame.machine.attempt(_evaluated, candidate)
    return result if isinstance(result, Candidate) else replace(candidate, value=result, is_evaluated=True)


def value_of(candidate: Candidate) -> Value:
    """Return the candidate's value in every environment, or `UNBOUND` if the option is required."""
    return _evaluated(candidate).value


def _evaluated(candidate: Candidate) -> Candidate:
    declaration = candidate.declaration
    if declaration is None or declaration.returns_value or candidate.settled_elsewhere or candidate.is_evaluated:
        return candidate
    default = declared_default(declaration)
    got = from_getter(declaration)
    if got is not UNBOUND:
        settle = candidate.frame.machine.settle
        if default is UNBOUND or not isinstance(settle(got), Unknown) or isinstance(settle(default), Unknown):
            return replace(candidate, value=got, is_evaluated=True)
        declaration = replace(declaration, variables=variables_in(got))
    elif variable := _own_variable(declaration):
        declaration = replace(declaration, variables=[variable])
    value = declaration.factory.value(declaration, default)
    return replace(candidate, value=value, declaration=declaration, is_evaluated=True)


def from_getter(declaration: Declaration) -> Value:
    """Return what the option object's own accessor returns, if that depends on the environment."""
    instance, frame = declaration.instance, declaration.call.frame
    if instance is None:
        return UNBOUND
    for name in _GETTERS:
        if name in instance.scope.names or instance.of.find(name) is not UNBOUND:
            value = frame.machine.undone(_ask, frame, instance, name, declaration.owner)
            if variables_in(value):
                return value
    return UNBOUND


def _ask(frame: Frame, instance: Instance, name: str, owner: Class | None) -> Value:
    found = get_attribute(frame, instance, name)
    method = instance.of.find(name)
    if name == "__get__":
        return call_value(frame, found, Instance(owner) if owner else Unknown(), owner or Unknown())
    return call_value(frame, found) if isinstance(method, Function) and method.binding != "property" else found


def first_capitals(declaration: Declaration) -> str | None:
    """Return the call's first argument, if it is spelled like a variable and is not the default."""
    first = next(iter(declaration.call.args), None)
    if first is None or first is declaration.facts.get(facts.DEFAULT) or not isinstance(first.value, str):
        return None
    return first.value if _CAPITALS.fullmatch(first.value) else None


def _own_variable(declaration: Declaration) -> str | None:
    """Return the variable whose name the object keeps, or the first argument of a class such as `env_flag`."""
    if declaration.instance is None or not declaration.inferred:
        return None
    kept = [declaration.first_state.get(prefix + name) for name in facts.ENV.parameters for prefix in ("", "_")]
    classes = [ancestor.node.name for ancestor in declaration.instance.of.readable_lineage]
    if facts.ENV not in declaration.facts and any(map(_NAMES_THE_ENVIRONMENT.search, classes)):
        kept.append(first_capitals(declaration))
    return next((name for name in kept if isinstance(name, str) and _CAPITALS.fullmatch(name)), None)


def fallback_of(signature: Signature | None, position: Position | None) -> Value:
    """Return the callee's own default for the default. A marker there does not show that a value is required."""
    if signature is None:
        return Unknown()
    usual = next((name for name in signature.parameters if name in facts.DEFAULT.parameters), None)
    parameter = signature.parameter_at(position) if isinstance(position, int) else position or usual
    value = signature.defaults.get(str(parameter), UNBOUND)
    return Unknown() if _is_marker(value) else value


def _is_marker(value: Value) -> bool:
    """Return whether the value may only stand for "not given"."""
    return isinstance(value, Object | Import) or is_sentinel(value) or value is ...


def stored_default(instance: Instance) -> Value:
    """Return what an object keeps as its default, or `UNBOUND`."""
    names = instance.scope.names
    return next((names[name] for name in _HOLDS_DEFAULT if names.get(name, UNBOUND) is not UNBOUND), UNBOUND)


def declared_default(declaration: Declaration) -> Value:
    """Return the default, before any variable; `UNBOUND` if the option is required."""
    given = _given_default(declaration)
    is_required = declaration.value_of(facts.REQUIRED) is True
    if declaration.inferred and declaration.inner_default is UNBOUND:
        given = _as_stored(declaration, given)
    if given is UNBOUND:
        return UNBOUND if is_required else declaration.factory.fallback
    if is_required and (given is None or _is_marker(given)):
        return UNBOUND
    if given is ...:
        return Unknown() if declaration.inferred else UNBOUND
    return _as_the_library_takes_it(declaration, given)


def _given_default(declaration: Declaration) -> Value:
    frame = declaration.call.frame
    if declaration.inner_default is not UNBOUND:
        return declaration.inner_default
    if default := declaration.facts.get(facts.DEFAULT):
        return _unless_changed(frame, declaration.arguments.as_given(default), default.value)
    factory = declaration.facts.get(facts.DEFAULT_FACTORY)
    if factory and factory.value is not None:
        return frame.machine.attempt(call_value, frame, factory.value)
    return UNBOUND


def _unless_changed(frame: Frame, before: Value, now: Value) -> Value:
    """Return a default as it was given. One that has changed since is unknown: the callee may have kept a copy."""
    if before is now:
        return frame.machine.resolved(now)
    text = literal(frame.machine.settle(now))
    return before if text is None or text == literal(frame.machine.settle(before)) else Unknown()


def _as_stored(declaration: Declaration, given: Value) -> Value:
    """Return the default as the object's constructor left it, where that was followed."""
    if declaration.instance is None or facts.DEFAULT_FACTORY in declaration.facts:
        return given
    frame = declaration.call.frame
    stored = frame.machine.freeze(stored_default(declaration.instance))
    if _is_marker(stored):
        return given
    if not isinstance(stored, Unknown):
        return stored
    first = declaration.first_state
    return next((first[name] for name in _HOLDS_DEFAULT if name in first), stored if given is UNBOUND else given)


def _as_the_library_takes_it(declaration: Declaration, value: Value) -> Value:
    frame = declaration.call.frame
    machine = frame.machine
    if isinstance(value, Function) and (declaration.factory.calls_default or declaration.inferred):
        return Unknown()
    if declaration.factory.type in _PARSED_FROM_TEXT and isinstance(machine.settle(value), str):
        return Unknown((machine.freeze(value),))
    if converter := declaration.facts.get(facts.CONVERTER):
        return machine.attempt(call_value, frame, converter.value, value)
    return value
