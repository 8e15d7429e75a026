"""What a validator that gets all the values as one dict does to the defaults."""

from __future__ import annotations

import ast

from sphinx_configdoc.interpreter import UNBOUND, Failure, Function, Unknown, Value, leaves, parameters_of
from sphinx_configdoc.source.syntax import dotted, string_of

from ..shared.models import Field, ModelReader, aside, warn_of_hook, weigh
from .validators import Validator

_LOOPS = (ast.For, ast.While, ast.comprehension)


def apply_to_dict(reader: ModelReader, validator: Validator, fields: list[Field]) -> None:
    """Unsettle each default that the validator changes, or may change."""
    given = _input(fields, sees_defaults=validator.mode == "after")
    outcomes = _outcomes(reader, validator, given)
    words = _words_in(validator.function)
    for field in fields:
        is_named = words is None or not words.isdisjoint((field.name, *field.keywords))
        field.hooked |= is_named
        for outcome in outcomes:
            _take(reader, field, outcome, given)
        if is_named and not outcomes:
            field.default = Unknown((field.default,))
    if not outcomes and words is None and isinstance(validator.function, Function):
        warn_of_hook(reader, validator.function)


def _outcomes(reader: ModelReader, validator: Validator, given: dict[str, Value]) -> list[dict[str, Value]]:
    """The dicts that the validator may return; none if it cannot be followed."""
    if validator.mode not in ("before", "after"):
        return []
    context = reader.context
    result = aside(context, lambda: validator.run(reader.cls, context.machine.freeze(given)))
    outcomes = [leaf for leaf in leaves(result) if not isinstance(leaf, Failure)]
    return outcomes if all(isinstance(outcome, dict) for outcome in outcomes) else []


def _input(fields: list[Field], sees_defaults: bool) -> dict[str, Value]:
    if sees_defaults:
        return {field.name: Unknown() if field.default is UNBOUND else field.default for field in fields}
    return {field.keywords[0]: field.given.value for field in fields if field.given and field.keywords}


def _take(reader: ModelReader, field: Field, outcome: dict[str, Value], given: dict[str, Value]) -> None:
    for result in [outcome[key] for key in dict.fromkeys((field.name, *field.keywords)) if key in outcome]:
        if field.default is UNBOUND and field.name not in given:
            field.default = Unknown((result,))  # the validator fills it in
        elif not any(result is value for value in (field.default, given.get(field.name, UNBOUND))):
            weigh(reader.context, field, result, may_write=field.hooked)


def _words_in(function: Value) -> set[str] | None:
    """The keys that the function spells out; None if it may also reach others."""
    if not isinstance(function, Function):
        return None
    parameters = {parameter.arg for parameter in parameters_of(function)} - {"cls"}
    words = set()
    for node in ast.walk(function.node):
        if isinstance(node, _LOOPS) or _merges_or_passes_on(node, parameters):
            return None
        words.add(node.arg if isinstance(node, ast.keyword) else string_of(node))
    return set(filter(None, words))


def _merges_or_passes_on(node: ast.AST, parameters: set[str]) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(attr="update"), args=[argument]):
            return not isinstance(argument, ast.Dict)
        case ast.Call():
            is_harmless = dotted(node.func) in ("isinstance", "dict", "len", *parameters)
            arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
            return not is_harmless and any(dotted(argument) in parameters for argument in arguments)
        case ast.Dict():
            return any(
                key is None and dotted(item) not in parameters for key, item in zip(node.keys, node.values, strict=True)
            )
        case ast.Subscript(ctx=ast.Store()):
            return string_of(node.slice) is None
        case ast.Return(value=ast.Call() as call):
            return dotted(call.func) not in parameters
    return isinstance(node, ast.BitOr)
