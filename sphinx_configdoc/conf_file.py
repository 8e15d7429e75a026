"""The settings in a conf.py, for the command line."""

from __future__ import annotations

import contextlib
import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

from .problems import Code, refuse
from .settings import PREFIX


def read_conf(folder: Path) -> dict[str, Any]:
    """Run conf.py as Sphinx does, and return its `configdoc_` values without the prefix."""
    path = (folder / "conf.py").absolute()
    if not path.is_file():
        raise refuse(Code.SETTING, f"there is no conf.py in {folder}")
    given = {}
    if b"tags" in path.read_bytes():  # importing Sphinx would double the time of a check
        from sphinx.util.tags import Tags

        given["tags"] = Tags()
    try:
        with contextlib.chdir(folder), contextlib.redirect_stdout(sys.stderr):  # standard output is the dump's
            namespace = runpy.run_path(str(path), given)
            sys.path[:] = [str(Path(entry).absolute()) for entry in sys.path]
    except (Exception, SystemExit) as error:
        message = f"cannot run conf.py: {type(error).__name__}: {error}"
        raise refuse(Code.SETTING, message, path, _failing_line(error, path)) from None
    return {name.removeprefix(PREFIX): value for name, value in namespace.items() if name.startswith(PREFIX)}


def _failing_line(error: BaseException, path: Path) -> int | None:
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename == str(path):
            return frame.lineno
    return getattr(error, "lineno", None)  # a syntax error has no frame in the file
