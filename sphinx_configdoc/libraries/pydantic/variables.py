"""The environment variables of a field, what their texts give, and the text that gives the default."""

from __future__ import annotations

import ast
import json
from dataclasses import dataclass, replace
from functools import cached_property, partial

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Choice,
    Class,
    External,
    Failure,
    Member,
    OpaqueCall,
    Unknown,
    Value,
    by_table,
    call_value,
    from_variable,
    literal,
    missing_variable,
)
from sphinx_configdoc.loaders.python.candidate import Candidate

from ..shared.conversions import SCALAR_TYPES, converted_term, name_of
from ..shared.fields import Field
from ..shared.models import ModelReader
from .configuration import argument_of
from .models import Rules
from .types import SCALARS, Configuration, Conversion, builtin_behind, changes_values, choices_of, own_name
from .validators import Validator, annotated_validators, validated


@dataclass(frozen=True)
class Source:
    """The way in which one settings class reads variables."""

    config: Configuration
    is_version_1: bool
    #: The project has its own way to parse a variable's text.
    parses: bool

    @property
    def prefix(self) -> str:
        """Return what stands before the names of fields."""
        return str(self.config.get("env_prefix", ""))

    @property
    def is_case_sensitive(self) -> bool:
        """Return whether a variable counts only in the spelling of its field."""
        return self.config.get("case_sensitive") is True


@dataclass(frozen=True)
class Route:
    """One variable: that of a field of the settings class, and the keys that lead down from it."""

    source: Source
    head: str
    keys: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """Return the variable, as users usually spell it."""
        name = self._delimiter.join((self.head, *self.keys))
        return name if self.source.is_case_sensitive else name.upper()

    @property
    def _delimiter(self) -> str:
        return str(self.source.config.get("env_nested_delimiter") or "")

    def arrives(self, is_exact: bool) -> bool:
        """Return whether the name splits into these keys again. With `is_exact`, nothing restores their capitals."""
        source, delimiter = self.source, self._delimiter
        if not delimiter:
            return False
        name = self.name if source.is_case_sensitive else self.name.lower()
        if source.is_version_1:
            return tuple(name[len(source.prefix) :].split(delimiter)[1:]) == self.keys
        parts = name[len(self.head) + len(delimiter) :].split(
            delimiter, (source.config.get("env_nested_max_split") or 0) - 1
        )
        if is_exact or source.is_case_sensitive:
            return tuple(parts) == self.keys
        return parts == [key.lower() for key in self.keys]


@dataclass(frozen=True)
class FieldVariables:
    """The variables of a field, of which the first that is set counts."""

    routes: tuple[Route, ...]
    merges: bool = False
    #: A text is parsed as the field's own type says.
    is_certain: bool = True

    def below(self, keys: list[str]) -> FieldVariables | None:
        """Return the variables of the inner field that has these names."""
        routes = [replace(route, keys=(*route.keys, key)) for route in self.routes for key in keys]
        arriving = tuple(route for route in routes if route.arrives(is_exact=not self.is_certain))
        return replace(self, routes=arriving) if arriving else None

    def uncertain(self) -> FieldVariables:
        """Return these variables, with no claim about what their texts give."""
        return replace(self, is_certain=False)

    def fed(self, reader: ModelReader, field: Field) -> Candidate:
        """Return the field's candidate with its value in every environment."""
        readers: dict[str, TextReader] = {}
        for route in self.routes:
            readers.setdefault(route.name, self._text_reader(reader, field, route))
        value = reader.context.machine.attempt(_with_variables, field.default, readers)
        candidate = replace(field.candidate, value=value)
        texts = {name: text for name in reversed(readers) if (text := readers[name].default_text()) is not None}
        return candidate.stating(default_texts=texts) if texts else candidate

    def _text_reader(self, reader: ModelReader, field: Field, route: Route) -> TextReader:
        source = route.source
        is_certain = self.is_certain and not source.parses and not field.hooked
        decodes = source.config.get("enable_decoding") is not False and not (source.is_version_1 and route.keys)
        return TextReader(reader, field, source.config, is_certain, decodes)


