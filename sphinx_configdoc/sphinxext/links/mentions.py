"""The identifiers that each page uses, and where. Gathered only for projects and pages that need it."""

from __future__ import annotations

import re
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from docutils import nodes
from sphinx import addnodes
from sphinx.util.tags import Tags

from .. import compat
from ..nodes import EntryBlock, Facts
from ..store import Store
from ..store.records import Mentions, Place

IDENTIFIER = re.compile(r"(?<![\w])[^\W\d]\w*(?:[.-]\w+)*")
_CODE_TOKEN = re.compile(
    rf"""(?P<quoted>["'])?(?P<name>{IDENTIFIER.pattern})(?:\(|(?(quoted)|(?P<assigned> ?=(?!=))))?|[()]"""
)
_LONG_FLAG = re.compile(r"(?<![\w-])--\w[\w-]*")
_CODE = (nodes.literal, nodes.literal_block, nodes.doctest_block, addnodes.desc_signature)
_UNSEEN = (nodes.comment, nodes.raw, nodes.system_message, nodes.substitution_definition, addnodes.toctree)


def is_distinctive(word: str) -> bool:
    """Tell whether the word could not be an ordinary one."""
    if "_" in word.strip("_") or "." in word:
        return True
    return word.isupper() and any(character.isdigit() for character in word)


def of_page(store: Store, docname: str, sought: frozenset[str] | None = None) -> Mentions:
    """Return the mentions of a page, gathered anew only if it has changed or other keywords are sought."""
    known = store.records.mentions.get(docname)
    if known is not None and sought in (None, known.sought):
        return known
    gathered = _Gatherer(sought or frozenset()).gather(compat.saved_doctree(store.env, docname))
    store.records.mentions[docname] = gathered
    return gathered


def prepare_index(store: Store) -> None:
    """Gather the mentions of all pages, if any page has a keyword index."""
    asked = [page.keywords for page in store.records.pages.values() if page.keywords is not None]
    if not asked:
        return
    sought = frozenset(word for keywords in asked for word in keywords)
    for docname in store.env.all_docs:
        of_page(store, docname, sought)


def judge_conditions(store: Store, tags: Tags) -> None:
    """Note which `only` directives this build keeps. The records may come from a build with another builder."""
    for mentions in store.records.mentions.values():
        for condition in mentions.conditions:
            with suppress(Exception):  # Sphinx warns of a faulty one, and keeps its text
                mentions.conditions[condition] = tags.eval_condition(condition)


def refers_to(store: Store, docname: str, names: set[str]) -> bool:
    """Tell whether the page may link to one of the names."""
    endings = {_last_part(name) for name in names}
    return not endings.isdisjoint(of_page(store, docname).linked)


class _Surroundings(NamedTuple):
    #: None for generated text, which mentions nothing.
    place: Place | None
    is_code: bool = False
    in_entry: bool = False
    conditions: tuple[str, ...] = ()


class _Gatherer:
    def __init__(self, sought: frozenset[str]) -> None:
        self._found = Mentions(sought)
        self._patterns = {phrase: _phrase_pattern(phrase) for phrase in sought}

    def gather(self, doctree: nodes.document) -> Mentions:
        top_of_page = _Surroundings(Place("", ""))
        pending: list[tuple[nodes.Node, _Surroundings]] = [(doctree, top_of_page)]
        while pending:
            node, around = pending.pop()
            if isinstance(node, nodes.Text):
                self._note_text(node.astext(), around)
            elif isinstance(node, nodes.Element) and not isinstance(node, _UNSEEN):
                self._note_link(node)
                self._note_conditions(node, around)
                inside = _inside(node, around)
                pending += [(child, inside) for child in reversed(_with_lines_joined(node))]
        return self._found

    def _note_link(self, element: nodes.Element) -> None:
        if isinstance(element, addnodes.pending_xref):
            self._found.linked.add(_last_part(element["reftarget"]))
        elif isinstance(element, addnodes.desc_signature):
            written = "".join(name.astext() for name in element.findall(addnodes.desc_name))
            self._found.linked.add(_last_part(element.get("fullname") or written))

    def _note_conditions(self, element: nodes.Element, around: _Surroundings) -> None:
        if isinstance(element, addnodes.only):
            self._found.conditions[element["expr"]] = True
        elif isinstance(element, EntryBlock) and around.conditions:
            self._found.entry_conditions[element["number"]] = around.conditions

    def _note_text(self, text: str, around: _Surroundings) -> None:
        words = _identifiers(text, around.is_code)
        if around.in_entry:
            self._found.linked.update(map(_last_part, words))
        if around.place is None:
            return
        words += [phrase for phrase, pattern in self._patterns.items() if pattern.search(text)]
        place = around.place._replace(conditions=around.conditions)
        for word in words:
            places = self._found.places.setdefault(word, [])
            if place not in places:
                places.append(place)


def _inside(element: nodes.Element, around: _Surroundings) -> _Surroundings:
    """Return the surroundings of the element's children."""
    place, is_code, in_entry, conditions = around
    if isinstance(element, addnodes.only):
        conditions += (element["expr"],)
    elif isinstance(element, nodes.section) and element["ids"]:
        place = Place(element["ids"][0], element[0].astext())
    elif isinstance(element, EntryBlock):
        in_entry = True
        if element.get("anchor"):
            place = Place(element["anchor"], element["name"])
    elif _is_generated(element, in_entry):
        place = None
    return _Surroundings(place, is_code or isinstance(element, _CODE), in_entry, conditions)


def _is_generated(element: nodes.Element, in_entry: bool) -> bool:
    if in_entry and isinstance(element, addnodes.desc_signature):
        return True
    return isinstance(element, Facts) or bool(element.get("generated"))


def _identifiers(text: str, is_code: bool) -> list[str]:
    if is_code:
        return _code_words(text) + _LONG_FLAG.findall(text)
    return [word for word in IDENTIFIER.findall(text) if is_distinctive(word) or word.isupper() or "-" in word]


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


def _last_part(name: str) -> str:
    return name.rpartition(".")[2]


def _with_lines_joined(element: nodes.Element) -> list[nodes.Node]:
    """Return the children with adjacent texts joined. MyST makes a node of each line, which splits phrases."""
    children: list[nodes.Node] = []
    for is_text, run in groupby(element.children, lambda child: isinstance(child, nodes.Text)):
        members = list(run)
        if is_text and len(members) > 1:
            children.append(nodes.Text("".join(map(str, members))))
        else:
            children += members
    return children
