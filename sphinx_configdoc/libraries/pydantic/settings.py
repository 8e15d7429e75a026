"""A settings class: the sources from which it reads its fields, and the names of their variables."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Function,
    Instance,
    OpaqueCall,
    Unknown,
    Value,
    from_variable,
    missing_variable,
    terms_in,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.source.syntax import last_part

from ..shared.conversions import name_of
from ..shared.hooks import aside, call_hook
from ..shared.models import Field, ModelReader, Place, Variables
from .configuration import configured, settled
from .models import ModelClassReader, has_factory
from .texts import TextReader
from .types import Configuration
from .validators import outcomes_of

_MUST_BE_KNOWN = ("case_sensitive", "env_nested_delimiter", "env_nested_max_split", "env_prefix_target")
#: The sources that `settings_customise_sources` gets, in order.
_SOURCES = [f"pydantic_settings.{kind}SettingsSource" for kind in ("Init", "Env", "DotEnv", "Secrets")]
#: A subclass of the source that defines only these still reads the usual variables.
_PARSING = {"prepare_field_value", "decode_complex_value", "__doc__", "__module__", "__qualname__"}


@dataclass(frozen=True)
class _Sources:
    """What the sources of a settings class come to."""

    #: The configuration of the source that reads variables; None if there is no such source.
    config: Configuration | None
    takes_arguments: bool = True
    #: The project has its own way to parse a variable's text.
    parses: bool = False


@dataclass(frozen=True)
class _Route:
    """One variable: that of a field of the settings class, and the keys that lead down from it."""

    config: Configuration
    is_version_1: bool
    parses: bool
    head: str
    keys: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The variable, as users usually spell it."""
        name = str(self.config.get("env_nested_delimiter")).join((self.head, *self.keys))
        return name if self.config.get("case_sensitive") is True else name.upper()

    def arrives(self, is_exact: bool) -> bool:
        """Return whether the name splits into these keys again. With `is_exact`, nothing restores their capitals."""
        config, delimiter = self.config, str(self.config.get("env_nested_delimiter") or "")
        if not delimiter:
            return False
        keeps_case = config.get("case_sensitive") is True
        name = self.name if keeps_case else self.name.lower()
        if self.is_version_1:
            return tuple(name[len(config.get("env_prefix", "")) :].split(delimiter)[1:]) == self.keys
        parts = name[len(self.head + delimiter) :].split(delimiter, (config.get("env_nested_max_split") or 0) - 1)
        return parts == [key if is_exact or keeps_case else key.lower() for key in self.keys]


@dataclass(frozen=True)
class _FieldVariables:
    """The `Variables` of a field, of which the first that is set counts."""

    routes: tuple[_Route, ...]
    merges: bool
    #: A text is parsed as the field's own type says.
    is_certain: bool = True

    def below(self, keys: list[str]) -> _FieldVariables | None:
        routes = [replace(route, keys=(*route.keys, key)) for route in self.routes for key in keys]
        arriving = tuple(route for route in routes if route.arrives(is_exact=not self.is_certain))
        return replace(self, routes=arriving) if arriving else None

    def uncertain(self) -> _FieldVariables:
        return replace(self, is_certain=False)

    def fed(self, reader: ModelReader, field: Field) -> Candidate:
        readers: dict[str, TextReader] = {}
        for route in self.routes:
            config = route.config | {"enable_decoding": False} if route.is_version_1 and route.keys else route.config
            is_certain = self.is_certain and not route.parses and not field.hooked
            readers.setdefault(route.name, TextReader(reader, field, config, is_certain))
        candidate = replace(field.candidate, value=reader.context.machine.attempt(_with_variables, field, readers))
        texts = {name: text for name in reversed(readers) if (text := readers[name].default_text()) is not None}
        return candidate.stating(default_texts=texts) if texts else candidate


def _with_variables(field: Field, readers: dict[str, TextReader]) -> Value:
    value = missing_variable(next(iter(readers))) if field.default is UNBOUND else field.default
    for name, texts in reversed(readers.items()):
        value = from_variable(name, partial(texts.read, value), value)
    return value


