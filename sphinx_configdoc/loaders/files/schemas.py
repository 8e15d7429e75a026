"""Read a JSON Schema: each property is an option, named as the fields of models are."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.entry import ANY_KEY, Entry, Text, name_of
from sphinx_configdoc.model.option import JSON_TYPES, SCHEMA_KEYWORDS
from sphinx_configdoc.model.problems import Code, Problem
from sphinx_configdoc.secrets.texts import Secrets
from sphinx_configdoc.source.comments import prose
from sphinx_configdoc.source.comments.labels import HIDE_VALUE
from sphinx_configdoc.source.literals import is_literal

from ..records import Loaded, Record
from .documents import Document, Keys, parts_of, walk
from .reader import Reader


def is_schema(document: Document) -> bool:
    """Return whether the file is a JSON Schema, and not a file that only names its own."""
    is_named_so = "schema" in document.path.name.lower() and "properties" in document.value
    return is_named_so or bool(re.match(r"https?://json-schema\.org/", str(document.value.get("$schema"))))


@dataclass
class _Schema:
    """What describes one value: all of `parts`, and one of `alternatives`."""

    parts: list[dict[str, Any]]
    alternatives: list[_Schema]

    def stated(self, keyword: str, kind: Any = object) -> Keys:
        """Return what the parts give a keyword, then what the only alternative beside null gives it."""
        others = [other for other in self.alternatives if other.stated("type") != ("null",)]
        own = tuple(part[keyword] for part in self.parts if keyword in part and isinstance(part[keyword], kind))
        return own + (others[0].stated(keyword, kind) if len(others) == 1 else ())

    def possible(self, keyword: str, kind: Any = dict) -> list[Any]:
        """Return what any part or alternative gives a keyword."""
        return [value for each in (self, *self.alternatives) for value in _Schema(each.parts, []).stated(keyword, kind)]

    def description(self) -> str:
        """Return the description as printable text."""
        return prose.tidy(next(iter(self.stated("description", str)), "").split("\n"))

    def choices(self) -> list[tuple[Any, str]]:
        """Return each allowed value with what it means, if only such are allowed."""
        if values := self.stated("const")[:1] or next(iter(self.stated("enum", list)), ()):
            return [(value, "") for value in values if is_literal(repr(value))]
        choices = []
        for other in self.alternatives:
            values = [None] if other.stated("type") == ("null",) else [value for value, _ in other.choices()]
            meaning = other.description() or prose.tidy(other.stated("title", str)[:1])
            if not values:
                return []
            choices += [(value, meaning if len(values) == 1 else "") for value in values]
        return choices if any(value is not None for value, _ in choices) else []

    def types(self) -> list[str]:
        """Return Python's names for the types; none if any is allowed."""
        own = [kind for _, kind in walk(_Schema(self.parts, []).stated("type")[:1])]
        names = [type(value).__name__.removesuffix("Type") for value, _ in self.choices()]
        names = names or [name for name, kind in JSON_TYPES.items() if kind in own]
        others = [other.types() for other in self.alternatives]
        return list(dict.fromkeys(names or [name for other in others if all(others) for name in other]))


