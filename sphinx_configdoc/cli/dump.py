"""`configdoc dump`: print a target's options."""

from __future__ import annotations

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from ..checks.without_build import documented_targets
from ..exports.dotenv import DOTENV, to_dotenv
from ..exports.explanation import to_explanation
from ..exports.markdown import to_markdown
from ..exports.own_output import DUMP
from ..exports.sample import SAMPLE, to_sample
from ..exports.schema import SCHEMA, to_schema
from ..exports.table import to_table
from ..exports.update_file import between_markers, in_place_of, read_text
from ..lookups import UNKNOWN_NAMES
from ..model.dump import to_json
from ..model.entry import TargetInfo, joined
from ..model.problems import Code, Problem, refuse
from ..project import Project
from .flags import Commands, add_into_flags, add_reading_flags, project_from, require_into, updated
from .output import Outcome, problem_lines, warn


def _to_json(reading: TargetInfo, private: bool) -> str:
    return to_json(reading.config(private))


_FORMATS: dict[str, Callable[[TargetInfo, bool], str]] = {
    "json": _to_json,
    "markdown": to_markdown,
    "table": to_table,
    "env": to_dotenv,
    "sample": to_sample,
    "schema": to_schema,
}
_OF_SEVERAL = ("markdown", "table", "env")
#: The formats that fill a file. The others go between its markers.
_WHOLE_FILES = {"json": DUMP, "env": DOTENV, "sample": SAMPLE, "schema": SCHEMA}
#: With one of these, options may be missing from a reading.
_GAPS = (Code.INCOMPLETE, Code.EMPTY, Code.SOURCE, Code.TARGET, Code.DUMP)
_HEADING_OR_FIRST_CELL = re.compile(r"(?:^|\r)[ \t]*(?:\||#+ )([^|\r\n]*)", re.MULTILINE)


def add_parser(commands: Commands) -> None:
    """Add the command and its flags."""
    parser = commands.add_parser("dump", help="print a target's options")
    add_reading_flags(parser)
    parser.add_argument("targets", nargs="+", metavar="TARGET", help="a module, a file, module:Object or package:@env")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--format", choices=tuple(_FORMATS), default="json")
    output.add_argument("--explain", action="store_true", help="say why each name is listed or skipped")
    add_into_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> Outcome:
    """Give the options in the chosen format. Problems go to standard error."""
    require_into(arguments)
    if arguments.explain and arguments.into:
        raise refuse(Code.SETTING, "--explain only prints; leave --into out")
    project = project_from(arguments)
    readings = [project.read(target) for target in project.expand(arguments.targets)]
    if len(readings) > 1 and arguments.format not in _OF_SEVERAL and not arguments.explain:
        raise refuse(
            Code.SETTING, f"--format {arguments.format} takes one target; {', '.join(_OF_SEVERAL)} take several"
        )
    problems = [problem for reading in readings for problem in _problems_of(reading, arguments.private_members)]
    problems += _unmatched_hide_values(project, arguments)
    warn(problem_lines(dict.fromkeys(problems)))
    if arguments.explain:
        return Outcome("".join(to_explanation(reading, arguments.private_members) for reading in readings))
    reading = joined(readings)
    text = _FORMATS[arguments.format](reading, arguments.private_members)
    if not arguments.into:
        return Outcome(text)
    # Names that cannot be known are no gap that comes and goes: most packages have such look-ups for good.
    gaps = [problem for problem in problems if problem.code in _GAPS and problem.subject != UNKNOWN_NAMES]
    return _into_file(arguments, reading, text, is_complete=not gaps)


def _problems_of(reading: TargetInfo, private: bool) -> Iterator[Problem]:
    yield from reading.problems
    if reading.entries and not reading.listed(private):
        yield Problem(Code.EMPTY, f"{reading.target} has only private options{reading.hint}", reading.path)


def _into_file(arguments: argparse.Namespace, reading: TargetInfo, text: str, *, is_complete: bool) -> Outcome:
    path: Path = arguments.into
    old = read_text(path)
    if kind := _WHOLE_FILES.get(arguments.format):
        if path.suffix.lower() in (".md", ".markdown"):
            raise refuse(Code.DUMP, "this is a Markdown file; give --format table or --format markdown", path)
        new = in_place_of(old, text, kind, path)
        may_lose_options = old not in ("", new)
    elif path.exists():
        new = between_markers(old, text, [" ".join(arguments.targets), reading.target], path)
        may_lose_options = bool(_names_in(old) - _names_in(new))
    else:
        raise refuse(Code.DUMP, "there is no such file; it has to exist, with markers for the text", path)
    if may_lose_options and not is_complete:
        message = f"options of {reading.target} could not be read, and this file may lose them"
        raise refuse(Code.DUMP, f"{message}; mend the warning above, or first delete the generated text", path)
    return updated(arguments, old, new)


def _names_in(markdown: str) -> Counter[str]:
    """Count the headings and the first cells, which is where the formats name options."""
    return Counter(name.strip(" `:-") for name in _HEADING_OR_FIRST_CELL.findall(markdown))


def _unmatched_hide_values(project: Project, arguments: argparse.Namespace) -> list[Problem]:
    """Return the names to hide that fit no option, of these targets or of those on the pages."""
    if not project.unmatched_hide_values(project.expand(arguments.targets)):
        return []
    targets = project.expand([*arguments.targets, *documented_targets(arguments.conf, project.settings)])
    return list(project.unmatched_hide_values(targets))
