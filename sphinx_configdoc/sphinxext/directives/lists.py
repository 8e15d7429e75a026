"""The directives that list what all pages show: the summary, the variables and the keywords."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

from docutils import nodes

from sphinx_configdoc.content.catalogue import Catalogue
from sphinx_configdoc.model.entry import SCOPES, TargetInfo
from sphinx_configdoc.model.problems import Code, Problem
from sphinx_configdoc.source.pages import FileLine

from ..nodes import PendingList
from ..render.keywords import keyword_index
from ..render.tables import COLUMN_KEYS, READERS, summary_table, variable_table
from ..store import Store, warn
from .base import Directive, name_list, text


def _phrase_list(argument: str | None) -> list[str]:
    phrases = (argument or "").split(",")
    return [" ".join(phrase.split()) for phrase in phrases if phrase.strip()]


def _summary(readings: list[TargetInfo], options: dict[str, Any], where: FileLine, store: Store) -> nodes.Element:
    """Return the table of a `configdoc-summary`, now that the options which pages add are known too."""
    # As their main entries show them, so that a scope or a key which a page gives holds here too.
    main_entries = store.records.main_entries()
    entries = [main_entries.get(entry.full_name, entry) for reading in readings for entry in reading.entries]
    targets = {reading.target for reading in readings}
    added = [shown for shown in store.records.entries_by_precedence() if shown.undeclared_in in targets]
    entries += [main_entries[shown.entry.full_name] for shown in added]
    if entries:
        entries = Catalogue(entries).select(options, lambda code, message: warn(Problem(code, message, *where)))
    entries = [entry for entry in entries if options["only-scope"] in (None, entry.option.scope)]
    usage = store.project.usage
    return summary_table(entries, list(usage.components) if usage.is_active else [], options["columns"])


class SummaryDirective(Directive):
    """`configdoc-summary`: a table with a row for each option."""

    optional_arguments = 1
    option_spec = {"members": name_list, "exclude-members": name_list, "only-scope": text, "columns": name_list}

    def run(self) -> list[nodes.Node]:
        """Read the targets, and leave a place for the table of their options."""
        readings = self.readings()
        only_scope = self.choice(":only-scope:", self.options.get("only-scope"), SCOPES)
        options = {**self.options, "only-scope": only_scope, "columns": self._columns()}
        self.store.page.has_list = True
        if not readings:
            return self.gaps()
        return [*self.gaps(), PendingList(make=partial(_summary, readings, options, self.where))]

    def _columns(self) -> list[str]:
        asked_for = dict.fromkeys(self.options.get("columns", ()))
        if READERS in asked_for and not self.store.project.usage.is_active:
            self.complain(Code.DIRECTIVE, f"the column {READERS!r} needs two or more configdoc_components")
        return [key for key in asked_for if self.choice("a column", key, COLUMN_KEYS)]


class VariablesDirective(Directive):
    """`configdoc-envvars`: a table of the environment variables of some targets, or of all pages."""

    optional_arguments = 1

    def run(self) -> list[nodes.Node]:
        """Offer an anchor for each variable, and leave a place for the table."""
        page = self.store.page
        page.has_list = True
        if not self.arguments:
            return [PendingList(make=partial(variable_table, None, {}))]
        entries = [entry for reading in self.readings() for entry in reading.listed()]
        names = {variable.name for entry in entries for variable in entry.option.env}
        # The list is the link target of those variables that no entry explains.
        new = sorted(names - page.listed_variables.keys())
        anchors = {name: "envvars-" + re.sub(r"[^\w.]", "-", name, flags=re.ASCII) for name in new}
        page.listed_variables |= anchors
        return [*self.gaps(), PendingList(make=partial(variable_table, entries, anchors))]


class IndexDirective(Directive):
    """`configdoc-index`: each name of the configuration, and the sections that mention it."""

    option_spec = {"keywords": _phrase_list, "exclude-keywords": _phrase_list}

    def run(self) -> list[nodes.Node]:
        """Ask for the keywords to be sought, and leave a place for the index."""
        added = self.options.get("keywords", [])
        excluded = self.options.get("exclude-keywords", [])
        page = self.store.page
        page.has_list = True
        page.keywords = {*(page.keywords or ()), *added}
        earlier = self.env.new_serialno("configdoc-index")
        anchor_prefix = f"keywords-{earlier + 1}" if earlier else "keywords"
        return [PendingList(make=partial(keyword_index, added, excluded, anchor_prefix))]
