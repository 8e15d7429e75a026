"""Convert texts and plain data to a declared type, as several libraries do. What is not modelled is `Unknown`."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from sphinx_configdoc.interpreter import (
    Apply,
    External,
    Failure,
    Generic,
    OpaqueCall,
    Unknown,
    Value,
    by_table,
    is_same,
    map_outcome,
    terms_in,
)

#: A pure function: it never runs the interpreter, so it can stand in a term.
Converter = Callable[[Value], Value]

#: The builtin types that one text can give, by name.
SCALAR_TYPES: dict[str | None, type] = {"str": str, "int": int, "float": float, "bool": bool}
_LITERAL_TYPES = (*SCALAR_TYPES, "list", "tuple", "dict")


def name_of(value: Value) -> str:
    """Return the dotted name of a type whose source is not read, or of the call that made an object."""
    if isinstance(value, OpaqueCall):
        return value.maker
    if isinstance(value, Generic):
        return value.origin
    return value.name if isinstance(value, External) else ""


def as_list(value: Value) -> list[Value]:
    """Return the items of a list or a tuple, or else the value as the only item."""
    return list(value) if isinstance(value, list | tuple) else [value]


def builtin_name(cast: Value) -> str | None:
    """Return the name of the builtin type that the value is, if that type has literals."""
    name = cast.name.removeprefix("builtins.") if isinstance(cast, External) else None
    return name if name in _LITERAL_TYPES else None


class Scalars(NamedTuple):
    """How a library reads a text as a builtin type. Libraries differ in their words for yes and no."""

    true: str
    false: str
    any_case: bool = True
    #: Other words are rejected rather than read in some further way.
    strict: bool = True

    def of_variable(self, text: Value, kind: str | None) -> Value:
        """Return the term for a variable's text as the named type; unknown for any type but a scalar one."""
        if kind == "bool":
            otherwise = Failure(ValueError) if self.strict else Unknown((text,))
            return by_table(text, self.words, otherwise, self.any_case)
        return Apply(SCALAR_TYPES[kind], (text,)) if kind in SCALAR_TYPES else Unknown((text,))

    def of_default(self, given: Value, kind: str) -> Value:
        """Return a known value as the named type, and None as it is. Raise as Python does if it does not fit."""
        if kind == "bool" and isinstance(given, str):
            return self.words[given.strip().lower()]
        return None if given is None else SCALAR_TYPES[kind](given)

    @property
    def words(self) -> dict[str, Value]:
        """Return the truth value of each word."""
        return dict.fromkeys(self.true.split(), True) | dict.fromkeys(self.false.split(), False)


def converted_term(convert: Converter, value: Value) -> Value:
    """Return the converted value, or a term for it if it depends on the environment."""
    terms = list(terms_in(value))
    if not terms:
        return convert(value)
    if all(isinstance(term, Unknown) for term in terms):
        return value  # a list of paths has no literal before or after, and stays as fixed as it was
    if isinstance(value, Apply) and value.function in (int, float, bool):
        sample = value.function(1)
        if is_same(convert(sample), sample):
            return value
    return Apply(convert, (value,))


def each_leaf(value: Value, act: Callable[[Value], Value]) -> Value:
    """Return the value with `act` applied to each of its alternatives that is no exception."""
    return map_outcome(value, lambda leaf: leaf if isinstance(leaf, Failure) else act(leaf))


def same(value: Value) -> Value:
    """Return the value as it is."""
    return value


def unknown(value: Value) -> Value:
    """Return an unknown value, for a type whose rules are not known."""
    return Unknown()


def to_collection(kind: type | None, element: Converter, value: Value) -> Value:
    """Return a list, a set or a tuple of converted elements. Without a `kind`, the value keeps its own."""
    kind = kind or type(value)
    is_set = kind in (set, frozenset)
    if not isinstance(value, (list, tuple, set, frozenset) if is_set else (list, tuple)):  # a set has no order to keep
        return Unknown()
    items = list(map(element, value))
    is_plain = not is_set or all(isinstance(item, str | int | float | bytes | None) for item in items)
    return kind(items) if is_plain and _are_known(items) else Unknown()


def to_record(elements: list[Converter], value: Value) -> Value:
    """Return a tuple whose elements each have a type of their own."""
    if not isinstance(value, list | tuple) or len(value) != len(elements):
        return Unknown()
    items = [convert(item) for convert, item in zip(elements, value, strict=True)]
    return tuple(items) if _are_known(items) else Unknown()


def to_dict(key: Converter, element: Converter, value: Value) -> Value:
    """Return a dict of converted keys and values."""
    if not isinstance(value, dict):
        return Unknown()
    keys, items = list(map(key, value)), list(map(element, value.values()))
    is_plain = all(isinstance(name, Hashable) for name in keys)
    return dict(zip(keys, items, strict=True)) if is_plain and _are_known([*keys, *items]) else Unknown()


def _are_known(items: list[Value]) -> bool:
    return not any(isinstance(item, Unknown) for item in items)
