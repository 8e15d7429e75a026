"""Give entries, variables, modules and headings their ids, and choose one link target for each name.

A page's ids are given once the writer's own are all known, and it only records them as offers. The winners are chosen
once all pages are read, and are withdrawn again before the next build reads anything. So no order of reading can change
the choice, or cause a duplicate warning.
"""

from collections.abc import Hashable
from typing import cast

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.locale import _ as sphinx_words

from sphinx_configdoc.model.problems import Code, Problem

from .. import compat
from ..nodes import EntryBlock, PendingSection, find_blocks
from ..object_types import VARIABLE, ObjectKey
from ..store import Store, warn
from ..store.records import Destination, LinkTargets, ShownEntry

_SECTION_CLASS = "configdoc-section"
#: The first two would import the documented module or ask about it, and the last would find our headings repeated.
_WATCHERS = {"sphinx.ext.viewcode", "sphinx.ext.linkcode", "sphinx.ext.autosectionlabel"}
_Slot = tuple[compat.DomainTable, Hashable]


class Anchors:
    """Hands out the ids of one page, and records them as the page's offers."""

    def __init__(self, document: nodes.document, store: Store) -> None:
        self._document = document
        self._store = store
        self._page = store.page
        self._elements = list(document.findall(nodes.Element))
        # document.ids lacks the ids inside eval-rst blocks.
        self._taken = {anchor: element for element in self._elements for anchor in element.attributes["ids"]}
        #: Headings, and entries that stand for a section, with their titles.
        self._titled: list[tuple[nodes.Element, str]] = []

    def place(self) -> None:
        """Give the entries their ids first, then all else in the order of the page, and last the ids from titles."""
        self._place_entries()
        for element in self._elements:
            if isinstance(element, EntryBlock) and "anchor" in element:
                self._place_variables(element)
            elif isinstance(element, PendingSection):
                self._place_heading(element)
            elif "offers_module" in element.attributes:
                self._place_module(element)
            elif "link_title" in element.attributes:
                self._place_label(element)
        for element, title in self._titled:
            self._answer_to_title(element, title)
        for element in self._elements:
            if "from_source" in element.attributes and _dangles(self._document, element):
                compat.forget_reference(self._document, element)
                element.parent.replace(element, nodes.literal(element.rawsource, element.rawsource or element.astext()))

    def _give(self, element: nodes.Element, wanted: str) -> str:
        """Give the element the wanted id, with a number after it if it is taken."""
        anchor, count = wanted, 1
        while anchor in self._taken:
            count += 1
            anchor = f"{wanted}-{count}"
        element["ids"].append(anchor)
        self._taken[anchor] = self._document.ids[anchor] = element
        return anchor

    def _place_entries(self) -> None:
        """Give each option one id. Of several entries for it, the first in a full reference gets that."""
        blocks = [element for element in self._elements if isinstance(element, EntryBlock)]
        placed: set[tuple[str, ObjectKey]] = set()
        for block in sorted(blocks, key=lambda block: not block["reference"]):
            shown = self._page.shown[block["number"]]
            identity = shown.entry.full_name, shown.key
            if not block.description["no-index"] and identity not in placed:
                placed.add(identity)
                self._place_entry(block, shown)

    def _place_entry(self, block: EntryBlock, shown: ShownEntry) -> None:
        wanted = compat.preferred_id(self._store.env, shown.object_type.id_prefix, shown.name)
        if wanted in self._taken:
            self._take_over(self._taken[wanted], wanted)
        block["anchor"] = anchor = self._give(block.signature, wanted)
        shown.destination = Destination(block["docname"], anchor)
        block.add_to_index(*shown.object_type.index_text(shown.entry, shown.name), anchor)
        if shown.object_type.marks_sections:
            self._titled.append((block.signature, shown.name))

    def _take_over(self, rival: nodes.Element, anchor: str) -> None:
        """Remove the id and the index line of another directive's signature, or of `add_crossref_type`'s marker."""
        is_marker = isinstance(rival, nodes.target) and not rival["names"]
        is_signature = isinstance(rival, addnodes.desc_signature) and not isinstance(rival.parent.parent, EntryBlock)
        if not is_marker and not is_signature:
            return
        rival["ids"].remove(anchor)
        del self._taken[anchor]
        index = rival.previous_sibling() if is_marker else rival.parent.previous_sibling()
        if isinstance(index, addnodes.index):
            index["entries"] = [line for line in index["entries"] if line[2] != anchor]
            if is_marker and not index["entries"]:  # extensions expect a line in a marker's index node
                index.parent.remove(index)
        if is_marker:
            rival.parent.remove(rival)

    def _place_variables(self, block: EntryBlock) -> None:
        """Let the signature answer to each variable that the entry is the first on the page to explain."""
        for name, text in block["variables"].items():
            wanted = compat.preferred_id(self._store.env, "envvar", name)
            if name not in self._page.variables and wanted not in self._taken:
                self._page.variables[name] = self._give(block.signature, wanted)
                block.attributes.setdefault("variable_anchors", {})[wanted] = text
                block.add_to_index("single", f"{sphinx_words('environment variable')}; {name}", wanted)

    def _place_module(self, target: nodes.Element) -> None:
        name = target["offers_module"]
        wanted = compat.preferred_id(self._store.env, "module", name)
        if wanted in self._taken:
            target.parent.remove(target)
            return
        self._page.modules[name] = self._give(target, wanted)
        if target["indexed"]:
            index = addnodes.index(entries=[("pair", f"module; {name}", wanted, "", None)])
            target.parent.insert(target.parent.index(target), index)

    def _place_heading(self, headed: PendingSection) -> None:
        title, catalog = headed["title"], self._store.catalog
        shown = catalog.gettext(title) if catalog else title  # Sphinx has translated the page before this is made
        holder = headed.parent
        while isinstance(holder, addnodes.only):
            holder = holder.parent
        may_be_section = isinstance(holder, nodes.section | nodes.document)  # not inside a note, say
        heading = (nodes.title if may_be_section else nodes.rubric)(title, shown)
        kind = nodes.section if may_be_section else nodes.container
        section = kind("", heading, *headed.children, classes=[_SECTION_CLASS])
        for node in (section, heading):
            node.source, node.line = headed.source, headed.line
        self._give(section, headed["anchor"])
        headed.parent.replace(headed, section)
        self._titled.append((section, title))

    def _place_label(self, target: nodes.Element) -> None:
        """Register a `:name:`. Done while parsing, it would be lost inside an eval-rst block."""
        if name := target.get("label"):
            self._give(target, nodes.make_id(name) or "label")
            target["names"].append(nodes.fully_normalize_name(name))
            self._document.note_explicit_target(target)
        self._page.label_titles |= dict.fromkeys(target["names"], target["link_title"])

    def _answer_to_title(self, element: nodes.Element, title: str) -> None:
        """Add the ids and the name that a hand-written section of this title would have, if they are free."""
        for anchor in (nodes.make_id(title), compat.note_myst_heading(self._store.env, element, title)):
            if anchor and anchor not in self._taken:
                self._give(element, anchor)
        name = nodes.fully_normalize_name(title)
        if name not in self._document.nameids and not element["names"]:
            element["names"].append(name)
            self._document.note_implicit_target(element)


