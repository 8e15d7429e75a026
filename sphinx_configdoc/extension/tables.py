"""Tables of options and of variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from docutils import nodes

from ..model import Entry, uses_by_variable, without_aliases
from ..reports.forgiving import first_sentence, spans
from ..reports.phrases import Phrases, join, shown_value
from ..source.files import one_line
from .phrasing import phrase_nodes, separated, to_option, to_variable
from .words import _

Cell = Sequence[nodes.Node]
_LONGEST_VALUE = 40


def _table(kind: str, head: Sequence[tuple[str, int]], rows: Sequence[Sequence[Cell]]) -> nodes.Element:
    def row(cells: Sequence[Cell]) -> nodes.row:
        return nodes.row("", *(nodes.entry("", nodes.paragraph("", "", *cell, translatable=False)) for cell in cells))

    group = nodes.tgroup("", *(nodes.colspec(colwidth=width) for _title, width in head), cols=len(head))
    group += nodes.thead("", row([[nodes.Text(title)] for title, _width in head]))
    group += nodes.tbody("", *map(row, rows))
    table = nodes.table("", group, classes=["longtable", "colwidths-given"])
    return nodes.container(
        "", table, classes=["configdoc-table", f"configdoc-{kind}"], generated=True, support_smartquotes=False
    )


def _label(entry: Entry, among: Sequence[Entry]) -> str:
    return entry.option.name if among[0].module == among[-1].module else entry.full_name


def _default(entry: Entry) -> nodes.Node:
    option = entry.option
    if option.required or option.hidden or (option.default is None and entry.computed):
        return nodes.emphasis("", _("required") if option.required else _("hidden") if option.hidden else _("computed"))
    written = one_line(shown_value(entry) or "")
    value = option.default or written
    value = value if len(value) <= _LONGEST_VALUE else f"{value[: _LONGEST_VALUE - 1]}…"
    return nodes.literal(value, value) if value else nodes.Text("")


def _sentence(entry: Entry) -> list[nodes.Node]:
    opening = [nodes.emphasis("", _("Deprecated.")), nodes.Text(" ")] if entry.option.deprecated is not None else []
    sentence = first_sentence(entry.option.description)
    parts = [
        nodes.literal(s.text, s.text) if s.kind in ("code", "role") else nodes.Text(s.text) for s in spans(sentence)
    ]
    return [*([] if "deprecated" in sentence.lower() else opening), *parts]


def summary_table(entries: Sequence[Entry], components: Sequence[str]) -> nodes.Element:
    has_variables = any(entry.option.env for entry in entries)
    head = [(_("Option"), 24), (_("Default"), 14), *[(_("Variable"), 22)] * has_variables, (_("Description"), 40)]
    rows: list[list[Cell]] = []
    for entry in entries:
        variables: list[Cell] = [
            separated([to_variable(variable.name) for variable in entry.option.env])
        ] * has_variables
        marks: list[Cell] = [
            [_mark(component)] if component in entry.option.read_by else [] for component in components
        ]
        rows.append(
            [
                [to_option(entry.full_name, _label(entry, entries))],
                [_default(entry)],
                *variables,
                _sentence(entry),
                *marks,
            ]
        )
    table = _table("summary", [*head, *((component, 6) for component in components)], rows)
    for cell in next(table.findall(nodes.row)).children[len(head) :]:
        cast(nodes.Element, cell)["classes"].append("configdoc-component")
    return table


def _mark(component: str) -> nodes.Node:
    return nodes.abbreviation(
        "", "•", explanation=_("Read by {components}").format(components=component), classes=["configdoc-mark"]
    )


def variable_table(entries: Sequence[Entry], anchors: dict[str, str]) -> nodes.Element | None:
    """Every variable that feeds one of the entries. `anchors` has the ids that this table is to carry."""
    fed = uses_by_variable(entries)
    ordered = sorted(entries, key=lambda entry: entry.module)
    rows: list[list[Cell]] = []
    for name in sorted(fed, key=lambda name: (name.upper(), name)):
        uses = without_aliases(fed[name])
        effects = {entry.full_name: Phrases(_).effect(entry.option, variable) for entry, variable in uses}
        is_uniform = all(effect == next(iter(effects.values())) for effect in effects.values())
        by_option = [
            [f"{entry.option.name}: ", *effects[entry.full_name]]
            for entry, _variable in uses
            if effects[entry.full_name]
        ]
        effect = next(iter(effects.values())) if is_uniform else join(by_option, ". ")
        label = nodes.inline("", "", to_variable(name), ids=[anchors[name]] if name in anchors else [])
        options = separated([to_option(entry.full_name, _label(entry, ordered)) for entry, _variable in fed[name]])
        rows.append([[label], phrase_nodes(effect), options])
    return (
        _table("variables", [(_("Variable"), 32), (_("What to set"), 38), (_("Options"), 30)], rows) if rows else None
    )
