"""pydantic's types: their constraints, the builtin types behind them, and what they make of plain data."""

from __future__ import annotations

import operator
import re
from dataclasses import dataclass, replace
from functools import partial

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Class,
    Frame,
    Generic,
    Instance,
    Member,
    Object,
    OpaqueCall,
    Unknown,
    Value,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration
from sphinx_configdoc.loaders.python.describe.annotations import (
    Annotation,
    Part,
    annotation_of,
    elements_of,
    take_apart,
)
from sphinx_configdoc.loaders.python.library import first_match
from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import last_part

from ..shared.conversions import (
    SCALAR_TYPES,
    Converter,
    Scalars,
    is_same,
    name_of,
    same,
    to_collection,
    to_dict,
    to_record,
    unknown,
)
from ..shared.entries import KEYWORDS, Constraints, constraints_in, ordered

#: The keys of `model_config`, or of an inner `Config`.
Configuration = dict[str, Value]

_KEYWORDS = {**KEYWORDS, "regex": "pattern", "min_items": "min_length", "max_items": "max_length"}
_SIGNS: dict[str, Constraints] = {
    "Positive": {"exclusive_minimum": 0},
    "Negative": {"exclusive_maximum": 0},
    "NonNegative": {"minimum": 0},
    "NonPositive": {"maximum": 0},
}
_SIGNED = {sign + kind: bound for sign, bound in _SIGNS.items() for kind in ("Int", "Float")}
_BUILTIN_OF = {
    **{name: "int" if name.endswith("Int") else "float" for name in _SIGNED},
    **{f"Strict{kind.title()}": kind for kind in ("bool", "int", "float", "str", "bytes")},
    **{f"con{kind}": kind for kind in ("int", "float", "str", "bytes", "list", "set", "frozenset")},
    "FiniteFloat": "float",
}
_COMPARISONS = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusive_minimum": operator.gt,
    "exclusive_maximum": operator.lt,
}
#: Types that are parsed from a text, which must not be empty.
_PARSED = ("pydantic*Url", "pydantic*Dsn", "pydantic*.EmailStr", "datetime.*", "decimal.Decimal", "uuid.UUID")
#: Types of any text, but not of None.
_TEXTUAL = ("pathlib.*Path", "pydantic*Path", "pydantic*.SecretStr", "pydantic*.SecretBytes")
#: The keywords that the classes of annotated-types also take by position.
_POSITIONS = {
    **{name.title(): (name,) for name in ("gt", "ge", "lt", "le")},
    "MultipleOf": ("multiple_of",),
    "MinLen": ("min_length",),
    "MaxLen": ("max_length",),
    "Len": ("min_length", "max_length"),
}


def own_name(value: Value) -> str:
    """Return the bare name of something from pydantic; empty for anything else."""
    name = name_of(value)
    return last_part(name) if name.startswith(("pydantic.", "pydantic_settings.")) else ""


def builtin_behind(member: Value) -> str:
    """Return `int` for `PositiveInt` or `conint(...)`, `list` for `List[str]`, and nothing for other types."""
    package, _, name = name_of(member).rpartition(".")
    if package in ("builtins", "typing", "typing_extensions", "collections.abc") and not isinstance(member, OpaqueCall):
        return name.lower()
    return _BUILTIN_OF.get(own_name(member), "")


def of_field(declaration: Declaration) -> Constraints:
    """Return the constraints among the arguments of `Field`."""
    given = {name: argument.value for name, argument in declaration.arguments.others.items()}
    return constraints_in(declaration.call.frame.machine, given, _KEYWORDS)


def with_bounds(context: Context, candidate: Candidate, general: Constraints) -> Candidate:
    """Return the candidate with the constraints of its type over those of its `Field`, and those over `general`."""
    of_type = {} if "constraints" in candidate.facts else _of_annotation(context, candidate)
    if not of_type and not general:
        return candidate
    return candidate.stating(constraints=ordered(general | _of_call(candidate.declaration) | of_type))


def breaks_bounds(candidate: Candidate, value: Value) -> bool:
    """Return whether the value, with no variable set, is known to be outside the field's bounds or lengths."""
    usual = candidate.frame.machine.settle(value)
    bounds: dict[str, Value] = candidate.facts.get("constraints") or _of_call(candidate.declaration)
    if type(usual) in (int, float):
        return any(key in bounds and not holds(usual, bounds[key]) for key, holds in _COMPARISONS.items())
    is_sized = type(usual) in (str, bytes, list, tuple, set, dict)
    return is_sized and not bounds.get("min_length", 0) <= len(usual) <= bounds.get("max_length", len(usual))


