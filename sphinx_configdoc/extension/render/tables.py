"""Tables of options and of variables."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from docutils import nodes

from ...model import Entry, Use, uses_by_variable, without_aliases
from ...reports.forgiving import first_sentence
from ...reports.inline import spans
from ...reports.phrases import Phrase, Phrases, join, shown_value
from ...source.files import one_line
from ..words import _
from .links import to_option, to_variable
from .phrasing import phrase_nodes, separated

Cell = Sequence[nodes.Node]
_LONGEST_VALUE = 40


class _Column(NamedTuple):
    title: str
    width: int
    #: The classes of the title's cell.
    classes: Sequence[str] = ()


def summary_table(entries: Sequence[Entry], components: Sequence[str]) -> nodes.Element:
    """A row for each option, with a mark under each component that reads it."""
    has_variables = any(entry.option.env for entry in entries)
    columns = [_Column(_("Option"), 24), _Column(_("Default"), 14)]
    if has_variables:
        columns.append(_Column(_("Variable"), 22))
    columns.append(_Column(_("Description"), 40))
    columns += [_Column(component, 6, ["configdoc-component"]) for component in components]
    rows = []
    for entry in entries:
        cells = [[_link(entry, entries)], _default_cell(entry)]
        if has_variables:
            cells.append(separated([to_variable(variable.name) for variable in entry.option.env]))
        cells.append(_description_cell(entry))
        cells += [_reader_cell(entry, component) for component in components]
        rows.append(cells)
    return _table("summary", columns, rows)


def variable_table(entries: Sequence[Entry], anchors: dict[str, str]) -> nodes.Element | None:
    """Every variable that feeds one of the entries. `anchors` has the ids that this table is to carry."""
    uses = uses_by_variable(entries)
    if not uses:
        return None
    by_module = sorted(entries, key=lambda entry: entry.module)
    rows: list[list[Cell]] = []
    for name in sorted(uses, key=lambda name: (name.upper(), name)):
        label = nodes.inline("", "", to_variable(name))
        if name in anchors:
            label["ids"].append(anchors[name])
        options = [_link(entry, by_module) for entry, _variable in uses[name]]
        rows.append([[label], phrase_nodes(_what_to_set(uses[name])), separated(options)])
    columns = [_Column(_("Variable"), 32), _Column(_("What to set"), 38), _Column(_("Options"), 30)]
    return _table("variables", columns, rows)


def _table(kind: str, columns: Sequence[_Column], rows: Sequence[Sequence[Cell]]) -> nodes.Element:
    widths = [nodes.colspec(colwidth=column.width) for column in columns]
    titles = [_cell([nodes.Text(column.title)], column.classes) for column in columns]
    group = nodes.tgroup("", *widths, cols=len(columns))
    group += nodes.thead("", nodes.row("", *titles))
    group += nodes.tbody("", *(nodes.row("", *map(_cell, cells)) for cells in rows))
    table = nodes.table("", group, classes=["longtable", "colwidths-given"])
    classes = ["configdoc-table", f"configdoc-{kind}"]
    return nodes.container("", table, classes=classes, generated=True, support_smartquotes=False)


def _cell(content: Cell, classes: Sequence[str] = ()) -> nodes.entry:
    return nodes.entry("", nodes.paragraph("", "", *content, translatable=False), classes=list(classes))


def _link(entry: Entry, among: Sequence[Entry]) -> nodes.Node:
    """A link to the option, by its full name if the table spans modules."""
    if among[0].module == among[-1].module:
        return to_option(entry.full_name, entry.option.name)
    return to_option(entry.full_name)


def _default_cell(entry: Entry) -> Cell:
    option = entry.option
    if option.required:
        return [nodes.emphasis("", _("required"))]
    if option.hidden:
        return [nodes.emphasis("", _("hidden"))]
    if option.default is None and entry.computed:
        return [nodes.emphasis("", _("computed"))]
    value = option.default or one_line(shown_value(entry) or "")
    if not value:
        return [nodes.Text("")]
    if len(value) > _LONGEST_VALUE:
        value = f"{value[: _LONGEST_VALUE - 1]}…"
    return [nodes.literal(value, value)]


def _description_cell(entry: Entry) -> Cell:
    sentence = first_sentence(entry.option.description)
    cell: list[nodes.Node] = []
    if entry.option.deprecated is not None and "deprecated" not in sentence.lower():
        cell += [nodes.emphasis("", _("Deprecated.")), nodes.Text(" ")]
    for span in spans(sentence):
        if span.kind in ("code", "role"):
            cell.append(nodes.literal(span.text, span.text))
        else:
            cell.append(nodes.Text(span.text))
    return cell


def _reader_cell(entry: Entry, component: str) -> Cell:
    if component not in entry.option.read_by:
        return []
    explanation = _("Read by {components}").format(components=component)
    return [nodes.abbreviation("", "•", explanation=explanation, classes=["configdoc-mark"])]


def _what_to_set(uses: list[Use]) -> Phrase:
    """A variable's effect: said once if it is the same for all its options, else for each."""
    uses = without_aliases(uses)
    effects = {entry.full_name: Phrases(_).effect(entry.option, variable) for entry, variable in uses}
    first, *others = effects.values()
    if all(effect == first for effect in others):
        return first
    by_option: list[Phrase] = []
    for entry, _variable in uses:
        if effect := effects[entry.full_name]:
            by_option.append([f"{entry.option.name}: ", *effect])
    return join(by_option, ". ")
