"""Give each option, variable and module one link target.

Pages only record what they offer. The winners are chosen once all are read, and are withdrawn again before the next
build reads anything. So no order of reading can change the choice, or cause a duplicate warning.
"""

from __future__ import annotations

from collections.abc import Hashable

from sphinx_configdoc.model.problems import Code, Problem

from .. import compat
from ..object_types import VARIABLE
from ..store import Store, warn
from ..store.records import Destination, LinkTargets, ShownEntry

_Slot = tuple[compat.DomainTable, Hashable]


def finish_reading(store: Store) -> list[str]:
    """Choose the link targets, and return the pages that must be written again although they were not read."""
    records, build = store.records, store.build
    met = [page.problems for docname, page in records.pages_in_order() if docname in build.being_read]
    for problem in dict.fromkeys(problem for problems in met for problem in problems):
        warn(problem)
    store.forget_sources()
    before, records.links = records.links, _Chooser(store).decide()
    if not build.has_changes:
        # Sphinx saves the environment, and with it the scan, only if some page is written.
        return [store.env.config.root_doc] if build.scan_changed else []
    stale = {docname for docname, page in records.pages.items() if page.has_list}
    if moved := {name for name, _decision in before.decisions ^ records.links.decisions}:
        stale |= _pages_naming(store, moved)
    return sorted(stale)


def _pages_naming(store: Store, names: set[str]) -> set[str]:
    """Return the unread pages that may link to one of the names. A search of their pickles is quick and misses none."""
    endings = {name.rpartition(".")[2].encode(errors="surrogatepass") for name in names}
    unread = store.env.all_docs.keys() - store.build.being_read
    return {docname for docname in unread if any(map(compat.saved_page(store.env, docname).__contains__, endings))}


class _Chooser:
    """Goes through the offers in a fixed order, and registers the first for each name with Sphinx."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._winners = LinkTargets()
        self._losers: set[Destination] = set()

    def decide(self) -> LinkTargets:
        entries = self._store.records.entries_by_precedence()
        for shown in entries:
            if original := shown.entry.option.alias_of:
                self._winners.aliases.setdefault(original, set()).add(shown.entry.full_name)
            if shown.destination.anchor:
                self._offer_option(shown)
                self._offer_object(shown)
        for shown in entries:
            self._note_decision(shown)
        for name, offer in self._variable_offers():
            self._offer(name, "envvar", offer, [VARIABLE.slot(name)])
        for docname, page in self._store.records.pages_in_order():
            for name, anchor in page.modules.items():
                slots: list[_Slot] = [(compat.PYTHON_OBJECTS, name), (compat.PYTHON_MODULES, name)]
                self._offer(name, "module", Destination(docname, anchor), slots)
        self._drop_index_lines_of_losers()
        return self._winners

    def _put(self, slot: _Slot, row: object) -> None:
        table, key = slot
        rows = table.rows(self._store.env)
        self._store.records.displaced.setdefault(slot, rows.get(key))
        rows[key] = row

    def _registered(self, slot: _Slot) -> Destination | None:
        table, key = slot
        row = table.rows(self._store.env).get(key)
        return Destination(*row[:2]) if row else None

    def _offer_option(self, shown: ShownEntry) -> None:
        """Make this entry the option's main one, whatever its type, unless there is one already."""
        full_name, option = shown.entry.full_name, shown.entry.option
        if self._winners.options.setdefault(full_name, shown) is shown and option.key:
            self._winners.keyed[full_name.removesuffix(option.name) + option.key] = full_name

    def _offer_object(self, shown: ShownEntry) -> None:
        """Register the entry as an object, in place of another directive's object of the same name."""
        owner = self._winners.objects.get(shown.key)
        if owner is None:
            self._winners.objects[shown.key] = shown.entry.full_name
            slot = shown.object_type.slot(shown.name)
            if (rival := self._registered(slot)) and rival != shown.destination:
                self._losers.add(rival)
            self._put(slot, slot[0].new_row(*shown.destination, shown.object_type.name))
            self._winners.decisions.add((shown.name, (shown.key, shown.destination)))
        elif owner == shown.entry.full_name:
            self._losers.add(shown.destination)
        elif self._store.build.has_changes:
            clash = f"{owner} and {shown.entry.full_name} are both called {shown.name!r}, and links lead to the first"
            warn(Problem(Code.DIRECTIVE, f"{clash}; give one of them a :prefix: or :no-index:", *shown.where))

    def _note_decision(self, shown: ShownEntry) -> None:
        """Note what a link to the option and its entries now show, under each name that a page may have for it."""
        entry = shown.entry
        main = self._winners.options.get(entry.full_name)
        aliases = frozenset(self._winners.aliases.get(entry.full_name, ()))
        decision = aliases, main and (main.destination, main.object_type, main.label)
        self._winners.decisions.update((name, decision) for name in (entry.full_name, entry.shown_name, shown.name))

    def _variable_offers(self) -> list[tuple[str, Destination]]:
        """Return the anchors of variables: those on the pages of main entries, then of other entries, then of lists."""
        records = self._store.records
        offers = []
        for shown in self._winners.options.values():
            docname, option = shown.destination.docname, shown.entry.option
            anchors = {} if option.alias_of else records.pages[docname].variables
            offers += [(docname, {used.name: anchors[used.name] for used in option.env if used.name in anchors})]
        offers += [(docname, page.variables) for docname, page in records.pages_in_order()]
        offers += [(docname, page.listed_variables) for docname, page in records.pages_in_order()]
        return [(name, Destination(docname, anchors[name])) for docname, anchors in offers for name in anchors]

    def _offer(self, name: str, object_type: str, offer: Destination, slots: list[_Slot]) -> None:
        """Register a variable or a module, unless another directive or an earlier page documents it."""
        owner = next(filter(None, map(self._registered, slots)), offer)
        self._winners.decisions.add((name, owner))
        if owner != offer:
            self._losers.add(offer)
            return
        for slot in slots:
            self._put(slot, slot[0].new_row(*offer, object_type))

    def _drop_index_lines_of_losers(self) -> None:
        index = compat.INDEX_LINES.rows(self._store.env)
        for docname in {loser.docname for loser in self._losers} & index.keys():
            kept = [line for line in index[docname] if Destination(docname, line[2]) not in self._losers]
            self._put((compat.INDEX_LINES, docname), kept)
