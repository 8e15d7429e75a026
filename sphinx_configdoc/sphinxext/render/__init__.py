"""What a reader sees: entries, lists and tables as nodes, and their HTML."""

from __future__ import annotations

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform

from ..store.store import Store
from . import assets, html, search_index

#: After intersphinx and all others have tried to resolve a reference.
_LAST = 900


def register(app: Sphinx) -> None:
    """Add the nodes, the assets, and the steps that finish a page."""
    html.add_nodes(app)
    app.add_transform(_ForgiveDanglingNames)
    app.add_post_transform(_CompletePage)
    app.connect("missing-reference", _show_as_code, priority=_LAST)
    app.connect("env-updated", _judge_conditions)
    app.connect("env-updated", assets.copy_assets)
    app.connect("html-page-context", assets.link_assets)
    app.connect("build-finished", search_index.drop_unused_terms)


class _ForgiveDanglingNames(SphinxTransform):
    default_priority = 214  # after default substitutions; before anchors are placed, and before names are resolved

    def apply(self, **kwargs: Any) -> None:
        store = Store.of(self.env)
        if store.is_used_on_page and store.page.has_names_from_source:
            from .rst import forgive_dangling_names

            forgive_dangling_names(self.document)


class _CompletePage(SphinxPostTransform):
    default_priority = 5  # before references are resolved

    def run(self, **kwargs: Any) -> None:
        store = Store.of(self.env)
        if store.records.pages:
            from .completion import complete_page

            complete_page(store, self.document)


def _judge_conditions(app: Sphinx, env: BuildEnvironment) -> None:
    store = Store.of(env)
    if store.records.mentions:
        from ..store.mentions import judge_conditions

        judge_conditions(store, app.tags)


def _show_as_code(
    app: Sphinx, env: BuildEnvironment, node: addnodes.pending_xref, content: nodes.Element
) -> nodes.Node | None:
    if not node.get("forgiving"):
        return None
    from .links import without_link

    return without_link(node, content)
