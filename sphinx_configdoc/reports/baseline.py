"""Findings that a project has accepted for now. They are known by code and subject, so lines may move."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..problems import Code, Problem, refuse
from .dump import read_stored

FORMAT = 1


def _key(problem: Problem) -> tuple[str, str]:
    return problem.code.value, problem.subject


def write_baseline(path: Path, problems: Sequence[Problem]) -> None:
    """Store the problems as accepted."""
    rows = [{"code": code, "subject": subject} for code, subject in sorted(map(_key, problems))]
    try:
        path.write_text(json.dumps({"format": FORMAT, "findings": rows}, indent=2) + "\n", encoding="utf-8")
    except OSError as error:
        raise refuse(Code.DUMP, f"cannot write the baseline: {error.strerror}", path) from None


def beyond_baseline(path: Path, problems: Sequence[Problem]) -> list[Problem]:
    """The problems that the baseline does not list. Each of its rows excuses one."""
    accepted = _read_baseline(path)
    fresh = []
    for problem in problems:
        key = _key(problem)
        if accepted[key]:
            accepted[key] -= 1
        else:
            fresh.append(problem)
    return fresh


def _read_baseline(path: Path) -> Counter[tuple[str, str]]:
    accepted: Counter[tuple[str, str]] = Counter()
    for row in read_stored(path, "baseline", "findings", FORMAT)["findings"]:
        match row:
            case {"code": str(code), "subject": str(subject)}:
                accepted[code, subject] += 1
            case _:
                raise refuse(Code.DUMP, "not a baseline: each finding needs a code and a subject", path)
    return accepted
