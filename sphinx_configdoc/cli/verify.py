"""`configdoc verify`: import targets, and compare them with what their source was read to say."""

from __future__ import annotations

import argparse
import shutil
import sys
from pathlib import Path

from ..model.problems import Code, Problem
from ..verify import verify
from . import flags
from .output import Outcome, problem_lines, warn, warn_of


def add_parser(commands: flags.Commands) -> None:
    """Add the command and its flags."""
    parser = commands.add_parser("verify", help="import targets, and compare them with what was read")
    flags.add_finding_flags(parser)
    parser.add_argument("--python", type=_program, default=sys.executable, metavar="EXE", help="import with this one")
    parser.add_argument(
        "--env", type=_variable, action="append", default=[], metavar="NAME=TEXT", help="set this for every import"
    )
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> Outcome:
    """List the mismatches, and then count the claims. The command fails if it lists any."""
    conf = flags.conf_from(arguments)
    project = flags.project_from(arguments, conf)
    targets = flags.chosen_targets(arguments, project, flags.read_pages(arguments.conf, conf, project).targets)
    readings = {reading.target: reading for reading in map(project.read, targets)}
    mismatches: list[Problem] = []
    checked = unchecked = 0
    for reading in readings.values():
        warn(problem_lines(reading.problems))
        result = verify(reading, project.settings, arguments.python, arguments.private_members, dict(arguments.env))
        if result.unchecked and not result.checked:
            warn_of(f"no value of {reading.target} can be had by importing it, without arguments")
        mismatches += result.mismatches
        checked += result.checked
        unchecked += result.unchecked
    is_wanted = Code.MISMATCH in flags.chosen_codes(arguments, [Code.MISMATCH])
    outcome = flags.reported(arguments, mismatches if is_wanted else [])
    claims = "claim" if checked == 1 else "claims"
    summary = f"Checked {checked} {claims}, {len(mismatches)} false; could not check {unchecked}.\n"
    return Outcome(outcome.text + summary, outcome.status)


def _variable(assignment: str) -> tuple[str, str]:
    name, equals, text = assignment.partition("=")
    if not name or not equals:
        raise argparse.ArgumentTypeError("give a variable as NAME=TEXT")  # it may be a secret, so it is not quoted
    return name, text


def _program(name: str) -> str:
    """Return the program's absolute path. Links are kept, as following one would leave a virtual environment."""
    found = shutil.which(name)
    if found is None:
        raise argparse.ArgumentTypeError(f"there is no program {name!r}")
    return str(Path(found).absolute())
