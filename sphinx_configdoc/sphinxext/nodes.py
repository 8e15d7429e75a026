"""The extension's nodes. Each extends a standard one, which builders other than HTML fall back on."""

from __future__ import annotations

from typing import cast

from docutils import nodes
from sphinx import addnodes

#: The kind of line, its text, the anchor, whether it is the main one, and its category.
IndexLine = tuple[str, str, str, str, None]


class EntryBlock(nodes.container):
    """Holds one entry. Its attributes feed the filter, the copy buttons and the anchors."""

    @property
    def index_lines(self) -> list[IndexLine]:
        """Return what the entry adds to the general index."""
        lines: list[IndexLine] = cast(addnodes.index, self[0])["entries"]
        return lines

    @property
    def description(self) -> addnodes.desc:
        """Return the entry as a Sphinx object."""
        return cast(addnodes.desc, self[1])

    @property
    def signature(self) -> addnodes.desc_signature:
        """Return the line with the name, the type and the value."""
        return cast(addnodes.desc_signature, self.description[0])


class SignatureValue(addnodes.desc_annotation):
    """` = 8` on a signature. Sphinx spends six more nodes on the sign and its spaces, and walks each many times."""

    SIGN = " = "


class PendingSection(nodes.container):
    """Becomes a section once it is known where it stands."""


class FilterBar(nodes.container):
    """The search field and check boxes above a long reference."""


class Folded(nodes.container):
    """A long value, which HTML shows on request."""


class Facts(nodes.container):
    """The rows under a description."""


class FactRow(nodes.paragraph):
    """One fact. Its first child is the text of its label."""


class Listing(nodes.container):
    """A table or a list that the extension has made. `labels` has the title of each column, by its key."""


class PendingList(nodes.General, nodes.Element):
    """Stands for a list that needs all pages to be read. Its attribute `make` takes the store and returns the list."""


def new_holder(document: nodes.document) -> nodes.Element:
    """Return an element for a parser to fill, which is no part of the page."""
    holder = nodes.Element()
    holder.document = document
    return holder
