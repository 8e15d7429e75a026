"""The identifiers that each page uses, and where. Gathered only for projects and pages that need it."""

from __future__ import annotations

import pickle
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from docutils import nodes
from sphinx import addnodes

from .nodes import EntryBlock, Facts
from .store import Store

IDENTIFIER = re.compile(r"(?<![\w])[^\W\d]\w*(?:[.-]\w+)*")
_CODE = (nodes.literal, nodes.literal_block, nodes.doctest_block, addnodes.desc_signature)
_UNSEEN = (nodes.comment, nodes.raw, nodes.system_message, nodes.substitution_definition, addnodes.toctree)
#: An anchor, and the title of the section or the name of the entry that it leads to.
Spot = tuple[str, str]


@dataclass
class Mentions:
    #: The free-form keywords that were looked for.
    sought: frozenset[str]
    spots: dict[str, list[Spot]] = field(default_factory=dict)
    #: The last part of each name that the page links to or shows an entry for.
    linked: set[str] = field(default_factory=set)


def is_distinctive(word: str) -> bool:
    """Whether the word could not be an ordinary one."""
    return "_" in word.strip("_") or "." in word or (word.isupper() and any(character.isdigit() for character in word))


def of_page(store: Store, docname: str, sought: frozenset[str] | None = None) -> Mentions:
    known: Mentions | None = store.data["mentions"].get(docname)
    if known is None or (sought is not None and known.sought != sought):
        # Not env.get_doctree: it keeps a copy of each, which Sphinx 7.2 saves and serves stale in the next build.
        doctree = pickle.loads(Path(store.env.doctreedir, f"{docname}.doctree").read_bytes())
        known = store.data["mentions"][docname] = _gather(doctree, sought or frozenset())
    return known


def prepare_index(store: Store) -> None:
    if any(page.keywords is not None for page in store.pages.values()):
        sought = frozenset(word for page in store.pages.values() for word in page.keywords or ())
        for docname in store.env.all_docs:
            of_page(store, docname, sought)


def refers_to(store: Store, docname: str, names: set[str]) -> bool:
    endings = {name.rpartition(".")[2] for name in names}
    return not endings.isdisjoint(of_page(store, docname).linked)


def _gather(doctree: nodes.document, sought: frozenset[str]) -> Mentions:
    found = Mentions(sought)
    phrases = {
        word: re.compile(r"(?<!\w)" + r"\s+".join(map(re.escape, word.split())) + r"(?!\w)", re.IGNORECASE)
        for word in sought
    }
    for text, spot, is_code, in_entry in _texts(doctree, found):
        words = [
            word
            for word in IDENTIFIER.findall(text)
            if is_code or is_distinctive(word) or word.isupper() or "-" in word
        ]
        if in_entry:
            found.linked.update(word.rpartition(".")[2] for word in words)
        for word in (*words, *(word for word, pattern in phrases.items() if pattern.search(text))) if spot else ():
            spots = found.spots.setdefault(word, [])
            if spot and spot not in spots:
                spots.append(spot)
    return found


def _texts(doctree: nodes.document, found: Mentions) -> Iterator[tuple[str, Spot | None, bool, bool]]:
    """Each text with its place, whether it is code, and whether an entry holds it. Generated text has no place."""
    pending: list[tuple[nodes.Node, Spot | None, bool, bool]] = [(doctree, ("", ""), False, False)]
    while pending:
        node, spot, is_code, in_entry = pending.pop()
        if isinstance(node, nodes.Text):
            yield node.astext(), spot, is_code, in_entry
        elif isinstance(node, nodes.Element) and not isinstance(node, _UNSEEN):
            if isinstance(node, addnodes.pending_xref):
                found.linked.add(node["reftarget"].rpartition(".")[2])
            elif isinstance(node, addnodes.desc_signature):
                found.linked.add(node.get("fullname", "").rpartition(".")[2])
            if isinstance(node, nodes.section) and node["ids"]:
                spot = node["ids"][0], node[0].astext()
            elif isinstance(node, EntryBlock):
                spot, in_entry = (node["anchor"], node["name"]) if node.get("anchor") else spot, True
            elif (
                isinstance(node, Facts)
                or (in_entry and isinstance(node, addnodes.desc_signature))
                or node.get("generated")
            ):
                spot = None
            is_code = is_code or isinstance(node, _CODE)
            pending += [(child, spot, is_code, in_entry) for child in reversed(_with_lines_joined(node))]


def _with_lines_joined(element: nodes.Element) -> list[nodes.Node]:
    """MyST makes a node of each line, which would split a phrase."""
    children: list[nodes.Node] = []
    for is_text, run in groupby(element.children, lambda child: isinstance(child, nodes.Text)):
        members = list(run)
        children += [nodes.Text("".join(map(str, members)))] if is_text and len(members) > 1 else members
    return children
