"""What `check` and `verify` share: their targets, the choice of codes, and baselines."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from ..checks import baseline, findings
from ..model.problems import Code, Problem, did_you_mean, refuse
from .flags import add_reading_flags
from .outcome import FINDINGS, FINE, Outcome, problem_lines


def add_finding_flags(parser: argparse.ArgumentParser) -> None:
    """Add the targets, and the flags that say how to read them and what to report."""
    add_reading_flags(parser)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="by default, those that the pages under -c name")
    parser.add_argument("--select", type=_codes, action="extend", metavar="CODES", help="report only these")
    parser.add_argument("--ignore", type=_codes, action="extend", default=[], metavar="CODES", help="leave these out")
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="report only what this file does not list")
    parser.add_argument("--write-baseline", type=Path, metavar="FILE", help="accept all present findings")


def chosen_targets(arguments: argparse.Namespace, documented: list[str]) -> list[str]:
    """The targets that were given, else those that the pages and the settings name."""
    targets = arguments.targets or documented
    if not targets:
        raise refuse(Code.TARGET, "nothing to check: name a target, or give -c a folder whose pages name one")
    return targets


def chosen_codes(arguments: argparse.Namespace, usual: Sequence[str]) -> set[str]:
    """The codes to report."""
    return set(arguments.select or usual) - set(arguments.ignore)


def reported(arguments: argparse.Namespace, problems: Sequence[Problem]) -> Outcome:
    """List the findings, or store them as a baseline. The command fails if it lists any."""
    if arguments.write_baseline:
        baseline.write_baseline(arguments.write_baseline, problems, arguments.command)
        return Outcome()
    if arguments.baseline:
        problems = baseline.beyond_baseline(arguments.baseline, problems)
    return Outcome(problem_lines(problems), FINDINGS if problems else FINE)


def _codes(text: str) -> list[str]:
    """The codes in the value of `--select` or `--ignore`."""
    codes = [code.strip().removeprefix("configdoc.") for code in text.split(",") if code.strip()]
    known = [code.value for code in (*findings.CHECKED, Code.MISMATCH)]
    for code in codes:
        if code not in known:
            hint = did_you_mean(code, known) or f"; the codes are {', '.join(known)}"
            raise argparse.ArgumentTypeError(f"there is no code {code!r}{hint}")
    return codes