class SchemaReader(Reader):
    """Reads the properties of a schema, through its local references."""

    def read(self) -> Loaded:
        """Return a record for each property."""
        self._keys_of: dict[int, Keys] = {}
        self._opened: set[int] = set()
        self._repeated = 0
        self._named: dict[str, Any] = {}
        for keys, value in walk(self.document.value):
            self._keys_of[id(value)] = keys
            self._named["".join("/" + str(key).replace("~", "~0").replace("/", "~1") for key in keys)] = value
            if isinstance(value, dict) and "$anchor" in value:
                self._named[str(value["$anchor"])] = value
        root = self._schema(self.document.value)
        self._add_properties(root, (), {}, {}, frozenset())
        return self.loaded(Text(root.description(), False, self.path), Secrets())

    def _followed(self, start: Any) -> list[dict[str, Any]]:
        """Return a schema with all that its `$ref` and `allOf` bring, each once."""
        found: dict[int, dict[str, Any]] = {}
        pending = [start]
        for part in pending:
            if isinstance(part, dict) and id(part) not in found:
                found[id(part)] = part
                pending += [*self._referred(part), *(item for _, item in parts_of(part.get("allOf")))]
        return list(found.values())

    def _referred(self, part: dict[str, Any]) -> Iterator[Any]:
        address, _, pointer = str(part.get("$ref")).partition("#")
        if address in ("", self.document.path.name, self.document.value.get("$id")) and unquote(pointer) in self._named:
            yield self._named[unquote(pointer)]
        elif "$ref" in part:
            message = "this $ref leads to nothing in the file, and no other is read; options may be missing"
            line = self.document.line_of((*self._keys_of[id(part)], "$ref"))
            self.problems.append(Problem(Code.INCOMPLETE, message, self.path, line))

    def _schema(self, start: Any) -> _Schema:
        """Return the schema, with the alternatives of its alternatives as its own."""
        pending, innermost = [_Schema(self._followed(start), [])], []
        seen: set[int] = set()
        for schema in pending:
            inner = [item for word in ("oneOf", "anyOf") for items in schema.stated(word, list) for item in items]
            pending += [_Schema(self._followed(item), []) for item in inner if id(item) not in seen]
            seen.update(map(id, inner))
            innermost += [] if inner or schema is pending[0] else [schema]
        return _Schema(pending[0].parts, innermost)

    def _add_properties(self, schema: _Schema, keys: Keys, given: Any, facts: Any, around: frozenset[int]) -> None:
        """Add the properties of a value whose default is `given`. They take on `facts`."""
        conditional = self._schema({"anyOf": [*schema.possible("then"), *schema.possible("else")]})
        tables = [*schema.possible("properties"), *conditional.possible("properties")]
        if around.issuperset(map(id, tables)):  # there are none, or the references have come full circle
            return
        around = around.union(map(id, tables))
        self._repeated += sum(len(table) for table in tables if id(table) in self._opened)
        self._opened |= around
        if self._repeated > limits.PROPERTIES_REPEATED:
            raise self.document.error(f"its $ref repeat more than the limit of {limits.PROPERTIES_REPEATED} properties")
        required = {str(key) for names in schema.stated("required", list) for key in names}
        certain = schema.stated("properties", dict)
        for key, table in {key: each for each in tables for key in each if each[key] is not False}.items():
            sure = [each[key] for each in certain if key in each]
            others = {repr(each[key]): each[key] for each in tables if key in each and not sure}
            inner = self._schema({"allOf": sure, "anyOf": list(others.values())})
            default = (given[key],) if isinstance(given, dict) and key in given else inner.stated("default")[:1]
            line = self.document.line_of((*self._keys_of[id(table)], key))
            own = facts | self._inherited(inner, (*keys, key)) | {"required": key in required and not default}
            entry = self.entry(name_of((*keys, key)), (*keys, key), line, default, self._stated(inner) | own)
            entry = replace(entry, prose=Text(inner.description(), False, self.path, line), type_declared=True)
            self._add(entry, inner, default, own, around)

    def _inherited(self, schema: _Schema, keys: Keys) -> dict[str, Any]:
        """Return the facts of a property that hold for those inside it too."""
        if len(keys) > limits.VALUE_DEPTH:
            raise self.document.too_deep()
        facts: dict[str, Any] = {"group": name_of(keys[:-1]) or None}
        is_secret = True in schema.possible("writeOnly", bool) or "password" in schema.possible("format", str)
        if self.is_listed_to_hide(name_of(keys)) or is_secret or HIDE_VALUE.search(schema.description()):
            facts["hidden"] = True
        return facts | ({"deprecated": ""} if True in schema.stated("deprecated") else {})

    def _add(self, entry: Entry, schema: _Schema, default: Keys, facts: Any, around: frozenset[int]) -> None:
        """Add a property and those inside it. A table whose keys tell all of it is only their group."""
        position, option = len(self.records), entry.option
        self.records.append(Record(entry=entry))
        self._add_properties(schema, entry.keys, next(iter(default), None), facts, around)
        fields = [record.entry for record in self.records[position + 1 :]]
        patterned = [part for table in schema.possible("patternProperties") for part in table.values()]
        for key, held in (
            (..., schema.possible("items")),
            (ANY_KEY, schema.possible("additionalProperties") + patterned),
        ):
            self._add_properties(self._schema({"anyOf": held}), (*entry.keys, key), None, facts, around)
        inside = [record.entry.option for record in self.records[position + 1 :]]
        named = {field.keys[len(entry.keys)] for field in fields}
        is_told = all(key in named for value in default for key, _ in parts_of(value)) and len(fields) == len(inside)
        if fields and is_told and option.type in ("dict", None) and option.required == any(o.required for o in inside):
            self.group_prose[option.name] = self.records.pop(position).entry.prose
        elif (any(default) or option.examples) and any(inner.hidden for inner in inside):
            self.records[position] = Record(entry=replace(entry, option=replace(option, hidden=True)))

    def _stated(self, schema: _Schema) -> dict[str, Any]:
        """Return the type, the choices, the bounds and the examples."""
        items = self._schema({"anyOf": schema.possible("items")})
        list_type = f"list[{' | '.join(items.types())}]".removesuffix("[]")
        choices = schema.choices() or (items.choices() if set(schema.types()) <= {"list", "None"} else [])
        bounds = {
            constraint: bound
            for keyword, constraint in SCHEMA_KEYWORDS.items()
            for bound in schema.stated(keyword, str if keyword == "pattern" else int | float)[:1]
            if not isinstance(bound, bool) and is_literal(repr(bound))
        }
        examples = [repr(example) for listed in schema.stated("examples", list) for example in listed]
        return {
            "type": " | ".join(list_type if name == "list" else name for name in schema.types()) or None,
            "choices": tuple(value for value, _ in choices),
            "choice_descriptions": tuple(text for _, text in choices) if any(text for _, text in choices) else (),
            "constraints": bounds,
            "examples": tuple(filter(is_literal, examples)),
        }
