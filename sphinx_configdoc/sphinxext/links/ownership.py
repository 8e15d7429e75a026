"""Give each option, variable and module one link target.

Pages only record what they offer. The winners are chosen once all are read, and are withdrawn again before the next
build reads anything. So no order of reading can change the choice, or cause a duplicate warning.
"""

from __future__ import annotations

from collections.abc import Hashable

from sphinx_configdoc.model.problems import Code, Problem

from .. import compat
from ..store import Store
from ..store.records import Destination, LinkTargets, Records, ShownEntry
from ..store.reporting import warn
from . import mentions


def finish_reading(store: Store) -> list[str]:
    """Choose the link targets, and return the pages that must be written again although they were not read."""
    _report_problems(store)
    store.project.forget_sources()
    moved = _install(store)
    if not store.build.has_changes:
        # Sphinx saves the environment, and with it the scan, only if some page is written.
        return [store.env.config.root_doc] if store.build.scan_changed else []
    stale = {docname for docname, page in store.records.pages.items() if page.has_list}
    if moved:
        unread = store.env.all_docs.keys() - store.build.being_read
        stale |= {docname for docname in unread if mentions.refers_to(store, docname, moved)}
    mentions.prepare_index(store)
    return sorted(stale)


def _report_problems(store: Store) -> None:
    """Warn once of each problem that the pages of this build have met."""
    problems = []
    for docname, page in store.records.pages_in_order():
        if docname in store.build.being_read:
            problems += page.problems
    for problem in dict.fromkeys(problems):
        warn(problem)


def _install(store: Store) -> set[str]:
    """Register the chosen link targets with Sphinx, and return the names whose links differ from the last build's."""
    records = store.records
    before = records.links
    records.displaced = {}
    records.links = _Chooser(store).decide()
    changed = records.links.names_changed_since(before)
    for _docname, shown in records.entries_by_precedence():
        if shown.entry.full_name in changed:
            changed |= {shown.name, shown.entry.shown_name}
    return changed


class _Chooser:
    """Goes through the offers in a fixed order. The first for each name wins."""

    def __init__(self, store: Store) -> None:
        self._env = store.env
        self._records = store.records
        self._has_changes = store.build.has_changes
        self._winners = LinkTargets(aliases=_shown_aliases(store.records))
        self._losers: set[Destination] = set()

    def decide(self) -> LinkTargets:
        for docname, shown in self._records.entries_by_precedence():
            if shown.anchor:
                offer = Destination(docname, shown.anchor)
                self._offer_option(shown, offer)
                self._offer_object(shown, offer)
        self._offer_variables_of_main_entries()
        pages = self._records.pages_in_order()
        for docname, page in pages:
            self._offer_variables(docname, page.variables)
        for docname, page in pages:
            self._offer_variables(docname, page.listed_variables)
        for docname, page in pages:
            for module, anchor in page.modules.items():
                self._offer_module(module, Destination(docname, anchor))
        self._drop_index_lines_of_losers()
        return self._winners

    def _put(self, table: compat.DomainTable, key: Hashable, row: object) -> None:
        rows = table.rows(self._env)
        self._records.displaced.setdefault((table, key), rows.get(key))
        rows[key] = row

    def _registered(self, table: compat.DomainTable, key: Hashable) -> Destination | None:
        row = table.rows(self._env).get(key)
        return Destination(*row[:2]) if row else None

    def _offer_option(self, shown: ShownEntry, offer: Destination) -> None:
        """Make this entry the option's main one, whatever its type, unless there is one already."""
        entry = shown.entry
        if entry.full_name in self._winners.options:
            return
        self._winners.options[entry.full_name] = offer
        self._winners.types[entry.full_name] = shown.object_type
        if entry.option.key:
            self._winners.keyed[entry.full_name.removesuffix(entry.option.name) + entry.option.key] = entry.full_name
        if entry.option.key or not entry.module or not shown.object_type.uses_full_names:
            self._winners.names[entry.full_name] = shown.object_type.label_of(entry)

    def _offer_object(self, shown: ShownEntry, offer: Destination) -> None:
        """Register the entry as an object, in place of another directive's object of the same name."""
        if owner := self._winners.objects.get(shown.key):
            if owner == shown.entry.full_name:
                self._losers.add(offer)
            else:
                self._report_clash(shown, owner)
            return
        self._winners.objects[shown.key] = shown.entry.full_name
        table, key, row = shown.object_type.registration(shown.name, offer.docname, offer.anchor)
        rival = self._registered(table, key)
        if rival and rival != offer:
            self._losers.add(rival)
        self._put(table, key, row)

    def _report_clash(self, shown: ShownEntry, owner: str) -> None:
        if self._has_changes:
            message = (
                f"{owner} and {shown.entry.full_name} are both called {shown.name!r}, and links lead to the first; "
                "give one of them a :prefix: or :no-index:"
            )
            warn(Problem(Code.DIRECTIVE, message, *shown.where))

    def _offer_variables_of_main_entries(self) -> None:
        for docname, shown in self._records.entries_by_precedence():
            is_main = self._winners.options.get(shown.entry.full_name) == (docname, shown.anchor)
            if is_main and not shown.entry.option.alias_of:
                anchors = self._records.pages[docname].variables
                names = [variable.name for variable in shown.entry.option.env if variable.name in anchors]
                self._offer_variables(docname, {name: anchors[name] for name in names})

    def _offer_variables(self, docname: str, anchors: dict[str, str]) -> None:
        """Register each variable, unless another directive or an earlier page documents it."""
        for name, anchor in anchors.items():
            offer = Destination(docname, anchor)
            key = ("envvar", name)
            owner = self._registered(compat.STANDARD_OBJECTS, key)
            if owner and owner != offer:
                self._losers.add(offer)
            else:
                self._put(compat.STANDARD_OBJECTS, key, (docname, anchor))
            self._winners.variables[name] = owner or offer

    def _offer_module(self, name: str, offer: Destination) -> None:
        """Register the module, unless another directive or an earlier page documents it."""
        owner = self._registered(compat.PYTHON_OBJECTS, name) or self._registered(compat.PYTHON_MODULES, name)
        if owner:
            self._losers.add(offer)
        else:
            self._put(compat.PYTHON_MODULES, name, compat.python_module_row(offer.docname, offer.anchor))
            self._put(compat.PYTHON_OBJECTS, name, compat.python_object_row(offer.docname, offer.anchor, "module"))
        self._winners.modules[name] = owner or offer

    def _drop_index_lines_of_losers(self) -> None:
        index = compat.INDEX_LINES.rows(self._env)
        for docname in {loser.docname for loser in self._losers} & index.keys():
            kept = [line for line in index[docname] if Destination(docname, line[2]) not in self._losers]
            self._put(compat.INDEX_LINES, docname, kept)


def _shown_aliases(records: Records) -> dict[str, list[str]]:
    aliases: dict[str, set[str]] = {}
    for page in records.pages.values():
        for shown in page.shown:
            if original := shown.entry.option.alias_of:
                aliases.setdefault(original, set()).add(shown.entry.full_name)
    return {original: sorted(names) for original, names in aliases.items()}
