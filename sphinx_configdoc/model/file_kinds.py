"""What the ending of a file's name says of it."""

import os
from pathlib import PurePath

PYTHON = "python"
SYNTAXES = ("toml", "yaml", "ini", "json")
_KINDS = {"py": PYTHON, "toml": "toml", "yaml": "yaml", "yml": "yaml", "ini": "ini", "cfg": "ini", "json": "json"}
#: A pattern for the ending of any file that can be a target.
ENDING = rf"\.(?i:{'|'.join(_KINDS)})"


def file_kind(path: str | PurePath) -> str | None:
    """Return `PYTHON` or one of `SYNTAXES`, or None for a file that cannot be a target."""
    _, dot, ending = os.fspath(path).rpartition(".")
    return _KINDS.get(ending.lower()) if dot else None
