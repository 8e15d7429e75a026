"""A model's configuration, as it results from all its ancestors, and the names that it gives the fields."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Call,
    Class,
    External,
    Function,
    Instance,
    OpaqueCall,
    Value,
    call_value,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context

from ..shared.hooks import aside, call_hook
from .types import Configuration, own_name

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


def configuration_of(context: Context, cls: Class) -> Configuration | None:
    """Return version 2's configuration: each base's in turn, then the class's own. None if it is unknown."""
    merged: Configuration = {}
    for base in cls.bases:
        inherited = _of_base(context, base)
        if inherited is None:
            return None
        merged |= inherited
    own = as_dict(context, cls.scope.names.get("model_config", {}))
    legacy = _of_inner_class(context, cls)
    if own is None or legacy is None:
        return None
    legacy.pop("fields", None)  # version 2 ignores it
    return merged | settled(context, legacy | own | cls.keywords)


def _of_base(context: Context, base: Value) -> Configuration | None:
    if isinstance(base, External) and base.name.endswith(".BaseSettings"):
        return _OF_SETTINGS
    if not isinstance(base, Class):
        return {}
    if any(name.startswith("pydantic") for name in base.external_bases):
        return configuration_of(context, base)
    given = base.find("model_config")
    found = as_dict(context, {} if given is UNBOUND else given)
    return found and settled(context, found)


def configuration_of_version_1(context: Context, cls: Class) -> Configuration | None:
    """Return version 1's configuration, from inner `Config` classes that inherit as their models do."""
    merged: Configuration = {"validate_all": any(name.endswith(".BaseSettings") for name in cls.external_bases)}
    fields: dict[str, Value] = {}
    for ancestor in reversed(cls.readable_lineage):
        is_model = any(name.startswith("pydantic.") for name in ancestor.external_bases)
        own = _of_inner_class(context, ancestor) if is_model else {}
        if own is None:
            return None
        merged |= settled(context, own | ancestor.keywords)
        if not isinstance(merged.get("fields", {}), dict):
            return None
        fields |= merged.get("fields", {})
    kept = {key: value for key, value in merged.items() if key not in _RENAMED.values()}
    return {_RENAMED.get(key, key): value for key, value in kept.items()} | {"fields": fields}


def _of_inner_class(context: Context, cls: Class) -> Configuration | None:
    inner = context.machine.resolved(cls.scope.names.get("Config", UNBOUND))
    if inner is UNBOUND:
        return {}
    if not isinstance(inner, Class):
        return None
    merged: Configuration = {}
    for ancestor in reversed(inner.lineage):
        if isinstance(ancestor, Class):
            merged |= ancestor.scope.names
        elif not isinstance(ancestor, External) or not context.is_understood(ancestor.name):
            return None
    return merged


def as_dict(context: Context, given: Value) -> Configuration | None:
    """Return the keys of a `ConfigDict`, of an instance of a subclass, or of a plain dict."""
    given = context.machine.resolved(given)
    if isinstance(given, Instance) and any(base.endswith("ConfigDict") for base in given.of.external_bases):
        if given.keywords is None or "**" in given.keywords:
            return None
        return {key: argument.value for key, argument in given.keywords.items()}
    if not isinstance(given, dict) or not context.machine.is_concrete(given):
        given = context.machine.settle(given)
    return given if isinstance(given, dict) else None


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


@dataclass
class Names:
    """The names of one field, in the order in which they count."""

    aliases: list[str] = field(default_factory=list)
    #: The field's own name, if that counts.
    plain: list[str] = field(default_factory=list)


def names_of(context: Context, name: str, candidate: Candidate, config: Configuration) -> Names | None:
    """Return the field's names; None if they cannot be known."""
    if config.get("validate_by_alias") is False:
        return Names(plain=[name])
    alias = _alias_of(context, name, candidate, config)
    if alias is None:
        return Names(plain=[name])
    aliases = _names_in(context, alias)
    if aliases is None:
        return None
    by_name = config.get("validate_by_name")
    if by_name is None:
        by_name = config.get("populate_by_name")
    return Names(aliases, [name] if by_name is True else [])


def argument_of(context: Context, candidate: Candidate, keyword: str) -> Value:
    """Return what the field's call gives for the keyword; None if it gives nothing."""
    argument = candidate.declaration.arguments.others.get(keyword) if candidate.declaration else None
    return context.machine.resolved(argument.value) if argument else None


def configured(name: str, config: Configuration) -> dict[str, Value]:
    """Return what `Config.fields` of version 1 says of a field."""
    fields = config.get("fields")
    given = fields.get(name, {}) if isinstance(fields, dict) else {}
    return given if isinstance(given, dict) else {"alias": given}


def _alias_of(context: Context, name: str, candidate: Candidate, config: Configuration) -> Value:
    if argument_of(context, candidate, "**") is not None:
        return UNBOUND
    stated = [argument_of(context, candidate, keyword) for keyword in ("validation_alias", "alias")]
    stated.append(configured(name, config).get("alias"))
    alias = next((value for value in stated if value is not None), None)
    generator = _generator_in(config)
    if generator is None or (alias is not None and argument_of(context, candidate, "alias_priority") != 1):
        return alias
    return _generated(context, candidate, generator, name)


def _generator_in(config: Configuration) -> Value:
    generator = config.get("alias_generator")
    if own_name(generator) != "AliasGenerator" or not isinstance(generator, OpaqueCall):
        return generator
    given = dict(zip(("alias", "validation_alias"), generator.args, strict=False)) | generator.kwargs
    return given.get("validation_alias") or given.get("alias")


def _generated(context: Context, candidate: Candidate, generator: Value, name: str) -> Value:
    if isinstance(generator, Function) and generator.binding == "classmethod":
        return aside(context, lambda: call_hook(generator, generator.owner, name))
    return aside(context, lambda: call_value(candidate.frame, generator, name))


def _names_in(context: Context, alias: Value) -> list[str] | None:
    if not isinstance(alias, OpaqueCall):
        text = context.machine.settle(alias)
        return [text] if isinstance(text, str) else None
    if own_name(alias) == "AliasPath":  # with more steps, the value stands somewhere inside JSON
        return _names_in(context, alias.args[0]) if len(alias.args) == 1 else []
    if own_name(alias) != "AliasChoices":
        return None
    names = []
    for choice in alias.args:
        found = _names_in(context, choice)
        if found is None:
            return None
        names += found
    return names


#: The decorators that make a function a validator.
DECORATORS = tuple(f"pydantic*.{verb}validator" for verb in ("", "field_", "model_", "root_"))


@dataclass
class Findings:
    """What the run has shown so far."""

    #: `pydantic` itself is version 1, as some class takes `BaseSettings` from it.
    is_version_1: bool = False
    #: The calls of pydantic's own `__init__` that an instance's `__init__` made.
    initialisers: dict[Instance, list[Call]] = field(default_factory=dict)
