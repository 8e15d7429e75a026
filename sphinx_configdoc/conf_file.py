"""The settings in a conf.py, for the command line."""

from __future__ import annotations

import contextlib
import sys
from pathlib import Path
from typing import Any

from .problems import Code, refuse
from .settings import PREFIX


def read_conf(folder: Path) -> dict[str, Any]:
    """Run conf.py as Sphinx does, and return its `configdoc_` values without the prefix."""
    from sphinx.config import eval_config_file
    from sphinx.errors import ConfigError
    from sphinx.util.tags import Tags

    path = (folder / "conf.py").absolute()
    if not path.is_file():
        raise refuse(Code.SETTING, f"there is no conf.py in {folder}")
    try:
        with contextlib.redirect_stdout(sys.stderr):  # standard output is the dump's
            namespace = eval_config_file(path, Tags())
    except ConfigError as error:
        raise refuse(Code.SETTING, f"cannot run conf.py: {str(error).strip().splitlines()[-1]}", path) from None
    return {name.removeprefix(PREFIX): value for name, value in namespace.items() if name.startswith(PREFIX)}
