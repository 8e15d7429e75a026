"""What a command writes, and its exit status. Either standard stream may be closed or full."""

import contextlib
import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from ..model.problems import Code, Problem, refuse


def prepare() -> None:
    """Make both streams UTF-8."""
    if sys.stderr is None:
        sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def write(text: str) -> None:
    """Write to standard output. A reader that has left, as `head` does, is no error."""
    if not text:
        return
    if sys.stdout is None:
        raise refuse(Code.DUMP, "cannot write the output: standard output is closed")
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        with contextlib.suppress(OSError):
            sys.stdout.close()  # or Python would try to flush it again on exit
        if not isinstance(error, BrokenPipeError):
            raise refuse(Code.DUMP, f"cannot write the output: {error.strerror}") from None


def warn(text: str) -> None:
    """Write to standard error, if that can be done."""
    try:
        sys.stderr.write(text)
        sys.stderr.flush()
    except (OSError, ValueError):
        with contextlib.suppress(OSError):
            sys.stderr.close()


def warn_of(message: str) -> None:
    """Write a line that warns of something to standard error."""
    warn(f"configdoc: warning: {message}\n")


def show_progress(text: str) -> None:
    """Replace the last line on a terminal."""
    if not sys.stderr.closed and sys.stderr.isatty():
        warn(f"\r\x1b[K{text}")


def finish(text: str, has_findings: bool = False) -> int:
    """Write a command's result, and return its exit status."""
    write(text)
    return 1 if has_findings else 0


def problem_lines(problems: Iterable[Problem]) -> str:
    """Return one line for each problem, in the form that editors link: `file:line: code message`."""
    return "".join(f"{place_of(problem)}: {problem.code} {problem.message}\n" for problem in problems)


def place_of(problem: Problem) -> str:
    """Return `file:line`, from the working folder if the file is below that."""
    path = Path(problem.path or "conf.py")
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return f"{path}:{problem.line}"
