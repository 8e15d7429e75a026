"""Standard output and standard error, either of which may be closed or full."""

from __future__ import annotations

import contextlib
import io
import os
import sys
from pathlib import Path

from ..model.problems import Code, refuse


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
