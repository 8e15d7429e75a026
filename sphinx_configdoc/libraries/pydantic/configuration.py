"""A model's configuration, as it results from all its ancestors, and the names that it gives the fields."""

from __future__ import annotations

import re
from collections.abc import Callable

from sphinx_configdoc.interpreter import UNBOUND, Class, External, Function, Instance, OpaqueCall, Value, call_value
from sphinx_configdoc.loaders.python.context import Context

from ..shared.hooks import aside, call_hook
from ..shared.models import Field
from .types import Configuration, own_name

#: The decorators that make a function a validator.
DECORATORS = tuple(f"pydantic*.{verb}validator" for verb in ("", "field_", "model_", "root_"))
#: The keys that matter here, of those that `BaseSettings` of version 2 sets. A later base brings them all back.
_OF_SETTINGS: Configuration = {
    "validate_default": True,
    "case_sensitive": False,
    "env_prefix": "",
    "env_prefix_target": "variable",
    "nested_model_default_partial_update": False,
    "env_ignore_empty": False,
    "env_nested_delimiter": None,
    "env_nested_max_split": None,
    "env_parse_none_str": None,
    "env_parse_enums": None,
    "enable_decoding": True,
}
#: What version 2 calls the keys of version 1.
_RENAMED = {
    "validate_all": "validate_default",
    "allow_population_by_field_name": "populate_by_name",
    "anystr_lower": "str_to_lower",
    "anystr_upper": "str_to_upper",
    "anystr_strip_whitespace": "str_strip_whitespace",
    "min_anystr_length": "str_min_length",
    "max_anystr_length": "str_max_length",
}


def is_model(cls: Class) -> bool:
    """Return whether the class descends from one of pydantic's, and is no mere mixin."""
    return any(name.startswith("pydantic") for name in cls.external_bases)


def configuration_of(context: Context, cls: Value) -> Configuration | None:
    """Return version 2's configuration: each base's in turn, then the class's own. None if it is unknown."""
    if not isinstance(cls, Class):
        return _OF_SETTINGS if isinstance(cls, External) and cls.name.endswith(".BaseSettings") else {}
    if not is_model(cls):
        return as_dict(context, cls.find("model_config"))
    own = _of_inner_class(context, cls), as_dict(context, cls.scope.names.get("model_config", UNBOUND))
    merged: Configuration = {}
    for layer in (*(configuration_of(context, base) for base in cls.bases), *own, settled(context, cls.keywords)):
        if layer is None:
            return None
        merged |= layer
    return merged | {"fields": {}}  # version 2 ignores them


def configuration_of_version_1(context: Context, cls: Class) -> Configuration | None:
    """Return version 1's configuration, from inner `Config` classes that inherit as their models do."""
    merged: Configuration = {"validate_all": any(name.endswith(".BaseSettings") for name in cls.external_bases)}
    fields: dict[str, Value] = {}
    for ancestor in filter(is_model, reversed(cls.readable_lineage)):
        own = _of_inner_class(context, ancestor)
        if own is None or not isinstance(own.get("fields", {}), dict):
            return None
        merged |= own | settled(context, ancestor.keywords)
        fields |= own.get("fields", {})
    kept = {key: value for key, value in merged.items() if key not in _RENAMED.values()}
    return {_RENAMED.get(key, key): value for key, value in kept.items()} | {"fields": fields}


def _of_inner_class(context: Context, cls: Class) -> Configuration | None:
    inner = context.machine.resolved(cls.scope.names.get("Config", UNBOUND))
    if not isinstance(inner, Class):
        return {} if inner is UNBOUND else None
    merged: Configuration = {}
    for ancestor in reversed(inner.lineage):
        if isinstance(ancestor, Class):
            merged |= ancestor.scope.names
        elif not isinstance(ancestor, External) or not context.is_understood(ancestor.name):
            return None
    return settled(context, merged)


