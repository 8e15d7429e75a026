"""What the texts of a field's variable give, and the text that gives the default."""

from __future__ import annotations

import ast
import json

from sphinx_configdoc.interpreter import (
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
    literal,
)

from ..shared.conversions import SCALAR_TYPES, converted_term, name_of
from ..shared.models import Field, ModelReader
from .models import Rules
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

_IN_JSON = ("list", "set", "frozenset", "tuple", "dict", "sequence", "mapping", "mutablemapping", "mutablesequence")
#: Types that are made from their own text.
_FROM_TEXT = ("pathlib.Path", "decimal.Decimal", "uuid.UUID")


class TextReader:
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
        #: For each type beside None, whether it has the text decoded as JSON.
        decoded = [self._is_decoded(member) for member in annotation.members if member is not None]
        self._takes_json = any(decoded)
        self._is_certain = is_certain and not self._is_strict() and self._takes_json == all(decoded or [False])

    def _is_decoded(self, member: Value) -> bool:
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
        if self._config.get("env_ignore_empty") is True:
            return Choice(Apply(bool, (text,)), self._read(text), fallback)
        return self._read(text)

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
        found = [(member, choices_of(member)) for member in self._annotation.members]
        choices = [choice for _, listed in found for choice in listed or ()]
        table = {
            str(value): value
            for member, listed in found
            for value in map(plain, listed or ())
            if _has_text(member, value)
        }
        has_members = any(isinstance(choice, Member) for choice in choices)
        shows_member = has_members and any(validator.mode != "before" for validator in self._validators)
        if not table or shows_member or any(listed is None for _, listed in found):
            return Unknown((text,))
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
