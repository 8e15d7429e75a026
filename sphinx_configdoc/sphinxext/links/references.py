"""Make links, also of the names that a description mentions. None warns: one that leads nowhere is shown as code."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment

from ..object_types import PYTHON_DATA, VARIABLE, ObjectType
from ..store import Store
from ..store.records import Destination, ShownEntry

IDENTIFIER = re.compile(r"(?<![\w])[^\W\d]\w*(?:[.-]\w+)*")
_NO_LINKS_INSIDE = (nodes.reference, addnodes.pending_xref, nodes.FixedTextElement, nodes.math, nodes.field_name)


def to_option(full_name: str, label: str | None = None, *, as_written: bool = False) -> nodes.Element:
    """Return a link to an option's main entry. Unless `as_written`, it shows the name that this entry has."""
    return _reference(Store.name, "option", full_name, PYTHON_DATA.link_text(label or full_name), as_written=as_written)


def to_object(object_type: ObjectType, name: str) -> nodes.Element:
    """Return a link to an object that any directive may have described."""
    return _reference(object_type.domain, object_type.role, name, object_type.link_text(name))


def to_destination(destination: Destination, content: nodes.Element) -> nodes.Element:
    """Return a link to an anchor of a page."""
    return _reference(Store.name, "place", destination.anchor, content, page=destination.docname)


def to_source(template: str | None, place: str) -> str | None:
    """Return the address that `configdoc_source_url` gives a place such as `shop/app.py:12`."""
    file, _, line = place.rpartition(":")
    return template and template.replace("{path}", quote(file)).replace("{line}", line)


def _reference(domain: str, role: str, target: str, content: nodes.Element, **more: object) -> nodes.Element:
    return addnodes.pending_xref(
        "", content, refdomain=domain, reftype=role, reftarget=target, refexplicit=True, forgiving=True, **more
    )


def forgive_references(node: nodes.Element) -> None:
    """Keep the references inside a node from warning. The page's writer cannot mend someone's source."""
    for reference in node.findall(addnodes.pending_xref):
        reference["forgiving"] = True
        if reference["reftype"] == "myst":
            reference.attributes.update(reftype="any", refdomain="", reftarget=reference["reftarget"].lstrip("#"))


@contextmanager
def in_module(env: BuildEnvironment, module: str | None, owner: str | None = None) -> Iterator[None]:
    """Let short references resolve within the module, and leave `currentmodule` as it was."""
    outer = dict(env.ref_context)
    env.ref_context.update({"py:module": module or None, "py:class": owner or None})
    try:
        yield
    finally:
        env.ref_context.clear()
        env.ref_context.update(outer)


def is_distinctive(word: str) -> bool:
    """Tell whether the word could not be an ordinary one."""
    if "_" in word.strip("_") or "." in word:
        return True
    return word.isupper() and any(character.isdigit() for character in word)


def link_mentions(store: Store, shown: ShownEntry, prose: nodes.Node) -> None:
    """Link the options and variables that an entry's text mentions."""
    if not isinstance(prose, nodes.Element) or isinstance(prose, _NO_LINKS_INSIDE):
        return
    for position, child in reversed(list(enumerate(prose.children))):
        if isinstance(child, nodes.Text):
            if pieces := _split_at_links(store, shown, str(child)):
                prose[position : position + 1] = pieces
        elif isinstance(child, nodes.literal):
            is_name = IDENTIFIER.fullmatch(child.astext()) and "xref" not in child["classes"]
            if is_name and (link := _link(store, shown, child.astext())):
                prose[position] = link
        else:
            link_mentions(store, shown, child)


def _split_at_links(store: Store, shown: ShownEntry, text: str) -> list[nodes.Node]:
    """Return the text in pieces with links between them, or nothing if it gets no link."""
    if "_" not in text and "." not in text[:-1]:
        return []
    pieces: list[nodes.Node] = []
    done = 0
    for match in IDENTIFIER.finditer(text):
        if is_distinctive(match[0]) and _stands_alone(match) and (link := _link(store, shown, match[0])):
            pieces += [nodes.Text(text[done : match.start()]), link]
            done = match.end()
    return [*pieces, nodes.Text(text[done:])] if pieces else []


def _stands_alone(match: re.Match[str]) -> bool:
    """Tell whether the word is no part of a path, a flag or a call."""
    before = match.string[match.start() - 1 : match.start()]
    after = match.string[match.end() : match.end() + 1]
    return before not in ("/", ".", "-") and after not in ("(", "/")


def _link(store: Store, shown: ShownEntry, word: str) -> nodes.Element | None:
    """Return a link if the word names another option, or a variable."""
    if full_name := _option_named(store, shown, word):
        return None if full_name == shown.entry.full_name else to_option(full_name, word, as_written=True)
    for object_type in (shown.object_type, VARIABLE):
        if not object_type.uses_full_names and object_type.is_registered(store.env, word):
            return to_object(object_type, word)
    return None


def _option_named(store: Store, shown: ShownEntry, word: str) -> str | None:
    """Return the nearest option of that name, from the entry's own class outwards."""
    links = store.records.links
    owners = shown.entry.full_name.split(".")[:-1]
    for size in range(len(owners), -1, -1):
        candidate = ".".join([*owners[:size], word])
        if found := candidate if candidate in links.options else links.keyed.get(candidate):
            return found
    return links.objects.get(shown.object_type.key(word))
