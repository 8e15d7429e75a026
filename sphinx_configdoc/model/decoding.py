"""Read JSON values as the model's types."""

import json
import types
import typing
from collections.abc import Mapping
from dataclasses import MISSING, Field, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from .problems import Code, refuse

DUMP_FORMAT = 1
type_hints = cache(typing.get_type_hints)


def is_needed(field: Field[Any]) -> bool:
    """Return whether a stored object must have this key. All others read as empty."""
    return field.default is MISSING and field.default_factory is MISSING


def from_json(value: Any, hint: Any, where: str) -> Any:
    """Return the value as the type `hint`. A TypeError names the place at which it does not fit."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if is_dataclass(hint) and isinstance(value, dict):
        return _as_dataclass(value, hint, where)
    if origin is tuple and isinstance(value, list):
        return tuple(from_json(item, arguments[0], where) for item in value)
    if origin is Mapping and isinstance(value, dict):
        return {key: from_json(item, arguments[1], where) for key, item in value.items()}
    if hint is Any or (origin in (None, types.UnionType) and isinstance(value, hint)):
        return value
    raise TypeError(f"{where} has the wrong type")


def _as_dataclass(value: dict[str, Any], cls: Any, where: str) -> Any:
    """Return the object as an instance of `cls`, without the keys that a later release has added."""
    given = {}
    for field in fields(cls):
        if field.name in value:
            given[field.name] = from_json(value[field.name], type_hints(cls)[field.name], f"{where}.{field.name}")
        elif is_needed(field):
            raise TypeError(f"{where} lacks {field.name!r}")
    return cls(**given)


def read_stored(path: Path, kind: str, key: str, newest: int) -> dict[str, Any]:
    """Return the content of a JSON file of ours, checked for its kind and its format."""
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise refuse(Code.DUMP, f"cannot read the {kind}: {error.strerror}", path) from None
    except (ValueError, RecursionError) as error:
        message = f"not a {kind}: it is truncated or is not JSON ({getattr(error, 'msg', error)})"
        raise refuse(Code.DUMP, message, path, getattr(error, "lineno", 1)) from None
    if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
        raise refuse(Code.DUMP, f"not a {kind}: it has no format number", path)
    if data["format"] > newest:
        raise refuse(Code.DUMP, f"the {kind} has format {data['format']}, which needs a newer sphinx-configdoc", path)
    if not isinstance(data.get(key), list):
        raise refuse(Code.DUMP, f"not a {kind}: it has no list of {key}", path)
    return data
