"""The Sphinx side: what a writer types (`directives`), what a reader sees (`render`), and the steps of a `build`.

Each folder registers its own part. It imports most of its modules only once a page uses a directive, so that an idle
extension costs next to nothing.
"""

from __future__ import annotations

from sphinx.application import Sphinx

from . import conf_values, directives, page_checks, render, store, words


def register(app: Sphinx) -> None:
    """Add the settings, and each part of the extension."""
    conf_values.register(app)
    app.connect("config-inited", words.load_catalogs)
    store.register(app)
    page_checks.register(app)
    directives.register(app)
    render.register(app)
