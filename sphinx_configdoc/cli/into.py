"""`--into` and `--check`, which `dump` and `history` share."""

from __future__ import annotations

import argparse
import difflib
from pathlib import Path

from ..exports.update_file import lines_of, save
from ..model.problems import Code, refuse
from .outcome import FINDINGS, Outcome


def add_into_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that keep the output in a file."""
    parser.add_argument("--into", type=Path, metavar="FILE", help="write there, and overwrite nothing of yours")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if --into would change the file")


def require_into(arguments: argparse.Namespace) -> None:
    """Refuse `--check` without a file."""
    if arguments.check and not arguments.into:
        raise refuse(Code.SETTING, "--check needs --into, to name the file that it checks")


def updated(arguments: argparse.Namespace, old: str, new: str) -> Outcome:
    """Write the file's new text, or with `--check` show what would change."""
    path: Path = arguments.into
    if new == old:
        return Outcome()
    if not arguments.check:
        save(path, new)
        return Outcome()
    # No context, as the lines around the markers are the user's.
    lines = list(difflib.unified_diff(lines_of(old), lines_of(new), str(path), f"{path}, brought up to date", n=0))
    lines[2:] = [line for line in lines[2:] if not line.startswith("-")]  # an old line may hold a secret
    return Outcome("".join(line.rstrip("\r\n") + "\n" for line in lines), FINDINGS)
