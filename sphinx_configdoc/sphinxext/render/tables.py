"""Draw the table of options and the table of environment variables."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from docutils import nodes

from sphinx_configdoc.content.entry import shown_type, shown_value
from sphinx_configdoc.content.env_effects import what_to_set
from sphinx_configdoc.content.file_syntax import spelled
from sphinx_configdoc.content.phrases import InlineCode, Phrase, as_text, fill, join, with_code
from sphinx_configdoc.content.plain_text import first_sentence
from sphinx_configdoc.model.entry import Entry, Use, uses_by_variable, without_aliases
from sphinx_configdoc.source.files import one_line
from sphinx_configdoc.source.literals import same_value, value_of

from ..links.references import to_object, to_option
from ..nodes import Listing
from ..object_types import VARIABLE
from ..store import Store
from ..words import _
from .prose import notice, paragraph, phrase_nodes, separated

Cell = Sequence[nodes.Node]
READERS = "readers"
COLUMN_KEYS = ("name", "type", "default", "variable", "description", READERS)
_LONGEST_VALUE = 100
_KEPT_AT_EACH_END = 30
_MARK = "•"


class Column(NamedTuple):
    """A column of a table. The style sheet knows it by its key."""

    key: str
    title: str
    width: int


def _table(kind: str, columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> Listing:
    """Return a table that may run over pages, and that a phone shows as cards."""
    widths = [nodes.colspec(colwidth=column.width) for column in columns]
    group = nodes.tgroup("", *widths, cols=len(columns))
    group += nodes.thead("", nodes.row("", *map(_title_cell, columns)))
    group += nodes.tbody("", *(nodes.row("", *map(_body_cell, columns, cells)) for cells in rows))
    table = nodes.table("", group, classes=["longtable", "colwidths-given"])
    classes = ["configdoc-table", f"configdoc-{kind}", "configdoc-listing"]
    return Listing("", table, classes=classes, labels={column.key: column.title for column in columns})


def _namer(entries: Sequence[Entry]) -> Callable[[Entry], str]:
    """Return the function that names an entry in a table: in full if the entries have several owners."""
    owners = {entry.full_name.removesuffix(entry.option.name) for entry in entries}
    if len(owners) > 1:
        return lambda entry: entry.full_name.removesuffix(entry.option.name) + entry.shown_name
    return lambda entry: entry.shown_name


def _title_cell(column: Column) -> nodes.entry:
    classes = ["configdoc-component"] if column.key == READERS else []
    return nodes.entry("", paragraph([nodes.Text(column.title)]), classes=classes)


def _body_cell(column: Column, content: Cell) -> nodes.entry:
    return nodes.entry("", paragraph(content), classes=[f"configdoc-cell-{column.key}"])


def summary_table(entries: Sequence[Entry], components: Sequence[str], keys: Sequence[str]) -> nodes.Element:
    """Return a row for each option, with the columns that `keys` names or else the usual ones."""
    if not entries:
        return notice(_("There are no options to show."))
    left_out = ("type",) if any(entry.option.env for entry in entries) else ("type", "variable")
    columns = _columns(keys or [key for key in COLUMN_KEYS if key not in left_out], components)
    name_of = _namer(entries)
    abridged = Counter(map(_abridged, set(map(_default_text, entries))))
    rows = [[_cell(entry, column, name_of(entry), abridged) for column in columns] for entry in entries]
    summary = _table("summary", columns, rows)
    if any(column.key == READERS for column in columns):
        legend = _("A dot ({mark}) marks each component that reads the option.").format(mark=_MARK)
        summary.insert(0, paragraph([nodes.Text(legend)], "configdoc-legend"))
    return summary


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


def _cell(entry: Entry, column: Column, name: str, abridged: Counter[str]) -> Cell:
    match column.key:
        case "name":
            return [to_option(entry.full_name, name)]
        case "type":
            return _inline_code(shown_type(entry))
        case "default":
            return _default(entry, abridged)
        case "variable":
            return separated([to_object(VARIABLE, variable.name) for variable in entry.option.env])
        case "description":
            return _summary_sentence(entry)
    explanation = _("Read by {components}").format(components=column.title)
    mark = nodes.abbreviation("", _MARK, explanation=explanation, classes=["configdoc-mark"])
    return [mark] if column.title in entry.option.read_by else []


def _default(entry: Entry, abridged: Counter[str]) -> Cell:
    """Return the default. A long one is abridged, unless it would then look like another."""
    option = entry.option
    if option.required:
        return [nodes.emphasis("", _("required"))]
    if option.hidden and not option.is_partly_hidden:
        return [nodes.emphasis("", _("hidden"))]
    if option.default_text:
        return [nodes.Text(option.default_text)]
    is_open = entry.computed or entry.from_hidden or entry.is_one_of_several
    if option.default is None and is_open and not entry.signature:
        return [nodes.emphasis("", _("computed"))]
    value = _default_text(entry)
    if entry.syntax and option.default and not value:
        return [nodes.emphasis("", as_text(spelled(entry, option.default, _)))]
    cell = _inline_code(value if abridged[_abridged(value)] > 1 else _abridged(value))
    return [*cell, nodes.Text(" "), nodes.emphasis("", _("as declared"))] if entry.only_declared else cell


def _default_text(entry: Entry) -> str:
    """Return the default. A number keeps its spelling, as `0o644` means more to a reader than 420."""
    option = entry.option
    if entry.syntax:
        return shown_value(entry) or ""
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


def _inline_code(text: str) -> Cell:
    return [nodes.literal(text, text)] if text else []


def _summary_sentence(entry: Entry) -> Cell:
    sentence = first_sentence(entry.option.description)
    cell = phrase_nodes(with_code(sentence))
    if entry.option.deprecated is not None and "deprecated" not in sentence.lower():
        return [nodes.emphasis("", _("Deprecated.")), nodes.Text(" "), *cell]
    return cell


def variable_table(entries: Sequence[Entry] | None, anchors: dict[str, str], store: Store) -> nodes.Element:
    """Return a row for each variable of the entries, or with None of all pages. `anchors` has the rows' ids."""
    if entries is None:
        entries = list(store.records.main_entries().values())
    uses = uses_by_variable(entries)
    if not uses:
        return notice(_("There are no environment variables."))
    name_of = _namer(entries)
    rows: list[list[Cell]] = []
    for name in sorted(uses, key=lambda name: (name.upper(), name)):
        label = nodes.inline("", "", to_object(VARIABLE, name), ids=[anchors[name]] if name in anchors else [])
        options = [to_option(entry.full_name, name_of(entry)) for entry, _variable in uses[name]]
        rows.append([[label], phrase_nodes(_what_to_set(uses[name], name_of)), separated(options)])
    columns = [
        Column("name", _("Variable"), 32),
        Column("effect", _("What to set"), 38),
        Column("options", _("Options"), 30),
    ]
    return _table("variables", columns, rows)


def _what_to_set(uses: list[Use], name_of: Callable[[Entry], str]) -> Phrase:
    """Return a variable's effect: said once if it is the same for all its options, else for each."""
    effects = [(entry, what_to_set(entry, variable, _)) for entry, variable in without_aliases(uses)]
    first = effects[0][1]
    if all(effect == first for _entry, effect in effects):
        return first
    template = _("{name}: {effect}")
    return join([fill(template, name=InlineCode(name_of(entry)), effect=effect) for entry, effect in effects], ". ")
