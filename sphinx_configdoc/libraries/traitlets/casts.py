"""What each type of trait makes of a value. Whatever it rejects, or is not modelled, gives an `Unknown`."""

from __future__ import annotations

from collections.abc import Callable

from sphinx_configdoc.interpreter import Object, Unknown, Value

#: A pure function from a default to what the trait holds.
Converter = Callable[[Value], Value]


def same(value: Value) -> Value:
    """The value as it is."""
    return value


def unknown(value: Value) -> Value:
    """For a trait whose rules are not known."""
    return Unknown()


def unless_none(convert: Converter, value: Value) -> Value:
    """None passes every trait that allows it unchanged."""
    return None if value is None else convert(value)


def agreed(converters: list[Converter], value: Value) -> Value:
    """The value, if some trait takes it and none would change it."""
    results = [result for convert in converters if not isinstance(result := convert(value), Unknown)]
    return value if results and all(repr(result) == repr(value) for result in results) else Unknown()


def collection(kind: Callable[..., Value], element: Converter, value: Value) -> Value:
    """A list, a set or a tuple of converted elements."""
    if not isinstance(value, (list, tuple, set) if kind is set else (list, tuple)):  # a set has no order to keep
        return Unknown()
    items = list(map(element, value))
    is_plain = kind is not set or all(isinstance(item, str | int | float | bytes) for item in items)
    return kind(items) if is_plain and _are_known(items) else Unknown()


def record(elements: list[Converter], value: Value) -> Value:
    """A tuple whose elements each have a trait."""
    if not isinstance(value, list | tuple) or len(value) != len(elements):
        return Unknown()
    items = [convert(item) for convert, item in zip(elements, value, strict=True)]
    return tuple(items) if _are_known(items) else Unknown()


def mapping(key: Converter, element: Converter, value: Value) -> Value:
    """A dict of converted keys and values."""
    if isinstance(value, list | tuple) and not value:
        return {}
    if not isinstance(value, dict):
        return Unknown()
    keys, items = list(map(key, value)), list(map(element, value.values()))
    return dict(zip(keys, items, strict=True)) if _are_known([*keys, *items]) else Unknown()


def _are_known(items: list[Value]) -> bool:
    return not any(isinstance(item, Unknown) for item in items)


def cast(kind: type, taken: tuple[type, ...], value: Value) -> Value:
    """The value as `kind`, if it is of a type that the trait takes."""
    try:
        return kind(value) if isinstance(value, taken) else Unknown()
    except (ValueError, OverflowError):
        return Unknown()


def integer(value: Value) -> Value:
    """An integer, also from a whole float."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int) else Unknown()


def boolean(value: Value) -> Value:
    """A boolean, also from 0 and 1."""
    return bool(value) if isinstance(value, int) and value in (0, 1) else Unknown()


def instance(value: Value) -> Value:
    """The trait turns plain data into an object, which has no literal."""
    return value if isinstance(value, Object) else Unknown()
