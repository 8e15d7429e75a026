"""The Sphinx side: directives, and the steps of a build that they need.

Most modules are imported only once a page uses a directive, so that an idle extension costs next to nothing.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform

from ..settings import NAMES, PREFIX, Settings
from . import before_reading, html, words
from .store import Store

DIRECTIVES = {
    "configdoc": "reference.ReferenceDirective",
    "configdoc-scope": "nested.ScopeDirective",
    "configdoc-group": "nested.GroupDirective",
    "configdoc-option": "nested.OptionDirective",
    "configdoc-summary": "listings.SummaryDirective",
    "configdoc-envvars": "listings.VariablesDirective",
    "configdoc-index": "listings.IndexDirective",
    "configdoc-changes": "listings.ChangesDirective",
}
#: Sphinx's own collectors and extensions listen at 500.
_BEFORE_OTHERS, _AFTER_OTHERS, _LAST = 400, 600, 900


def _load(name: str) -> Any:
    module, _, attribute = name.partition(".")
    return getattr(import_module(f"{__name__}.{module}"), attribute)


class _Deferred(type):
    """A directive class that stands in for the one whose name it bears."""

    def __getattr__(cls, attribute: str) -> Any:
        return getattr(_load(cls.__name__), attribute)

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return _load(cls.__name__)(*args, **kwargs)


def _if_used(name: str) -> Callable[..., Any]:
    return lambda app, *args: _load(name)(app, *args) if Store.of(app.env).is_used else None


class _PlaceAnchors(SphinxTransform):
    default_priority = 215  # after default substitutions; before labels move on, and before names are resolved

    def apply(self, **kwargs: Any) -> None:
        if page := Store.of(self.env).pages.get(self.env.docname):
            if page.has_names_from_source:
                _load("rst.forgive_dangling_names")(self.document)
            _load("anchors.Anchors")(self.document, Store.of(self.env)).place()


class _CompletePage(SphinxPostTransform):
    default_priority = 5  # before references are resolved

    def run(self, **kwargs: Any) -> None:
        if Store.of(self.env).pages:
            _load("links.Completion")(Store.of(self.env)).complete(self.document)


def _repair_autodoc(app: Sphinx) -> None:
    if app.config.configdoc_autodoc_modules and "sphinx.ext.autodoc" in app.extensions:
        _load("autodoc.connect")(app)


def register(app: Sphinx) -> None:
    defaults = Settings()
    for name in NAMES:
        app.add_config_value(PREFIX + name, getattr(defaults, name), "env", types=(list, tuple, dict, str, type(None)))
    app.add_domain(Store)
    for name, implementation in DIRECTIVES.items():
        directive: Any = _Deferred(implementation, (), {})
        app.add_directive(name, directive)
    html.add_nodes(app)
    app.add_transform(_PlaceAnchors)
    app.add_post_transform(_CompletePage)

    app.connect("config-inited", words.load_catalogs)
    app.connect("builder-inited", _repair_autodoc)
    app.connect("env-get-outdated", before_reading.find_outdated)
    app.connect("env-before-read-docs", before_reading.scan_readers)
    app.connect("doctree-read", _if_used("anchors.hide_from_other_extensions"), priority=_BEFORE_OTHERS)
    app.connect("doctree-read", _if_used("anchors.reveal"), priority=_AFTER_OTHERS)
    app.connect("doctree-read", _if_used("source_links.add_source_links"), priority=_AFTER_OTHERS)
    app.connect("env-updated", _if_used("after_reading.finish_reading"), priority=_BEFORE_OTHERS)
    app.connect("env-updated", html.copy_assets)
    app.connect("missing-reference", _if_used("links.show_as_code"), priority=_LAST)
    app.connect("html-page-context", html.link_assets)
