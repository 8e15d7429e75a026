"""The Sphinx extension. `register` lists the steps of a build, in the order in which they run.

`directives` is what a writer types, `render` what a reader sees, `links` where names lead, and `store` what pages
record. A step imports its modules only once a page needs it, so that an idle extension costs next to nothing.
"""

from functools import partial
from typing import Any

from docutils.nodes import Element, Node, document, literal
from sphinx.addnodes import desc_annotation
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform

from ..model.settings import PREFIX, Settings
from . import compat, directives, words
from .render import html
from .store import Store, begin_build, end_build, scan_readers

#: Sphinx's own collectors and extensions listen at 500.
_BEFORE_OTHERS = 400
_AFTER_OTHERS = 600
#: After intersphinx and all others have tried to resolve a reference.
_LAST = 900


def register(app: Sphinx) -> None:
    """Add the settings, the directives, the nodes and the steps."""
    compat.values_in_conf_file(app.config)  # before `-D` is applied
    for name, default in vars(Settings()).items():
        # Sphinx is to let any type pass, since the extension checks each setting itself.
        app.add_config_value(PREFIX + name, default, "env", (list, tuple, dict, str, type(None)))
    directives.register(app)
    html.add_nodes(app)
    app.add_role("configdoc-default", _default_role)
    app.add_domain(Store)

    app.connect("config-inited", words.load_catalogs)
    app.connect("builder-inited", _begin, priority=_BEFORE_OTHERS)
    app.connect("env-get-outdated", begin_build)
    app.connect("env-before-read-docs", scan_readers)

    app.add_transform(_PlaceAnchors)
    app.add_transform(_CheckPage)
    app.connect("doctree-read", partial(_around_other_extensions, is_before=True), priority=_BEFORE_OTHERS)
    app.connect("doctree-read", partial(_around_other_extensions, is_before=False), priority=_AFTER_OTHERS)

    app.connect("env-updated", _finish_reading, priority=_BEFORE_OTHERS)
    app.connect("env-updated", html.copy_assets)

    app.add_post_transform(_CompletePage)
    app.connect("missing-reference", _show_as_code, priority=_LAST)
    app.connect("html-page-context", html.link_assets)
    app.connect("build-finished", html.drop_unused_terms)
    app.connect("build-finished", end_build)


def _default_role(*args: Any, **kwargs: Any) -> Any:
    from .page_checks.hand_written import DefaultRole

    return DefaultRole()(*args, **kwargs)


def _begin(app: Sphinx) -> None:
    store = Store.of(app.env)
    store.begin_build(app)
    if store.build.settings.autodoc_modules and "sphinx.ext.autodoc" in app.extensions:
        from .page_checks.autodoc import connect

        connect(app)


class _PlaceAnchors(SphinxTransform):
    default_priority = 215  # after default substitutions; before labels move on, and before names are resolved

    def apply(self, **kwargs: Any) -> None:
        store = Store.of(self.env)
        if store.is_used_on_page:
            from .links.anchors import Anchors

            Anchors(self.document, store).place()


class _CheckPage(SphinxTransform):
    default_priority = 225  # after substitutions; before ids move on from their targets, and before quotes are curled

    def apply(self, **kwargs: Any) -> None:
        store = Store.of(self.env)
        if not self.env.docname:  # Sphinx also transforms snippets that belong to no page
            return
        if store.build.settings.hand_written or (store.is_used_on_page and store.page.has_option_texts):
            from .page_checks.hand_written import check_page

            check_page(store, self.document)


def _around_other_extensions(app: Sphinx, doctree: document, is_before: bool) -> None:
    store = Store.of(app.env)
    if store.is_used_on_page:
        from .links.anchors import hide_from_extensions, title_labels

        hide_from_extensions(app, doctree, hides=is_before)
        if not is_before:
            title_labels(store)


def _finish_reading(app: Sphinx, env: BuildEnvironment) -> list[str]:
    store = Store.of(env)
    settings = store.build.settings
    to_write = []
    if store.is_used:
        from .links.anchors import finish_reading

        to_write = finish_reading(store)
    if store.build.has_changes and any(page.keywords is not None for page in store.records.pages.values()):
        from .render.keywords import gather_mentions

        gather_mentions(store)  # now, so that they are saved for the next build
    is_asked = settings.require or settings.hide_values or settings.hand_written
    if settings.pages or (store.is_used and store.build.has_changes and is_asked):  # Sphinx does not watch those files
        from .page_checks.requirements import check_project

        check_project(store)
    return to_write


class _CompletePage(SphinxPostTransform):
    default_priority = 5  # before references are resolved

    def run(self, **kwargs: Any) -> None:
        store = Store.of(self.env)
        if store.records.pages:
            from .render.entries import complete_page

            complete_page(store, self.document)


def _show_as_code(app: Sphinx, env: BuildEnvironment, reference: Element, content: Element) -> Node | None:
    """Return what stands for a reference that leads nowhere."""
    if not reference.get("forgiving"):
        return None
    is_code = isinstance(content, literal) or isinstance(reference.parent, desc_annotation)
    if is_code or reference.get("refexplicit"):
        return content
    return literal(content.astext(), content.astext())
