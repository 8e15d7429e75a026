"""`configdoc dump`: print a target's options."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable

from ..model import Reading
from ..problems import Code, Problem
from ..reports.dotenv import to_dotenv
from ..reports.dump import to_json
from ..reports.markdown import to_markdown
from .flags import Commands, add_reading_flags, project_from
from .outcome import Outcome, problem_lines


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
    reading = project_from(arguments).read(arguments.target)
    problems = list(reading.problems)
    if reading.entries and not reading.listed(arguments.private_members):
        problems.append(Problem(Code.EMPTY, f"{reading.target} has only private options", reading.path))
    sys.stderr.write(problem_lines(problems))
    write = _FORMATS[arguments.format]
    return Outcome(write(reading, arguments.private_members))
