"""What the tables of options and of variables share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from docutils import nodes

from sphinx_configdoc.model.entry import Entry

from ..nodes import Listing
from .links import to_option

Cell = Sequence[nodes.Node]
READERS = "readers"


class Column(NamedTuple):
    """A column of a table. The style sheet knows it by its key."""

    key: str
    title: str
    width: int


def table(kind: str, columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> Listing:
    """A table that may run over pages, and that a phone shows as cards."""
    widths = [nodes.colspec(colwidth=column.width) for column in columns]
    group = nodes.tgroup("", *widths, cols=len(columns))
    group += nodes.thead("", nodes.row("", *map(_title_cell, columns)))
    group += nodes.tbody("", *(nodes.row("", *map(_cell, columns, cells)) for cells in rows))
    return Listing(
        "",
        nodes.table("", group, classes=["longtable", "colwidths-given"]),
        classes=["configdoc-table", f"configdoc-{kind}", "configdoc-listing"],
        labels={column.key: column.title for column in columns},
        generated=True,
        support_smartquotes=False,
    )


def namer(entries: Sequence[Entry]) -> Callable[[Entry], str]:
    """How a table of these entries names each: in full if they have several owners."""
    owners = {entry.full_name.removesuffix(entry.option.name) for entry in entries}
    if len(owners) > 1:
        return lambda entry: entry.full_name.removesuffix(entry.option.name) + entry.shown_name
    return lambda entry: entry.shown_name


def link(entry: Entry, name_of: Callable[[Entry], str]) -> nodes.Node:
    """A link to the option's main entry."""
    return to_option(entry.full_name, name_of(entry))


def _title_cell(column: Column) -> nodes.entry:
    classes = ["configdoc-component"] if column.key == READERS else []
    return nodes.entry("", nodes.paragraph("", column.title, translatable=False), classes=classes)


def _cell(column: Column, content: Cell) -> nodes.entry:
    paragraph = nodes.paragraph("", "", *content, translatable=False)
    return nodes.entry("", paragraph, classes=[f"configdoc-cell-{column.key}"])
