"""`configdoc dump`: print a target's options."""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from ..checks.without_build import documented_targets
from ..exports.dotenv import DOTENV, to_dotenv
from ..exports.explanation import to_explanation
from ..exports.markdown import to_markdown, to_table
from ..exports.sample import SAMPLE, to_sample
from ..exports.schema import SCHEMA, to_schema
from ..exports.update_file import DUMP, between_markers, in_place_of, read_text
from ..lookups import UNKNOWN_NAMES
from ..model.dump import to_json
from ..model.entry import TargetInfo, joined
from ..model.problems import Code, Problem, refuse
from .flags import add_into_flags, project_from, updated
from .output import finish, problem_lines, warn

_FORMATS: dict[str, Callable[[TargetInfo, bool], str]] = {
    "json": lambda reading, private: to_json(reading.config(private)),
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


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the command's own flags."""
    parser.add_argument("targets", nargs="+", metavar="TARGET", help="a module, a file, module:Object or package:@env")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--format", choices=tuple(_FORMATS), default="json")
    output.add_argument("--explain", action="store_true", help="say why each name is listed or skipped")
    add_into_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    """Give the options in the chosen format. Problems go to standard error."""
    if arguments.explain and arguments.into:
        raise refuse(Code.SETTING, "--explain only prints; leave --into out")
    project = project_from(arguments)
    targets = project.expand(arguments.targets)
    readings = list(map(project.read, targets))
    if len(readings) > 1 and arguments.format not in _OF_SEVERAL and not arguments.explain:
        others = ", ".join(_OF_SEVERAL)
        raise refuse(Code.SETTING, f"--format {arguments.format} takes one target; {others} take several")
    problems = [problem for reading in readings for problem in _problems_of(reading, arguments.private_members)]
    if project.unmatched_hide_values(targets):  # the names to hide may be meant for the targets on the pages
        targets += project.expand(documented_targets(arguments.conf, project.settings))
        problems += project.unmatched_hide_values(targets)
    warn(problem_lines(dict.fromkeys(problems)))
    if arguments.explain:
        return finish("".join(to_explanation(reading, arguments.private_members) for reading in readings))
    reading = joined(readings)
    text = _FORMATS[arguments.format](reading, arguments.private_members)
    if not arguments.into:
        return finish(text)
    # Names that cannot be known are no gap that comes and goes: most packages have such look-ups for good.
    gaps = [problem for problem in problems if problem.code in _GAPS and problem.subject != UNKNOWN_NAMES]
    return _into_file(arguments, reading, text, is_complete=not gaps)


def _problems_of(reading: TargetInfo, private: bool) -> Iterator[Problem]:
    yield from reading.problems
    if reading.entries and not reading.listed(private):
        yield Problem(Code.EMPTY, f"{reading.target} has only private options{reading.hint}", reading.path)


def _into_file(arguments: argparse.Namespace, reading: TargetInfo, text: str, *, is_complete: bool) -> int:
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
