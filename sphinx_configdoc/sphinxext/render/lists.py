"""The lists that depend on other pages: what a directive asks for, and the nodes that it gets in the end."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from docutils import nodes

from sphinx_configdoc.model.entry import Entry

from ..nodes import Listing, PendingList
from ..store.store import Store
from ..words import _
from .keywords import keyword_index
from .phrasing import notice
from .summary import summary_table
from .variables import variable_table


class ListRequest(Protocol):
    """What a `PendingList` holds. It is pickled with the page."""

    def render(self, store: Store) -> nodes.Node:
        """The list, or a notice that it is empty."""


def expand(store: Store, pending: PendingList) -> list[nodes.Node]:
    """The nodes that take the place of a pending list."""
    request: ListRequest = pending["request"]
    return [request.render(store)]


@dataclass(frozen=True)
class SummaryRequest:
    """A table of options."""

    #: Asked late, since any page may add an option to a target.
    choose: Callable[[Store], list[Entry]] = field(repr=False)
    only_scope: str | None
    #: Empty for the usual ones.
    columns: list[str]

    def render(self, store: Store) -> nodes.Node:
        """The chosen options of the scope."""
        entries = [entry for entry in self.choose(store) if self.only_scope in (None, entry.option.scope)]
        if not entries:
            return notice(_("There are no options to show."))
        usage = store.project.usage
        components = list(usage.components) if usage.is_active else []
        return summary_table(entries, components, self.columns)


@dataclass(frozen=True)
class VariablesRequest:
    """A table of environment variables."""

    #: None for all the options that any page shows.
    entries: list[Entry] | None = field(repr=False)
    #: The ids that the table is to carry, by variable.
    anchors: dict[str, str]

    def render(self, store: Store) -> nodes.Node:
        """The variables that feed the options."""
        entries = self.entries
        if entries is None:
            entries = list(store.records.main_entries().values())
        return variable_table(entries, self.anchors) or notice(_("There are no environment variables."))


@dataclass(frozen=True)
class KeywordsRequest:
    """A keyword index."""

    added: list[str]
    excluded: list[str]
    anchor_prefix: str

    def render(self, store: Store) -> nodes.Node:
        """The index of all pages."""
        index = keyword_index(store, self.added, self.excluded, self.anchor_prefix)
        if not index:
            return notice(_("There are no keywords."))
        return Listing("", *index, classes=["configdoc-index", "configdoc-listing"])
