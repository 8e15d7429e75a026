"""The keyword index: each name of the project's configuration, and the sections that mention it."""

import pickle
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from docutils import nodes
from sphinx import addnodes
from sphinx.util.tags import Tags

from sphinx_configdoc.model.hints import fits

from .. import compat
from ..links.references import IDENTIFIER, is_distinctive, to_destination, to_object, to_option
from ..nodes import EntryBlock, Listing
from ..object_types import VARIABLE
from ..store import Store
from ..store.records import Destination, ShownEntry
from ..words import _
from .prose import notice, separated

#: Undeclared names count only if they look like variables or constants; lower-case ones are mostly other code.
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_CODE_TOKEN = re.compile(
    rf"""(?P<quoted>["'])?(?P<name>{IDENTIFIER.pattern})(?:\(|(?(quoted)|(?P<assigned> ?=(?!=))))?|[()]"""
)
_LONG_FLAG = re.compile(r"(?<![\w-])--\w[\w-]*")
_CODE = (nodes.literal, nodes.literal_block, nodes.doctest_block, addnodes.desc_signature)
_UNSEEN = (nodes.comment, nodes.raw, nodes.system_message, nodes.substitution_definition, addnodes.toctree)


class Mentions:
    """The words of one page, and the sections and entries that have them. It is kept from one build to the next."""

    def __init__(self, doctree: nodes.document, sought: frozenset[str], tags: Tags) -> None:
        #: The added keywords and the builder's tags, for which this holds.
        self.asked = sought, frozenset(tags)
        #: For each word, the anchor and the title of each place.
        self.places: dict[str, dict[str, str]] = {}
        #: The numbers of the entries that no `only` directive leaves out.
        self.entries: set[int] = set()
        self._patterns = {phrase: _phrase_pattern(phrase) for phrase in sought}
        self._gather(doctree, tags, "", "", is_code=False)

    def _gather(self, element: nodes.Element, tags: Tags, anchor: str, title: str, is_code: bool) -> None:
        if isinstance(element, nodes.section) and element["ids"]:
            anchor, title = element["ids"][0], element[0].astext()
        elif isinstance(element, EntryBlock):
            self.entries.add(element["number"])
            anchor, title = (element["anchor"], element["name"]) if "anchor" in element else (anchor, title)
        children = element.parts if isinstance(element, EntryBlock) else element.children
        is_code = is_code or isinstance(element, _CODE)
        # MyST makes a node of each line, which would split phrases.
        for is_text, run in groupby(children, lambda child: isinstance(child, nodes.Text)):
            if is_text:
                for word in self._words("".join(text.astext() for text in run), is_code):
                    self.places.setdefault(word, {})[anchor] = title
            else:
                for child in run:
                    if isinstance(child, nodes.Element) and _is_seen(child, tags):
                        self._gather(child, tags, anchor, title, is_code)

    def _words(self, text: str, is_code: bool) -> list[str]:
        if is_code:
            words = _code_words(text) + _LONG_FLAG.findall(text)
        else:
            words = [word for word in IDENTIFIER.findall(text) if is_distinctive(word) or word.isupper() or "-" in word]
        return words + [phrase for phrase, pattern in self._patterns.items() if pattern.search(text)]


def gather_mentions(store: Store) -> dict[str, Mentions]:
    """Return the mentions of each page. They are gathered anew only if it, or what is asked of it, has changed."""
    known, tags = store.records.mentions, store.build.tags
    sought = frozenset(word for page in store.records.pages.values() for word in page.keywords or ())
    for docname in store.env.all_docs:
        if docname not in known or known[docname].asked != (sought, frozenset(tags)):
            known[docname] = Mentions(pickle.loads(compat.saved_page(store.env, docname)), sought, tags)
    return known


def _is_seen(element: nodes.Element, tags: Tags) -> bool:
    """Tell whether readers see the element, and somebody has written it."""
    if isinstance(element, addnodes.only):
        with suppress(Exception):  # Sphinx warns of a faulty condition, and keeps its text
            return tags.eval_condition(element["expr"])
    return not isinstance(element, _UNSEEN) and not element.get("generated")


def _code_words(code: str) -> list[str]:
    """Return the identifiers of some code. A keyword argument comes with what is called, as `Server(port`."""
    words: list[str] = []
    callees = [""]  # outside any call, and in brackets that call nothing
    for token in _CODE_TOKEN.finditer(code):
        name = token["name"] or ""
        if token["assigned"] and callees[-1] and not name.isupper():
            words.append(f"{callees[-1]}({name}")
        elif name:
            words.append(name)
        if token[0].endswith("("):
            callees.append(name)
        elif token[0] == ")" and len(callees) > 1:
            callees.pop()
    return words


def _phrase_pattern(phrase: str) -> re.Pattern[str]:
    words = r"\s+".join(map(re.escape, phrase.split()))
    return re.compile(rf"(?<!\w){words}(?!\w)", re.IGNORECASE)


@dataclass
class _Keyword:
    #: The full names of the options that it names, in order.
    options: dict[str, None] = field(default_factory=dict)
    is_variable: bool = False
    #: The title of each section or entry that mentions it.
    mentioned_in: dict[Destination, str] = field(default_factory=dict)


