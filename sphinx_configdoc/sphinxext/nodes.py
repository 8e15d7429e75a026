"""The extension's nodes. Each extends a standard one, which builders other than HTML fall back on."""

from collections.abc import Iterator
from typing import Any, cast

from docutils import nodes
from sphinx import addnodes


class EntryBlock(nodes.container):
    """Holds an entry's index node and its description. Its attributes feed the filter and the copy buttons."""

    @property
    def description(self) -> addnodes.desc:
        """Return the entry as a Sphinx object."""
        return cast(addnodes.desc, self.children[1])

    @property
    def signature(self) -> addnodes.desc_signature:
        """Return the line with the name, the type and the value."""
        return cast(addnodes.desc_signature, self.description.children[0])

    @property
    def parts(self) -> list[nodes.Element]:
        """Return what stands under the signature: the source's text, the writer's, and the facts."""
        return [part for part in self.description.children[-1].children if isinstance(part, nodes.Element)]

    def add_to_index(self, kind: str, text: str, anchor: str) -> None:
        """Add a line to the general index, unless the writer has asked for none."""
        if text and not self.description["no-index-entry"]:
            cast(addnodes.index, self.children[0])["entries"].append((kind, text, anchor, "", None))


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


def find_blocks(element: nodes.Element, kind: Any) -> Iterator[Any]:
    """Yield the blocks of a class, as `findall` would. Not looking inside text saves most of a long page's nodes."""
    for child in element.children:
        if isinstance(child, kind):
            yield child
        if isinstance(child, nodes.Element) and not isinstance(child, nodes.TextElement):
            yield from find_blocks(child, kind)
