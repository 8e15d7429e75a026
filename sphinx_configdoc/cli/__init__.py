"""The `configdoc` command. Each of its commands is a module with an `add_parser` and a `run`."""

from __future__ import annotations

import argparse
import contextlib
import gc
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from .. import __version__
from ..problems import ConfigDocError
from . import check, diff, dump
from .outcome import COULD_NOT_RUN, Outcome

#: In the order of `--help`.
_COMMANDS = (dump, check, diff)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    _use_utf8()
    arguments = _parser().parse_args(argv)
    gc.set_threshold(200_000)  # syntax trees are many small objects and no garbage
    try:
        outcome: Outcome = arguments.run(arguments)
    except ConfigDocError as error:
        message = " ".join(str(error).splitlines())
        print(f"configdoc: error: {message}", file=sys.stderr)
        return COULD_NOT_RUN
    _write(outcome.text)
    return outcome.status


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Exit with one line, without the usage."""
        self.exit(COULD_NOT_RUN, f"{self.prog}: error: {message}\n")


def _parser() -> argparse.ArgumentParser:
    description = "Read a project's configuration from its source, without running it."
    parser: argparse.ArgumentParser = _Parser(prog="configdoc", description=description)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in _COMMANDS:
        command.add_parser(commands)
    return parser


def _use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def _write(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:
        with contextlib.suppress(BrokenPipeError):
            sys.stdout.close()  # or Python would try to flush it again on exit
