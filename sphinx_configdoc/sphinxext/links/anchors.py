"""Give entries, variables, modules and headings their ids, once the writer's own are all known."""

from __future__ import annotations

from typing import cast

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.locale import _ as sphinx_words

from .. import compat
from ..nodes import EntryBlock, PendingSection, find_blocks
from ..object_types import ObjectKey
from ..store import Store
from ..store.records import Destination, ShownEntry

_SECTION_CLASS = "configdoc-section"
#: The first two would import the documented module or ask about it, and the last would find our headings repeated.
_WATCHERS = {"sphinx.ext.viewcode", "sphinx.ext.linkcode", "sphinx.ext.autosectionlabel"}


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