def _of_call(declaration: Declaration | None) -> Constraints:
    is_field = declaration is not None and name_of(declaration.call.callee).startswith("pydantic.")
    return of_field(declaration) if declaration and is_field else {}


def _of_annotation(context: Context, candidate: Candidate) -> Constraints:
    """Return the constraints of the type and of its metadata. A later one takes the place of an earlier."""
    annotation = annotation_of(candidate)
    member = annotation.only_member
    found = dict(_SIGNED.get(own_name(member), {}))
    for item in (member, *annotation.metadata):
        found |= _of_item(context, item)
    if found and None in annotation.members:  # what stands inside `Optional` yields to the field's own call
        found |= _of_call(candidate.declaration)
        for item in annotation.outer_metadata:
            found |= _of_item(context, item)
    return found


def _of_item(context: Context, item: Value) -> Constraints:
    if isinstance(item, OpaqueCall) and item.maker.startswith(("annotated_types.", "pydantic.")):
        positional = dict(zip(_POSITIONS.get(last_part(item.maker), ()), item.args, strict=False))
        return constraints_in(context.machine, positional | item.kwargs, _KEYWORDS)
    return _of_call(context.registry.declaration_of(item))


SCALARS = Scalars("1 true yes on t y", "0 false no off f n")
#: The method of a text that each option applies.
_TEXT_OPTIONS = {"strip_whitespace": "strip", "to_lower": "lower", "to_upper": "upper"}
_COLLECTIONS: dict[str, type] = {"list": list, "set": set, "frozenset": frozenset, "tuple": tuple}
_MAPPINGS = ("dict", "mapping", "mutablemapping")
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(\.[0-9]+)?")


@dataclass(frozen=True)
class Conversion:
    """The rules of one model."""

    frame: Frame
    config: Configuration
    is_version_1: bool = False
    depth: int = 0

    def of(self, annotation: Annotation) -> Converter:
        """Return the converter for the types of an annotation, without the validators around the whole."""
        parts = [part for part in annotation.parts if part.type is not None]
        converters = [self._of_part(part, annotation.outer_metadata) for part in parts]
        return partial(_by_union, converters, self.is_version_1)

    def rejects(self, annotation: Annotation, value: Value) -> bool:
        """Return whether each type of the annotation is known to reject a text or None."""
        if not isinstance(value, str | None):
            return False
        is_plain = not any(changes_values(item) for part in annotation.parts for item in part.metadata)
        return is_plain and bool(annotation.parts) and all(_rejects(member, value) for member in annotation.members)

    def text_methods(self, member: Value, metadata: list[Value]) -> list[str] | None:
        """Return the methods that are applied to a text, in order; None if they cannot be known."""
        options = {name: self.config.get(f"str_{name}") for name in _TEXT_OPTIONS}
        for item in (member, *metadata):
            options |= _text_options_of(item)
        if not all(isinstance(value, bool | None) for value in options.values()):
            return None
        methods = [method for name, method in _TEXT_OPTIONS.items() if options[name]]
        return None if {"lower", "upper"} <= set(methods) else methods

    def _of_part(self, part: Part, outer: list[Value]) -> Converter:
        member, kind = part.type, builtin_behind(part.type)
        if any(map(changes_values, part.metadata)):
            return unknown
        if kind == "str":
            methods = self.text_methods(member, [*part.metadata, *outer])
            return unknown if methods is None else partial(_to_text, methods, self.is_version_1)
        if kind in _SIMPLE:
            return _SIMPLE[kind]
        if kind == "literal":
            return partial(_to_one_of, choices_of(member))
        if isinstance(member, Class) and member.is_enum:
            return partial(_to_member, member.members, self.config.get("use_enum_values") is True)
        return self._of_collection(member, kind)

    def _of_collection(self, member: Value, kind: str) -> Converter:
        if kind not in (*_COLLECTIONS, *_MAPPINGS, "sequence") or self.depth >= limits.COLLECTION_NESTING:
            return unknown
        types = self._element_types(member)
        elements = list(map(self._of_element, types)) or [same, same]
        if kind in _MAPPINGS:
            return partial(to_dict, elements[0], elements[-1])
        if kind == "tuple" and types and types[-1].only_member is not ...:
            return partial(to_record, elements)
        return partial(to_collection, _COLLECTIONS.get(kind), elements[0])

    def _element_types(self, member: Value) -> list[Annotation]:
        if isinstance(member, OpaqueCall):  # `conlist(int)`
            return [take_apart(self.frame, member.args[0] if member.args else member.kwargs.get("item_type"))]
        return elements_of(self.frame, member) if isinstance(member, Generic) else []

    def _of_element(self, annotation: Annotation) -> Converter:
        if any(map(changes_values, annotation.outer_metadata)):
            return unknown
        return replace(self, depth=self.depth + 1).of(annotation)


