"""The program that imports a target. It runs under the user's Python, so it needs the standard library alone.

It takes a folder that holds request.json, and writes its answers there, where nothing that the target prints can
mix with them.
"""

from __future__ import annotations

import builtins
import importlib
import io
import json
import os
import re
import sys
import traceback
from pathlib import Path
from typing import Any

from .forking import Forker
from .observing import observe

_DOTENV = re.compile(r"\.env(\..+)?|.+\.env")


def main() -> None:
    """Answer the request, and exit without waiting for the target's threads or exit handlers."""
    folder = Path(sys.argv.pop())
    request = json.loads((folder / "request.json").read_bytes())
    _prepare(request)
    forker = Forker(folder, request)
    forker.watch()
    try:
        module = importlib.import_module(request["module"])
    except BaseException as error:
        forker.answer({"failure": _described(error)})
    if forker.trial is None:
        seen = observe(module, request["inner"], request["run"])
    if forker.trial is not None:  # looking at a value may have read a variable, and so have forked
        seen = observe(module, request["inner"], forker.trial)
    forker.answer({"seen": seen})


def _prepare(request: dict[str, Any]) -> None:
    for name in set(os.environ) - {*request["given"], *request["run"]["environment"]}:
        del os.environ[name]  # Python sets LC_CTYPE for itself
    sys.path[:] = [*request["first_paths"], *sys.path, *request["last_paths"]]
    sys.argv[:] = [request["module"]]
    sys.modules.pop(request["module"].partition(".")[0], None)  # it may be named like one that this program uses
    _empty_dotenv_files()


def _empty_dotenv_files() -> None:
    """Make every .env file read as empty, since it is part of the environment."""
    real_open = io.open

    def open_without_dotenv(file: Any, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(file, (str, os.PathLike)) and _DOTENV.fullmatch(Path(os.fsdecode(file)).name):
            file = os.devnull
        return real_open(file, *arguments, **keywords)

    builtins.open = io.open = open_without_dotenv


def _described(error: BaseException) -> dict[str, Any]:
    frames = traceback.extract_tb(error.__traceback__)
    try:
        message = str(error)
    except Exception:
        message = ""
    return {
        "kind": type(error).__name__,
        "message": message,
        "places": [(frame.filename, frame.lineno) for frame in frames],
    }
