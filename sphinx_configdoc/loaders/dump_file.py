"""Load a target that is a dump, written by `configdoc dump`, by a project's script or by hand."""

import json
import re
from collections.abc import Iterator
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
    path = Path(request.text).absolute()
    if not request.sources.exists(path) or not is_dump(path):
        return None
    stated, options = decode_dump(path)
    target = stated or path.stem
    own_module, _, owner = target.partition(":")
    module = request.module or own_module
    records: dict[str, Record] = {}
    problems = []
    for position, (stored, line) in enumerate(_with_lines(options, path), 1):
        name = stored.facts.get("name")
        if not name:
            complaints = [f"option number {position} has no 'name', so it is left out"]
        elif name in records:
            complaints = [f"{name} is listed twice; the first is kept"]
        else:
            option, complaints = _option(name, stored, line)
            records[name] = Record(entry=_entry(option, module, owner, path, line))
        problems += [Problem(Code.DUMP, message, str(path), line) for message in complaints]
    entries = assemble(records.values())
    reading = TargetInfo(target=target, module=module, path=str(path), entries=entries, problems=tuple(problems))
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


def _with_lines(options: list[StoredOption], path: Path) -> Iterator[tuple[StoredOption, int]]:
    """Yield each option with the next line on which its name stands. JSON parsers keep no lines."""
    raw = path.read_bytes()
    text = raw.decode(json.detect_encoding(raw), "replace")
    offset, line = 0, 1
    for option in options:
        name = option.facts.get("name")
        if name and (found := text.find(json.dumps(name, ensure_ascii=False), offset + 1)) >= 0:
            offset, line = found, line + text.count("\n", offset, found)
        yield option, line


def _option(name: str, stored: StoredOption, line: int) -> tuple[Option, list[str]]:
    """Return the option with the facts that a page can show, and a complaint about each of the others."""
    hints = {key: did_you_mean(key, _FIELDS) for key in stored.unknown_keys}  # without one, it may be a later release's
    complaints = [f"{name} has the unknown key {key!r}{hint}" for key, hint in hints.items() if hint]
    faults = stored.faults | {key: fault for key, fact in stored.facts.items() if (fault := _fault(key, fact))}
    for key, fault in faults.items():
        hint = f"; write {_AS_LITERAL}" if key in ("default", "examples") else ""
        complaints.append(f"{name}: {fault}{hint}")
    facts: dict[str, Any] = {"line": line} | {key: fact for key, fact in stored.facts.items() if key not in faults}
    if "hidden" in faults:
        facts["hidden"] = True
    if "scope" in facts:
        facts.setdefault("scope_reason", "source")
    if len(facts.get("choice_descriptions", ())) not in (0, len(facts.get("choices", ()))):
        complaints.append(f"{name}: 'choice_descriptions' must have one text for each of 'choices'")
        del facts["choice_descriptions"]
    return Option(**facts), complaints


def _entry(option: Option, module: str, owner: str, path: Path, line: int) -> Entry:
    name = prose.printable(option.name)
    description = prose.tidy(option.description.split("\n"))
    return Entry(
        option=replace(option, name=name, description=description),
        module=module,
        qualname=f"{owner}.{name}" if owner else name,
        path=option.file or str(path),
        prose=Text(description, False, str(path), line),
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
