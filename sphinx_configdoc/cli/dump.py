"""`configdoc dump`: print a target's options."""

from __future__ import annotations

import argparse
from collections.abc import Callable

from ..model import Reading
from ..problems import Code, Problem
from ..project import Project
from ..reports.dotenv import to_dotenv
from ..reports.dump import to_json
from ..reports.markdown import to_markdown
from .finding_flags import documented_targets
from .flags import Commands, add_reading_flags, project_from
from .outcome import Outcome, problem_lines
from .streams import warn


def _to_json(reading: Reading, private: bool) -> str:
    return to_json(reading.config(private))


_FORMATS: dict[str, Callable[[Reading, bool], str]] = {"json": _to_json, "markdown": to_markdown, "env": to_dotenv}


def add_parser(commands: Commands) -> None:
    """Add the command and its flags."""
    parser = commands.add_parser("dump", help="print a target's options")
    add_reading_flags(parser)
    parser.add_argument("target", metavar="TARGET", help="a module, a .py file, or module:Object")
    parser.add_argument("--format", choices=tuple(_FORMATS), default="json")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> Outcome:
    """Give the options in the chosen format. Problems go to standard error, and do not fail the command."""
    project = project_from(arguments)
    reading = project.read(arguments.target)
    problems = [*reading.problems, *_unmatched_hide_values(project, arguments)]
    if reading.entries and not reading.listed(arguments.private_members):
        problems.append(Problem(Code.EMPTY, f"{reading.target} has only private options", reading.path))
    warn(problem_lines(problems))
    write = _FORMATS[arguments.format]
    return Outcome(write(reading, arguments.private_members))


def _unmatched_hide_values(project: Project, arguments: argparse.Namespace) -> list[Problem]:
    """A name that the target lacks may be meant for another, so those on the pages are read too."""
    if not project.unmatched_hide_values([arguments.target]):
        return []
    targets = [arguments.target, *documented_targets(arguments.conf, project.settings)]
    return list(project.unmatched_hide_values(targets))