def keyword_index(added: Sequence[str], excluded: Sequence[str], prefix: str, store: Store) -> nodes.Element:
    """Return a row of letters, then the keywords under each."""
    keywords = _collect(store, added)
    names = [name for name in keywords if not any(fits(name, glob) for glob in excluded)]
    if not names:
        return notice(_("There are no keywords."))
    names.sort(key=lambda name: (_letter(name), name.lstrip("_-").lower(), name))
    jumps = nodes.paragraph(classes=["configdoc-letters"])
    result: list[nodes.Node] = [jumps]
    for letter, run in groupby(names, _letter):
        items = [_item(store, name, keywords[name]) for name in run]
        anchor = f"{prefix}-{letter}" if letter.isalpha() else f"{prefix}-other"
        jumps += [nodes.reference("", letter, refid=anchor, internal=True), nodes.Text(" ")]
        listed = nodes.definition_list("", *items, classes=["configdoc-keywords"])
        result.append(nodes.container("", nodes.rubric(letter, letter), listed, ids=[anchor]))
    return Listing("", *result, classes=["configdoc-index", "configdoc-listing"])


def _collect(store: Store, added: Sequence[str]) -> Mapping[str, _Keyword]:
    mentions = gather_mentions(store)
    keywords = defaultdict(_Keyword, {word: _Keyword() for word in added})
    for docname, page in store.records.pages_in_order():
        for number in sorted(mentions[docname].entries):
            _declare_entry(store, keywords, page.shown[number])
    for kind, name in compat.STANDARD_OBJECTS.rows(store.env):
        if kind == "envvar":
            keywords[name].is_variable = True
    words = {word for page in mentions.values() for word in page.places}
    meanings = {word: _meant_by(word, keywords) for word in words}
    for docname in sorted(mentions):
        for word, places in mentions[docname].places.items():
            if name := meanings[word]:
                keywords[name].mentioned_in |= {Destination(docname, anchor): places[anchor] for anchor in places}
    return keywords


def _declare_entry(store: Store, keywords: defaultdict[str, _Keyword], shown: ShownEntry) -> None:
    entry, main_entries = shown.entry, store.records.links.options
    name = entry.shown_name
    label = main_entries.get(entry.full_name, shown).label
    if label and not label.endswith(f".{name}"):  # a prefix counts, unless it is only a dotted path
        name = label
    aliases = [alias.rpartition(".")[2] for alias in entry.option.aliases if alias not in main_entries]
    for word in (name, *aliases):
        keywords[word].options[entry.full_name] = None
    for variable in entry.option.env:
        keywords[variable.name].is_variable = True
    if shown.destination.anchor:
        for tag in entry.option.tags:
            keywords[tag].mentioned_in[shown.destination] = name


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
            if names_option or is_distinctive(ending):
                return ending
    return next(filter(_CONSTANT.fullmatch, reversed(re.split("[.-]", word))), None)


def _meant_by_argument(word: str, keywords: Mapping[str, _Keyword]) -> str | None:
    """Return the option that a keyword argument names in a call of its owner, as in `Server(port=1)`."""
    callee, _bracket, name = word.partition("(")
    if name not in keywords:
        return None
    owners = {full_name.removesuffix(f".{name}").rpartition(".")[2] for full_name in keywords[name].options}
    return None if owners.isdisjoint(callee.split(".")) else name


def _letter(name: str) -> str:
    first = name.lstrip("_-")[:1].upper()
    return first if first.isalpha() else "#"


def _item(store: Store, name: str, keyword: _Keyword) -> nodes.definition_list_item:
    head: nodes.Node = nodes.literal(name, name)
    links: list[nodes.Node] = [to_option(full_name) for full_name in keyword.options]
    if len(links) == 1:  # a keyword that names one thing is itself the link
        head, links = to_option(next(iter(keyword.options)), name), []
    elif keyword.is_variable and not links:
        head = to_object(VARIABLE, name)
    links += _links_to_mentions(store, keyword)
    if not links and isinstance(head, nodes.literal):
        links.append(nodes.emphasis("", _("not mentioned")))
    definition = nodes.definition("", nodes.paragraph("", "", *separated(links, " · ")))
    return nodes.definition_list_item("", nodes.term("", "", head), definition)


def _links_to_mentions(store: Store, keyword: _Keyword) -> list[nodes.Node]:
    main_entries = store.records.links.options
    own_entries = {main_entries[name].destination for name in keyword.options if name in main_entries}
    places = [(place, title) for place, title in keyword.mentioned_in.items() if place not in own_entries]
    uses_of_title = Counter((place.docname, title) for place, title in places)
    links: list[nodes.Node] = []
    for place, title in places:
        # Two options of one name are told apart by their ids, which are their full names.
        is_ambiguous = uses_of_title[place.docname, title] > 1 and place.anchor.endswith(f".{title}")
        titles = [store.env.titles[place.docname].astext(), place.anchor if is_ambiguous else title]
        label = " › ".join(dict.fromkeys(filter(None, titles)))
        links.append(to_destination(place, nodes.inline(label, label)))
    return links
