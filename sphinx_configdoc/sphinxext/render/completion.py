"""Finish a page with what only the whole project can tell: lists, other names, repeats and mentions."""

from __future__ import annotations

from collections.abc import Iterator

from docutils import nodes
from sphinx import addnodes

from .. import compat
from ..links.mention_links import MentionLinker
from ..nodes import EntryBlock, PendingList
from ..object_types import PYTHON_DATA, ObjectType
from ..store import Store
from .rows import add_main_entry_link, add_other_names


def complete_page(store: Store, document: nodes.document) -> None:
    """Fill in each list and each entry of a page that is about to be written."""
    is_html = compat.output_format(store.env) == "html"
    types = {PYTHON_DATA, *store.records.links.types.values()}
    for node in list(_unfinished(document)):
        if isinstance(node, PendingList):
            listing = node["make"](store)
            node.replace_self(listing)
            if not is_html:
                _ids_to_targets(listing, (nodes.inline, nodes.container))
        elif isinstance(node.parent, EntryBlock):
            _complete_entry(store, node.parent)
            if not is_html:
                _ids_to_targets(node, (nodes.inline,))
        else:
            _point_to_entry(store, node, types)


def _unfinished(element: nodes.Element) -> Iterator[addnodes.desc | PendingList]:
    """Yield the lists and object descriptions. Not looking inside text saves most of a long page's nodes."""
    for child in element.children:
        if isinstance(child, addnodes.desc | PendingList):
            yield child
        if isinstance(child, nodes.Element) and not isinstance(child, nodes.TextElement):
            yield from _unfinished(child)


def _ids_to_targets(part: nodes.Element, kinds: tuple[type[nodes.Element], ...]) -> None:
    """Move ids to target nodes. HTML writes the id of any element; LaTeX and Texinfo only those of targets."""
    for element in list(part.findall(nodes.Element)):
        if isinstance(element, kinds) and element["ids"] and not element["names"]:
            element.insert(0, nodes.target(ids=element["ids"]))
            element["ids"] = []


def _complete_entry(store: Store, block: EntryBlock) -> None:
    links = store.records.links
    shown = store.records.pages[block["docname"]].shown[block["number"]]
    entry = shown.entry
    MentionLinker(store, shown).link_prose(block.description)
    aliases = {*entry.option.aliases, *links.aliases.get(entry.full_name, ())}
    if aliases:
        add_other_names(block.description, entry, sorted(aliases))
    main_entry = links.options.get(entry.full_name)
    if main_entry and main_entry != (block["docname"], block.get("anchor")):
        add_main_entry_link(block.description, main_entry)


def _point_to_entry(store: Store, description: addnodes.desc, types: set[ObjectType]) -> None:
    """Add a link to the option's entry to another directive's description of that option."""
    links = store.records.links
    for object_type in types:
        name = object_type.described_name(description)
        if name is None:
            continue
        full_name = links.objects.get(object_type.key(name), name)
        if main_entry := links.options.get(full_name):
            add_main_entry_link(description, main_entry)
            return
