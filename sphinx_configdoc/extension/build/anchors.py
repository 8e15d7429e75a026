"""Give entries, variables, modules and headings their ids, once the writer's own are all known."""

from __future__ import annotations

from docutils import nodes
from sphinx import addnodes
from sphinx.locale import _ as sphinx_words

from .. import compat
from ..nodes import EntryBlock, Headed
from .store import Store

SECTION_CLASS = "configdoc-section"


class Anchors:
    """Hands out the ids of one page, and records them as the page's offers."""

    def __init__(self, document: nodes.document, store: Store) -> None:
        self._document = document
        self._env = store.env
        self._page = store.page
        self._elements = list(document.findall(nodes.Element))
        # document.ids lacks the ids inside eval-rst blocks.
        self._taken = {anchor: element for element in self._elements for anchor in element["ids"]}

    def place(self) -> None:
        """Give the entries their ids first, then all else in the order of the page."""
        self._place_entries()
        for element in self._elements:
            if isinstance(element, Headed):
                self._place_heading(element)
            elif "offers_module" in element.attributes:
                self._place_module(element)
            elif "variable" in element.attributes and isinstance(element, nodes.inline):
                self._place_variable(element)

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
        """Of several entries for one option, the first in a full reference gets the id."""
        blocks = [element for element in self._elements if isinstance(element, EntryBlock)]
        blocks.sort(key=lambda block: not block["reference"])
        placed: set[str] = set()
        for block in blocks:
            if not block.description["no-index"] and block["full_name"] not in placed:
                placed.add(block["full_name"])
                self._place_entry(block)

    def _place_entry(self, block: EntryBlock) -> None:
        shown = self._page.shown[block["number"]]
        wanted = shown.object_type.preferred_id(self._env, shown.entry)
        rival = self._taken.get(wanted)
        if isinstance(rival, addnodes.desc_signature) and not isinstance(rival.parent.parent, EntryBlock):
            self._take_over(rival, wanted)
        anchor = self._give(block.signature, wanted)
        shown.anchor = anchor
        block["anchor"] = anchor
        if not block.description["no-index-entry"]:
            block.index_lines.append(shown.object_type.index_line(shown.entry, anchor))

    def _take_over(self, signature: nodes.Element, anchor: str) -> None:
        """The same option under `automodule` on this page gives up its id and its index line."""
        signature["ids"].remove(anchor)
        del self._taken[anchor]
        index = signature.parent.previous_sibling()
        if isinstance(index, addnodes.index):
            index["entries"] = [line for line in index["entries"] if line[2] != anchor]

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

    def _place_heading(self, headed: Headed) -> None:
        title = headed["title"]
        heading: nodes.Element
        section: nodes.Element
        if _may_hold_sections(headed.parent):
            heading = nodes.title(title, title)
            section = nodes.section("", heading, *headed.children, classes=[SECTION_CLASS])
        else:  # inside a note, say
            heading = nodes.rubric(title, title)
            section = nodes.container("", heading, *headed.children, classes=[SECTION_CLASS])
        for node in (section, heading):
            node.source, node.line = headed.source, headed.line
        self._give(section, headed["anchor"])
        headed.parent.replace(headed, section)


def _entry_around(element: nodes.Element) -> EntryBlock | None:
    ancestor: nodes.Element | None = element.parent
    while ancestor is not None and not isinstance(ancestor, EntryBlock):
        ancestor = ancestor.parent
    return ancestor


def _may_hold_sections(parent: nodes.Element) -> bool:
    while isinstance(parent, addnodes.only):
        parent = parent.parent
    return isinstance(parent, nodes.section | nodes.document)
