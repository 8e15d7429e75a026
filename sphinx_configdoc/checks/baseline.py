"""Findings and changes that a project has accepted. They are known by code and subject, so lines may move."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..changes.change import Change
from ..exports.own_output import Kind
from ..exports.update_file import in_place_of, read_text, save
from ..model.decoding import read_stored
from ..model.problems import Code, Problem, refuse

FORMAT = 1

#: A code and a subject.
_Key = tuple[str, str]


def _key(problem: Problem) -> _Key:
    return problem.code.value, problem.subject


def write_baseline(path: Path, problems: Sequence[Problem], command: str) -> None:
    """Store the problems that the command found as accepted."""
    _write(path, map(_key, problems), command)


def beyond_baseline(path: Path, problems: Sequence[Problem]) -> list[Problem]:
    """Return the problems that the baseline does not list. Each of its rows excuses one."""
    accepted = _read(path)
    fresh = []
    for problem in problems:
        key = _key(problem)
        if accepted[key]:
            accepted[key] -= 1
        else:
            fresh.append(problem)
    return fresh


def accept_changes(path: Path, changes: Sequence[Change]) -> list[Change]:
    """Store the breaking changes as accepted, and return the changes with those marked so."""
    _write(path, [(change.kind, change.subject) for change in changes if change.breaking], "diff")
    return [replace(change, accepted=change.breaking) for change in changes]


def with_accepted(path: Path, changes: Sequence[Change]) -> list[Change]:
    """Return the changes, with those marked that the baseline lists."""
    listed = _read(path)
    return [replace(change, accepted=change.breaking and (change.kind, change.subject) in listed) for change in changes]


def _write(path: Path, keys: Iterable[_Key], command: str) -> None:
    kind = Kind(f"a baseline of {command}", lambda old, _: _is_baseline(old, command))
    text = json.dumps(_stored(keys), indent=2) + "\n"
    save(path, in_place_of(read_text(path), text, kind, path))


def _stored(keys: Iterable[_Key]) -> dict[str, object]:
    return {"format": FORMAT, "findings": [{"code": code, "subject": subject} for code, subject in sorted(keys)]}


def _is_baseline(text: str, command: str) -> bool:
    stored = json.loads(text)
    keys = [(row["code"], row["subject"]) for row in stored["findings"]]
    return stored == _stored(keys) and all(_command_of(*key) == command for key in keys)


def _command_of(code: str, subject: str) -> str:
    """Name the command that writes such a row. Both have the code `default`, but a change's subject ends in JSON."""
    if code not in list(Code) or (code == Code.DEFAULT and re.search(r' [\[{"].*[\]}"]$', subject)):
        return "diff"
    return "verify" if code == Code.MISMATCH else "check"


def _read(path: Path) -> Counter[_Key]:
    accepted: Counter[_Key] = Counter()
    for row in read_stored(path, "baseline", "findings", FORMAT)["findings"]:
        match row:
            case {"code": str(code), "subject": str(subject)}:
                accepted[code, subject] += 1
            case _:
                raise refuse(Code.DUMP, "not a baseline: each finding needs a code and a subject", path)
    return accepted
