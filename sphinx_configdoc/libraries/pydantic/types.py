"""pydantic's types: their constraints, the builtin types behind them, and what they make of plain data."""

import operator
import re
from functools import partial
from typing import NamedTuple

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Call,
    Class,
    Frame,
    Generic,
    Instance,
    Member,
    Object,
    OpaqueCall,
    Unknown,
    Value,
    is_same,
)
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations import facts
from sphinx_configdoc.loaders.python.declarations.arguments import Arguments, Signature
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration
from sphinx_configdoc.loaders.python.describe.annotations import Annotation, annotation_of, elements_of, take_apart
from sphinx_configdoc.loaders.python.library import first_match
from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import last_part

from ..shared.conversions import (
    SCALAR_TYPES,
    Converter,
    Scalars,
    name_of,
    same,
    to_collection,
    to_dict,
    to_record,
    unknown,
)
from ..shared.decorated import FieldCall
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


class PydanticField(FieldCall):
    """A call of `Field`."""

    def read(self, call: Call, signature: Signature | None) -> Arguments:
        arguments = super().read(call, signature)
        arguments.add_metadata("json_schema_extra")
        # pydantic reads no variable by these words. Version 1 does by `env`, which its settings look up themselves.
        arguments.facts.pop(facts.ENV, None)
        if "env" in call.kwargs:
            arguments.others["env"] = call.kwargs["env"]
        if "alias" in arguments.others:  # so it also takes the place of what an earlier `Field` gave for that
            arguments.others.setdefault("validation_alias", arguments.others["alias"])
        return arguments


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


def with_bounds(context: Context, candidate: Candidate, general: Constraints) -> Candidate:
    """Return the candidate with its constraints: `general`, then those of its `Field`, its type and its metadata."""
    if "constraints" in candidate.facts:
        return candidate
    annotation, own = annotation_of(candidate), _of_call(candidate.declaration)
    found = general | own | _SIGNED.get(own_name(annotation.only_member), {})
    for item in (annotation.only_member, *annotation.metadata):
        found |= _of_item(context, item)
    if None in annotation.members:  # what stands inside `Optional` yields to the field's own call
        found |= own
        for item in annotation.outer_metadata:
            found |= _of_item(context, item)
    return candidate.stating(constraints=ordered(found)) if found else candidate


def _of_item(context: Context, item: Value) -> Constraints:
    if isinstance(item, OpaqueCall) and item.maker.startswith(("annotated_types.", "pydantic.")):
        positional = dict(zip(_POSITIONS.get(last_part(item.maker), ()), item.args, strict=False))
        return constraints_in(context.machine, positional | item.kwargs, _KEYWORDS)
    return _of_call(context.registry.declaration_of(item))


def _of_call(declaration: Declaration | None) -> Constraints:
    if declaration is None or not isinstance(declaration.factory, PydanticField):
        return {}
    given = {name: argument.value for name, argument in declaration.arguments.others.items()}
    return constraints_in(declaration.call.frame.machine, given, _KEYWORDS)


def breaks_bounds(candidate: Candidate, value: Value) -> bool:
    """Return whether the value, with no variable set, is known to be outside the field's bounds or lengths."""
    usual, bounds = candidate.frame.machine.settle(value), candidate.facts.get("constraints", {})
    if type(usual) in (int, float):
        return any(key in bounds and not holds(usual, bounds[key]) for key, holds in _COMPARISONS.items())
    is_sized = type(usual) in (str, bytes, list, tuple, set, dict)
    return is_sized and not bounds.get("min_length", 0) <= len(usual) <= bounds.get("max_length", len(usual))


SCALARS = Scalars("1 true yes on t y", "0 false no off f n")
#: The method of a text that each option applies.
_TEXT_OPTIONS = {"strip_whitespace": "strip", "to_lower": "lower", "to_upper": "upper"}
_COLLECTIONS: dict[str, type] = {"list": list, "set": set, "frozenset": frozenset, "tuple": tuple}
_MAPPINGS = ("dict", "mapping", "mutablemapping")
#: The texts that are sure to be read as Python reads them.
_NUMERALS = {int: re.compile(r"[-+]?[0-9]{1,18}"), float: re.compile(r"[-+]?[0-9]{1,15}(\.[0-9]+)?")}


