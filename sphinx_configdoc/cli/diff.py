"""`configdoc diff`: compare two dumps."""

from __future__ import annotations

import argparse
from pathlib import Path

from ..reports import changes
from ..reports.dump import read_dump
from .flags import Commands
from .outcome import FINDINGS, FINE, Outcome

_FORMATS = {"text": changes.as_lines, "markdown": changes.as_markdown, "json": changes.as_json}


def add_parser(commands: Commands) -> None:
    """Add the command and its flags."""
    parser = commands.add_parser("diff", help="compare two dumps")
    parser.add_argument("old", type=Path, metavar="OLD")
    parser.add_argument("new", type=Path, metavar="NEW")
    parser.add_argument("--format", choices=tuple(_FORMATS), default="text")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> Outcome:
    """List the changes. The command fails if one of them is breaking."""
    found = changes.compare(read_dump(arguments.old), read_dump(arguments.new))
    write = _FORMATS[arguments.format]
    is_breaking = any(change.breaking for change in found)
    return Outcome(write(found), FINDINGS if is_breaking else FINE)
