"""A settings class: its sources, the variables of its fields, and what their texts give."""

from __future__ import annotations

import ast
import json
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Choice,
    Class,
    External,
    Failure,
    Function,
    Instance,
    Member,
    OpaqueCall,
    Unknown,
    Value,
    by_table,
    call_value,
    from_variable,
    literal,
    missing_variable,
    terms_in,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.declarations.registry import outcomes_of
from sphinx_configdoc.source.syntax import last_part

from ..shared.conversions import SCALAR_TYPES, converted_term, name_of
from ..shared.hooks import aside, call_hook
from ..shared.models import Field, ModelReader, Place, Variables
from .models import ModelClassReader, Rules, configured, has_factory, settled
from .types import (
    SCALARS,
    Configuration,
    Conversion,
    builtin_behind,
    choices_of,
    has_own_rules,
    is_closed,
    own_name,
    plain,
)
from .validators import annotated_validators, validated

_MUST_BE_KNOWN = ("case_sensitive", "env_nested_delimiter", "env_nested_max_split", "env_prefix_target")
#: The sources that `settings_customise_sources` gets, in order.
_SOURCES = [f"pydantic_settings.{kind}SettingsSource" for kind in ("Init", "Env", "DotEnv", "Secrets")]
#: A subclass of the source that defines only these still reads the usual variables.
_PARSING = {"prepare_field_value", "decode_complex_value", "__doc__", "__module__", "__qualname__"}
_IN_JSON = ("list", "set", "frozenset", "tuple", "dict", "sequence", "mapping", "mutablemapping", "mutablesequence")
#: Types that are made from their own text.
_FROM_TEXT = ("pathlib.Path", "decimal.Decimal", "uuid.UUID")


class _Sources(NamedTuple):
    """What the sources of a settings class come to."""

    #: The configuration of the source that reads variables; None if there is no such source.
    config: Configuration | None
    takes_arguments: bool = True
    #: The project has its own way to parse a variable's text.
    parses: bool = False


class _Route(NamedTuple):
    """One variable: that of a field of the settings class, and the keys that lead down from it."""

    config: Configuration
    is_version_1: bool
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


@dataclass(frozen=True, eq=False, repr=False)
class _FieldVariables(Variables):
    """The variables of a field, of which the first that is set counts."""

    routes: tuple[_Route, ...]

    def below(self, keys: list[str]) -> _FieldVariables | None:
        routes = [route._replace(keys=(*route.keys, key)) for route in self.routes for key in keys]
        arriving = tuple(route for route in routes if route.arrives(is_exact=not self.is_certain))
        return replace(self, routes=arriving) if arriving else None

    def fed(self, reader: ModelReader, field: Field) -> Candidate:
        readers: dict[str, _TextReader] = {}
        for route in self.routes:
            config = route.config | {"enable_decoding": False} if route.is_version_1 and route.keys else route.config
            readers.setdefault(route.name, _TextReader(reader, field, config, self.is_certain and not field.hooked))
        candidate = replace(field.candidate, value=reader.context.machine.attempt(_with_variables, field, readers))
        texts = {name: text for name in reversed(readers) if (text := readers[name].default_text()) is not None}
        return candidate.stating(default_texts=texts) if texts else candidate


def _with_variables(field: Field, readers: dict[str, _TextReader]) -> Value:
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
        routes = tuple(_Route(config, self.is_version_1, head) for head in heads)
        is_certain = not (self._sources and self._sources.parses)
        if isinstance(inherited, _FieldVariables):
            return _FieldVariables(inherited.merges, is_certain and inherited.is_certain, inherited.routes + routes)
        merges = config.get("nested_model_default_partial_update") is True and not has_factory(field.candidate)
        return _FieldVariables(merges, is_certain, routes) if routes else None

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
        is_unseen = passed and of_source  # a source that the project makes does not see `_env_prefix=`
        if self._sources and is_known and not is_unseen:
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
        return sources._replace(parses=True) if config.keys() & {"parse_env_var", "json_loads"} else sources

    def _sources_from(self, method: Value, *arguments: Value) -> _Sources | None:
        if not isinstance(method, Function):
            return _Sources({}) if method is UNBOUND else None
        result = aside(self.context, lambda: call_hook(method, self.cls, *arguments))
        found = list(map(self._read, outcomes_of(result, (tuple, list))))
        if found:
            return found[0] if found.count(found[0]) == len(found) else None
        # An unknown list, such as that of `super()`, is taken to have the source of variables that went into it.
        terms = [term for term in terms_in(result) if isinstance(term, OpaqueCall)]
        foreign = [term for term in terms if not self.context.is_understood(term.maker)]
        sources = None if any(map(_reads_variables, terms_in(foreign))) else self._read(terms)
        return sources._replace(takes_arguments=True) if sources and sources.config is not None else None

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


