"""The extension's nodes. Each extends a standard one, which builders other than HTML fall back on."""

from __future__ import annotations

from docutils import nodes


class EntryBlock(nodes.container):
    """Holds one entry. Its attributes feed the filter, the copy buttons and the anchors."""


class Headed(nodes.container):
    """Becomes a section once it is known where it stands."""


class FilterBar(nodes.container):
    pass


class Folded(nodes.container):
    """A long value, which HTML shows on request."""


class Facts(nodes.paragraph):
    """The quiet line under a description."""


class Listing(nodes.General, nodes.Element):
    """Stands for a list that can be made only once all pages are read."""
