"""The Sphinx side: directives, and the steps of a build that they need."""

from __future__ import annotations

from sphinx.application import Sphinx

from ..settings import NAMES, PREFIX, Settings
from . import anchors, autodoc, build, html, links, listings, nested, reference, rst, source_links, words
from .store import Store

#: Sphinx's own collectors and extensions listen at 500.
_BEFORE_OTHERS, _AFTER_OTHERS, _LAST = 400, 600, 900


def register(app: Sphinx) -> None:
    defaults = Settings()
    for name in NAMES:
        app.add_config_value(PREFIX + name, getattr(defaults, name), "env", types=(list, tuple, dict, str, type(None)))
    app.add_domain(Store)
    for name, directive in {
        "configdoc": reference.ReferenceDirective,
        "configdoc-scope": nested.ScopeDirective,
        "configdoc-group": nested.GroupDirective,
        "configdoc-option": nested.OptionDirective,
        **listings.DIRECTIVES,
    }.items():
        app.add_directive(name, directive)
    html.add_nodes(app)
    app.add_transform(anchors.PlaceAnchors)
    app.add_transform(rst.ForgiveDanglingNames)
    app.add_post_transform(links.CompletePage)

    app.connect("config-inited", words.load_catalogs)
    app.connect("builder-inited", autodoc.connect)
    app.connect("env-get-outdated", build.find_outdated)
    app.connect("env-before-read-docs", build.scan_readers)
    app.connect("doctree-read", anchors.hide_from_other_extensions, priority=_BEFORE_OTHERS)
    app.connect("doctree-read", anchors.reveal, priority=_AFTER_OTHERS)
    app.connect("doctree-read", source_links.add_source_links, priority=_AFTER_OTHERS)
    app.connect("env-updated", build.finish_reading, priority=_BEFORE_OTHERS)
    app.connect("env-updated", html.copy_assets)
    app.connect("missing-reference", links.show_as_code, priority=_LAST)
    app.connect("html-page-context", html.link_assets)