def _dangles(document: nodes.document, reference: nodes.Element) -> bool:
    """Tell whether a `name_` or `|name|` in text from source is undefined. That is no error: it is shown as code."""
    if name := reference.get("refname"):
        is_substitution = isinstance(reference, nodes.substitution_reference)
        return name not in (document.substitution_defs if is_substitution else document.nameids)
    if not reference.get("anonymous"):
        return False
    part = reference
    while not part.get("is_prose"):
        part = part.parent
    return not any(target.get("anonymous") for target in part.parent.findall(nodes.target))


def hide_from_extensions(app: Sphinx, doctree: nodes.document, hides: bool) -> None:
    """Take the domain from each entry and give each heading a unique text, or undo that and drop their labels."""
    if _WATCHERS.isdisjoint(app.extensions):
        return
    shown = Store.of(app.env).page.shown
    for node in find_blocks(doctree, EntryBlock | nodes.section):
        if isinstance(node, EntryBlock):
            node.description["domain"] = "" if hides else shown[node["number"]].object_type.domain
        elif _SECTION_CLASS in node["classes"]:
            stand_in = f"configdoc {app.env.docname} {node['ids'][0]}"
            cast(nodes.title, node[0]).rawsource = stand_in if hides else node[0].astext()
            for label in map(nodes.fully_normalize_name, (stand_in, f"{app.env.docname}:{stand_in}")):
                compat.TITLED_LABELS.rows(app.env).pop(label, None)
                compat.ALL_LABELS.rows(app.env).pop(label, None)


def title_labels(store: Store) -> None:
    """Give a title to each label of an entry or a rubric. Sphinx does so only for those of sections."""
    titled = compat.TITLED_LABELS.rows(store.env)
    labels = compat.ALL_LABELS.rows(store.env)
    for name, title in store.page.label_titles.items():
        if name in labels and name not in titled:
            titled[name] = (*labels[name], title)


def finish_reading(store: Store) -> list[str]:
    """Choose the link targets, and return the pages that must be written again although they were not read."""
    records, build = store.records, store.build
    met = [page.problems for docname, page in records.pages_in_order() if docname in build.being_read]
    for problem in dict.fromkeys(problem for problems in met for problem in problems):
        warn(problem)
    store.project.forget_sources()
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
                self._offer_entry(shown)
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

    def _offer_entry(self, shown: ShownEntry) -> None:
        """Make the entry its option's main one unless there is one, and register it in place of another directive's."""
        full_name, option = shown.entry.full_name, shown.entry.option
        if self._winners.options.setdefault(full_name, shown) is shown and option.key:
            self._winners.keyed[full_name.removesuffix(option.name) + option.key] = full_name
        owner = self._winners.objects.get(shown.key)
        if owner is None:
            self._winners.objects[shown.key] = full_name
            slot = shown.object_type.slot(shown.name)
            if (rival := self._registered(slot)) and rival != shown.destination:
                self._losers.add(rival)
            self._put(slot, slot[0].new_row(*shown.destination, shown.object_type.name))
            self._winners.decisions.add((shown.name, (shown.key, shown.destination)))
        elif owner == full_name:
            self._losers.add(shown.destination)
        elif self._store.build.has_changes:
            clash = f"{owner} and {full_name} are both called {shown.name!r}, and links lead to the first"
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
