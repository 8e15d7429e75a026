"""`configdoc verify`: import targets, and compare them with what their source was read to say."""

import argparse
import shutil
import sys
from pathlib import Path

from ..model.problems import Code, Problem
from ..verify import verify
from . import flags
from .output import problem_lines, warn, warn_of, write


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the command's own flags."""
    flags.add_finding_flags(parser)
    parser.add_argument("--python", type=_program, default=sys.executable, metavar="EXE", help="import with this one")
    parser.add_argument(
        "--env", type=_variable, action="append", default=[], metavar="NAME=TEXT", help="set this for every import"
    )


def run(arguments: argparse.Namespace) -> int:
    """List the mismatches, and then count the claims. The command fails if it lists any."""
    project, _pages, targets = flags.what_to_check(arguments)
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
    status = flags.reported(arguments, mismatches if is_wanted else [])
    claims = "claim" if checked == 1 else "claims"
    write(f"Checked {checked} {claims}, {len(mismatches)} false; could not check {unchecked}.\n")
    return status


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
