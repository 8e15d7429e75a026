"""`configdoc diff`: compare two dumps."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..changes import diff
from ..checks import baseline
from ..settings.conf_py import settings_from
from .flags import Commands, add_conf_flag, conf_from
from .output import FINDINGS, FINE, Outcome, warn_of

_FORMATS = {"text": diff.as_lines, "markdown": diff.as_markdown, "json": diff.as_json}


def add_parser(commands: Commands) -> None:
    """Add the command and its flags."""
    parser = commands.add_parser("diff", help="compare two dumps")
    parser.add_argument("old", type=Path, metavar="OLD")
    parser.add_argument("new", type=Path, metavar="NEW")
    add_conf_flag(parser)
    parser.add_argument("--format", choices=tuple(_FORMATS), default="text")
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="do not fail for the changes that this lists")
    parser.add_argument("--write-baseline", type=Path, metavar="FILE", help="accept all present changes")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> Outcome:
    """List the changes. The command fails if one of them is breaking, and not accepted."""
    settings = settings_from(arguments.conf, conf_from(arguments))
    old, new = diff.read_dumps(arguments.old, arguments.new, settings)
    if old.target and new.target and old.target != new.target:  # one that was written by hand may name none
        warn_of(f"the dumps are of different targets, {old.target} and {new.target}")
    found = diff.compare(old, new)
    if arguments.write_baseline:
        found = baseline.accept_changes(arguments.write_baseline, found)
    elif arguments.baseline:
        found = baseline.with_accepted(arguments.baseline, found)
    write = _FORMATS[arguments.format]
    is_breaking = any(change.breaking and not change.accepted for change in found)
    return Outcome(write(found), FINDINGS if is_breaking else FINE)
