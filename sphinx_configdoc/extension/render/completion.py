"""Finish a page with what only the whole project can tell: lists, other names, repeats and mentions."""

from __future__ import annotations

from collections.abc import Iterator

from docutils import nodes
from sphinx import addnodes

from ..build.store import Store
from ..nodes import EntryBlock, PendingList
from ..object_types import PYTHON_DATA
from .facts import add_main_entry_link, add_other_names
from .lists import expand
from .mention_links import MentionLinker


def complete_page(store: Store, document: nodes.document) -> None:
    """Fill in each list and each entry of a page that is about to be written."""
    for node in list(_unfinished(document)):
        if isinstance(node, PendingList):
            node.replace_self(expand(store, node))
        elif isinstance(node.parent, EntryBlock):
            _complete_entry(store, node.parent)
        else:
            _point_to_entry(store, node)


def _unfinished(element: nodes.Element) -> Iterator[addnodes.desc | PendingList]:
    """Lists and object descriptions. Not looking inside text saves most of a long page's nodes."""
    for child in element.children:
        if isinstance(child, addnodes.desc | PendingList):
            yield child
        if isinstance(child, nodes.Element) and not isinstance(child, nodes.TextElement):
            yield from _unfinished(child)


def _complete_entry(store: Store, block: EntryBlock) -> None:
    links = store.records.links
    entry = store.records.pages[block["docname"]].shown[block["number"]].entry
    MentionLinker(store, entry).link_prose(block.description)
    aliases = {*entry.option.aliases, *links.aliases.get(entry.full_name, ())}
    if aliases:
        add_other_names(block.description, sorted(aliases), entry.module)
    main_entry = links.options.get(entry.full_name)
    if main_entry and main_entry != (block["docname"], block.get("anchor")):
        add_main_entry_link(block.description, main_entry)


def _point_to_entry(store: Store, description: addnodes.desc) -> None:
    """Another directive's description of an option leads on to the option's entry."""
    name = PYTHON_DATA.described_name(description)
    if name and (main_entry := store.records.links.options.get(name)):
        add_main_entry_link(description, main_entry)
