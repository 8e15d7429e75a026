"""Put an entry together as an object of its type, and record it with the page."""

from __future__ import annotations

from docutils import nodes
from sphinx import addnodes

from sphinx_configdoc.model.entry import Entry

from ..nodes import EntryBlock
from ..store.records import Shown
from ..store.reporting import FileLine
from ..store.store import Store
from .content import browser_data, entry_content
from .links import in_module
from .style import Style
from .values import after_name, value_of
from .written import mark_as_written, with_written_description, without_description


class EntryMaker:
    """Makes the entries of one directive."""

    def __init__(self, document: nodes.document, store: Store, where: FileLine, reference: int = 0) -> None:
        self._document = document
        self._store = store
        self._where = where
        #: Which of the page's references the entries belong to; 0 for one that stands alone.
        self._reference = reference

    def make(self, entry: Entry, style: Style) -> list[nodes.Node]:
        """The entry's labels, then the entry. It gets its id later, once the page is read."""
        if style.replaces:
            entry = without_description(entry)
        mark_as_written(style.addition)
        description, name = self._description(entry, style)
        page = self._store.page
        page.has_option_texts |= bool(style.addition)
        block = EntryBlock("", addnodes.index(entries=[]), description, classes=["configdoc-entry"])
        block.attributes.update(
            name=style.object_type.label_of(entry),
            full_name=entry.full_name,
            number=len(page.shown),
            docname=self._store.env.docname,
            reference=self._reference,
            **browser_data(entry, style.shows_value),
        )
        where = style.where or self._where
        for node in (block, description, block.signature):
            node.source, node.line = where
        shown = Shown(
            entry=with_written_description(entry, style.addition),
            object_type=style.object_type,
            name=name,
            where=where,
            alone=not self._reference,
            undeclared_in=style.undeclared_in,
        )
        page.shown.append(shown)
        return [*style.labels, block]

    def _description(self, entry: Entry, style: Style) -> tuple[addnodes.desc, str]:
        """The entry as an object of its type, and that object's name."""
        env = self._store.env
        value = value_of(entry, style)
        owner = entry.qualname.rpartition(".")[0]
        with in_module(env, entry.module, owner):
            signature, name = style.object_type.new_signature(env, entry, style.in_contents)
            signature += after_name(env, entry, style, value)
            content = entry_content(self._document, self._store, entry, style, value)
        description = style.object_type.new_description()
        description.attributes.update(_flags(style))
        description += [signature, content]
        return description, name


def written_nodes(block: EntryBlock) -> list[nodes.Node]:
    """The text that the entry's `configdoc-option` gave it."""
    content = block.description[-1]
    return [part for part in content.children if isinstance(part, nodes.Element) and part.get("is_written")]


def _flags(style: Style) -> dict[str, bool]:
    """The flags that Sphinx expects on a description, in both their spellings."""
    return {
        "no-index": style.no_index,
        "no-index-entry": style.no_index_entry,
        "no-contents-entry": not style.in_contents,
        "noindex": style.no_index,
        "noindexentry": style.no_index_entry,
        "nocontentsentry": not style.in_contents,
        "no-typesetting": False,
    }
