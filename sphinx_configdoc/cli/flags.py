"""The flags that several commands share, and what each of them stands for."""

import argparse
import difflib
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..checks import baseline
from ..checks.without_build import CHECKED, Pages, documented_targets, has_writers_text
from ..exports.update_file import lines_of, save
from ..model.problems import Code, Problem, did_you_mean, refuse
from ..project import Project
from ..settings.conf_py import run_conf, settings_from
from .output import finish, problem_lines


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say where the source is and how to read it."""
    parser.add_argument("--path", action="append", default=[], metavar="DIR", help="search this folder first")
    parser.add_argument("-c", dest="conf", type=Path, metavar="DIR", help="take the settings from DIR/conf.py")
    parser.add_argument("--namespace", metavar="MODULE", help="the module that holds the cross-cutting options")
    parser.add_argument("--private-members", action="store_true", help="include private options")


def project_from(arguments: argparse.Namespace, conf: dict[str, Any] | None = None) -> Project:
    """Return the project with its files' settings, and the flags' over them. `conf` spares running conf.py again."""
    if conf is None:
        conf = run_conf(arguments.conf) if arguments.conf else {}
    settings = settings_from(arguments.conf, conf)
    for path in arguments.path:
        if not Path(path).is_dir():
            raise refuse(Code.SETTING, f"--path {path} is not a folder")
    # The working folder is searched by both spellings of the command, as `python -m` would.
    paths = [os.path.abspath(path) for path in (*arguments.path, *settings.search_paths, ".")]  # noqa: PTH100
    namespace = arguments.namespace or settings.namespace
    return Project(replace(settings, search_paths=paths, namespace=namespace))


def what_to_check(arguments: argparse.Namespace) -> tuple[Project, Pages, list[str]]:
    """Return the project, the pages under `-c`, and the targets: those given, else those of the pages and settings."""
    conf = run_conf(arguments.conf) if arguments.conf else {}
    project = project_from(arguments, conf)
    pages = _read_pages(arguments.conf, conf, project) if arguments.conf else Pages()
    targets = project.expand(arguments.targets or [*pages.targets, *project.hinted_targets()])
    if not targets:
        advice = "name a target, list one in configdoc_targets, or give -c a folder whose pages name one"
        raise refuse(Code.TARGET, f"nothing to check: {advice}")
    return project, pages, targets


def _read_pages(folder: Path, conf: dict[str, Any], project: Project) -> Pages:
    named = project.expand(documented_targets(folder, project.settings, conf))
    if not has_writers_text(folder, conf, project.settings):
        return Pages(named, named)
    from ..sphinxext.page_checks.survey import parse_pages  # Sphinx takes longer to start than a check

    return parse_pages(folder, conf, project, named)


def add_finding_flags(parser: argparse.ArgumentParser) -> None:
    """Add the targets, and the flags that say what to report."""
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="by default, those that pages and settings name")
    parser.add_argument("--select", type=_codes, action="extend", metavar="CODES", help="report only these")
    parser.add_argument("--ignore", type=_codes, action="extend", default=[], metavar="CODES", help="leave these out")
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="report only what this file does not list")
    parser.add_argument("--write-baseline", type=Path, metavar="FILE", help="accept all present findings")


def chosen_codes(arguments: argparse.Namespace, usual: Sequence[str]) -> set[str]:
    """Return the codes to report."""
    return set(arguments.select or usual) - set(arguments.ignore)


def reported(arguments: argparse.Namespace, problems: Sequence[Problem]) -> int:
    """List the findings, or store them as a baseline. The command fails if it lists any."""
    if arguments.write_baseline:
        keys = [(problem.code, problem.subject) for problem in problems]
        baseline.write_baseline(arguments.write_baseline, keys, arguments.command)
        return 0
    if arguments.baseline:
        problems = baseline.beyond_baseline(arguments.baseline, problems)
    return finish(problem_lines(problems), bool(problems))


def _codes(text: str) -> list[str]:
    """Return the codes in the value of `--select` or `--ignore`."""
    codes = [code.strip().removeprefix("configdoc.") for code in text.split(",") if code.strip()]
    known = [code.value for code in CHECKED]
    for code in codes:
        if code not in known:
            hint = did_you_mean(code, known) or f"; the codes are {', '.join(known)}"
            raise argparse.ArgumentTypeError(f"there is no code {code!r}{hint}")
    return codes


def add_into_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that keep the output in a file."""
    parser.add_argument("--into", type=Path, metavar="FILE", help="write there, and overwrite nothing of yours")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if --into would change the file")


def updated(arguments: argparse.Namespace, old: str, new: str) -> int:
    """Write the file's new text, or with `--check` show what would change."""
    path: Path = arguments.into
    if new == old:
        return 0
    if not arguments.check:
        save(path, new)
        return 0
    # No context, as the lines around the markers are the user's.
    lines = list(difflib.unified_diff(lines_of(old), lines_of(new), str(path), f"{path}, brought up to date", n=0))
    lines[2:] = [line for line in lines[2:] if not line.startswith("-")]  # an old line may hold a secret
    return finish("".join(line.rstrip("\r\n") + "\n" for line in lines), has_findings=True)