def _with_variables(default: Value, readers: dict[str, TextReader]) -> Value:
    value = missing_variable(next(iter(readers))) if default is UNBOUND else default
    for name, texts in reversed(readers.items()):
        value = from_variable(name, partial(_read, texts, value), value)
    return value


def _read(texts: TextReader, fallback: Value, text: Value) -> Value:
    if texts.config.get("env_ignore_empty") is True:
        return Choice(Apply(bool, (text,)), texts.read(text), fallback)
    return texts.read(text)


_IN_JSON = ("list", "set", "frozenset", "tuple", "dict", "sequence", "mapping", "mutablemapping", "mutablesequence")
#: Types that are made from their own text.
_FROM_TEXT = ("pathlib.Path", "decimal.Decimal", "uuid.UUID")


@dataclass(frozen=True)
class TextReader:
    """Reads the texts of one variable."""

    reader: ModelReader
    field: Field
    #: That of the settings class, which may not be the field's own.
    config: Configuration
    is_certain: bool
    decodes: bool

    def read(self, text: Value) -> Value:
        """Return the field's value for a variable's text."""
        if not self.is_certain or self._is_strict:
            return Unknown((text,))
        value = Apply(json.loads, (text,)) if self._takes_json else text
        none_text = self.config.get("env_parse_none_str")
        if isinstance(none_text, str):
            value = by_table(text, {none_text: None if None in self.field.annotation.members else Unknown()}, value)
        elif none_text is not None or (self._has_collection and self._decodes and not self._takes_json):
            return Unknown((text,))

        def convert(given: Value) -> Value:
            return self._of_text(given) if given is text else self._of_anything(given)

        return validated(self.reader.context, self.reader.cls, self._validators, convert, value)

    @cached_property
    def _validators(self) -> list[Validator]:
        if isinstance(self.reader, Rules):
            return self.reader.validators_of(self.field)
        return annotated_validators(self.field.annotation)

    @cached_property
    def _conversion(self) -> Conversion:
        if isinstance(self.reader, Rules):
            return self.reader.conversion(self.field)
        return Conversion(self.field.candidate.frame, self.config)

    @property
    def _is_strict(self) -> bool:
        """Return whether the type is strict. Versions differ in whether such a type takes a text at all."""
        annotation = self.field.annotation
        names = [own_name(item) for item in (*annotation.members, *annotation.metadata)]
        asked = [
            argument_of(self.reader.context, self.field.candidate, "strict"),
            self._conversion.config.get("strict"),
        ]
        asked += [member.kwargs.get("strict") for member in annotation.members if isinstance(member, OpaqueCall)]
        is_strict = any(asked) or any(name.startswith("Strict") for name in names)
        return is_strict and builtin_behind(annotation.only_member) != "str"

    @property
    def _decodes(self) -> bool:
        markers = set(map(own_name, self.field.annotation.metadata))
        return "ForceDecode" in markers or (self.decodes and not markers & {"NoDecode", "Json"})

    @property
    def _has_collection(self) -> bool:
        return any(map(self._is_collection, self.field.annotation.members))

    @property
    def _takes_json(self) -> bool:
        members = [member for member in self.field.annotation.members if member is not None]
        return self._decodes and bool(members) and all(map(self._is_collection, members))

    def _is_collection(self, member: Value) -> bool:
        if isinstance(member, Class):
            return self.reader.context.reader_of(member).is_model
        return builtin_behind(member) in _IN_JSON

    def _of_anything(self, value: Value) -> Value:
        """Convert a validator's result, which may be a text or not."""
        frame = self.field.candidate.frame
        general = converted_term(self._conversion.of(self.field.annotation), value)
        if not isinstance(value, Apply) or self._takes_json:
            return general
        is_text = call_value(frame, External("builtins.isinstance"), value, External("builtins.str"))
        return Choice(is_text, self._of_text(value), general)

    def _of_text(self, text: Value) -> Value:
        annotation = self.field.annotation
        member = annotation.only_member
        if any(changes_values(item) for part in annotation.parts for item in part.metadata):
            return Unknown((text,))
        kind = builtin_behind(member)
        if kind == "str":
            return self._as_text(text)
        if kind in SCALAR_TYPES:
            return SCALARS.of_variable(text, kind)
        return text if kind in ("any", "object") else self._as_choice(text)

    def _as_text(self, text: Value) -> Value:
        annotation = self.field.annotation
        methods = self._conversion.text_methods(annotation.only_member, annotation.metadata)
        if methods is None:
            return Unknown((text,))
        for method in methods:
            text = call_value(self.field.candidate.frame, External(f"builtins.str.{method}"), text)
        return text

    def _as_choice(self, text: Value) -> Value:
        """Return the choice that a text names. A member of an enum stands here as its value."""
        choices: list[Value] = []
        table: dict[str, Value] = {}
        for member in self.field.annotation.members:
            found = _choices_in(member)
            if found is None or any(map(self._is_seen_by_validator, found)):
                return Unknown((text,))
            choices += found
            table |= {str(value): value for value in map(_plain, found) if _has_text(member, value)}
        if not table:
            return Unknown((text,))
        is_closed = not any(map(self._takes_other_texts, choices))
        return by_table(text, table, Failure(ValueError) if is_closed else Unknown((text,)))

    def _is_seen_by_validator(self, choice: Value) -> bool:
        """Return whether a validator would get the member itself, of which the table has only the value."""
        return isinstance(choice, Member) and any(validator.mode != "before" for validator in self._validators)

    def _takes_other_texts(self, choice: Value) -> bool:
        if not isinstance(_plain(choice), str | None):
            return True
        if not isinstance(choice, Member):
            return False
        has_fallback = choice.owner.find("_missing_") is not UNBOUND
        return has_fallback or bool(self.config.get("env_parse_enums"))

    def default_text(self) -> str | None:
        """Return a text that gives the default, where that is not simply the default's own."""
        if not self.is_certain or self._validators or self._is_strict or self.field.default is UNBOUND:
            return None
        if not self._takes_json:
            return self._text_of_object()
        return self._json_of(literal(self.reader.context.machine.settle(self.field.default)))

    def _json_of(self, default: str | None) -> str | None:
        if default is None or default == "None":
            return None
        value = ast.literal_eval(default)
        if isinstance(value, set | tuple) and builtin_behind(self.field.annotation.only_member) in ("set", "tuple"):
            value = sorted(value, key=repr) if isinstance(value, set) else list(value)
        try:
            text = json.dumps(value, ensure_ascii=False)
        except TypeError:
            return None
        return text if json.loads(text) == value else None

    def _text_of_object(self) -> str | None:
        default, member = self.field.default, self.field.annotation.only_member
        if isinstance(default, Member) and _has_text(member, default.value):
            return str(default.value)
        if isinstance(default, OpaqueCall) and default.maker in _FROM_TEXT and default.maker == name_of(member):
            return default.args[0] if len(default.args) == 1 and isinstance(default.args[0], str) else None
        return None


def _choices_in(member: Value) -> list[Value] | None:
    if member is None:
        return []
    if builtin_behind(member) == "literal":
        return choices_of(member)
    if isinstance(member, Class) and member.is_enum:
        return list(member.members)
    return None


def _plain(choice: Value) -> Value:
    return choice.value if isinstance(choice, Member) else choice


def _has_text(member: Value, value: Value) -> bool:
    """Return whether the choice can be given as a text. A number can only to an enum of integers."""
    if not isinstance(member, Class):
        return isinstance(value, str)
    is_numeric = not {"enum.IntEnum", "builtins.int"}.isdisjoint(member.external_bases)
    return isinstance(value, str) or (is_numeric and type(value) is int)
