"""The table with a row for each option."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from docutils import nodes

from sphinx_configdoc.content.phrases import shown_value, with_code
from sphinx_configdoc.content.prose.blocks import first_sentence
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.files import one_line
from sphinx_configdoc.source.literals import same_value, value_of

from ..words import _
from . import tables
from .links import to_variable
from .phrasing import phrase_nodes, separated
from .tables import READERS, Cell, Column

COLUMN_KEYS = ("name", "type", "default", "variable", "description", READERS)
_LONGEST_VALUE = 100
_KEPT_AT_EACH_END = 30
_MARK = "•"


def summary_table(entries: Sequence[Entry], components: Sequence[str], keys: Sequence[str]) -> nodes.Element:
    """The columns that `keys` names, or else the usual ones. The readers have one for each component."""
    columns = _columns(keys or _usual_keys(entries), components)
    cells = _Cells(entries)
    rows = [[cells.of(entry, column) for column in columns] for entry in entries]
    summary = tables.table("summary", columns, rows)
    if any(column.key == READERS for column in columns):
        legend = _("A dot ({mark}) marks each component that reads the option.").format(mark=_MARK)
        summary.insert(0, nodes.paragraph("", legend, classes=["configdoc-legend"], translatable=False))
    return summary


def _usual_keys(entries: Sequence[Entry]) -> list[str]:
    left_out = {"type"}
    if not any(entry.option.env for entry in entries):
        left_out.add("variable")
    return [key for key in COLUMN_KEYS if key not in left_out]


def _columns(keys: Sequence[str], components: Sequence[str]) -> list[Column]:
    by_key = {
        "name": [Column("name", _("Option"), 24)],
        "type": [Column("type", _("Type"), 16)],
        "default": [Column("default", _("Default"), 19)],
        "variable": [Column("variable", _("Variable"), 22)],
        "description": [Column("description", _("Description"), 36)],
        READERS: [Column(READERS, component, 5) for component in components],
    }
    return [column for key in keys for column in by_key[key]] or by_key["name"]


class _Cells:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._name_of = tables.namer(entries)
        values = {_default_text(entry) for entry in entries}
        self._times_abridged_to = Counter(map(_abridged, values))

    def of(self, entry: Entry, column: Column) -> Cell:
        match column.key:
            case "name":
                return [tables.link(entry, self._name_of)]
            case "type":
                return _code(entry.option.type or "")
            case "default":
                return self._default(entry)
            case "variable":
                return separated([to_variable(variable.name) for variable in entry.option.env])
            case "description":
                return _description(entry)
        return _reader(entry, column.title)

    def _default(self, entry: Entry) -> Cell:
        option = entry.option
        if option.required:
            return [nodes.emphasis("", _("required"))]
        if option.hidden and not option.is_partly_hidden:
            return [nodes.emphasis("", _("hidden"))]
        if option.default is None and (entry.computed or entry.from_hidden):
            return [nodes.emphasis("", _("computed"))]
        value = _default_text(entry)
        looks_like_another = self._times_abridged_to[_abridged(value)] > 1
        return _code(value if looks_like_another else _abridged(value))


def _default_text(entry: Entry) -> str:
    """The default. A number keeps its spelling, as `0o644` means more to a reader than 420."""
    option = entry.option
    if option.default is None:
        return one_line(shown_value(entry) or "")
    written = option.expression or ""
    if isinstance(value_of(written), int | float) and same_value(written, option.default):
        return written
    return option.default


def _abridged(value: str) -> str:
    if len(value) <= _LONGEST_VALUE:
        return value
    return f"{value[:_KEPT_AT_EACH_END]}…{value[-_KEPT_AT_EACH_END:]}"


def _code(text: str) -> Cell:
    return [nodes.literal(text, text)] if text else []


def _description(entry: Entry) -> Cell:
    sentence = first_sentence(entry.option.description)
    cell = phrase_nodes(with_code(sentence))
    if entry.option.deprecated is not None and "deprecated" not in sentence.lower():
        return [nodes.emphasis("", _("Deprecated.")), nodes.Text(" "), *cell]
    return cell


def _reader(entry: Entry, component: str) -> Cell:
    if component not in entry.option.read_by:
        return []
    explanation = _("Read by {components}").format(components=component)
    return [nodes.abbreviation("", _MARK, explanation=explanation, classes=["configdoc-mark"])]