class _TextReader:
    """Reads the texts of one variable. `config` is that of the settings class, which may not be the field's own."""

    def __init__(self, reader: ModelReader, field: Field, config: Configuration, is_certain: bool) -> None:
        self._reader, self._field, self._config = reader, field, config
        self._annotation = annotation = field.annotation
        self._frame = field.candidate.frame
        self._kind = builtin_behind(annotation.only_member)
        if isinstance(reader, Rules):
            self._validators, self._conversion = reader.validators_of(field), reader.conversion(field)
        else:
            self._validators, self._conversion = annotated_validators(annotation), Conversion(self._frame, config)
        decoded = {self._is_decoded(member) for member in annotation.members if member is not None}
        self._takes_json = True in decoded
        self._is_certain = is_certain and not self._is_strict() and decoded != {True, False}

    def _is_decoded(self, member: Value) -> bool:
        """Return whether a text for one of the field's types is decoded as JSON."""
        markers = set(map(own_name, self._annotation.metadata))
        is_off = self._config.get("enable_decoding") is False or markers & {"NoDecode", "Json"}
        if is_off and "ForceDecode" not in markers:
            return False
        if isinstance(member, Class):
            return self._reader.context.reader_of(member).is_model
        return builtin_behind(member) in _IN_JSON

    def _is_strict(self) -> bool:
        """Return whether the type is strict. Versions differ in whether such a type takes a text at all."""
        members = self._annotation.members
        asked = [self._field.argument("strict"), self._conversion.config.get("strict")]
        asked += [member.kwargs.get("strict") for member in members if isinstance(member, OpaqueCall)]
        asked += [own_name(item).startswith("Strict") for item in (*members, *self._annotation.metadata)]
        return any(asked) and self._kind != "str"

    def read(self, fallback: Value, text: Value) -> Value:
        """Return the field's value for a variable's text. `fallback` is its value without the variable."""
        value = self._read(text)
        return Choice(Apply(bool, (text,)), value, fallback) if self._config.get("env_ignore_empty") is True else value

    def _read(self, text: Value) -> Value:
        none_text = self._config.get("env_parse_none_str")
        if not self._is_certain or not isinstance(none_text, str | None):
            return Unknown((text,))
        value = Apply(json.loads, (text,)) if self._takes_json else text
        if none_text is not None:
            value = by_table(text, {none_text: None if None in self._annotation.members else Unknown()}, value)

        def convert(given: Value) -> Value:
            return self._of_text(given) if given is text else self._of_anything(given)

        return validated(self._reader, self._validators, convert, value)

    def _of_anything(self, value: Value) -> Value:
        """Convert a validator's result, which may be a text or not."""
        general = converted_term(self._conversion.of(self._annotation), value)
        if not isinstance(value, Apply) or self._takes_json:
            return general
        is_text = call_value(self._frame, External("builtins.isinstance"), value, External("builtins.str"))
        return Choice(is_text, self._of_text(value), general)

    def _of_text(self, text: Value) -> Value:
        methods = self._conversion.text_methods(self._annotation.only_member, self._annotation.metadata)
        if has_own_rules(self._annotation) or (self._kind == "str" and methods is None):
            return Unknown((text,))
        if self._kind == "str":
            for method in methods or ():
                text = call_value(self._frame, External(f"builtins.str.{method}"), text)
            return text
        if self._kind in SCALAR_TYPES:
            return SCALARS.of_variable(text, self._kind)
        return text if self._kind in ("any", "object") else self._as_choice(text)

    def _as_choice(self, text: Value) -> Value:
        """Return the choice that a text names. A member of an enum stands here as its value."""
        choices: list[Value] = []
        table: dict[str, Value] = {}
        for member in self._annotation.members:
            if (found := choices_of(member)) is None:
                return Unknown((text,))
            choices += found
            table |= {str(value): value for value in map(plain, found) if _has_text(member, value)}
        has_members = any(isinstance(choice, Member) for choice in choices)
        if not table or (has_members and any(validator.mode != "before" for validator in self._validators)):
            return Unknown((text,))  # such a validator gets the member itself
        takes_others = not is_closed(choices) or (has_members and self._config.get("env_parse_enums"))
        return by_table(text, table, Unknown((text,)) if takes_others else Failure(ValueError))

    def default_text(self) -> str | None:
        """Return a text that gives the default, where that is not simply the default's own."""
        member = self._annotation.only_member
        if not self._is_certain or self._validators:
            return None
        match default := self._field.default:
            case _ if self._takes_json:
                return self._json_of(literal(self._frame.machine.settle(default)))
            case Member(value=value) if _has_text(member, value):
                return str(value)
            case OpaqueCall(args=[str(text)]) if default.maker in _FROM_TEXT and default.maker == name_of(member):
                return text
        return None

    def _json_of(self, default: str | None) -> str | None:
        value = ast.literal_eval(default or "None")
        if isinstance(value, set | tuple) and self._kind in ("set", "tuple"):
            value = sorted(value, key=repr) if isinstance(value, set) else list(value)
        try:
            text = json.dumps(value, ensure_ascii=False)
        except TypeError:
            return None
        return text if value is not None and json.loads(text) == value else None


def _has_text(member: Value, value: Value) -> bool:
    """Return whether the choice can be given as a text. A number can only to an enum of integers."""
    if not isinstance(member, Class):
        return isinstance(value, str)
    is_numeric = not {"enum.IntEnum", "builtins.int"}.isdisjoint(member.external_bases)
    return isinstance(value, str) or (is_numeric and type(value) is int)
