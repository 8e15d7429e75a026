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
    rows = [{"code": code, "subject": subject} for code, subject in sorted(map(_key, problems))]
    try:
        path.write_text(json.dumps({"format": FORMAT, "findings": rows}, indent=2) + "\n", encoding="utf-8")
    except OSError as error:
        raise refuse(Code.DUMP, f"cannot write the baseline: {error.strerror}", path) from None


def beyond_baseline(path: Path, problems: Sequence[Problem]) -> list[Problem]:
    rows = read_stored(path, "baseline", "findings", FORMAT)["findings"]
    if not all(
        isinstance(row, dict) and isinstance(row.get("code"), str) and isinstance(row.get("subject"), str)
        for row in rows
    ):
        raise refuse(Code.DUMP, "not a baseline: each finding needs a code and a subject", path)
    accepted = Counter((row["code"], row["subject"]) for row in rows)
    fresh = []
    for problem in problems:
        accepted[_key(problem)] -= 1
        if accepted[_key(problem)] < 0:
            fresh.append(problem)
    return fresh
