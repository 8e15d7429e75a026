"""What is kept from one build to the next. Raise `env_version` when any of it changes shape."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from sphinx_configdoc.checks.tally import Tally
from sphinx_configdoc.model.entry import Entry, Inputs, TargetInfo
from sphinx_configdoc.model.problems import Problem

if TYPE_CHECKING:
    from ..compat import DomainTable
    from ..object_types import ObjectKey, ObjectType
    from .reporting import FileLine

_Key = TypeVar("_Key")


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
    #: Made by a `configdoc-option` that stands alone, which yields to a full reference.
    alone: bool = False
    #: For an option that only the page declares, the target that it is shown with, or "" if there is none.
    undeclared_in: str | None = None
    #: None if it is not a link target.
    anchor: str | None = None

    @property
    def is_undeclared(self) -> bool:
        """Tell whether the source lacks the option."""
        return self.undeclared_in is not None

    @property
    def key(self) -> ObjectKey:
        """Return the key of the entry's object, which no other object of the project may have."""
        return self.object_type.key(self.name)


@dataclass
class PageRecord:
    """What one page has read, and what it offers to the others."""

    inputs: Inputs = field(default_factory=Inputs)
    #: The dotted names that the page asked the reader scan about, and the answers.
    asked: set[str] = field(default_factory=set)
    readers: dict[str, frozenset[str]] = field(default_factory=dict)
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
    has_names_from_source: bool = False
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
        for entry in reading.listed():
            self.known[entry.full_name] = entry


class Place(NamedTuple):
    """A section or an entry of a page."""

    anchor: str
    #: The title of the section, or the name of the entry.
    title: str
    #: The expressions of the `only` directives around the text.
    conditions: tuple[str, ...] = ()


@dataclass
class Mentions:
    """The words of one page."""

    #: The free-form keywords that were looked for.
    sought: frozenset[str]
    places: dict[str, list[Place]] = field(default_factory=dict)
    #: The last part of each name that the page links to or shows an entry for.
    linked: set[str] = field(default_factory=set)
    #: The expression of each `only` directive, and whether it holds for the current builder.
    conditions: dict[str, bool] = field(default_factory=dict)
    #: The conditions of each entry that has any, by its number on the page.
    entry_conditions: dict[int, tuple[str, ...]] = field(default_factory=dict)

    def hold(self, conditions: Iterable[str]) -> bool:
        """Tell whether text under these conditions is in the output."""
        return all(self.conditions[condition] for condition in conditions)


@dataclass
class LinkTargets:
    """Where the links to each name lead, as chosen once all pages were read."""

    #: By full name, for the options whose link target is one of the extension's entries.
    options: dict[str, Destination] = field(default_factory=dict)
    #: The type of each of these entries, and the name that readers know it by if that is not the option's own.
    types: dict[str, ObjectType] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    #: The full name of the option behind each object that an entry registers.
    objects: dict[ObjectKey, str] = field(default_factory=dict)
    #: The full name of each option that has a key, by the dotted name that ends in the key.
    keyed: dict[str, str] = field(default_factory=dict)
    variables: dict[str, Destination] = field(default_factory=dict)
    modules: dict[str, Destination] = field(default_factory=dict)
    #: For each option, the aliases that any page shows.
    aliases: dict[str, list[str]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.options or self.variables or self.modules or self.aliases)

    def names_changed_since(self, before: LinkTargets) -> set[str]:
        """Return the names for which a page would now be written differently."""
        return (
            _differing_keys(self.options, before.options)
            | _differing_keys(self.types, before.types)
            | _differing_keys(self.names, before.names)
            | {name for _domain, _type, name in _differing_keys(self.objects, before.objects)}
            | _differing_keys(self.keyed, before.keyed)
            | _differing_keys(self.variables, before.variables)
            | _differing_keys(self.modules, before.modules)
            | _differing_keys(self.aliases, before.aliases)
        )


def _differing_keys(first: dict[_Key, Any], second: dict[_Key, Any]) -> set[_Key]:
    return {key for key in first.keys() | second.keys() if first.get(key) != second.get(key)}


@dataclass
class Records:
    """All that the extension keeps in the build environment."""

    pages: dict[str, PageRecord] = field(default_factory=dict)
    mentions: dict[str, Mentions] = field(default_factory=dict)
    #: What the scan for readers found in each file. Only the scan looks inside.
    scanned: dict[str, Any] = field(default_factory=dict)
    links: LinkTargets = field(default_factory=LinkTargets)
    #: The rows of Sphinx's tables that the link targets replaced. None stands for no row.
    displaced: dict[tuple[DomainTable, Hashable], object] = field(default_factory=dict)

    def pages_in_order(self) -> list[tuple[str, PageRecord]]:
        """Return the pages by name, so that the order of reading decides nothing."""
        return sorted(self.pages.items())

    def tally(self) -> Tally:
        """Return what the checks of all pages have found."""
        total = Tally()
        for _docname, page in self.pages_in_order():
            total.add(page.tally)
        return total

    def entries_by_precedence(self) -> list[tuple[str, ShownEntry]]:
        """Return every entry with its page: those of full references, then those that stand alone."""
        entries = [(docname, shown) for docname, page in self.pages_in_order() for shown in page.shown]
        return sorted(entries, key=lambda pair: pair[1].alone)

    def main_entries(self) -> dict[str, Entry]:
        """Return each option as its main entry shows it, in the order of each one's last entry."""
        entries: dict[str, Entry] = {}
        for _docname, shown in self.entries_by_precedence():
            main = entries.pop(shown.entry.full_name, shown.entry)
            if not main.option.description:  # another page may have the text
                option = replace(main.option, description=shown.entry.option.description)
                main = replace(main, option=option, prose=shown.entry.prose)
            entries[main.full_name] = main
        return entries

    def undeclared_in(self, targets: Collection[str]) -> list[Entry]:
        """Return the options that pages add to those of the targets."""
        entries: dict[str, Entry] = {}
        for _docname, shown in self.entries_by_precedence():
            if shown.undeclared_in in targets:
                entries.setdefault(shown.entry.full_name, shown.entry)
        return list(entries.values())
