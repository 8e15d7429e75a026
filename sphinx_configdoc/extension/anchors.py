"""Give entries, variables, modules and headings their ids, once the writer's own are all known."""

from __future__ import annotations

from types import SimpleNamespace
from typing import cast

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.locale import _ as sphinx_words
from sphinx.util.nodes import make_id

from .nodes import EntryBlock, Headed
from .store import Store

#: Passing this to `make_id` asks for the id that a name gets when nothing is in its way.
_BLANK_PAGE = cast(nodes.document, SimpleNamespace(ids={}, settings=SimpleNamespace(id_prefix="")))


class Anchors:
    def __init__(self, document: nodes.document, store: Store) -> None:
        self.document, self.env, self.page = document, store.env, store.page

    def place(self) -> None:
        # document.ids lacks the ids inside eval-rst blocks.
        elements = list(self.document.findall(nodes.Element))
        self.taken = {anchor: element for element in elements for anchor in element["ids"]}
        blocks = [element for element in elements if isinstance(element, EntryBlock)]
        placed: set[str] = set()
        for block in sorted(blocks, key=lambda block: not block["reference"]):
            if not description_of(block)["no-index"] and block["full_name"] not in placed:
                placed.add(block["full_name"])
                self._place_entry(block)
        for element in elements:
            if isinstance(element, Headed):
                self._place_heading(element)
            elif "offers_module" in element.attributes:
                self._place_module(element)
            elif "variable" in element.attributes and isinstance(element, nodes.inline):
                self._place_variable(element)

    def _give(self, element: nodes.Element, wanted: str) -> str:
        anchor, count = wanted, 1
        while anchor in self.taken:
            count += 1
            anchor = f"{wanted}-{count}"
        element["ids"].insert(0, anchor)
        self.taken[anchor] = self.document.ids[anchor] = element
        return anchor

    def _place_entry(self, block: EntryBlock) -> None:
        shown = self.page.shown[block["number"]]
        wanted = make_id(self.env, _BLANK_PAGE, "", block["full_name"])
        rival = self.taken.get(wanted)
        if isinstance(rival, addnodes.desc_signature) and not isinstance(rival.parent.parent, EntryBlock):
            self._take_over(rival, wanted)
        description = description_of(block)
        shown.anchor = block["anchor"] = self._give(cast(nodes.Element, description[0]), wanted)
        if not description["no-index-entry"]:
            line = sphinx_words("%s (in module %s)") % (shown.entry.qualname, shown.entry.module)
            _index_of(block).append(("single", line, shown.anchor, "", None))

    def _take_over(self, signature: nodes.Element, anchor: str) -> None:
        """The same option under `automodule` on this page gives up its id and its index line."""
        signature["ids"].remove(anchor)
        del self.taken[anchor]
        index = signature.parent.previous_sibling()
        if isinstance(index, addnodes.index):
            index["entries"] = [line for line in index["entries"] if line[2] != anchor]

    def _place_variable(self, mention: nodes.Element) -> None:
        name, block = mention["variable"], mention.parent
        while block is not None and not isinstance(block, EntryBlock):
            block = block.parent
        wanted = make_id(self.env, _BLANK_PAGE, "envvar", name)
        if block is not None and block.get("anchor") and name not in self.page.variables and wanted not in self.taken:
            anchor = self.page.variables[name] = self._give(mention, wanted)
            if not description_of(block)["no-index-entry"]:
                _index_of(block).append(("single", f"{sphinx_words('environment variable')}; {name}", anchor, "", None))

    def _place_module(self, target: nodes.Element) -> None:
        name = target["offers_module"]
        wanted = make_id(self.env, _BLANK_PAGE, "module", name)
        if wanted in self.taken:
            target.parent.remove(target)
            return
        self.page.modules[name] = self._give(target, wanted)
        if target["indexed"]:
            index = addnodes.index(entries=[("pair", f"module; {name}", wanted, "", None)])
            target.parent.insert(target.parent.index(target), index)

    def _place_heading(self, headed: Headed) -> None:
        title = headed["title"]
        made: nodes.Element
        if _may_hold_sections(headed.parent):
            made = nodes.section("", nodes.title(title, title), *headed.children, classes=["configdoc-section"])
        else:  # inside a note, say
            made = nodes.container("", nodes.rubric(title, title), *headed.children, classes=["configdoc-section"])
        made.source, made.line = made[0].source, made[0].line = headed.source, headed.line
        self._give(made, headed["anchor"])
        headed.parent.replace(headed, made)


def _may_hold_sections(parent: nodes.Element) -> bool:
    while isinstance(parent, addnodes.only):
        parent = parent.parent
    return isinstance(parent, nodes.section | nodes.document)


def description_of(block: EntryBlock) -> nodes.Element:
    return cast(nodes.Element, block[1])


def _index_of(block: EntryBlock) -> list[tuple[str, str, str, str, None]]:
    return cast("list[tuple[str, str, str, str, None]]", cast(nodes.Element, block[0])["entries"])


def _ours(app: Sphinx, doctree: nodes.document) -> tuple[list[nodes.Element], list[nodes.Element]]:
    """The page's descriptions and section titles, if an extension is active that must not see them as they are."""
    watching = {"sphinx.ext.viewcode", "sphinx.ext.linkcode", "sphinx.ext.autosectionlabel"} & app.extensions.keys()
    if not watching or app.env.docname not in Store.of(app.env).pages:
        return [], []
    sections = (section for section in doctree.findall(nodes.section) if "configdoc-section" in section["classes"])
    return [*map(description_of, doctree.findall(EntryBlock))], [
        cast(nodes.Element, section[0]) for section in sections
    ]


def _stand_in(app: Sphinx, title: nodes.Element) -> str:
    return f"configdoc {app.env.docname} {title.parent['ids'][0]}"


def hide_from_other_extensions(app: Sphinx, doctree: nodes.document) -> None:
    """viewcode would import the documented module, and autosectionlabel would find our headings repeated."""
    descriptions, titles = _ours(app, doctree)
    for description in descriptions:
        description["domain"] = ""
    for title in titles:
        title.rawsource = _stand_in(app, title)


def reveal(app: Sphinx, doctree: nodes.document) -> None:
    descriptions, titles = _ours(app, doctree)
    for description in descriptions:
        description["domain"] = "py"
    labels = app.env.get_domain("std").data
    for title in titles:
        title.rawsource = title.astext()
        for name in (_stand_in(app, title), f"{app.env.docname}:{_stand_in(app, title)}"):
            for table in ("labels", "anonlabels"):
                labels[table].pop(nodes.fully_normalize_name(name), None)
