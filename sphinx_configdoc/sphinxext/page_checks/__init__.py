"""Hold the project's pages against its source, whichever directive wrote them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform

from sphinx_configdoc.model.problems import Code

from ..store import AFTER_LINK_TARGETS
from ..store.store import Store


def register(app: Sphinx) -> None:
    """Add the checks, the role, and the repair of autodoc's entries."""
    app.connect("builder-inited", _repair_autodoc)
    app.add_role("configdoc-default", _default_role)
    app.add_transform(_CheckPage)
    app.connect("env-updated", _check_project, priority=AFTER_LINK_TARGETS)


def _repair_autodoc(app: Sphinx) -> None:
    store = Store.of(app.env)
    store.begin_build(Path(app.confdir))
    if store.build.settings.autodoc_modules and "sphinx.ext.autodoc" in app.extensions:
        from .autodoc import connect

        connect(app)


def _default_role(*args: Any, **kwargs: Any) -> Any:
    from .default_role import DefaultRole

    return DefaultRole()(*args, **kwargs)


class _CheckPage(SphinxTransform):
    default_priority = 225  # after substitutions; before ids move on from their targets, and before quotes are curled

    def apply(self, **kwargs: Any) -> None:
        store = Store.of(self.env)
        if not self.env.docname:  # Sphinx also transforms snippets that belong to no page
            return
        if store.is_used_on_page and store.page.has_option_texts:
            from .hand_written import check_option_texts

            check_option_texts(store, self.document)
        if store.build.settings.hand_written:
            from .hand_written import check_hand_written

            check_hand_written(store, self.document)


def _check_project(app: Sphinx, env: BuildEnvironment) -> None:
    store = Store.of(env)
    if not (store.is_used and store.build.has_changes):
        return
    from .requirements import enforce_declarations, enforce_hiding, enforce_requirements

    if store.project.settings.require:
        enforce_requirements(store)
    if Code.DECLARATION in store.project.settings.require:
        enforce_declarations(store)
    if store.project.settings.hide_values:
        enforce_hiding(store)
