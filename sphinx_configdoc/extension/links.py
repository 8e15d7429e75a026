"""Finish a page with what only the whole project can tell: lists, other names, repeats and mentions."""

from __future__ import annotations

from collections.abc import Iterator

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..model import Entry
from ..reports.phrases import Phrases
from . import listings, ownership
from .anchors import description_of
from .entries import add_fact, facts_line
from .mentions import IDENTIFIER, is_distinctive
from .nodes import EntryBlock, Facts, Listing
from .phrasing import phrase_nodes, to_option, to_place, to_variable
from .store import Store
from .words import _

_NO_LINKS_INSIDE = (nodes.reference, addnodes.pending_xref, nodes.FixedTextElement, nodes.math, nodes.field_name)


def show_as_code(
    app: Sphinx, env: BuildEnvironment, node: addnodes.pending_xref, content: nodes.Element
) -> nodes.Node | None:
    if not node.get("forgiving"):
        return None
    is_ready = (
        isinstance(content, nodes.literal)
        or isinstance(node.parent, addnodes.desc_annotation)
        or node.get("refexplicit")
    )
    return content if is_ready else nodes.literal(content.astext(), content.astext())


class Completion:
    def __init__(self, store: Store) -> None:
        self.store = store

    def complete(self, document: nodes.document) -> None:
        for node in list(_outermost(document)):
            if isinstance(node, Listing):
                node.replace_self(listings.expand(self.store, node))
            elif isinstance(node.parent, EntryBlock):
                self._complete_entry(node.parent)
            elif isinstance(node, addnodes.desc) and node.get("domain") == "py":
                self._point_to_entry(node)

    def _complete_entry(self, block: EntryBlock) -> None:
        entry = self.store.pages[block["docname"]].shown[block["number"]].entry
        description = description_of(block)
        for part in description.children[-1].children:
            if isinstance(part, nodes.Element) and part.get("is_prose") and not isinstance(part, _NO_LINKS_INSIDE):
                self._link_mentions(part, entry)
        aliases = sorted({*entry.option.aliases, *self.store.data["links"].get(f"aliases of {entry.full_name}", ())})
        if aliases:
            add_fact(_facts_of(description), phrase_nodes(Phrases(_).other_names(aliases), entry.module))
        place = ownership.place_of(self.store, entry.full_name)
        if place and place != (block["docname"], block.get("anchor")):
            add_fact(_facts_of(description), [_main_entry(place)])

    def _point_to_entry(self, description: addnodes.desc) -> None:
        signature = description.children[0]
        assert isinstance(signature, nodes.Element)
        if place := ownership.place_of(self.store, f"{signature.get('module')}.{signature.get('fullname')}"):
            add_fact(_facts_of(description), [_main_entry(place)])

    def _link_mentions(self, holder: nodes.Element, entry: Entry) -> None:
        for child in list(holder.children):
            if isinstance(child, nodes.literal):
                word = child.astext()
                if IDENTIFIER.fullmatch(word) and "xref" not in child["classes"] and (link := self._link(word, entry)):
                    holder.replace(child, link)
            elif isinstance(child, nodes.Text):
                if len(pieces := self._split(str(child), entry)) > 1 or isinstance(pieces[0], nodes.Element):
                    position = next(index for index, other in enumerate(holder.children) if other is child)
                    holder[position : position + 1] = pieces
            elif isinstance(child, nodes.Element) and not isinstance(child, _NO_LINKS_INSIDE):
                self._link_mentions(child, entry)

    def _split(self, text: str, entry: Entry) -> list[nodes.Node]:
        pieces: list[nodes.Node] = []
        done = 0
        for match in IDENTIFIER.finditer(text) if "_" in text or "." in text[:-1] else ():
            is_part = text[match.start() - 1 : match.start()] in ("/", ".", "-") or text[
                match.end() : match.end() + 1
            ] in ("(", "/")
            if is_distinctive(match[0]) and not is_part and (link := self._link(match[0], entry)):
                pieces += [nodes.Text(text[done : match.start()]), link]
                done = match.end()
        return [*pieces, nodes.Text(text[done:])]

    def _link(self, word: str, entry: Entry) -> nodes.Element | None:
        """A link if the word names a variable, or an option as seen from `entry`."""
        owners = entry.full_name.split(".")[:-1]
        for candidate in (".".join([*owners[:size], word]) for size in range(len(owners), -1, -1)):
            if ownership.place_of(self.store, candidate):
                return None if candidate == entry.full_name else to_option(candidate, word)
        return to_variable(word) if ("envvar", word) in self.store.env.get_domain("std").data["objects"] else None


def _outermost(element: nodes.Element) -> Iterator[nodes.Element]:
    """Listings and object descriptions. Not looking inside text saves most of a long page's nodes."""
    for child in element.children:
        if isinstance(child, addnodes.desc | Listing):
            yield child
        if isinstance(child, nodes.Element) and not isinstance(child, nodes.TextElement):
            yield from _outermost(child)


def _facts_of(description: nodes.Element) -> Facts:
    content = description.children[-1]
    assert isinstance(content, nodes.Element)
    if not content.children or not isinstance(content.children[-1], Facts):
        content += facts_line([], "")
    line = content.children[-1]
    assert isinstance(line, Facts)
    return line


def _main_entry(place: ownership.Place) -> nodes.Node:
    return to_place(*place, nodes.inline("", _("See the main entry")))
