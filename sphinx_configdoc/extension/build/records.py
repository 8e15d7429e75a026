"""What is kept from one build to the next. Raise `env_version` when any of it changes shape."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ...model import Entry, Inputs, Reading
from ...problems import Problem

if TYPE_CHECKING:
    from ..compat import DomainTable
    from ..object_types import ObjectType
    from .mentions import Mentions


class Destination(NamedTuple):
    """Where a link leads."""

    docname: str
    anchor: str


@dataclass
class Shown:
    """An entry on a page."""

    entry: Entry
    object_type: ObjectType
    #: Made by a `configdoc-option` that stands alone, which yields to a full reference.
    alone: bool = False
    #: None if it is not a link target.
    anchor: str | None = None


@dataclass
class Page:
    """What one page has read, and what it offers to the others."""

    inputs: Inputs = field(default_factory=Inputs)
    #: The dotted names that the page asked the reader scan about, and the answers.
    asked: set[str] = field(default_factory=set)
    readers: dict[str, frozenset[str]] = field(default_factory=dict)
    #: Every option of the page's targets, shown or not.
    known: dict[str, Entry] = field(default_factory=dict)
    shown: list[Shown] = field(default_factory=list)
    #: The anchors that the page offers for variables and modules.
    variables: dict[str, str] = field(default_factory=dict)
    listed_variables: dict[str, str] = field(default_factory=dict)
    modules: dict[str, str] = field(default_factory=dict)
    #: Problems in source files. Several pages may meet the same one, so they are reported after reading.
    problems: list[Problem] = field(default_factory=list)
    #: The targets whose docstrings the page has shown.
    introduced: set[str] = field(default_factory=set)
    #: How many `configdoc` directives it has.
    references: int = 0
    has_names_from_source: bool = False
    has_list: bool = False
    #: Words that a `configdoc-index` on this page looks for; None if there is none.
    keywords: set[str] | None = None

    def note_options(self, reading: Reading) -> None:
        """Remember a target's options, whether or not the page shows them."""
        for entry in reading.listed():
            self.known[entry.full_name] = entry


@dataclass
class LinkTargets:
    """Where the links to each name lead, as chosen once all pages were read."""

    #: By full name, for the options whose link target is one of the extension's entries.
    options: dict[str, Destination] = field(default_factory=dict)
    variables: dict[str, Destination] = field(default_factory=dict)
    modules: dict[str, Destination] = field(default_factory=dict)
    #: For each option, the aliases that any page shows.
    aliases: dict[str, list[str]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.options or self.variables or self.modules or self.aliases)

    def names_changed_since(self, before: LinkTargets) -> set[str]:
        """The names for which a page would now be written differently."""
        return (
            _differing_keys(self.options, before.options)
            | _differing_keys(self.variables, before.variables)
            | _differing_keys(self.modules, before.modules)
            | _differing_keys(self.aliases, before.aliases)
        )


def _differing_keys(first: dict[str, Any], second: dict[str, Any]) -> set[str]:
    return {key for key in first.keys() | second.keys() if first.get(key) != second.get(key)}


@dataclass
class Records:
    """All that the extension keeps in the build environment."""

    pages: dict[str, Page] = field(default_factory=dict)
    mentions: dict[str, Mentions] = field(default_factory=dict)
    #: What the scan for readers found in each file. Only the scan looks inside.
    scanned: dict[str, Any] = field(default_factory=dict)
    links: LinkTargets = field(default_factory=LinkTargets)
    #: The rows of Sphinx's tables that the link targets replaced. None stands for no row.
    displaced: dict[tuple[DomainTable, Hashable], object] = field(default_factory=dict)

    def pages_in_order(self) -> list[tuple[str, Page]]:
        """The pages by name, so that the order of reading decides nothing."""
        return sorted(self.pages.items())

    def entries_by_precedence(self) -> list[tuple[str, Shown]]:
        """Every entry with its page: those of full references, then those that stand alone."""
        entries = [(docname, shown) for docname, page in self.pages_in_order() for shown in page.shown]
        return sorted(entries, key=lambda pair: pair[1].alone)
