"""The `configdoc` command. Each of its commands is a module with an `add_flags` and a `run`."""

import argparse
import atexit
import gc
from collections.abc import Sequence
from typing import NoReturn

from .. import __version__
from ..model.problems import Code, ConfigDocError, refuse
from . import check, diff, dump, find, flags, history, output, verify

_COULD_NOT_RUN = 2
#: As a shell reports a program that Ctrl-C has ended.
_INTERRUPTED = 130
#: In the order of `--help`.
_COMMANDS = {
    "find": (find, "list the likely targets of a package, with the lines to paste"),
    "dump": (dump, "print a target's options"),
    "check": (check, "report what is wrong with targets' options"),
    "verify": (verify, "import targets, and compare them with what was read"),
    "diff": (diff, "compare two dumps, or a target with its past"),
    "history": (history, "work out from past releases when each option came and changed"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    gc.set_threshold(3_000_000)  # syntax trees stay alive, so most collections would be in vain
    output.prepare()
    try:
        arguments = _parser().parse_args(argv)
        if arguments.command is None:
            raise refuse(Code.SETTING, "give a command; `configdoc find` is the one to start with, and --help has all")
        if getattr(arguments, "check", False) and not arguments.into:
            raise refuse(Code.SETTING, "--check needs --into, to name the file that it checks")
        if not arguments.conf:  # a conf.py may leave files for the last collection to close
            atexit.register(gc.freeze)  # that collection takes a fifth of the time
        command, _summary = _COMMANDS[arguments.command]
        return int(command.run(arguments))
    except (ConfigDocError, OSError, RecursionError, MemoryError) as error:
        message = " ".join(_cause(error).splitlines())
        output.warn(f"configdoc: error: {message}\n")
        return _COULD_NOT_RUN
    except KeyboardInterrupt:
        return _INTERRUPTED


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, RecursionError | MemoryError):
        return "the input is too large, or nested too deeply"
    return str(error)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Exit with one line, without the usage."""
        output.warn(f"{self.prog}: error: {' '.join(message.splitlines())}\n")
        self.exit(_COULD_NOT_RUN)

    def _print_message(self, message: str, file: object = None) -> None:
        output.write(message)  # argparse would pass over a failure to write the help


def _parser() -> argparse.ArgumentParser:
    description = "Read a project's configuration from its source, without running it."
    parser: argparse.ArgumentParser = _Parser(prog="configdoc", description=description)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, (command, summary) in _COMMANDS.items():
        subparser = commands.add_parser(name, help=summary)
        flags.add_reading_flags(subparser)
        command.add_flags(subparser)
    return parser
