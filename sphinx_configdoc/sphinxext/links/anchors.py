"""Give entries, variables, modules and headings their ids, once the writer's own are all known."""

from __future__ import annotations

from docutils import nodes
from sphinx import addnodes
from sphinx.locale import _ as sphinx_words

from .. import compat
from ..nodes import EntryBlock, PendingSection
from ..object_types import ObjectKey
from ..store import Store
from ..store.records import ShownEntry

SECTION_CLASS = "configdoc-section"


class Anchors:
    """Hands out the ids of one page, and records them as the page's offers."""

    def __init__(self, document: nodes.document, store: Store) -> None:
        self._document = document
        self._env = store.env
        self._page = store.page
        self._translated = store.translated
        self._elements = list(document.findall(nodes.Element))
        # document.ids lacks the ids inside eval-rst blocks.
        self._taken = {anchor: element for element in self._elements for anchor in element["ids"]}
        #: Headings, and entries that stand for a section, with their titles.
        self._titled: list[tuple[nodes.Element, str]] = []

    def place(self) -> None:
        """Give the entries their ids first, then all else in the order of the page, and last the ids from titles."""
        self._place_entries()
        for element in self._elements:
            if isinstance(element, PendingSection):
                self._place_heading(element)
            elif "offers_module" in element.attributes:
                self._place_module(element)
            elif "variable" in element.attributes and isinstance(element, nodes.inline):
                self._place_variable(element)
            elif "link_title" in element.attributes:
                self._place_label(element)
        for element, title in self._titled:
            self._answer_to_title(element, title)

    def _give(self, element: nodes.Element, wanted: str) -> str:
        """Give the element the wanted id, with a number after it if it is taken."""
        anchor = wanted
        count = 1
        while anchor in self._taken:
            count += 1
            anchor = f"{wanted}-{count}"
        element["ids"].insert(0, anchor)
        self._taken[anchor] = element
        self._document.ids[anchor] = element
        return anchor

    def _place_entries(self) -> None:
        """Give each option one id. Of several entries for it, the first in a full reference gets that."""
        blocks = [element for element in self._elements if isinstance(element, EntryBlock)]
        blocks.sort(key=lambda block: not block["reference"])
        placed: set[tuple[str, ObjectKey]] = set()
        for block in blocks:
            shown = self._page.shown[block["number"]]
            identity = shown.entry.full_name, shown.key
            if not block.description["no-index"] and identity not in placed:
                placed.add(identity)
                self._place_entry(block, shown)

    def _place_entry(self, block: EntryBlock, shown: ShownEntry) -> None:
        object_type = shown.object_type
        wanted = object_type.preferred_id(self._env, shown.name)
        rival = self._taken.get(wanted)
        if rival is not None and _is_hand_written_object(rival):
            self._take_over(rival, wanted)
        anchor = self._give(block.signature, wanted)
        shown.anchor = anchor
        block["anchor"] = anchor
        if not block.description["no-index-entry"]:
            block.index_lines.extend(object_type.index_lines(self._env, shown.entry, shown.name, anchor))
        if object_type.marks_sections:
            self._titled.append((block.signature, shown.name))

    def _take_over(self, rival: nodes.Element, anchor: str) -> None:
        """Remove the id and the index line of another directive's object that has the name of an entry."""
        rival["ids"].remove(anchor)
        del self._taken[anchor]
        is_marker = isinstance(rival, nodes.target)
        index = rival.previous_sibling() if is_marker else rival.parent.previous_sibling()
        if isinstance(index, addnodes.index):
            index["entries"] = [line for line in index["entries"] if line[2] != anchor]
            if is_marker and not index["entries"]:  # extensions expect a line in a marker's index node
                index.parent.remove(index)
        if is_marker:
            rival.parent.remove(rival)

    def _place_variable(self, mention: nodes.Element) -> None:
        block = _entry_around(mention)
        if block is None or not block.get("anchor"):
            return
        name = mention["variable"]
        wanted = compat.preferred_id(self._env, "envvar", name)
        if name in self._page.variables or wanted in self._taken:
            return
        anchor = self._give(mention, wanted)
        self._page.variables[name] = anchor
        if not block.description["no-index-entry"]:
            text = f"{sphinx_words('environment variable')}; {name}"
            block.index_lines.append(("single", text, anchor, "", None))

    def _place_module(self, target: nodes.Element) -> None:
        name = target["offers_module"]
        wanted = compat.preferred_id(self._env, "module", name)
        if wanted in self._taken:
            target.parent.remove(target)
            return
        self._page.modules[name] = self._give(target, wanted)
        if target["indexed"]:
            index = addnodes.index(entries=[("pair", f"module; {name}", wanted, "", None)])
            target.parent.insert(target.parent.index(target), index)

    def _place_heading(self, headed: PendingSection) -> None:
        title = headed["title"]
        shown = self._translated(title)  # Sphinx has translated the page before the heading is made
        heading: nodes.Element
        section: nodes.Element
        if _may_hold_sections(headed.parent):
            heading = nodes.title(title, shown)
            section = nodes.section("", heading, *headed.children, classes=[SECTION_CLASS])
        else:  # inside a note, say
            heading = nodes.rubric(title, shown)
            section = nodes.container("", heading, *headed.children, classes=[SECTION_CLASS])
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
        for name in target["names"]:
            self._page.label_titles[name] = target["link_title"]

    def _answer_to_title(self, element: nodes.Element, title: str) -> None:
        """Add the ids and the name that a hand-written section of this title would have, if they are free."""
        for anchor in (nodes.make_id(title), compat.note_myst_heading(self._env, element, title)):
            if anchor and anchor not in self._taken:
                element["ids"].append(anchor)
                self._taken[anchor] = element
                self._document.ids[anchor] = element
        name = nodes.fully_normalize_name(title)
        if name not in self._document.nameids and not element["names"]:
            element["names"].append(name)
            self._document.note_implicit_target(element)


def title_labels(store: Store) -> None:
    """Give a title to each label of an entry or a rubric. Sphinx does so only for those of sections."""
    titled = compat.TITLED_LABELS.rows(store.env)
    labels = compat.ALL_LABELS.rows(store.env)
    for name, title in store.page.label_titles.items():
        if name in labels and name not in titled:
            titled[name] = (*labels[name], title)


def _is_hand_written_object(element: nodes.Element) -> bool:
    """Tell whether it is another directive's signature, or the marker that `add_crossref_type` gives."""
    if isinstance(element, addnodes.desc_signature):
        return not isinstance(element.parent.parent, EntryBlock)
    return isinstance(element, nodes.target) and not element["names"]


def _entry_around(element: nodes.Element) -> EntryBlock | None:
    ancestor: nodes.Element | None = element.parent
    while ancestor is not None and not isinstance(ancestor, EntryBlock):
        ancestor = ancestor.parent
    return ancestor


def _may_hold_sections(parent: nodes.Element) -> bool:
    while isinstance(parent, addnodes.only):
        parent = parent.parent
    return isinstance(parent, nodes.section | nodes.document)
