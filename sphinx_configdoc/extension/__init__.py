"""The Sphinx side: what a writer types (`directives`), what a reader sees (`render`), and the steps of a `build`.

Each folder registers its own part. It imports most of its modules only once a page uses a directive, so that an idle
extension costs next to nothing.
"""

from __future__ import annotations

from sphinx.application import Sphinx

from ..settings import NAMES, PREFIX, Settings
from . import build, directives, render, words
from .build import checks

#: Sphinx is to let any of these pass, since the extension checks each setting itself.
_SETTING_TYPES = (list, tuple, dict, str, type(None))


def register(app: Sphinx) -> None:
    """Add the settings, and each part of the extension."""
    defaults = Settings()
    for name in NAMES:
        app.add_config_value(PREFIX + name, getattr(defaults, name), "env", types=_SETTING_TYPES)
    app.connect("config-inited", words.load_catalogs)
    build.register(app)
    checks.register(app)
    directives.register(app)
    render.register(app)
