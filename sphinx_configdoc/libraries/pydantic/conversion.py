"""What pydantic makes of plain data for a type. Whatever is not modelled gives an `Unknown`."""

from __future__ import annotations

import re
from collections.abc import Callable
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
    literal,
)
from sphinx_configdoc.loaders.python.describe.annotations import Annotation, Part, elements_of, take_apart

from ..shared.variable_readers import Booleans
from .bounds import builtin_behind, own_name
from .configuration import Configuration

BOOLEANS = Booleans("1 true yes on t y", "0 false no off f n")
#: The method of a text that each option applies.
_TEXT_OPTIONS = {"strip_whitespace": "strip", "to_lower": "lower", "to_upper": "upper"}
_COLLECTIONS: dict[str, type] = {"list": list, "set": set, "frozenset": frozenset, "tuple": tuple}
_MAPPINGS = ("dict", "mapping", "mutablemapping")
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(\.[0-9]+)?")
_DEEPEST = 4

#: A pure function: it never runs the interpreter, so it can stand in a term.
Converter = Callable[[Value], Value]


@dataclass(frozen=True)
class Conversion:
    """The rules of one model."""

    frame: Frame
    config: Configuration
    is_version_1: bool = False
    depth: int = 0

    def of(self, annotation: Annotation) -> Converter:
        """The converter for the types of an annotation, without the validators around the whole."""
        parts = [part for part in annotation.parts if part.type is not None]
        converters = [self._of_part(part, annotation.outer_metadata) for part in parts]
        return partial(_by_union, converters, self.is_version_1)

    def text_methods(self, member: Value, metadata: list[Value]) -> list[str] | None:
        """The methods that are applied to a text, in order; None if they cannot be known."""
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
            return _unknown
        if kind == "str":
            methods = self.text_methods(member, [*part.metadata, *outer])
            return _unknown if methods is None else partial(_to_text, methods, self.is_version_1)
        if kind in _SIMPLE:
            return _SIMPLE[kind]
        if kind == "literal":
            return partial(_to_one_of, choices_of(member))
        if isinstance(member, Class) and member.is_enum:
            return partial(_to_member, member.members, self.config.get("use_enum_values") is True)
        return self._of_collection(member, kind)

    def _of_collection(self, member: Value, kind: str) -> Converter:
        if kind not in (*_COLLECTIONS, *_MAPPINGS, "sequence") or self.depth >= _DEEPEST:
            return _unknown
        types = self._element_types(member)
        elements = list(map(self._of_element, types)) or [_same, _same]
        if kind in _MAPPINGS:
            return partial(_to_dict, elements[0], elements[-1])
        if kind == "tuple" and types and types[-1].only_member is not ...:
            return partial(_to_record, elements)
        return partial(_to_collection, _COLLECTIONS.get(kind), elements[0])

    def _element_types(self, member: Value) -> list[Annotation]:
        if isinstance(member, OpaqueCall):  # `conlist(int)`
            return [take_apart(self.frame, member.args[0] if member.args else member.kwargs.get("item_type"))]
        return elements_of(self.frame, member) if isinstance(member, Generic) else []

    def _of_element(self, annotation: Annotation) -> Converter:
        if any(map(changes_values, annotation.outer_metadata)):
            return _unknown
        return replace(self, depth=self.depth + 1).of(annotation)


def changes_values(item: Value) -> bool:
    """Whether this argument of `Annotated` can change a value in a way of its own."""
    name = own_name(item)
    if name.endswith("Validator") or name in ("Json", "SkipValidation", "EncodedStr", "EncodedBytes"):
        return True
    owner = item.of if isinstance(item, Instance) else item
    return isinstance(owner, Class) and owner.find("__get_pydantic_core_schema__") is not UNBOUND


def choices_of(member: Generic) -> list[Value]:
    """The values of a `Literal`, with those of any `Literal` inside it."""
    return [value for item in member.args for value in (choices_of(item) if isinstance(item, Generic) else [item])]


def _same(value: Value) -> Value:
    return value


def _unknown(value: Value) -> Value:
    return Unknown()


def _by_union(converters: list[Converter], takes_first: bool, value: Value) -> Value:
    """Version 1 takes the first type that fits. Version 2 prefers one that leaves the value as it is."""
    if isinstance(value, Object | Unknown | None) and not isinstance(value, Member):
        return value
    results = [convert(value) for convert in converters] or [Unknown()]
    if len(results) == 1 or takes_first:
        return results[0]
    return value if any(is_same(result, value) for result in results) else Unknown()


def is_same(one: Value, other: Value) -> bool:
    """Whether two values are the same data, or the same object."""
    return one is other or (literal(one) is not None and literal(one) == literal(other))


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
    text = value.lower() if isinstance(value, str) else None
    if text in BOOLEANS.true.split() or (isinstance(value, int) and value == 1):
        return True
    if text in BOOLEANS.false.split() or (isinstance(value, int) and value == 0):
        return False
    return Unknown()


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
    "any": _same,
    "object": _same,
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


def _to_collection(kind: type | None, element: Converter, value: Value) -> Value:
    kind = kind or type(value)
    allowed = (list, tuple, set, frozenset) if kind in (set, frozenset) else (list, tuple)  # a set has no order to keep
    if not isinstance(value, allowed):
        return Unknown()
    items = list(map(element, value))
    if kind in (set, frozenset) and not all(isinstance(item, str | int | float | None) for item in items):
        return Unknown()
    return _whole(kind(items), items)


def _to_record(elements: list[Converter], value: Value) -> Value:
    if not isinstance(value, list | tuple) or len(value) != len(elements):
        return Unknown()
    items = [convert(item) for convert, item in zip(elements, value, strict=True)]
    return _whole(tuple(items), items)


def _to_dict(key: Converter, element: Converter, value: Value) -> Value:
    if not isinstance(value, dict):
        return Unknown()
    keys, items = list(map(key, value)), list(map(element, value.values()))
    if not all(isinstance(name, str | int | float | None) for name in keys):
        return Unknown()
    return _whole(dict(zip(keys, items, strict=True)), items)


def _whole(collection: Value, items: list[Value]) -> Value:
    return Unknown() if any(isinstance(item, Unknown) for item in items) else collection
