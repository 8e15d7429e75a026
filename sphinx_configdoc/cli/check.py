"""`configdoc check`: report what is wrong with targets' options."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..problems import Code, Problem, did_you_mean, refuse
from ..project import Project
from ..reports import baseline, findings
from ..settings import Settings
from ..source.pages import targets_in
from .flags import Commands, add_reading_flags, project_from
from .outcome import FINDINGS, FINE, Outcome, problem_lines


def add_parser(commands: Commands) -> None:
    """Add the command and its flags."""
    parser = commands.add_parser("check", help="report what is wrong with targets' options")
    add_reading_flags(parser)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="by default, those that the pages under -c name")
    parser.add_argument("--select", type=_codes, action="extend", metavar="CODES", help="report only these")
    parser.add_argument("--ignore", type=_codes, action="extend", default=[], metavar="CODES", help="leave these out")
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="report only what this file does not list")
    parser.add_argument("--write-baseline", type=Path, metavar="FILE", help="accept all present findings")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> Outcome:
    """List the findings, or store them as a baseline. The command fails if it lists any."""
    project = project_from(arguments)
    targets = arguments.targets or _documented_targets(arguments.conf, project.settings)
    selected = arguments.select or _usual_codes(project.settings)
    codes = set(selected) - set(arguments.ignore)
    problems = _problems(project, targets, codes, arguments.private_members)
    if arguments.write_baseline:
        baseline.write_baseline(arguments.write_baseline, problems)
        return Outcome()
    if arguments.baseline:
        problems = baseline.beyond_baseline(arguments.baseline, problems)
    return Outcome(problem_lines(problems), FINDINGS if problems else FINE)


def _codes(text: str) -> list[str]:
    """The codes in the value of `--select` or `--ignore`."""
    codes = [code.strip().removeprefix("configdoc.") for code in text.split(",") if code.strip()]
    known = [code.value for code in findings.CHECKED]
    for code in codes:
        if code not in known:
            hint = did_you_mean(code, known) or f"; the codes are {', '.join(known)}"
            raise argparse.ArgumentTypeError(f"there is no code {code!r}{hint}")
    return codes


def _usual_codes(settings: Settings) -> list[Code]:
    return [code for code in findings.CHECKED if code not in findings.ON_REQUEST or code in settings.require]


def _documented_targets(folder: Path | None, settings: Settings) -> list[str]:
    targets = []
    if folder:
        pages = sorted(path for path in folder.rglob("*") if path.suffix in (".md", ".rst") and path.is_file())
        targets += targets_in(pages, folder)
    targets += settings.autodoc_modules
    if not targets:
        raise refuse(Code.TARGET, "nothing to check: name a target, or give -c a folder whose pages name one")
    return targets


def _problems(project: Project, targets: Sequence[str], codes: set[str], private: bool) -> list[Problem]:
    """The findings by file and line. One that several targets share is given once."""
    project.usage.readers(project.names_to_scan(targets))  # one scan serves all the targets
    found: dict[tuple[object, ...], Problem] = {}
    for target in targets:
        reading = project.read(target)
        for problem in findings.findings(project, reading, private):
            if problem.code in codes:
                key = problem.path or "", problem.line, problem.code, problem.message
                found.setdefault(key, replace(problem, subject=problem.subject or reading.target))
    return [found[key] for key in sorted(found)]