def as_dict(context: Context, given: Value) -> Configuration | None:
    """Return the keys of a `ConfigDict`, of an instance of a subclass, or of a plain dict."""
    given = {} if given is UNBOUND else context.machine.resolved(given)
    if isinstance(given, Instance) and any(base.endswith("ConfigDict") for base in given.of.external_bases):
        given = given.keywords and {key: argument.value for key, argument in given.keywords.items()}
    elif not context.machine.is_concrete(given):
        given = context.machine.settle(given)
    return settled(context, given) if isinstance(given, dict) and "**" not in given else None


def settled(context: Context, given: Configuration) -> Configuration:
    """Return the values with no variable set. An `AliasGenerator` is kept as the object that it is."""
    machine = context.machine
    return {
        key: machine.resolved(value) if key == "alias_generator" else machine.settle(value)
        for key, value in given.items()
    }


_WORDS = re.compile(r"[A-Za-z0-9]+(_[A-Za-z0-9]+)*")
_WORD_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[a-z])(?=[0-9])|(?<=[A-Z])(?=[A-Z][a-z])")


def _pascal(name: str) -> str | None:
    return name.title().replace("_", "") if _WORDS.fullmatch(name) else None


def _camel(name: str) -> str | None:
    if name.isascii() and name.isalnum() and name[0].islower() and not re.search("[0-9][a-z]", name):
        return name
    pascal = _pascal(name)
    return pascal and pascal[0].lower() + pascal[1:]


def _snake(name: str) -> str | None:
    return _WORD_BOUNDARY.sub("_", name).lower() if _WORDS.fullmatch(name) else None


#: pydantic's own alias generators, for names made of plain words. Each gives None for any other.
GENERATORS: dict[str, Callable[[str], str | None]] = {"to_pascal": _pascal, "to_camel": _camel, "to_snake": _snake}


def names_of(context: Context, field: Field, config: Configuration) -> tuple[list[str], list[str]] | None:
    """Return the field's aliases in the order in which they count, and its own name if that does. None if unknown."""
    alias = None if config.get("validate_by_alias") is False else _alias_of(context, field, config)
    if alias is None:
        return [], [field.name]
    aliases = _names_in(context, alias)
    by_name = config.get("validate_by_name")
    takes_name = config.get("populate_by_name") if by_name is None else by_name
    return None if aliases is None else (aliases, [field.name] if takes_name is True else [])


def configured(field: Field, config: Configuration, key: str) -> Value:
    """Return what `Config.fields` of version 1 says of a field under the key, or None."""
    fields = config.get("fields")
    given = fields.get(field.name) if isinstance(fields, dict) else None
    return (given if isinstance(given, dict) else {"alias": given}).get(key)


def _alias_of(context: Context, field: Field, config: Configuration) -> Value:
    if field.argument("**") is not None:
        return UNBOUND
    stated = field.argument("validation_alias"), field.argument("alias"), configured(field, config, "alias")
    alias = next((value for value in stated if value is not None), None)
    generator = config.get("alias_generator")
    if isinstance(generator, OpaqueCall) and own_name(generator) == "AliasGenerator":
        given = dict(zip(("alias", "validation_alias"), generator.args, strict=False)) | generator.kwargs
        generator = given.get("validation_alias") or given.get("alias")
    if generator is None or (alias is not None and field.argument("alias_priority") != 1):
        return alias
    if isinstance(generator, Function) and generator.binding == "classmethod":
        return aside(context, lambda: call_hook(generator, generator.owner, field.name))
    return aside(context, lambda: call_value(field.candidate.frame, generator, field.name))


def _names_in(context: Context, alias: Value) -> list[str] | None:
    match own_name(alias), alias:
        case "AliasPath", OpaqueCall(args=steps):  # with more steps, the value stands somewhere inside JSON
            return _names_in(context, steps[0]) if len(steps) == 1 else []
        case "AliasChoices", OpaqueCall(args=choices):
            found = [_names_in(context, choice) for choice in choices]
            return None if None in found else [name for names in found for name in names or ()]
    text = context.machine.settle(alias)
    return [text] if isinstance(text, str) else None
