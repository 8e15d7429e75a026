"""Findings and changes that a project has accepted. They are known by code and subject, so lines may move."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..problems import Code, Problem, refuse
from ..stored import read_stored
from .changes import Change
from .saving import save

FORMAT = 1

#: A code and a subject.
_Key = tuple[str, str]


def _key(problem: Problem) -> _Key:
    return problem.code.value, problem.subject


def write_baseline(path: Path, problems: Sequence[Problem]) -> None:
    """Store the problems as accepted."""
    _write(path, map(_key, problems))


def beyond_baseline(path: Path, problems: Sequence[Problem]) -> list[Problem]:
    """The problems that the baseline does not list. Each of its rows excuses one."""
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
    _write(path, [(change.kind, change.subject) for change in changes if change.breaking])
    return [replace(change, accepted=change.breaking) for change in changes]


def with_accepted(path: Path, changes: Sequence[Change]) -> list[Change]:
    """The changes, with those marked that the baseline lists."""
    listed = _read(path)
    return [replace(change, accepted=change.breaking and (change.kind, change.subject) in listed) for change in changes]


def _write(path: Path, keys: Iterable[_Key]) -> None:
    rows = [{"code": code, "subject": subject} for code, subject in sorted(keys)]
    save(path, json.dumps({"format": FORMAT, "findings": rows}, indent=2) + "\n", "baseline")


def _read(path: Path) -> Counter[_Key]:
    accepted: Counter[_Key] = Counter()
    for row in read_stored(path, "baseline", "findings", FORMAT)["findings"]:
        match row:
            case {"code": str(code), "subject": str(subject)}:
                accepted[code, subject] += 1
            case _:
                raise refuse(Code.DUMP, "not a baseline: each finding needs a code and a subject", path)
    return accepted
