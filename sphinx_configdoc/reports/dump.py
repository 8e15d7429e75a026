"""The JSON dump. dump.schema.json describes it."""

from __future__ import annotations

import json
import types
import typing
from collections.abc import Mapping
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ..model import Config, Option
from ..problems import Code, refuse

FORMAT = 1


def to_json(config: Config) -> str:
    return json.dumps({"format": FORMAT, **asdict(config)}, indent=2, ensure_ascii=False) + "\n"


def read_stored(path: Path, kind: str, key: str, newest: int) -> dict[str, Any]:
    """A JSON file of ours, checked for its kind and its format."""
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


def read_dump(path: Path) -> Config:
    data = read_stored(path, "dump", "options", FORMAT)
    try:
        options = tuple(_typed(item, Option, f"options[{index}]") for index, item in enumerate(data["options"]))
        return Config(_typed(data.get("target"), str, "target"), options)
    except TypeError as error:
        raise refuse(Code.DUMP, f"not a dump: {error}", path) from None


#: Keys that a format 1 dump may lack.
_OPTIONAL_KEYS = ("text_trimmed", "other_text", "wins_over")
_hints = cache(typing.get_type_hints)


def _typed(value: Any, hint: Any, where: str) -> Any:
    """The JSON value as the model's type. Keys that a later release has added are passed over."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if isinstance(hint, type) and is_dataclass(hint) and isinstance(value, dict):
        names = [field.name for field in fields(hint) if field.name in value or field.name not in _OPTIONAL_KEYS]
        if missing := [name for name in names if name not in value]:
            raise TypeError(f"{where} lacks {missing[0]!r}")
        return hint(**{name: _typed(value[name], _hints(hint)[name], f"{where}.{name}") for name in names})
    if origin is tuple and isinstance(value, list):
        return tuple(_typed(item, arguments[0], where) for item in value)
    if origin is Mapping and isinstance(value, dict):
        return {key: _typed(item, arguments[1], where) for key, item in value.items()}
    if hint is Any or ((origin is None or origin is types.UnionType) and isinstance(value, hint)):
        return value
    raise TypeError(f"{where} has the wrong type")
