"""`configdoc check`: report what is wrong with targets' options, and with what pages say of them."""

from __future__ import annotations

import argparse

from ..checks.without_build import all_findings, in_order, unmatched_in_conf, usual_codes
from .flags import (
    Commands,
    add_finding_flags,
    chosen_codes,
    chosen_targets,
    conf_from,
    project_from,
    read_pages,
    reported,
)
from .output import Outcome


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
    problems = all_findings(project, targets, pages, arguments.private_members, are_given=bool(arguments.targets))
    if arguments.conf:
        problems += unmatched_in_conf(project, arguments.conf, [*targets, *pages.targets_read])
    codes = chosen_codes(arguments, usual_codes(project.settings))
    return reported(arguments, in_order(problem for problem in problems if problem.code in codes))
