"""`configdoc dump`: print a target's options."""

from __future__ import annotations

import argparse
import difflib
from collections.abc import Callable
from pathlib import Path

from ..model import Reading
from ..problems import Code, Problem, refuse
from ..project import Project
from ..reports import marked
from ..reports.dotenv import to_dotenv
from ..reports.dump import to_json
from ..reports.markdown import to_markdown
from ..reports.saving import save
from ..reports.table import to_table
from .flags import Commands, add_reading_flags, project_from
from .outcome import FINDINGS, Outcome, problem_lines
from .pages import documented_targets
from .streams import warn


def _to_json(reading: Reading, private: bool) -> str:
    return to_json(reading.config(private))


_FORMATS: dict[str, Callable[[Reading, bool], str]] = {
    "json": _to_json,
    "markdown": to_markdown,
    "table": to_table,
    "env": to_dotenv,
}
_MARKDOWN_FORMATS = ("markdown", "table")


def add_parser(commands: Commands) -> None:
    """Add the command and its flags."""
    parser = commands.add_parser("dump", help="print a target's options")
    add_reading_flags(parser)
    parser.add_argument("target", metavar="TARGET", help="a module, a .py file, or module:Object")
    parser.add_argument("--format", choices=tuple(_FORMATS), default="json")
    parser.add_argument("--into", type=Path, metavar="FILE", help="write there; Markdown goes between its markers")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if --into would change the file")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> Outcome:
    """Give the options in the chosen format. Problems go to standard error, and do not fail the command."""
    if arguments.check and not arguments.into:
        raise refuse(Code.SETTING, "--check needs --into, to name the file that it checks")
    project = project_from(arguments)
    reading = project.read(arguments.target)
    problems = [*reading.problems, *_unmatched_hide_values(project, arguments)]
    if reading.entries and not reading.listed(arguments.private_members):
        problems.append(Problem(Code.EMPTY, f"{reading.target} has only private options{reading.hint}", reading.path))
    warn(problem_lines(problems))
    write = _FORMATS[arguments.format]
    text = write(reading, arguments.private_members)
    return _into_file(arguments, reading, text) if arguments.into else Outcome(text)


def _into_file(arguments: argparse.Namespace, reading: Reading, text: str) -> Outcome:
    path: Path = arguments.into
    old = marked.read_text(path)
    if arguments.format not in _MARKDOWN_FORMATS:
        new = marked.in_place_of(old or "", text, path)
    elif old is None:
        raise refuse(Code.DUMP, "there is no such file; it has to exist, with markers for the text", path)
    else:
        new = marked.between_markers(old, text, [arguments.target, reading.target], path)
    if new == old:
        return Outcome()
    if arguments.check:
        return Outcome(_difference(old or "", new, path), FINDINGS)
    save(path, new, "file")
    return Outcome()


def _difference(old: str, new: str, path: Path) -> str:
    lines = difflib.unified_diff(marked.lines_of(old), marked.lines_of(new), str(path), f"{path}, brought up to date")
    return "".join(line.rstrip("\r\n") + "\n" for line in lines)


def _unmatched_hide_values(project: Project, arguments: argparse.Namespace) -> list[Problem]:
    """A name that the target lacks may be meant for another, so those on the pages are read too."""
    if not project.unmatched_hide_values([arguments.target]):
        return []
    targets = [arguments.target, *documented_targets(arguments.conf, project.settings)]
    return list(project.unmatched_hide_values(targets))
