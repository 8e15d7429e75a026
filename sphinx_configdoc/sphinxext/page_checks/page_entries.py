"""Find the hand-written entries of a page, each with the text that is about it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from docutils import nodes
from docutils.utils import Reporter
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.locale import _ as sphinx_words

from sphinx_configdoc.checks.stale import StatementPart
from sphinx_configdoc.checks.statements import Statement, in_entry, place_of
from sphinx_configdoc.source.pages import FileLine, line_of_option

from .. import compat
from ..nodes import EntryBlock

LABEL = "std:label"
VARIABLE = "std:envvar"
FLAG = "std:cmdoption"


@dataclass(frozen=True)
class DocumentedName:
    """A name that a directive documents."""

    #: With its domain, as in `std:setting`.
    object_type: str
    name: str
    where: FileLine


@dataclass
class PageEntry:
    """A stretch of a page, and the names that it is about."""

    subjects: list[DocumentedName]
    blocks: list[nodes.Node] = field(default_factory=list)
    signature: addnodes.desc_signature | None = None

    def statements(self) -> list[Statement]:
        """Return all the places at which it states a default."""
        found = [] if self.signature is None else _in_signature(self.signature)
        return found + in_entry(self.blocks, self.subjects[0].where, str(sphinx_words("Default")))


def _in_signature(signature: addnodes.desc_signature) -> list[Statement]:
    """Return the `:value:` of a Python object, unless autodoc has taken it from the running code."""
    directive = place_of(signature)
    if "docstring of " in directive.path:
        return []
    found = []
    for part in signature.findall(addnodes.desc_annotation):
        before, equals, value = part.astext().partition("=")
        if equals and not before.strip():
            where = line_of_option(directive, "value|annotation")
            found.append(Statement([StatementPart("code", value.strip())], where, is_field=True))
    return found


def page_entries(env: BuildEnvironment, document: nodes.document, object_type: str) -> list[PageEntry]:
    """Return the page's entries of one type. Each name is in at least one passage."""
    found = list(_described(document, object_type))
    markers = _markers(env, document)
    if object_type == LABEL:
        markers |= _labels(document)
    for holder in {_flow_holder(target): None for target in markers}:
        found += _Flow(object_type, markers).read(holder)
    return found


def _described(document: nodes.document, object_type: str) -> Iterator[PageEntry]:
    """Yield the entries of a directive that has a body."""
    for description in document.findall(addnodes.desc):
        kind = f"{description.get('domain')}:{description.get('objtype')}"
        if kind == "std:option":  # the directive's name, and not the type's
            kind = FLAG
        if kind != object_type or isinstance(description.parent, EntryBlock):
            continue
        signatures = [child for child in description.children if isinstance(child, addnodes.desc_signature)]
        subjects = [DocumentedName(kind, _name_in(signature), place_of(signature)) for signature in signatures]
        if subjects:
            yield PageEntry(subjects, list(description.children[-1].children), signatures[0])


def _name_in(signature: addnodes.desc_signature) -> str:
    name: str = signature.get("fullname")
    if not name:
        shown = signature.next_node(addnodes.desc_name) or signature
        name = re.split(r"[\s=]", shown.astext().strip())[0]
    module = signature.get("module")
    return f"{module}.{name}" if module else name


def _markers(env: BuildEnvironment, document: nodes.document) -> dict[nodes.Node, DocumentedName]:
    """Return the targets left by directives without a body, as `add_crossref_type` makes them."""
    targets = {anchor: target for target in document.findall(nodes.target) for anchor in target["ids"]}
    markers: dict[nodes.Node, DocumentedName] = {}
    for (kind, name), (docname, anchor) in compat.STANDARD_OBJECTS.rows(env).items():
        if docname == env.docname and anchor in targets:
            markers[targets[anchor]] = DocumentedName(f"std:{kind}", name, place_of(targets[anchor]))
    return markers


def _labels(document: nodes.document) -> dict[nodes.Node, DocumentedName]:
    """Return the labels for `ref`, with which some pages mark each option's section."""
    targets = (target for target in document.findall(nodes.target) if target["names"] and not target.children)
    internal = (target for target in targets if "refuri" not in target and "refname" not in target)
    return {target: DocumentedName(LABEL, target["names"][0], place_of(target)) for target in internal}


def _flow_holder(target: nodes.Node) -> nodes.Element:
    holder = target.parent
    while isinstance(holder, nodes.section):
        holder = holder.parent
    return holder


def _flow(holder: nodes.Element) -> Iterator[nodes.Node]:
    """Yield titles and blocks in reading order. A marker above a heading is the last node of the section before."""
    for child in holder.children:
        if isinstance(child, nodes.section):
            yield from _flow(child)
        else:
            yield child


class _Flow:
    """Shares out the text that follows markers. Several may be stacked above a row of sections."""

    def __init__(self, object_type: str, markers: Mapping[nodes.Node, DocumentedName]) -> None:
        self._object_type = object_type
        self._markers = markers
        self._entries: list[PageEntry] = []
        #: The markers since the last title or block.
        self._stacked: list[DocumentedName] = []
        #: Those of the last stack that still wait for a title.
        self._waiting: list[DocumentedName] = []
        self._current = PageEntry([])

    def read(self, holder: nodes.Element) -> list[PageEntry]:
        for node in _flow(holder):
            if node in self._markers:
                self._meet_marker(self._markers[node])
            elif isinstance(node, nodes.title):
                self._meet_title(node.astext())
            elif isinstance(node, nodes.system_message):
                self._meet_error(node)
            elif not isinstance(node, nodes.Invisible):
                self._meet_block(node)
        return self._entries

    def _meet_marker(self, marker: DocumentedName) -> None:
        if self._current.blocks:
            self._begin([])
        if marker.object_type == self._object_type:
            self._stacked.append(marker)
            self._entries.append(PageEntry([marker]))

    def _meet_error(self, message: nodes.system_message) -> None:
        """End the current entry, since a directive that could not be read may have begun another."""
        if self._current.blocks and message["level"] >= Reporter.WARNING_LEVEL:
            self._begin([])

    def _meet_title(self, title: str) -> None:
        candidates = self._stacked or self._waiting
        subjects = _named_in(title, candidates)
        if not subjects and self._stacked:
            subjects = [marker for marker in self._stacked if _may_head(title, marker.name)]
        self._waiting = [marker for marker in candidates if marker not in subjects]
        self._begin(subjects)

    def _meet_block(self, block: nodes.Node) -> None:
        if self._stacked:
            self._begin(self._current.subjects + self._stacked)
        if isinstance(block, addnodes.desc | EntryBlock):
            self._begin([])
        self._current.blocks.append(block)

    def _begin(self, subjects: list[DocumentedName]) -> None:
        self._stacked = []
        self._current = PageEntry(subjects)
        if subjects:
            self._entries.append(self._current)


def _named_in(title: str, markers: list[DocumentedName]) -> list[DocumentedName]:
    words = re.findall(r"\w+(?:[.-]\w+)*", title)
    return [marker for marker in markers if marker.name in words]


def _may_head(title: str, name: str) -> bool:
    """Tell whether a title may be the option's: it is in words, or is the option's name or the end of that."""
    words = title.split()
    is_name = len(words) == 1 and ("_" in title or title.isupper())
    return not is_name or name.lower().replace("-", "_").endswith(words[0].lower().replace("-", "_"))
