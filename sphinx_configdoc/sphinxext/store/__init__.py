"""The steps of a build: what pages record, and which of them links lead to."""

from __future__ import annotations

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform

from . import before_reading
from .store import Store

#: Sphinx's own collectors and extensions listen at 500.
_BEFORE_OTHERS = 400
_AFTER_OTHERS = 600
#: From this priority of `env-updated` on, the link targets are chosen.
AFTER_LINK_TARGETS = _BEFORE_OTHERS + 1


def register(app: Sphinx) -> None:
    """Add the steps, in the order in which they run."""
    app.add_domain(Store)
    app.connect("env-get-outdated", before_reading.begin_build)
    app.connect("env-before-read-docs", before_reading.scan_readers)
    app.add_transform(_PlaceAnchors)
    app.connect("doctree-read", _before_other_extensions, priority=_BEFORE_OTHERS)
    app.connect("doctree-read", _after_other_extensions, priority=_AFTER_OTHERS)
    app.connect("env-updated", _finish_reading, priority=_BEFORE_OTHERS)


class _PlaceAnchors(SphinxTransform):
    default_priority = 215  # after default substitutions; before labels move on, and before names are resolved

    def apply(self, **kwargs: Any) -> None:
        store = Store.of(self.env)
        if store.is_used_on_page:
            from .anchors import Anchors

            Anchors(self.document, store).place()


def _before_other_extensions(app: Sphinx, doctree: nodes.document) -> None:
    if Store.of(app.env).is_used_on_page:
        from .disguise import disguise

        disguise(app, doctree)


def _after_other_extensions(app: Sphinx, doctree: nodes.document) -> None:
    store = Store.of(app.env)
    if store.is_used_on_page:
        from .anchors import title_labels
        from .disguise import reveal
        from .source_links import add_source_links

        reveal(app, doctree)
        title_labels(store)
        add_source_links(store, doctree)


def _finish_reading(app: Sphinx, env: BuildEnvironment) -> list[str]:
    store = Store.of(env)
    if not store.is_used:
        return []
    from .after_reading import finish_reading

    return finish_reading(store)