def _rejects(member: Value, value: str | None) -> bool:
    kind = builtin_behind(member)
    if member is None:
        return value is not None
    if kind == "literal":
        return value not in [getattr(choice, "value", choice) for choice in choices_of(member)]
    if isinstance(member, Class) and member.is_enum:
        texts = [each.value for each in member.members]
        is_closed = member.find("_missing_") is UNBOUND and all(isinstance(text, str) for text in texts)
        return is_closed and value not in texts
    if kind in (*_COLLECTIONS, "sequence") or first_match(name_of(member), _PARSED):
        return not value or bool(kind)
    if value is None:
        return kind in (*SCALAR_TYPES, "bytes", *_MAPPINGS) or bool(first_match(name_of(member), _TEXTUAL))
    if kind == "bool":
        return value.lower() not in SCALARS.words
    return kind in ("int", "float") and not re.search(r"(?i)\d|inf|nan", value)


def changes_values(item: Value) -> bool:
    """Return whether this argument of `Annotated` can change a value in a way of its own."""
    name = own_name(item)
    if name.endswith("Validator") or name in ("Json", "SkipValidation", "EncodedStr", "EncodedBytes"):
        return True
    owner = item.of if isinstance(item, Instance) else item
    return isinstance(owner, Class) and owner.find("__get_pydantic_core_schema__") is not UNBOUND


def choices_of(member: Generic) -> list[Value]:
    """Return the values of a `Literal`, with those of any `Literal` inside it."""
    return [value for item in member.args for value in (choices_of(item) if isinstance(item, Generic) else [item])]


def _by_union(converters: list[Converter], takes_first: bool, value: Value) -> Value:
    """Convert by the first type in version 1. Version 2 prefers one that leaves the value as it is."""
    if isinstance(value, Object | Unknown | None) and not isinstance(value, Member):
        return value
    results = [convert(value) for convert in converters] or [Unknown()]
    if len(results) == 1 or takes_first:
        return results[0]
    return value if any(is_same(result, value) for result in results) else Unknown()


def _text_options_of(item: Value) -> dict[str, Value]:
    if not isinstance(item, OpaqueCall) or own_name(item) not in ("constr", "StringConstraints"):
        return {}
    if item.args or item.kwargs.keys() & {"**", "curtail_length"}:
        return {"unknown": Unknown()}
    return {name: item.kwargs[name] for name in _TEXT_OPTIONS if item.kwargs.get(name) is not None}


def _to_text(methods: list[str], takes_numbers: bool, value: Value) -> Value:
    if takes_numbers and type(value) in (int, float):
        value = str(value)
    if not isinstance(value, str) or (methods and not value.isascii()):
        return Unknown()
    for method in methods:
        value = getattr(value, method)()
    return value


def _to_bool(value: Value) -> Value:
    if isinstance(value, str):
        return SCALARS.words.get(value.lower(), Unknown())
    return bool(value) if isinstance(value, int) and value in (0, 1) else Unknown()


def _to_int(value: Value) -> Value:
    is_whole = isinstance(value, int) or (isinstance(value, float) and value.is_integer() and abs(value) < 2**53)
    if is_whole or (isinstance(value, str) and _INTEGER.fullmatch(value)):
        return int(value)
    return Unknown()


def _to_float(value: Value) -> Value:
    is_number = isinstance(value, float) or (isinstance(value, int) and abs(value) < 2**53)
    if is_number or (isinstance(value, str) and _NUMBER.fullmatch(value)):
        return float(value)
    return Unknown()


def _to_bytes(value: Value) -> Value:
    return value if isinstance(value, bytes) else Unknown()


_SIMPLE: dict[str, Converter] = {
    "bool": _to_bool,
    "int": _to_int,
    "float": _to_float,
    "bytes": _to_bytes,
    "any": same,
    "object": same,
}


def _to_one_of(choices: list[Value], value: Value) -> Value:
    if any(type(choice) is type(value) and choice == value for choice in choices):
        return value
    return Unknown()


def _to_member(members: list[Member], keeps_value: bool, value: Value) -> Value:
    for member in members:
        if member is value or (type(member.value) is type(value) and member.value == value):
            return member.value if keeps_value else member
    return Unknown()
