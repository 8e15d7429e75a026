"""`configdoc diff`: compare two dumps, or a target with its source in git."""

import argparse
from pathlib import Path

from ..changes import diff
from ..changes.change import as_json, as_lines, as_markdown, with_accepted
from ..checks import baseline
from ..content.phrases import as_text
from ..model.dump import read_dump
from ..model.entry import Config
from ..model.problems import Code, refuse
from ..secrets.stored import entries_of, redacted_dump
from .flags import project_from
from .output import finish, warn, warn_of

_FORMATS = {"markdown": as_markdown, "json": as_json}


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the command's own flags."""
    parser.add_argument("old", metavar="OLD", help="a dump, or with --since a target")
    # With nargs="?", argparse would refuse a flag between the two dumps.
    parser.add_argument("new", type=Path, metavar="NEW", help="the newer dump; left out with --since").required = False
    parser.add_argument("--since", metavar="REF", help="compare with the source at this git tag or commit")
    parser.add_argument("--format", choices=("text", *_FORMATS), default="text")
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="do not fail for the changes that this lists")
    parser.add_argument("--write-baseline", type=Path, metavar="FILE", help="accept all present changes")


def run(arguments: argparse.Namespace) -> int:
    """List the changes. The command fails if one of them is breaking, and not accepted."""
    old, new = _releases(arguments)
    if old.target and new.target and old.target != new.target:  # one that was written by hand may name none
        warn_of(f"the dumps are of different targets, {old.target} and {new.target}")
    found = diff.compare(old, new)
    if arguments.write_baseline:
        keys = [(change.kind, change.subject) for change in found if change.breaking]
        baseline.write_baseline(arguments.write_baseline, keys, "diff")
        found = with_accepted(found, keys)
    elif arguments.baseline:
        found = with_accepted(found, baseline.read_baseline(arguments.baseline))
    notes = diff.not_compared(old, new)
    if arguments.format == "text":
        warn("".join(f"configdoc: {as_text(note)}\n" for note in notes))
    text = _FORMATS[arguments.format](found, notes) if arguments.format in _FORMATS else as_lines(found)
    return finish(text, any(change.breaking and not change.accepted for change in found))


def _releases(arguments: argparse.Namespace) -> tuple[Config, Config]:
    """Return both releases without their secrets. What the new one hides is hidden in the old one too."""
    if bool(arguments.new) == bool(arguments.since):
        raise refuse(Code.SETTING, "diff takes two dumps, or one target and --since REF")
    project = project_from(arguments)
    if arguments.new:
        old, new = read_dump(Path(arguments.old)), redacted_dump(read_dump(arguments.new), (), project.settings)
        return redacted_dump(old, entries_of(new), project.settings), new
    from ..changes.history import then_and_now  # the other commands start faster without it

    return then_and_now(project, arguments.old, arguments.since, arguments.private_members, warn_of)
