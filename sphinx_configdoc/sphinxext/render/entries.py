"""Draw an entry as an object of its type, and record it with the page."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from docutils import nodes
from sphinx import addnodes
from sphinx.addnodes import desc_sig_punctuation, desc_sig_space
from sphinx.environment import BuildEnvironment

from sphinx_configdoc.content.copied_lines import python_line, shell_line
from sphinx_configdoc.content.entry import EntryContent, deprecation_once, entry_content
from sphinx_configdoc.content.file_syntax import copied_snippet
from sphinx_configdoc.content.versions import StatedVersion
from sphinx_configdoc.model.entry import Entry

from .. import compat
from ..links.references import forgive_references, in_module
from ..nodes import EntryBlock, SignatureValue
from ..object_types import PYTHON_DATA, ObjectType
from ..store import Store
from ..store.records import ShownEntry
from ..store.reporting import FileLine
from ..words import _
from .descriptions import describe, inline, mark_as_prose
from .rows import code_block, facts_of, folded

_MOST_LINES_UNFOLDED = 8
_LONGEST_UNFOLDED = 599
#: A line such as "Default: 3" or "Scope: the scheduler", which states a fact and does not say what an option is for.
_LABELLED = re.compile(r"[A-Z]\w*(?: \w+)?:(?:\s|$)")
_UNSEEN = (nodes.Invisible, nodes.system_message, nodes.raw, addnodes.index)


@dataclass(kw_only=True)
class Style:
    """How one entry is to be shown."""

    object_type: ObjectType = PYTHON_DATA
    no_index: bool = False
    no_index_entry: bool = False
    no_value: bool = False
    in_contents: bool = False
    is_labelled: bool = False
    #: The writer's text in place of the type and the value. If it is empty, the name stands alone.
    annotation: str | None = None
    #: The writer's text after the description.
    addition: Sequence[nodes.Node] = field(default_factory=list)
    #: The writer's text stands in place of the description.
    replaces: bool = False
    #: The targets that are to lead to the entry.
    labels: Sequence[nodes.target] = ()
    #: The line of the entry's own `configdoc-option`.
    where: FileLine | None = None
    #: As in `ShownEntry`.
    undeclared_in: str | None = None

    @property
    def shows_value(self) -> bool:
        """Tell whether the writer lets the entry tell the option's value."""
        return not self.no_value and self.annotation != ""


@dataclass(frozen=True)
class EntryMaker:
    """Draws the entries of one directive."""

    document: nodes.document
    store: Store
    where: FileLine
    #: Which of the page's references the entries belong to; 0 for one that stands alone.
    reference: int = 0

    def make(self, entry: Entry, style: Style) -> list[nodes.Node]:
        """Return the entry's labels, then the entry. It gets its id later, once the page is read."""
        if style.replaces:
            entry = _described_as(entry, "")
        env, page = self.store.env, self.store.page
        with in_module(env, entry.module, entry.qualname.rpartition(".")[0]):
            description, name = self._description(entry, style)
        block = EntryBlock("", addnodes.index(entries=[]), description, classes=["configdoc-entry"])
        block.attributes.update(
            name=style.object_type.label_of(entry),
            number=len(page.shown),
            docname=env.docname,
            reference=self.reference,
            **_browser_data(entry, style.shows_value),
        )
        where = style.where or self.where
        for node in (block, description, block.signature):
            node.source, node.line = where
        shown = ShownEntry(
            entry=_with_written_description(entry, style.addition),
            object_type=style.object_type,
            name=name,
            where=where,
            alone=not self.reference,
            undeclared_in=style.undeclared_in,
        )
        page.shown.append(shown)
        page.has_option_texts |= bool(style.addition)
        return [*style.labels, *_own_label(entry, style), block]

    def _description(self, entry: Entry, style: Style) -> tuple[addnodes.desc, str]:
        """Return the entry as an object of its type, and that object's name."""
        prose = describe(self.document, self.store, entry.prose)
        stated = _stated_versions([*prose, *style.addition])
        content = entry_content(entry, _, shows_value=style.shows_value, stated=stated)
        if style.annotation is not None:
            content = replace(content, type="", value="")
        if content.deprecation and not any(version.directive.endswith("deprecated") for version in stated):
            prose = self._with_deprecation(prose, entry)
        for part in style.addition:
            if isinstance(part, nodes.Element):
                part["is_written"] = True
        signature, name = style.object_type.new_signature(self.store.env, entry, style.in_contents)
        signature += _after_name(self.store.env, entry, content, style.annotation)
        facts = facts_of(content.rows, entry.module)
        description = style.object_type.new_description()
        description.attributes.update(_flags(style))
        long_value = _long_value(content, entry.syntax)
        description += [signature, addnodes.desc_content("", *prose, *style.addition, *long_value, *facts)]
        return description, name

    def _with_deprecation(self, prose: list[nodes.Node], entry: Entry) -> list[nodes.Node]:
        keeps_description, (opening, rest) = deprecation_once(entry, _)
        label = nodes.inline("", opening, classes=["versionmodified", "deprecated"])
        paragraph = nodes.paragraph("", "", label, *inline(self.document, rest, entry.prose), translatable=False)
        forgive_references(paragraph)
        notice = addnodes.versionmodified("", "", paragraph, type="deprecated", version="")
        mark_as_prose(notice)
        return [*prose, notice] if keeps_description else [notice]


