"""A JSON Schema of the table that holds the options. What is not known is left open."""

import json
import re
from typing import Any

from ..content.entry import choices_label
from ..content.file_syntax import default_value, json_text, typed
from ..model.entry import ANY_KEY, Entry, TargetInfo
from ..model.option import JSON_TYPES, SCHEMA_KEYWORDS
from ..source.literals import value_of
from ..source.type_text import Type, literal_texts, parse_type, without_bounds
from .update_file import Kind, checksum

Schema = dict[str, Any]

SCHEMA = Kind("this target's schema", lambda old, new: _is_unedited(json.loads(old), json.loads(new)["title"]))
_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_TYPES = JSON_TYPES | {"Path": "string", "SecretStr": "string", "Mapping": "object"}
_TYPES |= dict.fromkeys(("tuple", "set", "frozenset", "Sequence"), "array")
_COUNTED = {"Length": "string", "Items": "array", "Properties": "object"}
#: What Python's patterns have, and JSON Schema's lack.
_ONLY_PYTHON = re.compile(r"\(\?[^:=!]|\\[AZz]|\{,")


def to_schema(reading: TargetInfo, private: bool) -> str:
    """Return a schema of draft 2020-12. It allows other keys, since the program may."""
    root: Schema = {"$schema": _DIALECT, "title": reading.target, "type": "object"}
    entries = {entry.keys: entry for entry in reading.listed(private)}
    for entry in entries.values():
        _insert(root, entry, entries)
    return json_text(root | {"$comment": _signature(root)}) + "\n"


def _signature(schema: Schema) -> str:
    return f"Written by configdoc, checksum {checksum(json.dumps(schema))}"


def _is_unedited(old: Schema, title: str) -> bool:
    return bool(old["title"] == title and old.pop("$comment") == _signature(old))


def _insert(root: Schema, entry: Entry, entries: dict[tuple[Any, ...], Entry]) -> None:
    """Put the option into the tables that lead to it. They are required with it, up to one that may be absent."""
    node, holder = root, None
    needed: list[tuple[Schema, str]] = []
    for size, key in enumerate(entry.keys):
        if entry.keys[:size] in entries:
            holder, needed = entries[entry.keys[:size]].option.type, []
        if _has_union(parse_type(holder)) or (holder and (entry.option.group or "").endswith(")")):
            return  # it is a field of one of several models, and need not hold for the others
        if key in (..., ANY_KEY):
            node = node.get("items" if key is ... else "additionalProperties", {})
        else:
            node |= {} if holder and not needed else {"type": "object"}  # a type's name may stand for a union
            needed.append((node, str(key)))
            node = node.setdefault("properties", {}).setdefault(str(key), {})
    node |= _of_entry(entry)
    option = entry.option
    for table, key in needed if option.required and not (option.env or option.flags or entry.has_other_keys) else ():
        table["required"] = list(dict.fromkeys([*table.get("required", ()), key]))


def _has_union(members: frozenset[Type]) -> bool:
    return len(members - {Type("None")}) > 1 or any(_has_union(part) for each in members for part in each.arguments)


def _of_entry(entry: Entry) -> Schema:
    option, default = entry.option, default_value(entry)
    schema: Schema = {"description": option.description} if option.description else {}
    schema |= _of_type(parse_type(option.type if entry.type_declared else None))
    if option.choices and choices_label(option) == "One of":
        schema["enum"] = list(option.choices)
    elif option.choices and "items" in schema:
        schema["items"]["enum"] = list(option.choices)
    for keyword, constraint in SCHEMA_KEYWORDS.items():
        bound = option.constraints.get(constraint)
        is_safe = not _ONLY_PYTHON.search(str(bound)) and (keyword != "multipleOf" or isinstance(bound, int))
        if bound is not None and is_safe and _COUNTED.get(keyword[3:], "") in str(schema.get("type")):
            schema[keyword] = bound
    if (text := typed(default, "json")) is not None:
        _admit_default(schema, json.loads(text))
    return schema | ({} if option.deprecated is None else {"deprecated": True})


def _admit_default(schema: Schema, default: Any) -> None:
    """State the default, and allow it even if the type does not, as in `name: str = None`."""
    schema["default"] = default
    kind = JSON_TYPES[type(default).__name__.removesuffix("Type")]
    if "enum" in schema and default not in schema["enum"]:
        schema["enum"].append(default)
    kinds = [schema["type"]] if isinstance(schema.get("type"), str) else schema.get("type")
    if kinds and kind not in kinds and not (kind == "integer" and "number" in kinds):
        schema["type"] = [*kinds, kind]


def _of_type(union: frozenset[Type]) -> Schema:
    members = without_bounds(union)
    annotated = [member.arguments[0] for member in members if member.name == "Annotated" and member.arguments]
    if annotated:
        return _of_type(annotated[0].union(member for member in members if member.name != "Annotated"))
    values = [value_of(text) for text in sorted(literal_texts(members))]
    names = [member.name for member in members if member.name != "Literal"]
    if values and set(names) <= {"None"} and typed(values, "json"):
        return {"enum": values + [None] * len(names)}
    kinds = {_TYPES.get(name, "") for name in names + [type(value).__name__ for value in values]}
    if not kinds or "" in kinds:
        return {}
    schema: Schema = {"type": sorted(kinds) if len(kinds) > 1 else min(kinds)}
    member, *others = sorted(members - {Type("None")} or members, key=repr)
    is_uniform = member.name != "tuple" or member.arguments[1:] == (frozenset([Type("...")]),)
    if "array" in kinds and not others and is_uniform:
        schema["items"] = _of_type(next(iter(member.arguments), frozenset()))
    elif "object" in kinds and not others:
        schema["additionalProperties"] = _of_type(next(iter(member.arguments[1:]), frozenset()))
    return schema
