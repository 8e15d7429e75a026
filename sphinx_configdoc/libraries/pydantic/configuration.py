"""A model's configuration, as it results from all its ancestors."""

from __future__ import annotations

from sphinx_configdoc.interpreter import UNBOUND, Class, External, Instance, Value
from sphinx_configdoc.loaders.python.context import Context

Configuration = dict[str, Value]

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
    """Version 2: each base's whole configuration in turn, then the class's own. None if it cannot be known."""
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
    """Version 1: the inner `Config` classes, which inherit from each other as their models do."""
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
    """The keys of a `ConfigDict`, of an instance of a subclass, or of a plain dict."""
    given = context.machine.resolved(given)
    if isinstance(given, Instance) and any(base.endswith("ConfigDict") for base in given.of.external_bases):
        if given.keywords is None or "**" in given.keywords:
            return None
        return {key: argument.value for key, argument in given.keywords.items()}
    if not isinstance(given, dict) or not context.machine.is_concrete(given):
        given = context.machine.settle(given)
    return given if isinstance(given, dict) else None


def settled(context: Context, given: Configuration) -> Configuration:
    """The values with no variable set. An `AliasGenerator` is kept as the object that it is."""
    machine = context.machine
    return {
        key: machine.resolved(value) if key == "alias_generator" else machine.settle(value)
        for key, value in given.items()
    }
