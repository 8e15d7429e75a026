"""The labelled rows under a description."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import cast

from docutils import nodes

from sphinx_configdoc.content.phrases import ROW_ORDER, InlineCode, Phrase, Phrases, Row, StatedVersion
from sphinx_configdoc.model.entry import Entry

from ..nodes import FactRow, Facts, Folded
from ..store.records import Destination
from ..words import _
from .links import to_destination
from .phrasing import phrase_nodes, separated
from .style import Style
from .values import LONGEST_IN_LINE, default_block

_ORDER = (*ROW_ORDER, "main entry")
_MOST_EVENTS_UNFOLDED = 3


def facts_of(entry: Entry, style: Style, stated: Iterable[StatedVersion]) -> list[nodes.Node]:
    """The facts that the source and the history give, but for the versions that the entry's text has `stated`."""
    parts: list[nodes.Element] = []
    for row in Phrases(_).rows(entry, style.shows_value, stated):
        parts += _row_parts(row, entry.module)
    if entry.option.tags:
        tags = [nodes.inline(tag, tag, classes=["configdoc-tag"]) for tag in entry.option.tags]
        parts.append(_labelled("tags", _("Tags:"), separated(tags, " ")))
    if not parts:
        return []
    return [_new_facts(parts)]


def add_other_names(description: nodes.Element, aliases: Sequence[str], module: str) -> None:
    """Name an option's aliases among the facts of a finished entry."""
    row = Phrases(_).names_row(aliases)
    _insert(description, _labelled(row.kind, row.label, phrase_nodes(row.value, module)))


def add_main_entry_link(description: nodes.Element, main_entry: Destination) -> None:
    """Point from a repeat of an option to the entry that links lead to."""
    link = to_destination(main_entry, nodes.inline("", _("See the main entry")))
    _insert(description, _labelled("main entry", "", [link]))


def _row_parts(row: Row, module: str) -> list[nodes.Element]:
    """The row, and after it any list or block that belongs to it."""
    match row:
        case Row(kind="default", value=[InlineCode(text=default)]) if len(default) > LONGEST_IN_LINE:
            return [_labelled(row.kind, row.label, []), default_block(default)]
        case Row(kind="history", items=[first, *later]) if len(row.items) > _MOST_EVENTS_UNFOLDED:
            label = _("Show {count} later changes").format(count=len(later))
            folded = Folded("", _list(later, module), label=label, classes=["configdoc-folded"])
            return [_labelled(row.kind, row.label, phrase_nodes(first, module)), folded]
    labelled = _labelled(row.kind, row.label, phrase_nodes(row.value, module))
    if row.items:
        return [labelled, _list(row.items, module)]
    return [labelled]


def _labelled(kind: str, label: str, value: Sequence[nodes.Node]) -> FactRow:
    opening = nodes.Text(f"{label} " if label else "")
    return FactRow("", "", opening, *value, kind=kind, translatable=False)


def _list(items: Sequence[Phrase], module: str) -> nodes.Element:
    paragraphs = [nodes.paragraph("", "", *phrase_nodes(item, module), translatable=False) for item in items]
    return nodes.bullet_list("", *(nodes.list_item("", paragraph) for paragraph in paragraphs), bullet="-")


def _new_facts(parts: Sequence[nodes.Element]) -> Facts:
    return Facts("", *parts, classes=["configdoc-facts"], support_smartquotes=False)


def _insert(description: nodes.Element, row: FactRow) -> None:
    """Put a row in its place among the facts that end a description, which are added if there are none."""
    content = cast(nodes.Element, description[-1])
    if not content.children or not isinstance(content[-1], Facts):
        content += _new_facts([])
    facts = cast(Facts, content[-1])
    later_kinds = _ORDER[_ORDER.index(row["kind"]) + 1 :]
    for position, part in enumerate(facts.children):
        if isinstance(part, FactRow) and part["kind"] in later_kinds:
            facts.insert(position, row)
            return
    facts.append(row)
