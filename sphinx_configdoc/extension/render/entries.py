"""Put an entry together as an object of its type, and record it with the page."""

from __future__ import annotations

from docutils import nodes
from sphinx import addnodes

from ...model import Entry
from ..build.records import Shown
from ..build.reporting import FileLine
from ..build.store import Store
from ..nodes import EntryBlock
from .content import browser_data, entry_content
from .links import in_module
from .style import Style
from .values import after_name, value_of


class EntryMaker:
    """Makes the entries of one directive."""

    def __init__(self, document: nodes.document, store: Store, where: FileLine, reference: int = 0) -> None:
        self._document = document
        self._store = store
        self._where = where
        #: Which of the page's references the entries belong to; 0 for one that stands alone.
        self._reference = reference

    def make(self, entry: Entry, style: Style) -> EntryBlock:
        """The entry's nodes. It gets its id later, once the page is read."""
        description = self._description(entry, style)
        page = self._store.page
        block = EntryBlock("", addnodes.index(entries=[]), description, classes=["configdoc-entry"])
        block.attributes.update(
            name=entry.option.name,
            full_name=entry.full_name,
            number=len(page.shown),
            docname=self._store.env.docname,
            reference=self._reference,
            **browser_data(entry),
        )
        for node in (block, description, block.signature):
            node.source, node.line = self._where
        page.shown.append(Shown(entry, style.object_type, alone=not self._reference))
        return block

    def _description(self, entry: Entry, style: Style) -> addnodes.desc:
        env = self._store.env
        value = value_of(entry, style)
        owner = entry.qualname.rpartition(".")[0]
        with in_module(env, entry.module, owner):
            signature = style.object_type.new_signature(env, entry, style.in_contents)
            signature += after_name(env, entry, style, value)
            content = entry_content(self._document, self._store, entry, style, value)
        description = style.object_type.new_description()
        description.attributes.update(_flags(style))
        description += [signature, content]
        return description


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
