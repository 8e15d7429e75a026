"""The text that a page gives an option."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from docutils import nodes
from sphinx import addnodes

from sphinx_configdoc.model.entry import Entry

#: A line such as "Default: 3" or "Scope: the scheduler", which states a fact and does not say what an option is for.
_LABELLED = re.compile(r"[A-Z]\w*(?: \w+)?:(?:\s|$)")
_UNSEEN = (nodes.Invisible, nodes.system_message, nodes.raw, addnodes.index)


def mark_as_written(parts: Sequence[nodes.Node]) -> None:
    """Tell the writer's text from all else in an entry."""
    for part in parts:
        if isinstance(part, nodes.Element):
            part["is_written"] = True


def without_description(entry: Entry) -> Entry:
    """The entry without what its source says of it."""
    return _described_as(entry, "")


def with_written_description(entry: Entry, parts: Sequence[nodes.Node]) -> Entry:
    """The entry with the page's text after its description, so that lists and checks count it."""
    seen = [part for part in parts if not isinstance(part, _UNSEEN)]
    if not seen:
        return entry
    seen.sort(key=lambda part: not _says_what_it_is_for(part))
    paragraphs = [entry.option.description, *map(_plain_text, seen)]
    return _described_as(entry, "\n\n".join(filter(None, paragraphs)))


def _described_as(entry: Entry, text: str) -> Entry:
    return replace(entry, option=replace(entry.option, description=text), prose=replace(entry.prose, text=text))


def _says_what_it_is_for(part: nodes.Node) -> bool:
    return isinstance(part, nodes.paragraph) and not _LABELLED.match(part.astext())


def _plain_text(node: nodes.Node) -> str:
    """The text as a comment would have it, whichever markup the page is in."""
    if isinstance(node, _UNSEEN):
        return ""
    if isinstance(node, nodes.Text):
        return node.astext().replace("\n", " ")
    if isinstance(node, nodes.literal):
        return f"``{node.astext()}``"
    separator = "" if isinstance(node, nodes.TextElement | addnodes.pending_xref) else "\n\n"
    return separator.join(map(_plain_text, node.children))
