"""Load a target that is a dump, written by `configdoc dump`, by a project's script or by hand."""

from __future__ import annotations

import json
import re
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from ..model.dump import StoredOption, decode_dump
from ..model.entry import Entry, Option, TargetInfo, Text
from ..model.file_kinds import file_kind
from ..model.option import CONSTRAINTS
from ..model.problems import Code, Problem, did_you_mean
from ..secrets.texts import Secrets
from ..source.comments import prose
from ..source.literals import is_literal
from .records import Loaded, Record, Request, assemble

_FIELDS = {field.name: field for field in fields(Option)}
_AS_LITERAL = """Python literal text, such as "80", "True" or "'text'\""""


def load_dump(request: Request) -> Loaded | None:
    """Return the records in the file. A faulty key is reported and left out, and the rest is kept."""
    sources, path, module = request.sources, Path(request.text).absolute(), request.module
    if not sources.exists(path) or not is_dump(path):
        return None
    stated, options = decode_dump(path)
    target = stated or path.stem
    own_module, _, owner = target.partition(":")
    reader = _Reader(path, module or own_module, owner)
    for position, option in enumerate(options, 1):
        reader.add(option, position)
    entries, problems = assemble(reader.records.values()), tuple(reader.problems)
    reading = TargetInfo(target=target, module=reader.module, path=str(path), entries=entries, problems=problems)
    return reading, Secrets()


def is_dump(path: Path) -> bool:
    """Return whether the file is JSON with `format` and `options`, or is what is left of such a file."""
    try:
        raw = path.read_bytes() if file_kind(path) == "json" else b"{}"
        data = json.loads(raw)
    except OSError:
        return False
    except (ValueError, RecursionError):
        return bool(re.match(rb'\s*\{\s*"format":\s*\d', raw))
    return isinstance(data, dict) and data.keys() >= {"format", "options"}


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

    def add(self, stored: StoredOption, position: int) -> None:
        name = stored.facts.get("name")
        if not name:
            self._complain(f"option number {position} has no 'name', so it is left out")
            return
        self._move_to(name)
        if name in self.records:
            self._complain(f"{name} is listed twice; the first is kept")
            return
        facts = self._facts(name, stored)
        self.records[name] = Record(entry=self._entry(Option(**facts)))

    def _move_to(self, name: str) -> None:
        """Move to the next place where the name stands. JSON parsers keep no lines."""
        found = self._text.find(json.dumps(name, ensure_ascii=False), self._offset + 1)
        if found >= 0:
            self._line += self._text.count("\n", self._offset, found)
            self._offset = found

    def _complain(self, message: str) -> None:
        self.problems.append(Problem(Code.DUMP, message, str(self._path), self._line))

    def _facts(self, name: str, stored: StoredOption) -> dict[str, Any]:
        """Return the facts that a page can show, and report the others."""
        for key in stored.unknown_keys:
            if hint := did_you_mean(key, _FIELDS):  # any other key may be a later release's
                self._complain(f"{name} has the unknown key {key!r}{hint}")
        faults = stored.faults | {key: fault for key, fact in stored.facts.items() if (fault := _fault(key, fact))}
        for key, fault in faults.items():
            hint = f"; write {_AS_LITERAL}" if key in ("default", "examples") else ""
            self._complain(f"{name}: {fault}{hint}")
        facts = {key: fact for key, fact in stored.facts.items() if key not in faults}
        facts.setdefault("line", self._line)
        if "hidden" in faults:
            facts["hidden"] = True
        if "scope" in facts:
            facts.setdefault("scope_reason", "source")
        if len(facts.get("choice_descriptions", ())) not in (0, len(facts.get("choices", ()))):
            self._complain(f"{name}: 'choice_descriptions' must have one text for each of 'choices'")
            del facts["choice_descriptions"]
        return facts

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


def _fault(key: str, fact: Any) -> str | None:
    """Return why the key does not allow a value that is of the right type."""
    if fact is None:
        return None
    allowed = _FIELDS[key].metadata.get("schema", {}).get("enum")
    if allowed and fact not in allowed:
        return f"{key!r} must be one of {', '.join(allowed)}"
    if key == "constraints" and not fact.keys() <= set(CONSTRAINTS):
        return f"'constraints' takes only {', '.join(CONSTRAINTS)}"
    literals = {"default": [fact], "examples": fact}.get(key, ())
    return None if all(map(is_literal, literals)) else f"{key!r} is no literal"
