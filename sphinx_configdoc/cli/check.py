"""`configdoc check`: report what is wrong with targets' options, and with what pages say of them."""

import argparse

from ..checks.findings import Tally, without_looked_up
from ..checks.without_build import Pages, about, in_order, in_source, unmatched_in_conf, usual_codes, without_entry
from ..model.problems import Code, Problem
from ..project import Project
from . import flags
from .output import place_of, warn


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the command's own flags."""
    flags.add_finding_flags(parser)
    parser.add_argument("--page", action="append", default=[], metavar="FILE", help="check this .md, .rst or .env file")
    parser.add_argument("-v", dest="verbose", action="store_true", help="list the defaults that were not compared")


def run(arguments: argparse.Namespace) -> int:
    """List the findings, or store them as a baseline. The command fails if it lists any."""
    project, pages, targets = flags.what_to_check(arguments)
    tally = pages.tally
    if arguments.targets:
        tally.problems = about(project, targets, tally.problems)
        tally.undeclared = about(project, targets, tally.undeclared)
    on_request = _check_files(arguments, project, targets, pages)
    on_request += in_source(project, targets, tally.described, arguments.private_members)
    if arguments.conf:
        on_request += unmatched_in_conf(project, arguments.conf, [*targets, *pages.targets_read])
    usual = flags.chosen_codes(arguments, usual_codes(project.settings))
    all_codes = flags.chosen_codes(arguments, list(Code))
    problems = [problem for problem in on_request if problem.code in usual]
    problems += [problem for problem in tally.problems if problem.code in all_codes]
    if Code.DECLARATION in usual:
        problems += without_looked_up(project, targets, tally.undeclared)
    status = flags.reported(arguments, in_order(problems))
    warn(_summary(tally, arguments.verbose))
    return status


def _check_files(arguments: argparse.Namespace, project: Project, targets: list[str], pages: Pages) -> list[Problem]:
    """Check the files of `--page` and `configdoc_pages`, and return a finding for each option that they lack."""
    if not arguments.page and not project.settings.pages:
        return []
    from ..checks.any_page import check_pages  # its parsers take long to import

    configured = project.hinted_targets() or project.expand([*pages.targets, *targets])
    for patterns, held_against in ((arguments.page, targets), (project.settings.pages, configured)):
        if patterns:
            pages.tally.add(check_pages(project, held_against, patterns))
    # Only a build sees all the entries of the targets that Sphinx's pages name.
    others = [target for target in targets if target not in pages.targets]
    return without_entry(project, others, pages.tally, arguments.private_members)


def _summary(tally: Tally, is_verbose: bool) -> str:
    """Return the line that counts what was checked, below any list of the defaults that were not compared."""
    listed = in_order(tally.not_compared) if is_verbose else []
    lines = [f"{place_of(problem)}: not compared: {problem.message}\n" for problem in listed]
    entries = "1 entry" if len(tally.matched) == 1 else f"{len(tally.matched)} entries"
    defaults = "1 default" if tally.compared == 1 else f"{tally.compared} defaults"
    return "".join(lines) + f"{entries} matched, {defaults} compared, {len(tally.not_compared)} not compared.\n"
