"""What a command gives back: its text and its exit status."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ..model.problems import Problem

FINE = 0
FINDINGS = 1
COULD_NOT_RUN = 2
#: As a shell reports a program that Ctrl-C has ended.
INTERRUPTED = 130


@dataclass(frozen=True)
class Outcome:
    """The text for standard output, and the exit status."""

    text: str = ""
    status: int = FINE


def problem_lines(problems: Iterable[Problem]) -> str:
    """One line for each problem, in the form that editors link: `file:line: code message`."""
    lines = []
    for problem in problems:
        path = Path(problem.path or "conf.py")
        if path.is_relative_to(Path.cwd()):
            path = path.relative_to(Path.cwd())
        lines.append(f"{path}:{problem.line}: {problem.code} {problem.message}\n")
    return "".join(lines)
