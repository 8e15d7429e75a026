"""The settings in a conf.py, for the command line."""

from __future__ import annotations

import atexit
import contextlib
import os
import runpy
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..model.problems import Code, refuse

_STDOUT, _STDERR = 1, 2


def run_conf(folder: Path) -> dict[str, Any]:
    """Run conf.py as Sphinx does, and return all that it defines."""
    path = (folder / "conf.py").absolute()
    if not path.is_file():
        raise refuse(Code.SETTING, f"there is no conf.py in {folder}")
    given = {}
    if b"tags" in path.read_bytes():  # importing Sphinx would double the time of a check
        from sphinx.util.tags import Tags

        given["tags"] = Tags()
    try:
        with contextlib.chdir(folder), _output_diverted():
            namespace = runpy.run_path(str(path), given)
            sys.path[:] = [str(Path(entry).absolute()) for entry in sys.path]
    except (Exception, SystemExit) as error:
        message = f"cannot run conf.py: {type(error).__name__}: {error}"
        raise refuse(Code.SETTING, message, path, _failing_line(error, path)) from None
    return namespace


@contextlib.contextmanager
def _output_diverted() -> Iterator[None]:
    """Send to standard error whatever conf.py, its child processes or its exit handlers print."""
    if sys.__stdout__ is None:
        yield
        return
    sys.__stdout__.flush()
    output = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    # A stream of its own, since conf.py may wrap or close it.
    stream = os.fdopen(_STDERR, "w", encoding="utf-8", errors="backslashreplace", buffering=1, closefd=False)
    try:
        with contextlib.redirect_stdout(stream):
            yield
    finally:
        sys.__stdout__.flush()
        os.dup2(output, _STDOUT)
        os.close(output)
        atexit.register(os.dup2, _STDERR, _STDOUT)  # the last one registered runs first


def _failing_line(error: BaseException, path: Path) -> int | None:
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename == str(path):
            return frame.lineno
    return getattr(error, "lineno", None)  # a syntax error has no frame in the file
