"""Document a Python project's configuration from its source, without running it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from .model import Config, Option
from .problems import ConfigDocError

if TYPE_CHECKING:
    from sphinx.application import Sphinx

__version__ = "0.1.0"
__all__ = ["Config", "ConfigDocError", "Option", "load", "setup"]


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension with Sphinx."""
    from .extension import register  # the command line starts without importing Sphinx

    register(app)
    return {"version": __version__, "env_version": 4, "parallel_read_safe": True, "parallel_write_safe": True}


def load(target: str, **settings: Any) -> Config:
    """Read the options of `target`. The keywords are settings without `configdoc_`, over those of pyproject.toml."""
    from .merged_settings import merged_settings
    from .project import Project

    return Project(merged_settings(Path.cwd(), settings)).read(target).config()
