"""Link the options and variables that a description mentions."""

from __future__ import annotations

import re

from docutils import nodes
from sphinx import addnodes

from .. import compat
from ..store import Store
from ..store.records import ShownEntry
from .mentions import IDENTIFIER, is_distinctive
from .references import to_object, to_option, to_variable

_NO_LINKS_INSIDE = (nodes.reference, addnodes.pending_xref, nodes.FixedTextElement, nodes.math, nodes.field_name)


class MentionLinker:
    """Links names as they are seen from one entry."""

    def __init__(self, store: Store, shown: ShownEntry) -> None:
        self._store = store
        self._entry = shown.entry
        self._object_type = shown.object_type

    def link_prose(self, description: nodes.Element) -> None:
        """Add links to the text that came from source. The writer's own stays as it is."""
        for part in description.children[-1].children:
            if isinstance(part, nodes.Element) and part.get("is_prose") and not isinstance(part, _NO_LINKS_INSIDE):
                self._link_inside(part)

    def _link_inside(self, holder: nodes.Element) -> None:
        for child in list(holder.children):
            if isinstance(child, nodes.literal):
                self._link_code(holder, child)
            elif isinstance(child, nodes.Text):
                self._link_text(holder, child)
            elif isinstance(child, nodes.Element) and not isinstance(child, _NO_LINKS_INSIDE):
                self._link_inside(child)

    def _link_code(self, holder: nodes.Element, code: nodes.literal) -> None:
        word = code.astext()
        if IDENTIFIER.fullmatch(word) and "xref" not in code["classes"]:
            if link := self._link(word):
                holder.replace(code, link)

    def _link_text(self, holder: nodes.Element, text: nodes.Text) -> None:
        pieces = self._split_at_links(str(text))
        if pieces:
            # Not `holder.index`: that would find any text that is equal.
            position = next(index for index, child in enumerate(holder.children) if child is text)
            holder[position : position + 1] = pieces

    def _split_at_links(self, text: str) -> list[nodes.Node]:
        """Return the text in pieces with links between them, or nothing if it gets no link."""
        if "_" not in text and "." not in text[:-1]:
            return []
        pieces: list[nodes.Node] = []
        done = 0
        for match in IDENTIFIER.finditer(text):
            if is_distinctive(match[0]) and _stands_alone(match) and (link := self._link(match[0])):
                pieces += [nodes.Text(text[done : match.start()]), link]
                done = match.end()
        if pieces:
            pieces.append(nodes.Text(text[done:]))
        return pieces

    def _link(self, word: str) -> nodes.Element | None:
        """Return a link if the word names another option, or a variable."""
        full_name = self._option_named(word)
        if full_name == self._entry.full_name:
            return None
        if full_name:
            return to_option(full_name, word, as_written=True)
        if not self._object_type.uses_full_names and self._object_type.is_registered(self._store.env, word):
            return to_object(self._object_type, word)
        if ("envvar", word) in compat.STANDARD_OBJECTS.rows(self._store.env):
            return to_variable(word)
        return None

    def _option_named(self, word: str) -> str | None:
        """Return the nearest option of that name, from the entry's own class outwards."""
        links = self._store.records.links
        owners = self._entry.full_name.split(".")[:-1]
        for size in range(len(owners), -1, -1):
            candidate = ".".join([*owners[:size], word])
            if candidate in links.options:
                return candidate
            if candidate in links.keyed:
                return links.keyed[candidate]
        return links.objects.get(self._object_type.key(word))


def _stands_alone(match: re.Match[str]) -> bool:
    """Tell whether the word is no part of a path, a flag or a call."""
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    return before not in ("/", ".", "-") and after not in ("(", "/")
