"""Hide entries and headings from the extensions that must not see them as they are.

viewcode would import the documented module, and autosectionlabel would find our headings repeated.
"""

from __future__ import annotations

from typing import cast

from docutils import nodes
from sphinx.application import Sphinx

from .. import compat
from ..nodes import EntryBlock
from .anchors import SECTION_CLASS
from .store import Store

_WATCHERS = ("sphinx.ext.viewcode", "sphinx.ext.linkcode", "sphinx.ext.autosectionlabel")


def disguise(app: Sphinx, doctree: nodes.document) -> None:
    """Take the domain from each entry, and give each heading a text that is unique."""
    if not _is_watched(app):
        return
    for block in doctree.findall(EntryBlock):
        block.description["domain"] = ""
    for title in _our_titles(doctree):
        title.rawsource = _stand_in(app, title)


def reveal(app: Sphinx, doctree: nodes.document) -> None:
    """Undo `disguise`, and drop the labels that were made of the headings."""
    if not _is_watched(app):
        return
    page = Store.of(app.env).page
    for block in doctree.findall(EntryBlock):
        block.description["domain"] = page.shown[block["number"]].object_type.domain
    for title in _our_titles(doctree):
        title.rawsource = title.astext()
        stand_in = _stand_in(app, title)
        for label in (stand_in, f"{app.env.docname}:{stand_in}"):
            for table in compat.LABEL_TABLES:
                table.rows(app.env).pop(nodes.fully_normalize_name(label), None)


def _is_watched(app: Sphinx) -> bool:
    return any(name in app.extensions for name in _WATCHERS)


def _our_titles(doctree: nodes.document) -> list[nodes.Element]:
    sections = [section for section in doctree.findall(nodes.section) if SECTION_CLASS in section["classes"]]
    return [cast(nodes.Element, section[0]) for section in sections]


def _stand_in(app: Sphinx, title: nodes.Element) -> str:
    return f"configdoc {app.env.docname} {title.parent['ids'][0]}"
