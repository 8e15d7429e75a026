"""The value that a library returns for an environment variable."""

from __future__ import annotations

from collections.abc import Mapping

from ..evaluate import (
    UNBOUND,
    Apply,
    Argument,
    Call,
    Choice,
    External,
    Failure,
    Frame,
    Made,
    Unknown,
    Value,
    by_table,
    is_unset,
    missing_variable,
    unknown_call,
    variable_text,
)
from ..source.syntax import last_part
from .declarations import pick
from .factories import Reader

_CONVERTERS: dict[str, type] = {"int": int, "float": float, "str": str}
_LITERAL_CASTS = ("bool", "int", "float", "str", "list", "tuple", "dict")


def converted(text: Value, type_name: str | None, booleans: Mapping[str, bool], any_case: bool, strict: bool) -> Value:
    if type_name == "bool":
        return by_table(text, booleans, Failure(ValueError) if strict else Unknown((text,)), any_case)
    if type_name in _CONVERTERS:
        return Apply(_CONVERTERS[type_name], (text,))
    return Unknown((text,))


def read_variable(call: Call, reader: Reader, method: str, source: Value, prefix: str) -> tuple[Value, str | None]:
    """The call's value and its type."""
    frame, machine = call.frame, call.frame.machine
    facts = pick(call, reader.places)
    settings = source.kwargs if isinstance(source, Made) else {}
    name = machine.settle(facts["name"].value) if "name" in facts else None
    own_prefix = machine.settle(settings.get("prefix") or "")
    if not isinstance(name, str) or not isinstance(own_prefix, str):
        return unknown_call(call, may_change=False), None
    name = own_prefix + prefix + name
    cast = machine.state.resolved(facts["type"].value) if "type" in facts else None
    default = machine.state.resolved(facts.get("default", Argument(UNBOUND)).value)
    scheme = settings.get(name)
    if scheme is not None:  # django-environ's Env(DEBUG=(bool, False))
        declared = scheme if isinstance(scheme, tuple) and len(scheme) == 2 else (scheme, UNBOUND)
        cast, default = cast or declared[0], declared[1] if default is UNBOUND else default
    type_name: str | None = method
    if method in ("__call__", "config", "get", "env", "get_value"):
        type_name = last_part(cast.name) if isinstance(cast, External) else None if cast is None else "?"
        if cast is None and reader.casts_like_default and default is not None and default is not UNBOUND:
            type_name = type(default).__name__

    def convert(text: Value) -> Value:
        return converted(text, type_name or "str", reader.booleans, reader.any_case, reader.strict)

    fallback = missing_variable(name) if default is UNBOUND else _fallback(frame, reader, default, type_name)
    if fallback is UNBOUND:
        fallback = convert(Apply(str, (default,)) if type_name == "bool" else machine.state.freeze(default))
    value = variable_text(frame, name)
    result = Choice(is_unset(value), fallback, convert(value))
    return machine.risky(result), type_name if type_name in _LITERAL_CASTS else None


def _fallback(frame: Frame, reader: Reader, default: Value, type_name: str | None) -> Value:
    """The value for an unset variable; `UNBOUND` if it is the converted default."""
    if type_name is None:
        return default
    if reader.casts_default:
        return UNBOUND
    usual = frame.machine.settle(default)
    # Whether a text is parsed like the variable's differs between libraries and their versions.
    is_kept = usual is None or type_name == "str" or (type_name in _LITERAL_CASTS and not isinstance(usual, str))
    return default if is_kept else frame.machine.unknown(default)
