"""Print the JSON Schema of the dump, made from the fields of `Option`. dump.schema.json holds a copy."""

from __future__ import annotations

import json
import types
import typing
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from sphinx_configdoc.model.decoding import DUMP_FORMAT, is_needed, type_hints
from sphinx_configdoc.model.option import EnvVar, Option

_DEFINITIONS = {Option: "option", EnvVar: "variable"}
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", types.NoneType: "null"}


def schema_text() -> str:
    """The text of dump.schema.json."""
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"sphinx-configdoc dump, format {DUMP_FORMAT}",
        "description": "Later releases may add keys. None changes its meaning.",
        "type": "object",
        "required": ["format", "target", "options"],
        "properties": {
            "format": {"const": DUMP_FORMAT},
            "target": _of_type(str),
            "options": _of_type(tuple[Option, ...]),
        },
        "$defs": {name: _of_dataclass(cls) for cls, name in _DEFINITIONS.items()},
    }
    return json.dumps(schema, indent=2) + "\n"


def _of_dataclass(cls: Any) -> dict[str, Any]:
    properties = {}
    for field in fields(cls):
        properties[field.name] = _of_type(type_hints(cls)[field.name]) | field.metadata.get("schema", {})
    needed = [field.name for field in fields(cls) if is_needed(field)]
    return {"type": "object", "required": needed, "properties": properties}


def _of_type(hint: Any) -> dict[str, Any]:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if hint is Any:
        return {}
    if hint in _DEFINITIONS:
        return {"$ref": f"#/$defs/{_DEFINITIONS[hint]}"}
    if origin is tuple:
        return {"type": "array", "items": _of_type(arguments[0])}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": _of_type(arguments[1])}
    if origin is types.UnionType:
        return {"type": [_JSON_TYPES[member] for member in arguments]}
    return {"type": _JSON_TYPES[hint]}


if __name__ == "__main__":
    print(schema_text(), end="")