def _own_label(entry: Entry, style: Style) -> list[nodes.target]:
    """Return the label that `:labels:` asks for, unless the writer has given the entry that very one."""
    name = nodes.fully_normalize_name(entry.shown_name.replace("_", "-"))
    if not style.is_labelled or any(name in (label.get("label"), *label["names"]) for label in style.labels):
        return []
    return [nodes.target(label=name, link_title=entry.shown_name)]


def written_nodes(block: EntryBlock) -> list[nodes.Node]:
    """Return the text that the entry's `configdoc-option` gave it."""
    content = block.description[-1]
    return [part for part in content.children if isinstance(part, nodes.Element) and part.get("is_written")]


def _flags(style: Style) -> dict[str, bool]:
    """Return the flags that Sphinx expects on a description, in both their spellings."""
    return {
        "no-index": style.no_index,
        "no-index-entry": style.no_index_entry,
        "no-contents-entry": not style.in_contents,
        "noindex": style.no_index,
        "noindexentry": style.no_index_entry,
        "nocontentsentry": not style.in_contents,
        "no-typesetting": False,
    }


def _browser_data(entry: Entry, shows_value: bool) -> dict[str, object]:
    """Return what the filter and the copy buttons need to know."""
    option = entry.option
    return {
        "scope": option.scope,
        "deprecated": option.deprecated is not None,
        "python": python_line(entry, shows_value),
        "file": copied_snippet(entry, shows_value) or None,
        "path": ".".join([*entry.section, entry.shown_name]) if entry.section else None,
        "shell": shell_line(entry, shows_value),
        # The signature shows the key in its place.
        "declared": option.name if option.key else None,
    }


def _after_name(env: BuildEnvironment, entry: Entry, content: EntryContent, annotation: str | None) -> list[nodes.Node]:
    """Return the rest of the signature: the writer's annotation, or else the declared type and the value."""
    if annotation:
        return [addnodes.desc_annotation(f" {annotation}", "", desc_sig_space(), nodes.Text(annotation))]
    parts: list[nodes.Node] = []
    if content.type and entry.type_declared:
        parts.append(_type_annotation(env, content.type))
    if value := content.value:
        if content.has_long_value:
            value = f"{value[0]}…{value[-1]}" if value[0] + value[-1] in ("[]", "{}", "()") else "…"
        parts.append(SignatureValue(value, SignatureValue.SIGN + value))
    return parts


def _long_value(content: EntryContent, syntax: str | None) -> list[nodes.Node]:
    """Return a block for a value that is too long for the signature, folded if it would fill the screen."""
    if not content.has_long_value:
        return []
    block = code_block(content.value)
    block["language"] = "text" if syntax else "python"
    if content.value.count("\n") < _MOST_LINES_UNFOLDED and len(content.value) <= _LONGEST_UNFOLDED:
        return [block]
    return [folded(block, _("Show the value"))]


def _type_annotation(env: BuildEnvironment, text: str) -> nodes.Element:
    try:
        linked = compat.parse_annotation(text, env)
    except (AttributeError, IndexError, TypeError, ValueError, RecursionError):
        linked = [nodes.Text(text)]  # any expression may be an annotation
    annotation = addnodes.desc_annotation(text, "", desc_sig_punctuation("", ":"), desc_sig_space(), *linked)
    forgive_references(annotation)
    return annotation


def _with_written_description(entry: Entry, parts: Sequence[nodes.Node]) -> Entry:
    """Return the entry with the page's text after its description, so that lists and checks count it."""
    seen = [part for part in parts if not isinstance(part, _UNSEEN)]
    if not seen:
        return entry
    seen.sort(key=lambda part: not _says_what_it_is_for(part))
    paragraphs = [entry.option.description, *map(_plain_text, seen)]
    return _described_as(entry, "\n\n".join(filter(None, paragraphs)))


def _described_as(entry: Entry, text: str) -> Entry:
    return replace(entry, option=replace(entry.option, description=text), prose=replace(entry.prose, text=text))


def _says_what_it_is_for(part: nodes.Node) -> bool:
    return isinstance(part, nodes.paragraph) and not _LABELLED.match(part.astext())


def _plain_text(node: nodes.Node) -> str:
    """Return the text as a comment would have it, whichever markup the page is in."""
    if isinstance(node, _UNSEEN):
        return ""
    if isinstance(node, nodes.Text):
        return node.astext().replace("\n", " ")
    if isinstance(node, nodes.literal):
        return f"``{node.astext()}``"
    separator = "" if isinstance(node, nodes.TextElement | addnodes.pending_xref) else "\n\n"
    return separator.join(map(_plain_text, node.children))


def _stated_versions(text: Sequence[nodes.Node]) -> list[StatedVersion]:
    """Return the version directives that speak of the whole option. One in a list speaks of a value."""
    notices = [part for part in text if isinstance(part, addnodes.versionmodified)]
    return [StatedVersion(notice["type"], notice["version"]) for notice in notices]
