"""Draw phrases and the labelled rows under a description."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pprint import pformat
from typing import cast

from docutils import nodes

from sphinx_configdoc.content.entry import LONGEST_IN_LINE
from sphinx_configdoc.content.phrases import InlineCode, OptionName, Phrase, SourcePlace, VariableName
from sphinx_configdoc.content.rows import ROWS, Row
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.literals import value_of

from ..links.references import to_destination, to_option, to_variable
from ..nodes import FactRow, Facts, Folded
from ..store.records import Destination
from ..words import _

_ORDER = (*ROWS, "main entry")
_MOST_EVENTS_UNFOLDED = 3


def facts_of(rows: Sequence[Row], module: str) -> list[nodes.Node]:
    """Return the node that holds the rows, if there are any. `add_other_names` adds the aliases later."""
    parts = [part for row in rows if row.kind != "names" for part in _row_parts(row, module)]
    return [_new_facts(parts)] if parts else []


def add_other_names(description: nodes.Element, entry: Entry, aliases: Sequence[str]) -> None:
    """Name an option's aliases among the facts of a finished entry."""
    for row in ROWS["names"](replace(entry, option=replace(entry.option, aliases=tuple(aliases))), _):
        _insert(description, _labelled("names", row.label, phrase_nodes(row.value, entry.module)))


def add_main_entry_link(description: nodes.Element, main_entry: Destination) -> None:
    """Point from a repeat of an option to the entry that links lead to."""
    link = to_destination(main_entry, nodes.inline("", _("See the main entry")))
    _insert(description, _labelled("main entry", "", [link]))


def _row_parts(row: Row, module: str) -> list[nodes.Element]:
    """Return the row, and after it any list or block that belongs to it."""
    match row:
        case Row(kind="default", value=[InlineCode(text=default)]) if len(default) > LONGEST_IN_LINE:
            return [_labelled(row.kind, row.label, []), folded(code_block(default), _("Show the default"))]
        case Row(kind="history", items=[first, *later]) if len(row.items) > _MOST_EVENTS_UNFOLDED:
            label = _("Show {count} later changes").format(count=len(later))
            return [_labelled(row.kind, row.label, phrase_nodes(first, module)), folded(_list(later, module), label)]
        case Row(kind="tags"):
            tags = [part.text for part in row.value if isinstance(part, InlineCode)]
            badges = [nodes.inline(tag, tag, classes=["configdoc-tag"]) for tag in tags]
            return [_labelled(row.kind, row.label, separated(badges, " "))]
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


def notice(message: str) -> nodes.Element:
    """Return a remark to the reader, where something is missing or empty."""
    return nodes.paragraph("", "", nodes.emphasis(message, message), classes=["configdoc-notice"], translatable=False)


def separated(items: Sequence[nodes.Node], separator: str = ", ") -> list[nodes.Node]:
    """Return the items, with the separator between each two."""
    result: list[nodes.Node] = []
    for item in items:
        if result:
            result.append(nodes.Text(separator))
        result.append(item)
    return result


def phrase_nodes(phrase: Phrase, module: str = "") -> list[nodes.Node]:
    """Return a phrase with its links. Options of `module` are shown by their short names."""
    return [_part_node(part, module) for part in phrase]


def _part_node(part: str | InlineCode, module: str) -> nodes.Node:
    if isinstance(part, OptionName):
        return to_option(part.text, part.text.removeprefix(f"{module}."))
    if isinstance(part, VariableName):
        link = to_variable(part.text)
        if part.defines:
            return nodes.inline("", "", link, variable=part.text)
        return link
    if isinstance(part, SourcePlace):
        return nodes.literal(part.text, part.text, place=part.text)
    if isinstance(part, InlineCode):
        return nodes.literal(part.text, part.text)
    return nodes.Text(part)


def code_block(value: str) -> nodes.Element:
    """Return a value as a highlighted block. A collection that is too long for one line gets a line for each item."""
    if "\n" not in value and isinstance(items := value_of(value), list | tuple | dict) and repr(items) == value:
        value = pformat(items, sort_dicts=False)
    return nodes.literal_block(value, value, language="python", force=True, generated=True)


def folded(content: nodes.Element, label: str) -> nodes.Element:
    """Return content that HTML shows only after a click on the label."""
    return Folded("", content, label=label, classes=["configdoc-folded"])
