"""The directives that make lists: the summary, the variables, the keywords and the changes."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from docutils import nodes

from sphinx_configdoc.changes import diff
from sphinx_configdoc.changes.change import Change, no_changes, sections
from sphinx_configdoc.content.catalogue import Catalogue
from sphinx_configdoc.content.phrases import join, with_code
from sphinx_configdoc.model.dump import read_dump
from sphinx_configdoc.model.entry import SCOPES, Entry, Inputs, TargetInfo
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem
from sphinx_configdoc.secrets.stored import redacted_dump
from sphinx_configdoc.source.files import stamp
from sphinx_configdoc.source.pages import FileLine

from ..links.references import to_option
from ..nodes import Listing, PendingList
from ..render.keywords import keyword_index
from ..render.prose import notice, paragraph, phrase_nodes
from ..render.tables import COLUMN_KEYS, READERS, summary_table, variable_table
from ..store import Store, warn
from ..words import _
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


class ChangesDirective(Directive):
    """`configdoc-changes`: how a target differs from an earlier dump of it."""

    optional_arguments = 1
    option_spec = {"since": text}

    def run(self) -> list[nodes.Node]:
        """Compare the target with the dump, and list the changes."""
        readings = self.readings()
        since = self.options.get("since")
        if not since or len(readings) > 1:
            self.complain(Code.DIRECTIVE, "configdoc-changes takes one target, and the path of its dump in :since:")
            return []
        path = Path(self.env.relfn2path(since)[1])
        self.store.page.inputs |= Inputs(files={str(path): stamp(path)})
        try:
            old = read_dump(path)
        except ConfigDocError as error:
            return self._refused(f"{since}: {error.problem.message}")
        if not readings:
            return self.gaps()
        reading = readings[0]
        old = redacted_dump(old, reading.entries, self.store.project.settings)
        private = {entry.option.name for entry in reading.entries if entry.private}
        new = reading.config(private=any(option.name in private for option in old.options))
        if old.target and old.target != new.target:
            mismatch = f"{since} is a dump of {old.target}, not of {new.target}"
            advice = f'give a dump of {new.target}, or if the target was renamed, set "target" in the file to that'
            return self._refused(f"{mismatch}; {advice}")
        notes = diff.not_compared(old, new, _)
        lists = _sections(diff.compare(old, new, _), reading)
        if not lists:
            notes.insert(0, [no_changes(notes, _)])
        lists += [paragraph(phrase_nodes(words)) for words in notes]
        return [Listing("", *lists, classes=["configdoc-changes", "configdoc-listing"])]

    def _refused(self, reason: str) -> list[nodes.Node]:
        self.complain(Code.DUMP, reason, "since")
        return [notice(_("The changes could not be listed."))]


def _sections(found: Sequence[Change], reading: TargetInfo) -> list[nodes.Node]:
    entries = {entry.option.name: entry for entry in reading.entries}
    owner = reading.target.replace(":", ".")
    result: list[nodes.Node] = []
    for title, members in sections(found, _):
        items = [_item(change, entries.get(change.name), owner) for change in members]
        result.append(nodes.rubric(title, title))
        result.append(nodes.bullet_list("", *items, bullet="-", support_smartquotes=False))
    return result


def _item(change: Change, entry: Entry | None, owner: str) -> nodes.list_item:
    name: nodes.Element = nodes.literal("", change.name)
    if entry and change.kind != "removed":
        name = to_option(entry.full_name, entry.shown_name)
    # A part may be the source's own text, such as the message of a deprecation.
    parts = [with_code(part) if isinstance(part, str) else part for part in change.what]
    what = phrase_nodes(join(parts, ""), owner)
    return nodes.list_item("", paragraph([name, nodes.Text(": "), *what]))
