"""Hold the project's pages against its source, whichever directive wrote them."""

from __future__ import annotations

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from .. import AFTER_LINK_TARGETS
from ..store import Store


def register(app: Sphinx) -> None:
    """Add the checks, and the repair of autodoc's entries."""
    app.connect("builder-inited", _repair_autodoc)
    app.connect("env-updated", _enforce_requirements, priority=AFTER_LINK_TARGETS)


def _repair_autodoc(app: Sphinx) -> None:
    if app.config.configdoc_autodoc_modules and "sphinx.ext.autodoc" in app.extensions:
        from .autodoc import connect

        connect(app)


def _enforce_requirements(app: Sphinx, env: BuildEnvironment) -> None:
    store = Store.of(env)
    if store.is_used and store.build.has_changes and store.project.settings.require:
        from .requirements import enforce_requirements

        enforce_requirements(store)