class Conversion(NamedTuple):
    """The rules of one model."""

    frame: Frame
    config: Configuration
    is_version_1: bool = False
    depth: int = 0

    def of(self, annotation: Annotation) -> Converter:
        """Return the converter for the types of an annotation, without the validators around the whole."""
        outer = annotation.outer_metadata
        converters = [self._of_part(member, own, outer) for member, own in annotation.parts if member is not None]
        return partial(_by_union, converters, self.is_version_1)

    def text_methods(self, member: Value, metadata: list[Value]) -> list[str] | None:
        """Return the methods that are applied to a text, in order; None if they cannot be known."""
        options = {name: self.config.get(f"str_{name}") for name in _TEXT_OPTIONS}
        for item in (member, *metadata):
            options |= _text_options_of(item)
        if not all(isinstance(value, bool | None) for value in options.values()):
            return None
        methods = [method for name, method in _TEXT_OPTIONS.items() if options[name]]
        return None if {"lower", "upper"} <= set(methods) else methods

    def _of_part(self, member: Value, own: list[Value], outer: list[Value]) -> Converter:
        kind = builtin_behind(member)
        if any(map(changes_values, own)):
            return unknown
        if kind == "str":
            methods = self.text_methods(member, [*own, *outer])
            return unknown if methods is None else partial(_to_text, methods, self.is_version_1)
        if kind in (*SCALAR_TYPES, "bytes"):
            return partial(_to_scalar, SCALAR_TYPES.get(kind, bytes))
        if kind in ("any", "object"):
            return same
        choices = choices_of(member)
        if choices and kind == "literal":
            return lambda value: value if any(is_same(choice, value) for choice in choices) else Unknown()
        if choices:
            return partial(_to_member, choices, self.config.get("use_enum_values") is True)
        return self._of_collection(member, kind)

    def _of_collection(self, member: Value, kind: str) -> Converter:
        if kind not in (*_COLLECTIONS, *_MAPPINGS, "sequence") or self.depth >= limits.COLLECTION_NESTING:
            return unknown
        types = elements_of(self.frame, member) if isinstance(member, Generic) else []
        if isinstance(member, OpaqueCall):  # `conlist(int)`
            types = [take_apart(self.frame, member.args[0] if member.args else member.kwargs.get("item_type"))]
        elements = list(map(self._of_element, types)) or [same, same]
        if kind in _MAPPINGS:
            return partial(to_dict, elements[0], elements[-1])
        if kind == "tuple" and types and types[-1].only_member is not ...:
            return partial(to_record, elements)
        return partial(to_collection, _COLLECTIONS.get(kind), elements[0])

    def _of_element(self, annotation: Annotation) -> Converter:
        if any(map(changes_values, annotation.outer_metadata)):
            return unknown
        return self._replace(depth=self.depth + 1).of(annotation)


def rejects(annotation: Annotation, value: Value) -> bool:
    """Return whether each type of the annotation is known to reject a text or None."""
    if not isinstance(value, str | None) or not annotation.parts or has_own_rules(annotation):
        return False
    return all(_rejects(member, value) for member in annotation.members)


def _rejects(member: Value, value: str | None) -> bool:
    kind = builtin_behind(member)
    if (choices := choices_of(member)) is not None:
        return (kind == "literal" or is_closed(choices)) and value not in map(plain, choices)
    if kind in (*_COLLECTIONS, "sequence") or first_match(name_of(member), _PARSED):
        return not value or bool(kind)
    if value is None:
        return kind in (*SCALAR_TYPES, "bytes", *_MAPPINGS) or bool(first_match(name_of(member), _TEXTUAL))
    if kind == "bool":
        return value.lower() not in SCALARS.words
    return kind in ("int", "float") and not re.search(r"(?i)\d|inf|nan", value)


def has_own_rules(annotation: Annotation) -> bool:
    """Return whether metadata of one of the annotation's types can change a value."""
    return any(changes_values(item) for _, metadata in annotation.parts for item in metadata)


def changes_values(item: Value) -> bool:
    """Return whether this argument of `Annotated` can change a value in a way of its own."""
    name = own_name(item)
    if name.endswith("Validator") or name in ("Json", "SkipValidation", "EncodedStr", "EncodedBytes"):
        return True
    owner = item.of if isinstance(item, Instance) else item
    return isinstance(owner, Class) and owner.find("__get_pydantic_core_schema__") is not UNBOUND


def choices_of(member: Value) -> list[Value] | None:
    """Return all the values of a `Literal`, an enum or the type of None; None for any other type."""
    if isinstance(member, Generic) and builtin_behind(member) == "literal":
        return [value for item in member.args for value in (isinstance(item, Generic) and choices_of(item)) or [item]]
    if isinstance(member, Class) and member.is_enum:
        return member.members
    return [None] if member is None else None


def plain(choice: Value) -> Value:
    """Return the value of an enum's member, and any other choice as it is."""
    return choice.value if isinstance(choice, Member) else choice


def is_closed(choices: list[Value]) -> bool:
    """Return whether no text but its own value gives any of the choices."""
    has_fallback = any(isinstance(each, Member) and each.owner.find("_missing_") is not UNBOUND for each in choices)
    return not has_fallback and all(isinstance(plain(choice), str | None) for choice in choices)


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


def _to_scalar(kind: type, value: Value) -> Value:
    """Return a boolean or a number from its text, or from an equal number."""
    if isinstance(value, str) and kind is bool:
        return SCALARS.words.get(value.lower(), Unknown())
    if isinstance(value, str) and kind in _NUMERALS and _NUMERALS[kind].fullmatch(value):
        return kind(value)
    is_exact = kind is not bytes and isinstance(value, int | float) and abs(value) < 2**53 and kind(value) == value
    return kind(value) if is_exact or type(value) is kind else Unknown()


def _to_member(members: list[Member], keeps_value: bool, value: Value) -> Value:
    for member in members:
        if member is value or is_same(member.value, value):
            return member.value if keeps_value else member
    return Unknown()
