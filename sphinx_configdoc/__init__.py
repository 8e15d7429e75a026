"""Document a Python project's configuration from its source, without running it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from .model.entry import Config, Option
from .model.problems import ConfigDocError

if TYPE_CHECKING:
    from sphinx.application import Sphinx

__version__ = "0.1.0"
__all__ = ["Config", "ConfigDocError", "Option", "load", "setup"]


def setup(app: Sphinx) -> dict[str, Any]:
    """Register the extension with Sphinx."""
    from .sphinxext import register

    register(app)
    return {"version": __version__, "env_version": 9, "parallel_read_safe": True, "parallel_write_safe": True}


def load(target: str, **settings: Any) -> Config:
    """Read the options of `target`. The keywords are settings without `configdoc_`, over those of pyproject.toml."""
    from .project import Project
    from .settings.merge import merged_settings

    return Project(merged_settings(Path.cwd(), settings)).read(target).config()
