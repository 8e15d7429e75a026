"""Load a target that is a dump, written by `configdoc dump`, by a project's script or by hand."""

from __future__ import annotations

import json
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ..model.decoding import DUMP_FORMAT, from_json, read_stored, type_hints
from ..model.entry import Entry, Option, Text
from ..model.option import CONSTRAINTS
from ..model.problems import Code, Problem, did_you_mean, refuse
from ..source.comments import prose
from ..source.files import is_literal_text
from .records import Loaded, Record, Request

_FIELDS = {field.name: field for field in fields(Option)}
_AS_LITERAL = """Python literal text, such as "80", "True" or "'text'\""""


def load_dump(request: Request) -> Loaded | None:
    """Return the records in the file. A faulty key is reported and left out, and the rest is kept."""
    sources, path, module = request.sources, Path(request.text).absolute(), request.module
    if not request.text.endswith(".json"):
        return None
    if not sources.exists(path):
        if sources.find(request.text):
            return None  # a module may be called "json"
        raise refuse(Code.TARGET, f"there is no file {path.name} in {path.parent}")
    data = read_stored(path, "dump", "options", DUMP_FORMAT)
    stated = data.get("target")
    target = stated if stated and isinstance(stated, str) else path.stem
    own_module, _, owner = target.partition(":")
    reader = _Reader(path, module or own_module, owner)
    for position, item in enumerate(data["options"], 1):
        reader.add(item, position)
    return Loaded(
        target=target,
        module=reader.module,
        path=str(path),
        records=tuple(reader.records.values()),
        problems=tuple(reader.problems),
    )


class _Reader:
    def __init__(self, path: Path, module: str, owner: str) -> None:
        self.module = module
        self.records: dict[str, Record] = {}
        self.problems: list[Problem] = []
        self._path = path
        self._owner = owner
        raw = path.read_bytes()
        self._text = raw.decode(json.detect_encoding(raw), "replace")
        #: Where the option being read stands in the text.
        self._offset = 0
        self._line = 1

    def add(self, item: Any, position: int) -> None:
        name = item.get("name") if isinstance(item, dict) else None
        if not name or not isinstance(name, str):
            self._complain(f"option number {position} has no 'name', so it is left out")
            return
        self._move_to(name)
        if name in self.records:
            self._complain(f"{name} is listed twice; the first is kept")
            return
        facts = self._facts(name, item)
        self.records[name] = Record(entry=self._entry(Option(**facts)))

    def _move_to(self, name: str) -> None:
        """Move to the next place where the name stands. JSON parsers keep no lines."""
        found = self._text.find(json.dumps(name, ensure_ascii=False), self._offset + 1)
        if found >= 0:
            self._line += self._text.count("\n", self._offset, found)
            self._offset = found

    def _complain(self, message: str) -> None:
        self.problems.append(Problem(Code.DUMP, message, str(self._path), self._line))

    def _facts(self, name: str, item: dict[str, Any]) -> dict[str, Any]:
        facts: dict[str, Any] = {"line": self._line}
        for key, value in item.items():
            if key not in _FIELDS:
                if hint := did_you_mean(key, _FIELDS):  # any other key may be a later release's
                    self._complain(f"{name} has the unknown key {key!r}{hint}")
            elif value is not None:
                facts |= self._fact(name, key, value)
        if "scope" in facts:
            facts.setdefault("scope_reason", "source")
        if len(facts.get("choice_descriptions", ())) not in (0, len(facts.get("choices", ()))):
            self._complain(f"{name}: 'choice_descriptions' must have one text for each of 'choices'")
            del facts["choice_descriptions"]
        return facts

    def _fact(self, name: str, key: str, value: Any) -> dict[str, Any]:
        try:
            fact = from_json(value, type_hints(Option)[key], repr(key))
            _check(key, fact)
        except TypeError as error:
            hint = f"; write {_AS_LITERAL}" if key in ("default", "examples") else ""
            self._complain(f"{name}: {error}{hint}")
            return {"hidden": True} if key == "hidden" else {}
        return {key: fact}

    def _entry(self, option: Option) -> Entry:
        name = prose.printable(option.name)
        description = prose.tidy(option.description.split("\n"))
        return Entry(
            option=replace(option, name=name, description=description),
            module=self.module,
            qualname=f"{self._owner}.{name}" if self._owner else name,
            path=option.file or str(self._path),
            prose=Text(description, False, str(self._path), self._line),
            type_declared=bool(option.type),
            kind="named",
        )


def _check(key: str, fact: Any) -> None:
    """Raise a TypeError for a value of the right type that the key does not allow."""
    allowed = _FIELDS[key].metadata.get("schema", {}).get("enum")
    if allowed and fact not in allowed:
        raise TypeError(f"{key!r} must be one of {', '.join(allowed)}")
    if key == "constraints" and not fact.keys() <= set(CONSTRAINTS):
        raise TypeError(f"'constraints' takes only {', '.join(CONSTRAINTS)}")
    literals = {"default": [fact], "examples": fact}.get(key, ())
    if not all(map(is_literal_text, literals)):
        raise TypeError(f"{key!r} is no literal")
