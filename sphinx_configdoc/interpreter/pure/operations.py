"""The operations on plain data, each behind a check of the size of its result."""

from __future__ import annotations

import re
import string
from collections.abc import Callable, Sequence
from typing import Any

from sphinx_configdoc.model import limits

from ..errors import LimitError, NotModelledError
from ..values.objects import Stream
from ..values.queries import same, walk
from ..values.terms import CONTAINERS, Value

_CODECS = ("utf-8", "utf8", "ascii", "latin-1", "latin1", "strict", "ignore", "replace")
_PADDING_METHODS = ("ljust", "rjust", "center", "zfill", "to_bytes")
_CONVERSIONS: dict[int, Callable[[Any], str]] = {ord("r"): repr, ord("s"): str, ord("a"): ascii}
#: The builtin types of plain data, by dotted name.
TYPES: dict[str, type] = {
    f"builtins.{kind.__name__}": kind for kind in (bool, int, float, str, bytes, list, tuple, set, frozenset, dict)
}


def check_size(size: float) -> None:
    """Raise LimitError if a value of this size would be too large."""
    if size > limits.VALUE_SIZE:
        raise LimitError


def _check_widths(template: str, arguments: Value = ()) -> None:
    widths = sum(int(digits[:12]) for digits in re.findall(r"\d+", template))
    fields = template.count("%") + template.count("{")
    text_size = sum(len(item) for item in walk(arguments) if isinstance(item, str | bytes))
    check_size(widths + fields * text_size)


def multiply(left: Value, right: Value) -> Value:
    """`left * right`."""
    for sequence, count in ((left, right), (right, left)):
        if isinstance(count, int) and isinstance(sequence, str | bytes | list | tuple):
            check_size(len(sequence) * count)
    return left * right


def power(base: Value, exp: Value) -> Value:
    """`base ** exp`."""
    if isinstance(base, int) and isinstance(exp, int) and base.bit_length() * exp > 2 * limits.INTEGER_BITS:
        raise LimitError
    return base**exp


def shift_left(left: Value, right: Value) -> Value:
    """`left << right`."""
    if isinstance(right, int) and right > limits.INTEGER_BITS:
        raise LimitError
    return left << right


def remainder(left: Value, right: Value) -> Value:
    """`left % right`, for numbers and for templates."""
    if isinstance(left, str | bytes):
        text = left if isinstance(left, str) else left.decode("latin-1")
        specifiers = "".join(re.findall(r"%(?:\([^)]*\))?[-#0 +*\d.]*", text))
        if "*" in specifiers:  # the width is among the arguments
            raise NotModelledError
        _check_widths(specifiers, right)
    return left % right


def format_value(value: Value, spec: str = "", conversion: int = -1) -> str:
    """One field of an f-string."""
    _check_widths(spec)
    if conversion in _CONVERSIONS:
        value = _CONVERSIONS[conversion](value)
    return format(value, spec)


def concatenate(*pieces: str) -> str:
    """The pieces of an f-string as one text."""
    return "".join(pieces)


def as_stream(items: list[Value]) -> Stream:
    """An iterator over the items."""
    return Stream(items)


def contains(item: Value, container: Value) -> bool:
    """`item in container`."""
    return item in container


def is_same(left: Value, right: Value) -> bool:
    """Whether the two are equal and of the same types throughout."""
    return same(left, right)


def is_instance(value: Value, kinds: tuple[str, ...]) -> bool:
    """`isinstance`, with builtin types given by name so that they are plain data."""
    return isinstance(value, tuple(TYPES[f"builtins.{kind}"] for kind in kinds))


def rounded(number: Value, ndigits: Value = None) -> Value:
    """The builtin `round`."""
    check_size(abs(ndigits or 0) * 1000)
    return round(number, ndigits)


def total(items: Value, /, start: Value = 0) -> Value:
    """The builtin `sum`."""
    if isinstance(start, list | tuple):  # quadratic
        check_size(len(items) * 100)
    return sum(items, start)


def call_method(receiver: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """The result of a method that leaves its receiver as it is."""
    given = (*args, *kwargs.values())
    if name == "format" and isinstance(receiver, str):
        _check_template(receiver, (args, kwargs))
    elif name in ("encode", "decode"):
        _check_codecs(given)
    elif name in _PADDING_METHODS:
        check_size(sum(value for value in given if isinstance(value, int)))
    else:
        check_size(_growth(receiver, name, args))
    return getattr(receiver, name)(*args, **kwargs)


def _check_template(template: str, arguments: Value) -> None:
    specs = ""
    for _, name, spec, _ in list(string.Formatter().parse(template)):
        if name is None:
            continue
        spec = spec or ""
        if "." in name or "{" in spec:  # attributes lead out of plain data
            raise NotModelledError
        specs += "{" + spec
    _check_widths(specs, arguments)


def _check_codecs(arguments: Sequence[Value]) -> None:
    if any(str(argument).lower() not in _CODECS for argument in arguments):
        raise NotModelledError


def _growth(receiver: Value, name: str, args: Sequence[Value]) -> int:
    """How much text a method adds by repeating one of its operands."""
    if name == "replace" and len(args) > 1:
        return int(receiver.count(args[0])) * len(args[1])
    if name == "join" and args and isinstance(args[0], (*CONTAINERS, str)):
        return len(receiver) * len(args[0])
    return 0


def after_method(receiver: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """A copy of the receiver, after a method that changes it."""
    if name == "__imul__":
        return multiply(receiver, *args)
    changed = receiver.copy()
    getattr(changed, name)(*args, **kwargs)
    return changed


def result_of_method(receiver: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """What a method that changes its receiver returns, leaving the receiver alone."""
    if name == "__imul__":
        return multiply(receiver, *args)
    return getattr(receiver.copy(), name)(*args, **kwargs)
