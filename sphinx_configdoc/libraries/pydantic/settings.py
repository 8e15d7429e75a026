"""A settings class, and the sources from which it reads its fields."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field, replace
from functools import cached_property

from sphinx_configdoc.interpreter import UNBOUND, Class, Function, Instance, OpaqueCall, Unknown, Value
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.source.syntax import dotted, last_part

from ..shared.conversions import name_of
from ..shared.fields import Field, Place, Variables
from ..shared.hooks import call_hook, outcomes_of
from .configuration import argument_of, configured, settled
from .models import ModelClassReader, has_factory
from .types import Configuration
from .variables import FieldVariables, Route, Source

_MUST_BE_KNOWN = ("case_sensitive", "env_nested_delimiter", "env_nested_max_split", "env_prefix_target")


class SettingsReader(ModelClassReader):
    """Reads a subclass of `BaseSettings`."""

    @cached_property
    def _sources(self) -> Sources | None:
        config = self.configuration or {}
        if not self.is_version_1:
            return sources_of(self.context, self.cls, self.cls.find("settings_customise_sources"))
        if "prepare_field" in config:
            return None
        sources = sources_of(self.context, self.cls, config.get("customise_sources"))
        return sources and replace(
            sources, parses=sources.parses or bool({"parse_env_var", "json_loads"} & set(config))
        )

    @cached_property
    def _source(self) -> Source | None:
        """Return the source of variables; None if there is none, or it cannot be known."""
        if self.configuration is None or self.passed is None:
            return None
        sources = self._sources
        if sources and sources.environment is None:
            return None
        config = self._configuration_with(sources) if sources else None
        if sources is None or config is None:
            self._warn_of_variables(sources)
            return None
        return Source(config, self.is_version_1, sources.parses)

    def _warn_of_variables(self, sources: Sources | None) -> None:
        """Warn that the variables are unknown, only once for a method that many classes inherit."""
        method = self.cls.find("settings_customise_sources")
        cause = method.owner if sources is None and isinstance(method, Function) else None
        self.warn("variables", "let `env_prefix` and pydantic's own source name them", cause)

    def _configuration_with(self, sources: Sources) -> Configuration | None:
        stated = self._passed_options()
        if stated and sources.environment:
            return None  # a source that the project makes does not see them
        config = {**(self.configuration or {}), **stated, **(sources.environment or {})}
        if not isinstance(config.get("env_prefix", ""), str):
            return None
        return None if any(isinstance(config.get(key), Unknown) for key in _MUST_BE_KNOWN) else config

    def _passed_options(self) -> Configuration:
        """Return `_env_prefix=` and its like, as the class's own `__init__` passes them on."""
        passed = {name[1:]: argument.value for name, argument in (self.passed or {}).items() if name.startswith("_")}
        return {name: value for name, value in settled(self.context, passed).items() if value is not None}

    def takes_keyword(self, keyword: str) -> bool:
        return (self._sources is None or self._sources.takes_arguments) and super().takes_keyword(keyword)

    def completed(self, place: Place, fields: list[Field]) -> Place:
        # `_env_file=` and its like are no fields. Those that change which variables are read stay unknown.
        if place.overrides:
            overrides = {name: given for name, given in place.overrides.items() if not name.startswith("_env_file")}
            place = replace(place, overrides=overrides)
        return super().completed(place, fields)

    def variables_of(self, field: Field, place: Place) -> Variables | None:
        inherited = super().variables_of(field, place)
        own = self._own_variables(field) if place.is_default and not field.given and not self.is_forced(field) else None
        if own is None:
            return inherited
        if isinstance(inherited, FieldVariables):
            return replace(inherited, routes=(*inherited.routes, *own.routes))
        return own

    def _own_variables(self, field: Field) -> FieldVariables | None:
        source = self._source
        if source is None:
            return None
        heads = self._heads_in_version_1(field, source) if self.is_version_1 else self._heads(field, source)
        if not heads:
            return None
        merges = source.config.get("nested_model_default_partial_update") is True and not has_factory(field.candidate)
        return FieldVariables(tuple(Route(source, head) for head in heads), merges)

    def _heads(self, field: Field, source: Source) -> list[str]:
        names = self.names_of(field)
        if names is None:
            return []
        target = source.config.get("env_prefix_target", "variable")
        of_alias = source.prefix if target in ("alias", "all") else ""
        of_name = source.prefix if target in ("variable", "all") else ""
        return [*(of_alias + alias for alias in names.aliases), *(of_name + name for name in names.plain)]

    def _heads_in_version_1(self, field: Field, source: Source) -> list[str]:
        given: Value = configured(field.name, source.config).get("env") or argument_of(
            self.context, field.candidate, "env"
        )
        given = self.context.machine.settle(given)
        if given is None:
            return [source.prefix + field.name]
        if isinstance(given, set | frozenset):
            given = sorted(given, key=str)
        names = given if isinstance(given, list | tuple) else [given]
        if not all(isinstance(name, str) for name in names):
            self.warn("variables", "give `env` as a text")
            return []
        return list(names)


