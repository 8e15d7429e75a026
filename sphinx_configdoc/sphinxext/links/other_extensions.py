"""Work with Sphinx's own extensions: keep entries from those that would mishandle them, and add source links.

viewcode would import the documented module, and autosectionlabel would find our headings repeated.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import cast
from urllib.parse import quote

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.locale import _ as sphinx_words

from sphinx_configdoc.model.entry import Entry

from .. import compat
from ..nodes import EntryBlock
from ..store import Store
from .anchors import SECTION_CLASS

_WATCHERS = ("sphinx.ext.viewcode", "sphinx.ext.linkcode", "sphinx.ext.autosectionlabel")


def hide_from_extensions(app: Sphinx, doctree: nodes.document) -> None:
    """Take the domain from each entry, and give each heading a text that is unique."""
    if not _is_watched(app):
        return
    for block in doctree.findall(EntryBlock):
        block.description["domain"] = ""
    for title in _our_titles(doctree):
        title.rawsource = _stand_in(app, title)


def restore(app: Sphinx, doctree: nodes.document) -> None:
    """Undo `hide_from_extensions`, and drop the labels that were made of the headings."""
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


_Resolver = Callable[[str, dict[str, str]], str | None]


def add_source_links(store: Store, doctree: nodes.document) -> None:
    """Add the link that `linkcode_resolve` gives, or else the one from `configdoc_source_url`."""
    resolver = getattr(store.env.config, "linkcode_resolve", None)
    template = store.project.settings.source_url
    if not resolver and not template:
        return
    for block in doctree.findall(EntryBlock):
        shown = store.page.shown[block["number"]]
        if not shown.entry.option.file:  # a page or a dump declares it
            continue
        option = shown.entry.option
        if url := _resolved_url(resolver, shown.entry) or _filled_url(template, option.file, str(option.line)):
            block.signature.append(_source_link(url))
        for place in [node for node in block.findall(nodes.literal) if "place" in node] if option.read_at else ():
            if url := _filled_url(template, *place["place"].rsplit(":", 1)):
                place.parent.replace(place, nodes.reference("", "", place.deepcopy(), internal=False, refuri=url))


def _resolved_url(resolver: _Resolver | None, entry: Entry) -> str | None:
    if not callable(resolver):
        return None
    try:
        return resolver("py", {"module": entry.module, "fullname": entry.qualname})
    except (AttributeError, ImportError, OSError, TypeError):
        return None  # resolvers usually inspect an imported object, which fails for plain data


def _filled_url(template: str | None, file: str, line: str) -> str | None:
    return template and template.replace("{path}", quote(file)).replace("{line}", line)


def _source_link(url: str) -> nodes.Element:
    label = nodes.inline("", str(sphinx_words("[source]")), classes=["viewcode-link"])
    link = nodes.reference("", "", label, internal=False, refuri=url)
    return addnodes.only("", link, expr="html")
