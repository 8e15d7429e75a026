"""`configdoc history`: work out from past releases when each option came and changed."""

import argparse
from pathlib import Path

from ..exports.update_file import HISTORY, in_place_of, read_text
from ..model.history import read_history, to_json
from ..model.problems import Code, refuse
from .flags import add_into_flags, project_from, updated
from .output import finish, show_progress, warn_of


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the command's own flags."""
    parser.add_argument("target", metavar="TARGET", help="a module, a .py file, or module:Object")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--tags", metavar="GLOB", help="read the git tags that match, such as 'v*'")
    source.add_argument("--release", action="append", metavar="VERSION=DIR", help="read this folder; repeatable")
    add_into_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    """Give the history as JSON. A release that cannot be read is told on standard error."""
    from ..changes.history import build_history  # the other commands start faster without it

    project = project_from(arguments)
    history = build_history(project, arguments.target, arguments.release or arguments.tags, warn_of, show_progress)
    if not arguments.into:
        return finish(to_json(history))
    path: Path = arguments.into
    old = read_text(path)
    new = in_place_of(old, to_json(history), HISTORY, path)
    if old and (gaps := set(history.incomplete) - set(read_history(path).incomplete)):
        message = f"release {min(gaps)} could not be read in full, and this file may lose changes"
        raise refuse(Code.DUMP, f"{message}; mend the warning above, or first delete the file", path)
    return updated(arguments, old, new)
