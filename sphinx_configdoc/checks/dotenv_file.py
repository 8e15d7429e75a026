"""Check the names in a `.env` file. Its values are examples, and may be secrets, so none is compared or printed."""

from __future__ import annotations

import io
import re
from collections.abc import Iterator

from dotenv.parser import Binding, parse_stream

from ..model.entry import uses_by_variable
from ..model.problems import Code, Problem, did_you_mean
from .entries import EntryChecker

_COMMENTED_OUT = re.compile(r"#\s*((?:export )?[A-Z][A-Z\d_]*=)")
#: A line of a value that has lost its quotes may read as an assignment, but seldom to such a name.
_USUAL_NAME = re.compile(r"[A-Z_][A-Z\d_]*|[a-z_][a-z\d_]*")


def check_dotenv(text: str, path: str, checker: EntryChecker) -> list[Problem]:
    """Note each required variable that the file lacks, and return a finding for each that no target reads."""
    uses = uses_by_variable(checker.declared.entries)
    of_models = {name.upper(): used for name, used in uses.items() if used[0][0].kind == "field"}  # in any case
    problems = checker.tally.problems
    unread = []
    for line, binding in _bindings(text):
        name = binding.key or ""
        if used := uses.get(name) or of_models.get(name.upper()):
            checker.note_match((entry for entry, _variable in used), path, ())
        elif binding.value is None or binding.value.startswith("=") or not _USUAL_NAME.fullmatch(name):
            problems.append(Problem(Code.SOURCE, "this line sets no variable of any target", path, line))
        elif not checker.is_on_purpose(name):
            message = f"{name} is set, but no target is known to read it{did_you_mean(name, uses)}"
            unread.append(Problem(Code.DECLARATION, message, path, line, name))
    present = checker.tally.documented
    for entry in checker.declared.entries:
        if entry.option.required and entry.option.env and entry.full_name not in present:
            message = f"{entry.option.env[0].name} is required ({entry.place}), but this file lacks it"
            problems.append(Problem(Code.ENTRY, message, path, subject=entry.full_name))
    return unread


def _bindings(text: str) -> Iterator[tuple[int, Binding]]:
    """Yield each assignment with its line, be it commented out or faulty."""
    for binding in parse_stream(io.StringIO(text)):
        written = binding.original.string
        blank_lines = written[: len(written) - len(written.lstrip())].count("\n")
        if commented := _COMMENTED_OUT.match(written.lstrip()):
            yield binding.original.line + blank_lines, next(parse_stream(io.StringIO(commented[1])))
        elif binding.key or binding.error:
            yield binding.original.line + blank_lines, binding
