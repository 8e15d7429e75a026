"""The keyword index: each name of the project's configuration, and the sections that mention it."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from docutils import nodes

from .. import compat
from ..links import mentions
from ..links.references import to_destination, to_option, to_variable
from ..nodes import Listing
from ..store import Store
from ..store.records import Destination, ShownEntry
from ..words import _
from .rows import notice, separated

#: Undeclared names count only if they look like variables or constants; lower-case ones are mostly other code.
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")


@dataclass
class _Keyword:
    #: The full names of the options that it names.
    options: list[str] = field(default_factory=list)
    is_variable: bool = False
    #: The title of each section or entry that mentions it.
    mentioned_in: dict[Destination, str] = field(default_factory=dict)

    def add_option(self, full_name: str) -> None:
        if full_name not in self.options:
            self.options.append(full_name)


def keyword_index(added: Sequence[str], excluded: Sequence[str], prefix: str, store: Store) -> nodes.Element:
    """Return a row of letters, then the keywords under each."""
    keywords = _collect(store, added)
    names = [name for name in keywords if not _is_excluded(name, excluded)]
    if not names:
        return notice(_("There are no keywords."))
    names.sort(key=lambda name: (_letter(name), name.lstrip("_-").lower(), name))
    by_letter: dict[str, list[nodes.Node]] = {}
    for name in names:
        by_letter.setdefault(_letter(name), []).append(_item(store, name, keywords[name]))
    jumps = nodes.paragraph(classes=["configdoc-letters"])
    result: list[nodes.Node] = [jumps]
    for letter, items in by_letter.items():
        anchor = f"{prefix}-{letter}" if letter.isalpha() else f"{prefix}-other"
        jumps += [nodes.reference("", letter, refid=anchor, internal=True), nodes.Text(" ")]
        listed = nodes.definition_list("", *items, classes=["configdoc-keywords"])
        result.append(nodes.container("", nodes.rubric(letter, letter), listed, ids=[anchor]))
    return Listing("", *result, classes=["configdoc-index", "configdoc-listing"])


def _collect(store: Store, added: Sequence[str]) -> Mapping[str, _Keyword]:
    keywords = _declared(store)
    for word in added:
        keywords.setdefault(word, _Keyword())
    declared = dict(keywords)
    meanings: dict[str, str | None] = {}
    for docname in sorted(store.env.all_docs):
        on_page = mentions.of_page(store, docname)
        for word, places in on_page.places.items():
            if word not in meanings:
                meanings[word] = _meant_by(word, declared)
            name = meanings[word]
            for anchor, title, conditions in places:
                if name and on_page.hold(conditions):
                    keywords[name].mentioned_in[Destination(docname, anchor)] = title
    return keywords


def _declared(store: Store) -> defaultdict[str, _Keyword]:
    keywords: defaultdict[str, _Keyword] = defaultdict(_Keyword)
    for docname, page in store.records.pages_in_order():
        on_page = mentions.of_page(store, docname)
        for number, shown in enumerate(page.shown):
            if on_page.hold(on_page.entry_conditions.get(number, ())):
                _declare_entry(store, keywords, docname, shown)
    for kind, name in compat.STANDARD_OBJECTS.rows(store.env):
        if kind == "envvar":
            keywords[name].is_variable = True
    return keywords


def _declare_entry(store: Store, keywords: defaultdict[str, _Keyword], docname: str, shown: ShownEntry) -> None:
    option = shown.entry.option
    name = _known_name(store, shown)
    keywords[name].add_option(shown.entry.full_name)
    for alias in option.aliases:
        if alias not in store.records.links.options:
            keywords[alias.rpartition(".")[2]].add_option(shown.entry.full_name)
    for variable in option.env:
        keywords[variable.name].is_variable = True
    if shown.anchor:
        for tag in option.tags:
            keywords[tag].mentioned_in[Destination(docname, shown.anchor)] = name


def _known_name(store: Store, shown: ShownEntry) -> str:
    """Return the name with its prefix, unless that is only a dotted path to it."""
    name = shown.entry.shown_name
    prefixed = store.records.links.names.get(shown.entry.full_name, name)
    return name if prefixed.endswith(f".{name}") else prefixed


def _meant_by(word: str, keywords: Mapping[str, _Keyword]) -> str | None:
    """Return the keyword that a word stands for: `config.verbose` may mean `verbose`, but `self.verbose` does not."""
    if word in keywords:
        return word
    if "(" in word:
        return _meant_by_argument(word, keywords)
    parts = word.split(".")
    for start in range(1, len(parts)):
        ending = ".".join(parts[start:])
        if ending in keywords:
            names_option = any(f".{full_name}".endswith(f".{word}") for full_name in keywords[ending].options)
            if names_option or mentions.is_distinctive(ending):
                return ending
    for part in reversed(re.split("[.-]", word)):
        if _CONSTANT.fullmatch(part):
            return part
    return None


def _meant_by_argument(word: str, keywords: Mapping[str, _Keyword]) -> str | None:
    """Return the option that a keyword argument names in a call of its owner, as in `Server(port=1)`."""
    callee, _bracket, name = word.partition("(")
    if name not in keywords:
        return None
    owners = {full_name.removesuffix(f".{name}").rpartition(".")[2] for full_name in keywords[name].options}
    return None if owners.isdisjoint(callee.split(".")) else name


def _is_excluded(name: str, patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)


def _letter(name: str) -> str:
    first = name.lstrip("_-")[:1].upper()
    return first if first.isalpha() else "#"


def _item(store: Store, name: str, keyword: _Keyword) -> nodes.definition_list_item:
    head = _head(name, keyword)
    links: list[nodes.Node] = []
    if len(keyword.options) > 1:
        links += [to_option(full_name) for full_name in keyword.options]
    links += _links_to_mentions(store, keyword)
    if not links and isinstance(head, nodes.literal):
        links.append(nodes.emphasis("", _("not mentioned")))
    definition = nodes.definition("", nodes.paragraph("", "", *separated(links, " · ")))
    return nodes.definition_list_item("", nodes.term("", "", head), definition)


def _head(name: str, keyword: _Keyword) -> nodes.Node:
    """Return the keyword itself, as a link if it names one thing."""
    if len(keyword.options) == 1:
        return to_option(keyword.options[0], name)
    if keyword.is_variable and not keyword.options:
        return to_variable(name)
    return nodes.literal(name, name)


def _links_to_mentions(store: Store, keyword: _Keyword) -> list[nodes.Node]:
    own_entries = {store.records.links.options.get(full_name) for full_name in keyword.options}
    places = [(place, title) for place, title in keyword.mentioned_in.items() if place not in own_entries]
    uses_of_title = Counter((place.docname, title) for place, title in places)
    links: list[nodes.Node] = []
    for place, title in places:
        # Two options of one name are told apart by their ids, which are their full names.
        is_ambiguous = uses_of_title[place.docname, title] > 1 and place.anchor.endswith(f".{title}")
        links.append(_link_to_place(store, place, place.anchor if is_ambiguous else title))
    return links


def _link_to_place(store: Store, place: Destination, title: str) -> nodes.Node:
    label = store.env.titles[place.docname].astext()
    if title not in ("", label):
        label = f"{label} › {title}"
    return to_destination(place, nodes.inline(label, label))
