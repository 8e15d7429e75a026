"""`configdoc check`: report what is wrong with targets' options, and with what pages say of them."""

from __future__ import annotations

import argparse
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..checks import findings
from ..model.problems import Code, Problem
from ..model.settings import HIDE_VALUES, Settings
from ..project import Project
from ..settings.merge import place_of_setting
from .finding_flags import add_finding_flags, chosen_codes, chosen_targets, reported
from .flags import Commands, conf_from, project_from
from .outcome import Outcome
from .pages import Pages, read_pages


def add_parser(commands: Commands) -> None:
    """Add the command and its flags."""
    parser = commands.add_parser("check", help="report what is wrong with targets' options")
    add_finding_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> Outcome:
    """List the findings, or store them as a baseline. The command fails if it lists any."""
    conf = conf_from(arguments)
    project = project_from(arguments, conf)
    pages = read_pages(arguments.conf, conf, project)
    targets = chosen_targets(arguments, pages.targets)
    problems = _in_source(project, targets, pages, arguments.private_members)
    problems += _in_pages(project, arguments.targets, pages)
    if arguments.conf:
        problems += _in_conf(project, arguments, [*targets, *pages.targets_read])
    codes = chosen_codes(arguments, _usual_codes(project.settings))
    return reported(arguments, _in_order(problem for problem in problems if problem.code in codes))


def _usual_codes(settings: Settings) -> list[Code]:
    return [code for code in findings.CHECKED if code not in findings.ON_REQUEST or code in settings.require]


def _in_source(project: Project, targets: Sequence[str], pages: Pages, private: bool) -> list[Problem]:
    project.usage.readers(project.names_to_scan(targets))  # one scan serves all the targets
    found = []
    for target in targets:
        reading = project.read(target)
        for problem in findings.findings(project, reading, private):
            if problem.code != Code.DESCRIPTION or problem.subject not in pages.described:
                found.append(replace(problem, subject=problem.subject or reading.target))
    return found


def _in_pages(project: Project, given: Sequence[str], pages: Pages) -> list[Problem]:
    """Where targets are given, only what the pages say of those."""
    if not given:
        return pages.problems
    names = {entry.full_name for target in given for entry in project.read(target).entries}
    is_hand_written = any(target in listed for listed in project.settings.hand_written.values() for target in given)
    return [
        problem
        for problem in pages.problems
        if problem.subject in names or (problem.code == Code.DECLARATION and is_hand_written)
    ]


def _in_conf(project: Project, arguments: argparse.Namespace, targets: list[str]) -> list[Problem]:
    path, line = place_of_setting(arguments.conf, HIDE_VALUES)
    if project.settings.namespace:
        targets = [*targets, project.settings.namespace]
    return [replace(problem, path=path, line=line) for problem in project.unmatched_hide_values(targets)]


def _in_order(problems: Iterable[Problem]) -> list[Problem]:
    """The findings by file and line. One that several targets share is given once."""
    found: dict[tuple[object, ...], Problem] = {}
    for problem in problems:
        found.setdefault((problem.path or "", problem.line, problem.code, problem.message), problem)
    return [found[key] for key in sorted(found)]