class SettingsReader(ModelClassReader):
    """Reads a subclass of `BaseSettings`."""

    other_keywords = ("_env_file", "_env_file_encoding")  # the others of their kind change which variables are read

    def takes_keyword(self, keyword: str) -> bool:
        return (self._sources is None or self._sources.takes_arguments) and super().takes_keyword(keyword)

    def variables_of(self, field: Field, place: Place) -> Variables | None:
        inherited = super().variables_of(field, place)
        if not place.is_default or field.given or self.is_forced(field) or (config := self._environment) is None:
            return inherited
        heads = self._heads_in_version_1(field, config) if self.is_version_1 else self._heads(field, config)
        parses = bool(self._sources and self._sources.parses)
        routes = tuple(_Route(config, self.is_version_1, parses, head) for head in heads)
        if isinstance(inherited, _FieldVariables):
            return replace(inherited, routes=inherited.routes + routes)
        merges = config.get("nested_model_default_partial_update") is True and not has_factory(field.candidate)
        return _FieldVariables(routes, merges) if routes else None

    def _heads(self, field: Field, config: Configuration) -> list[str]:
        aliases, own = self.names_of(field)
        prefix, target = config.get("env_prefix", ""), config.get("env_prefix_target", "variable")
        of_alias = prefix if target in ("alias", "all") else ""
        of_name = prefix if target in ("variable", "all") else ""
        return [*(of_alias + alias for alias in aliases), *(of_name + name for name in own)]

    def _heads_in_version_1(self, field: Field, config: Configuration) -> list[str]:
        given = self.context.machine.settle(configured(field, config, "env") or field.argument("env"))
        if given is None:
            return [config.get("env_prefix", "") + field.name]
        names = sorted(given, key=str) if isinstance(given, set | frozenset) else given
        names = list(names) if isinstance(names, list | tuple) else [names]
        if all(isinstance(name, str) for name in names):
            return names
        self.warn("variables", "give `env` as a text")
        return []

    @cached_property
    def _environment(self) -> Configuration | None:
        """Return the configuration by which variables are read; None if none are, or it cannot be known."""
        if self.configuration is None or self.passed is None or (self._sources and self._sources.config is None):
            return None
        passed = self._stated({name[1:]: each.value for name, each in self.passed.items() if name.startswith("_")})
        of_source = (self._sources and self._sources.config) or {}
        config = self.configuration | passed | of_source
        is_known = isinstance(config.get("env_prefix", ""), str)
        is_known &= not any(isinstance(config.get(key), Unknown) for key in _MUST_BE_KNOWN)
        if (
            self._sources and is_known and not (passed and of_source)
        ):  # the project's source does not see `_env_prefix=`
            return config
        method = None if self._sources else self.cls.method("settings_customise_sources")
        # Only once for a method that many classes inherit.
        self.warn("variables", "let `env_prefix` and pydantic's own source name them", method.owner if method else None)
        return None

    def _stated(self, keywords: dict[str, Value]) -> Configuration:
        return {name: value for name, value in settled(self.context, keywords).items() if value is not None}

    @cached_property
    def _sources(self) -> _Sources | None:
        """Return what the class's method for choosing sources gives; None if that is unknown."""
        config = self.configuration or {}
        given = [OpaqueCall((), maker) for maker in _SOURCES]
        if not self.is_version_1:
            return self._sources_from(self.cls.find("settings_customise_sources"), self.cls, *given)
        sources = self._sources_from(config.get("customise_sources", UNBOUND), *given[:2], given[3])
        if sources is None or "prepare_field" in config:
            return None
        return replace(sources, parses=True) if config.keys() & {"parse_env_var", "json_loads"} else sources

    def _sources_from(self, method: Value, *arguments: Value) -> _Sources | None:
        if not isinstance(method, Function):
            return _Sources({}) if method is UNBOUND else None
        result = aside(self.context, lambda: call_hook(method, self.cls, *arguments))
        found = list(map(self._read, outcomes_of(result, tuple, list)))
        if found:
            return found[0] if found.count(found[0]) == len(found) else None
        # An unknown list, such as that of `super()`, is taken to have the source of variables that went into it.
        terms = [term for term in terms_in(result) if isinstance(term, OpaqueCall)]
        foreign = [term for term in terms if not self.context.is_understood(term.maker)]
        if (
            any(map(_reads_variables, terms_in(foreign)))
            or not (sources := self._read(terms))
            or sources.config is None
        ):
            return None
        return replace(sources, takes_arguments=True)

    def _read(self, listed: list[Value]) -> _Sources | None:
        names = list(map(name_of, listed))
        takes_arguments = _SOURCES[0] in names
        match list(filter(_reads_variables, listed)):
            case [] if all(name.startswith("pydantic_settings.") for name in names):
                return _Sources(None, takes_arguments)
            case [OpaqueCall(args=args, kwargs=keywords)] if len(args) <= 1 and "**" not in keywords:
                return _Sources(self._stated(keywords | {"settings_cls": None}), takes_arguments)
            case [Instance() as source] if _only_parses(source):
                return _Sources({}, takes_arguments, parses=True)
        return None


def _reads_variables(source: Value) -> bool:
    names = source.of.external_bases if isinstance(source, Instance) else [name_of(source)]
    return any(name.startswith("pydantic") and last_part(name) == "EnvSettingsSource" for name in names)


def _only_parses(source: Instance) -> bool:
    has_state = source.scope.names or (source.keywords or {}).keys() - {"settings_cls"}
    return not has_state and all(ancestor.scope.names.keys() <= _PARSING for ancestor in source.of.readable_lineage)
