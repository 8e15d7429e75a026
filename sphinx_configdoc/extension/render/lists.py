"""The lists that depend on other pages: what a directive asks for, and the nodes that it gets in the end."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from docutils import nodes

from ...model import Entry
from ..build.store import Store
from ..nodes import PendingList
from ..words import _
from .keywords import keyword_index
from .phrasing import notice
from .tables import summary_table, variable_table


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

    entries: list[Entry] = field(repr=False)
    only_scope: str | None

    def render(self, store: Store) -> nodes.Node:
        """The options as their main entries show them, so that a scope which a page declares holds here too."""
        main_entries = _main_entries(store)
        entries = [main_entries.get(entry.full_name, entry) for entry in self.entries]
        entries = [entry for entry in entries if self.only_scope in (None, entry.option.scope)]
        if not entries:
            return notice(_("There are no options to show."))
        usage = store.project.usage
        components = list(usage.components) if usage.is_active else []
        return summary_table(entries, components)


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
            entries = list(_main_entries(store).values())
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
        return nodes.container("", *index, classes=["configdoc-index"])


def _main_entries(store: Store) -> dict[str, Entry]:
    """Each option as its main entry shows it, in the order of each one's last entry."""
    entries: dict[str, Entry] = {}
    for _docname, shown in store.records.entries_by_precedence():
        name = shown.entry.full_name
        entries[name] = entries.pop(name, shown.entry)
    return entries