_ENVIRONMENT = "pydantic_settings.EnvSettingsSource"
_ARGUMENTS = "pydantic_settings.InitSettingsSource"
_FILES = ("pydantic_settings.DotEnvSettingsSource", "pydantic_settings.SecretsSettingsSource")
#: A subclass of the source that defines only these still reads the usual variables.
_PARSING_METHODS = {"prepare_field_value", "decode_complex_value"}


@dataclass
class Sources:
    """What the sources of a settings class come to."""

    #: The configuration of the source that reads variables; None if there is no such source.
    environment: Configuration | None = field(default_factory=dict)
    takes_arguments: bool = True
    #: The project has its own way to parse a variable's text.
    parses: bool = False


def sources_of(context: Context, cls: Class, method: Value) -> Sources | None:
    """Return the sources of `settings_customise_sources` or of version 1's hook; None if they are unknown."""
    if method is UNBOUND or method is None:
        return Sources()
    if not isinstance(method, Function):
        return None
    found = [_read(context, outcome) for outcome in outcomes_of(context, lambda: _call(cls, method), tuple, list)]
    if not found:
        return Sources() if _only_passes_on(method) else None
    return found[0] if found.count(found[0]) == len(found) else None


def _call(cls: Class, method: Function) -> Value:
    makers = [_ARGUMENTS, _ENVIRONMENT, *_FILES]
    if method.name.endswith(".customise_sources"):
        given: list[Value] = [OpaqueCall((), maker) for maker in makers if "DotEnv" not in maker]
    else:
        given = [cls, *(OpaqueCall((), maker) for maker in makers)]
    return call_hook(method, cls, *given)


def _read(context: Context, listed: list[Value]) -> Sources | None:
    names = list(map(name_of, listed))
    takes_arguments = _ARGUMENTS in names
    match list(filter(_reads_variables, listed)):
        case [] if all(name.startswith("pydantic_settings.") for name in names):
            return Sources(None, takes_arguments)
        case [OpaqueCall() as reader] if len(reader.args) <= 1 and "**" not in reader.kwargs:
            return Sources(_options_of(context, reader), takes_arguments)
        case [Instance() as reader] if _only_parses(reader):
            return Sources({}, takes_arguments, parses=True)
    return None


def _options_of(context: Context, reader: OpaqueCall) -> Configuration:
    given = {name: value for name, value in reader.kwargs.items() if value is not None and name != "settings_cls"}
    return settled(context, given)


def _reads_variables(source: Value) -> bool:
    names = source.of.external_bases if isinstance(source, Instance) else [name_of(source)]
    return any(name.startswith("pydantic") and last_part(name) == "EnvSettingsSource" for name in names)


def _only_parses(reader: Instance) -> bool:
    if reader.scope.names or (reader.keywords or {}).keys() - {"settings_cls"}:
        return False
    own = [name for ancestor in reader.of.readable_lineage for name in ancestor.scope.names]
    return all(name in _PARSING_METHODS or name in ("__doc__", "__module__", "__qualname__") for name in own)


def _only_passes_on(method: Function) -> bool:
    """Return whether the method gives the usual source of variables untouched to its result or to `super()`."""
    is_passed = False
    for node in ast.walk(method.node):
        name = dotted(node) or ""
        if name.startswith("env_settings.") or "EnvSettingsSource" in name.replace("DotEnv", ""):
            return False
        if name == "env_settings" and isinstance(getattr(node, "ctx", None), ast.Store):
            return False
        if isinstance(node, ast.Tuple | ast.List):
            is_passed |= "env_settings" in map(dotted, node.elts)
        elif isinstance(node, ast.Call) and dotted(node.func) == "super":
            is_passed = True
    return is_passed
