"""Write a real value as Python literal text."""

from __future__ import annotations

import math
from collections.abc import Mapping
from enum import Enum
from typing import Any

_SCALARS = (bool, int, float, complex, str, bytes, type(None))
_COLLECTIONS = (list, tuple, set)


def is_plain(value: Any) -> bool:
    """Whether the value is wholly of the types that literals have."""
    if type(value) is dict:
        return all(map(is_plain, value.items()))
    if type(value) in _COLLECTIONS:
        return all(map(is_plain, value))
    return type(value) in _SCALARS


def literal_of(value: Any) -> str | None:
    """The literal of the value, or of the plain one that it stands for, as an enum member or a frozenset does."""
    try:
        return _spelled(value)
    except (ValueError, RecursionError):
        return None


def _spelled(value: Any) -> str:
    if isinstance(value, Enum):
        return _spelled(value.value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_spelled(key)}: {_spelled(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple, set, frozenset)):
        return _bracketed(value, [_spelled(item) for item in value])
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("no literal")
    for scalar in _SCALARS:
        if isinstance(value, scalar):
            return scalar.__repr__(value)  # type: ignore[call-arg]  # a subclass may write itself otherwise
    raise ValueError("no literal")


def _bracketed(collection: Any, items: list[str]) -> str:
    if isinstance(collection, list):
        return "[" + ", ".join(items) + "]"
    if isinstance(collection, tuple):
        return f"({items[0]},)" if len(items) == 1 else "(" + ", ".join(items) + ")"
    return "{" + ", ".join(sorted(items)) + "}" if items else "set()"
