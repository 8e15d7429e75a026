"""The `configdoc` command."""

from __future__ import annotations

import argparse
import contextlib
import gc
import io
import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from . import __version__
from .conf_file import read_conf
from .problems import Code, ConfigDocError, Problem, did_you_mean, refuse
from .project import Project
from .reports import baseline, changes, dump, findings
from .reports.dotenv import to_dotenv
from .reports.markdown import to_markdown
from .settings import Settings
from .source.pages import targets_in

FINE, FINDINGS, COULD_NOT_RUN = 0, 1, 2


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(COULD_NOT_RUN, f"{self.prog}: error: {message}\n")


def _codes(text: str) -> list[str]:
    codes = [code.strip().removeprefix("configdoc.") for code in text.split(",") if code.strip()]
    known = [code.value for code in findings.CHECKED]
    if unknown := [code for code in codes if code not in known]:
        hint = did_you_mean(unknown[0], known) or f"; the codes are {', '.join(known)}"
        raise argparse.ArgumentTypeError(f"there is no code {unknown[0]!r}{hint}")
    return codes


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="configdoc", description="Read a project's configuration from its source, without running it."
    )
    parser.add_argument("--version", action="version", version=__version__)
    reading = _Parser(add_help=False)
    reading.add_argument("--path", action="append", default=[], metavar="DIR", help="search this folder first")
    reading.add_argument("-c", dest="conf", type=Path, metavar="DIR", help="take the settings from DIR/conf.py")
    reading.add_argument("--namespace", metavar="MODULE", help="the module that holds the cross-cutting options")
    reading.add_argument("--private-members", action="store_true", help="include private options")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("dump", parents=[reading], help="print a target's options")
    command.add_argument("target", metavar="TARGET", help="a module, a .py file, or module:Object")
    command.add_argument("--format", choices=("json", "markdown", "env"), default="json")
    command.set_defaults(run=_dump)

    command = commands.add_parser("check", parents=[reading], help="report what is wrong with targets' options")
    command.add_argument("targets", nargs="*", metavar="TARGET", help="by default, those that the pages under -c name")
    command.add_argument("--select", type=_codes, action="extend", metavar="CODES", help="report only these")
    command.add_argument("--ignore", type=_codes, action="extend", default=[], metavar="CODES", help="leave these out")
    command.add_argument("--baseline", type=Path, metavar="FILE", help="report only what this file does not list")
    command.add_argument("--write-baseline", type=Path, metavar="FILE", help="accept all present findings")
    command.set_defaults(run=_check)

    command = commands.add_parser("diff", help="compare two dumps")
    command.add_argument("old", type=Path, metavar="OLD")
    command.add_argument("new", type=Path, metavar="NEW")
    command.add_argument("--format", choices=("text", "markdown", "json"), default="text")
    command.set_defaults(run=_diff)
    return parser


def _project(arguments: argparse.Namespace) -> Project:
    settings = Settings.from_values(read_conf(arguments.conf) if arguments.conf else {}, arguments.conf)
    if missing := [path for path in arguments.path if not Path(path).is_dir()]:
        raise refuse(Code.SETTING, f"--path {missing[0]} is not a folder")
    # The working folder is searched by both spellings of the command, as `python -m` would.
    paths = [os.path.abspath(path) for path in (*arguments.path, *settings.search_paths, ".")]  # noqa: PTH100
    return Project(replace(settings, search_paths=paths, namespace=arguments.namespace or settings.namespace))


def _line(problem: Problem) -> str:
    path = Path(problem.path or "conf.py")
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    return f"{shown}:{problem.line}: {problem.code} {problem.message}\n"


def _dump(arguments: argparse.Namespace) -> tuple[str, int]:
    reading = _project(arguments).read(arguments.target)
    sys.stderr.writelines(map(_line, reading.problems))
    if reading.entries and not reading.listed(arguments.private_members):
        sys.stderr.write(_line(Problem(Code.EMPTY, f"{reading.target} has only private options", reading.path)))
    if arguments.format == "json":
        return dump.to_json(reading.config(arguments.private_members)), FINE
    return (to_markdown if arguments.format == "markdown" else to_dotenv)(reading, arguments.private_members), FINE


def _documented_targets(folder: Path | None, settings: Settings) -> list[str]:
    pages = (
        sorted(path for path in folder.rglob("*") if path.suffix in (".md", ".rst") and path.is_file())
        if folder
        else []
    )
    targets = [*(targets_in(pages, folder) if folder else ()), *settings.autodoc_modules]
    if not targets:
        raise refuse(Code.TARGET, "nothing to check: name a target, or give -c a folder whose pages name one")
    return targets


def _check(arguments: argparse.Namespace) -> tuple[str, int]:
    project = _project(arguments)
    targets = arguments.targets or _documented_targets(arguments.conf, project.settings)
    usual = [code for code in findings.CHECKED if code not in findings.ON_REQUEST or code in project.settings.require]
    codes = set(arguments.select or usual) - set(arguments.ignore)
    project.usage.readers(project.names_to_scan(targets))
    found: dict[tuple[object, ...], Problem] = {}
    for reading in map(project.read, targets):
        for problem in findings.findings(project, reading, arguments.private_members):
            if problem.code in codes:
                key = problem.path or "", problem.line, problem.code, problem.message
                found.setdefault(key, replace(problem, subject=problem.subject or reading.target))
    problems = [found[key] for key in sorted(found)]
    if arguments.write_baseline:
        baseline.write_baseline(arguments.write_baseline, problems)
        return "", FINE
    if arguments.baseline:
        problems = baseline.beyond_baseline(arguments.baseline, problems)
    return "".join(map(_line, problems)), FINDINGS if problems else FINE


def _diff(arguments: argparse.Namespace) -> tuple[str, int]:
    found = changes.compare(dump.read_dump(arguments.old), dump.read_dump(arguments.new))
    write = {"text": changes.as_lines, "markdown": changes.as_markdown, "json": changes.as_json}[arguments.format]
    return write(found), FINDINGS if any(change.breaking for change in found) else FINE


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    arguments = _parser().parse_args(argv)
    gc.set_threshold(200_000)  # syntax trees are many small objects and no garbage
    try:
        text, status = arguments.run(arguments)
    except ConfigDocError as error:
        print(f"configdoc: error: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return COULD_NOT_RUN
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        with contextlib.suppress(BrokenPipeError):
            sys.stdout.close()  # or Python would try to flush it again on exit
    return int(status)
