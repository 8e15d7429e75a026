"""The table with a row for each environment variable."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from docutils import nodes

from sphinx_configdoc.content.phrases import InlineCode, Phrase, Phrases, fill, join
from sphinx_configdoc.model.entry import Entry, Use, uses_by_variable, without_aliases

from ..words import _
from . import tables
from .links import to_variable
from .phrasing import phrase_nodes, separated
from .tables import Cell, Column


def variable_table(entries: Sequence[Entry], anchors: dict[str, str]) -> nodes.Element | None:
    """Every variable that feeds one of the entries. `anchors` has the ids that this table is to carry."""
    uses = uses_by_variable(entries)
    if not uses:
        return None
    name_of = tables.namer(entries)
    rows: list[list[Cell]] = []
    for name in sorted(uses, key=lambda name: (name.upper(), name)):
        label = nodes.inline("", "", to_variable(name))
        if name in anchors:
            label["ids"].append(anchors[name])
        options = [tables.link(entry, name_of) for entry, _variable in uses[name]]
        rows.append([[label], phrase_nodes(_what_to_set(uses[name], name_of)), separated(options)])
    columns = [
        Column("name", _("Variable"), 32),
        Column("effect", _("What to set"), 38),
        Column("options", _("Options"), 30),
    ]
    return tables.table("variables", columns, rows)


def _what_to_set(uses: list[Use], name_of: Callable[[Entry], str]) -> Phrase:
    """A variable's effect: said once if it is the same for all its options, else for each."""
    effects = [(entry, Phrases(_).what_to_set(entry, variable)) for entry, variable in without_aliases(uses)]
    first = effects[0][1]
    if all(effect == first for _entry, effect in effects):
        return first
    template = _("{name}: {effect}")
    return join([fill(template, name=InlineCode(name_of(entry)), effect=effect) for entry, effect in effects], ". ")
