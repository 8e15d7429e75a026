"""What is kept from one build to the next. Raise `env_version` when any of it changes shape."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from sphinx_configdoc.checks.findings import Tally
from sphinx_configdoc.model.entry import Entry, Inputs, TargetInfo
from sphinx_configdoc.model.problems import Problem
from sphinx_configdoc.source.pages import FileLine

if TYPE_CHECKING:
    from ..compat import DomainTable
    from ..object_types import ObjectKey, ObjectType


class Destination(NamedTuple):
    """Where a link leads."""

    docname: str
    anchor: str


@dataclass(kw_only=True)
class ShownEntry:
    """An entry on a page."""

    #: With the group, the scope and the text that the page gives it.
    entry: Entry
    object_type: ObjectType
    #: What the type's role calls it.
    name: str
    #: Its own `configdoc-option` if it has one, else the reference.
    where: FileLine
    #: The anchor is empty if the entry is no link target.
    destination: Destination
    #: Made by a `configdoc-option` that stands alone, which yields to a full reference.
    alone: bool
    #: For an option that only the page declares, the target that it is shown with, or "" if there is none.
    undeclared_in: str | None

    @property
    def key(self) -> ObjectKey:
        """Return the key of the entry's object, which no other object of the project may have."""
        return self.object_type.key(self.name)

    @property
    def label(self) -> str | None:
        """Return the name that readers know the option by, if that is not its own."""
        is_own = self.object_type.uses_full_names and self.entry.module and not self.entry.option.key
        return None if is_own else self.object_type.label_of(self.entry)


@dataclass
class PageRecord:
    """What one page has read, and what it offers to the others."""

    inputs: Inputs = field(default_factory=Inputs)
    #: The components that read each dotted name that the page asked the reader scan about.
    readers: dict[str, frozenset[str] | None] = field(default_factory=dict)
    #: Every option of the page's targets, shown or not.
    known: dict[str, Entry] = field(default_factory=dict)
    shown: list[ShownEntry] = field(default_factory=list)
    #: The anchors that the page offers for variables and modules.
    variables: dict[str, str] = field(default_factory=dict)
    listed_variables: dict[str, str] = field(default_factory=dict)
    modules: dict[str, str] = field(default_factory=dict)
    #: The title that a `ref` shows, for each label of an entry or a heading.
    label_titles: dict[str, str] = field(default_factory=dict)
    #: Problems in source files. Several pages may meet the same one, so they are reported after reading.
    problems: list[Problem] = field(default_factory=list)
    #: The targets whose docstrings the page has shown.
    introduced: set[str] = field(default_factory=set)
    #: How many `configdoc` directives it has.
    references: int = 0
    #: Whether a `configdoc-option` gives one of its entries a text.
    has_option_texts: bool = False
    has_list: bool = False
    #: Words that a `configdoc-index` on this page looks for; None if there is none.
    keywords: set[str] | None = None
    #: The targets that it has read, and the entries of `configdoc_hide_values` that matched in them.
    targets: set[str] = field(default_factory=set)
    hidden_by: set[str] = field(default_factory=set)
    #: What the check of its hand-written entries has found.
    tally: Tally = field(default_factory=Tally)

    def note_options(self, reading: TargetInfo) -> None:
        """Remember a target's options, whether or not the page shows them."""
        self.known |= {entry.full_name: entry for entry in reading.listed()}


@dataclass
class LinkTargets:
    """Where the links to each name lead, as chosen once all pages were read."""

    #: The main entry of each option that has one, by full name.
    options: dict[str, ShownEntry] = field(default_factory=dict)
    #: The full name of the option behind each object that an entry registers.
    objects: dict[ObjectKey, str] = field(default_factory=dict)
    #: The full name of each option that has a key, by the dotted name that ends in the key.
    keyed: dict[str, str] = field(default_factory=dict)
    #: For each option, the aliases that any page shows.
    aliases: dict[str, set[str]] = field(default_factory=dict)
    #: Each name, with what was decided of it. If that changes, a page with the name is written again.
    decisions: set[tuple[str, Hashable]] = field(default_factory=set)


@dataclass
class Records:
    """All that the extension keeps in the build environment."""

    pages: dict[str, PageRecord] = field(default_factory=dict)
    #: What the keyword index found on each page, and the scan for readers in each file. Only they look inside.
    mentions: dict[str, Any] = field(default_factory=dict)
    scanned: dict[str, Any] = field(default_factory=dict)
    links: LinkTargets = field(default_factory=LinkTargets)
    #: The rows of Sphinx's tables that the link targets replaced. None stands for no row.
    displaced: dict[tuple[DomainTable, Hashable], object] = field(default_factory=dict)

    def pages_in_order(self) -> list[tuple[str, PageRecord]]:
        """Return the pages by name, so that the order of reading decides nothing."""
        return sorted(self.pages.items())

    def tally(self) -> Tally:
        """Return what the checks of all pages have found. An option is described if any entry has a text for it."""
        total = Tally()
        for _docname, page in self.pages_in_order():
            total.add(page.tally)
            total.described.update(shown.entry.full_name for shown in page.shown if shown.entry.option.description)
        return total

    def entries_by_precedence(self) -> list[ShownEntry]:
        """Return every entry: those of full references, then those that stand alone."""
        entries = [shown for _docname, page in self.pages_in_order() for shown in page.shown]
        return sorted(entries, key=lambda shown: shown.alone)

    def main_entries(self) -> dict[str, Entry]:
        """Return each option as its main entry shows it, in the order of each one's last entry."""
        entries: dict[str, Entry] = {}
        for shown in self.entries_by_precedence():
            main = entries.pop(shown.entry.full_name, shown.entry)
            if not main.option.description:  # another page may have the text
                option = replace(main.option, description=shown.entry.option.description)
                main = replace(main, option=option, prose=shown.entry.prose)
            entries[main.full_name] = main
        return entries
