"""Draw an entry as an object of its type, and record it with the page.

Its rows become nodes only in `complete_page`. They depend on other pages, and Sphinx walks each node of a page dozens
of times while reading.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pprint import pformat
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.addnodes import desc_sig_punctuation, desc_sig_space
from sphinx.environment import BuildEnvironment
from sphinx.locale import _ as sphinx_words

from sphinx_configdoc.content.copied_lines import python_line, shell_line
from sphinx_configdoc.content.entry import (
    LONGEST_IN_LINE,
    EntryContent,
    Row,
    deprecation_once,
    entry_content,
    with_aliases,
)
from sphinx_configdoc.content.file_syntax import copied_snippet
from sphinx_configdoc.content.phrases import InlineCode, Phrase, as_text
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.literals import value_of
from sphinx_configdoc.source.pages import FileLine

from .. import compat
from ..links.references import forgive_references, in_module, link_mentions, to_destination, to_source
from ..nodes import EntryBlock, FactRow, Facts, Folded, PendingList, SignatureValue, find_blocks
from ..object_types import PYTHON_DATA, ObjectType
from ..store import Store
from ..store.records import Destination, ShownEntry
from ..words import _
from .prose import Prose, mark_as_prose, paragraph, phrase_nodes, separated

_MOST_LINES_UNFOLDED = 8
_LONGEST_UNFOLDED = 599
_MOST_EVENTS_UNFOLDED = 3
#: A line such as "Default: 3" or "Scope: the scheduler", which states a fact and does not say what an option is for.
_LABELLED = re.compile(r"[A-Z]\w*(?: \w+)?:(?:\s|$)")
_UNSEEN = (nodes.Invisible, nodes.system_message, nodes.raw, addnodes.index)


@dataclass
class Style:
    """How an entry is to be shown."""

    object_type: ObjectType
    #: Those of its `configdoc-option`, over those of the `configdoc` around that.
    options: Mapping[str, Any]
    where: FileLine
    #: Which of the page's references it belongs to; 0 if it stands alone.
    reference: int = 0
    #: The writer's text, and the targets that are to lead to the entry.
    addition: Sequence[nodes.Node] = ()
    labels: Sequence[nodes.target] = ()
    #: As in `ShownEntry`.
    undeclared_in: str | None = None

    @property
    def shows_value(self) -> bool:
        """Tell whether the writer lets the entry tell the option's value."""
        return "no-value" not in self.options and self.options.get("annotation") != ""

    @property
    def flags(self) -> dict[str, bool]:
        """Return the flags that Sphinx expects on a description, in both their spellings."""
        flags = {
            "no-index": "no-index" in self.options or "noindex" in self.options,
            "no-index-entry": "no-index-entry" in self.options,
            "no-contents-entry": "contents-entries" not in self.options,
        }
        return {**flags, **{name.replace("-", ""): flag for name, flag in flags.items()}, "no-typesetting": False}


def make_entry(document: nodes.document, entry: Entry, style: Style) -> list[nodes.Node]:
    """Return the entry's labels, then the entry. It gets its id later, once the page is read."""
    if "replace" in style.options:
        entry = _described_as(entry, "")
    store = Store.of(document.settings.env)
    env, page, kind = store.env, store.page, style.object_type
    with in_module(env, entry.module, entry.qualname.rpartition(".")[0]):
        body, content = _body(document, entry, style)
        signature, name = kind.new_signature(env, entry, "contents-entries" in style.options)
        signature += _after_name(env, entry, content, style.options.get("annotation")) + _source_link(store, entry)
    description = addnodes.desc("", signature, body, classes=[kind.domain, kind.name])
    description.attributes.update(style.flags, domain=kind.domain, objtype=kind.name, desctype=kind.name)
    block = EntryBlock("", addnodes.index(entries=[]), description, classes=["configdoc-entry"])
    block.attributes.update(_browser_data(entry, style), rows=content.rows, variables=_variables(entry, content.rows))
    block.attributes.update(name=kind.label_of(entry), docname=env.docname, number=len(page.shown))
    for node in (block, description, signature):
        node.source, node.line = style.where
    shown = ShownEntry(
        entry=_with_written_description(entry, style.addition),
        object_type=kind,
        name=name,
        where=style.where,
        destination=Destination(env.docname, ""),
        alone=not style.reference,
        undeclared_in=style.undeclared_in,
    )
    page.shown.append(shown)
    page.has_option_texts |= bool(style.addition)
    return [*style.labels, *_own_label(entry, style), block]


def _body(document: nodes.document, entry: Entry, style: Style) -> tuple[addnodes.desc_content, EntryContent]:
    """Return the source's text, the writer's and any long value, and what else the entry says."""
    prose = Prose(document, entry.prose).describe()
    # Only these speak of the whole option. One in a list speaks of a value.
    notices = [part for part in (*prose, *style.addition) if isinstance(part, addnodes.versionmodified)]
    stated = [(notice["type"], notice["version"]) for notice in notices]
    content = entry_content(entry, _, shows_value=style.shows_value, stated=stated)
    if "annotation" in style.options:
        content = content._replace(type="", value="")
    if content.deprecation and not any(directive.endswith("deprecated") for directive, _version in stated):
        prose = _with_deprecation(document, prose, entry)
    for part in style.addition:
        if isinstance(part, nodes.Element):
            part["is_written"] = True
    return addnodes.desc_content("", *prose, *style.addition, *_long_value(content, entry.syntax)), content


def _with_deprecation(document: nodes.document, prose: list[nodes.Node], entry: Entry) -> list[nodes.Node]:
    keeps_description, (opening, rest) = deprecation_once(entry, _)
    label = nodes.inline("", opening, classes=["versionmodified", "deprecated"])
    words = paragraph([label, *Prose(document, entry.prose).inline(rest)])
    notice = addnodes.versionmodified("", "", words, type="deprecated", version="")
    mark_as_prose(notice)
    return [*prose, notice] if keeps_description else [notice]


def _own_label(entry: Entry, style: Style) -> list[nodes.target]:
    """Return the label that `:labels:` asks for, unless the writer has given the entry that very one."""
    name = nodes.fully_normalize_name(entry.shown_name.replace("_", "-"))
    if "labels" not in style.options or any(name in (label.get("label"), *label["names"]) for label in style.labels):
        return []
    return [nodes.target(label=name, link_title=entry.shown_name)]


def _variables(entry: Entry, rows: list[Row]) -> dict[str, str]:
    """Return the variables that the entry explains, each with the text of its row."""
    if entry.is_variable or entry.option.alias_of:
        return {}
    texts = (as_text(row.as_phrase()) for row in rows if row.kind == "variable")
    return {variable.name: text for variable, text in zip(entry.option.env, texts, strict=True)}


def _browser_data(entry: Entry, style: Style) -> dict[str, object]:
    """Return what the filter and the copy buttons need to know."""
    option = entry.option
    return {
        "reference": style.reference,
        "scope": option.scope,
        "deprecated": option.deprecated is not None,
        "python": python_line(entry, style.shows_value),
        "file": copied_snippet(entry, style.shows_value),
        "path": ".".join([*entry.section, entry.shown_name]) if entry.section else None,
        "shell": shell_line(entry, style.shows_value),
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


def _source_link(store: Store, entry: Entry) -> list[nodes.Node]:
    """Return the link that `linkcode_resolve` gives, or else the one from `configdoc_source_url`."""
    if not entry.option.file:  # a page or a dump declares it
        return []
    url = None
    if resolver := getattr(store.env.config, "linkcode_resolve", None):
        # Resolvers usually inspect an imported object, which fails for plain data.
        with suppress(AttributeError, ImportError, OSError, TypeError):
            url = resolver("py", {"module": entry.module, "fullname": entry.qualname})
    if not (url := url or to_source(store.build.settings.source_url, entry.place)):
        return []
    label = nodes.inline("", str(sphinx_words("[source]")), classes=["viewcode-link"])
    return [addnodes.only("", nodes.reference("", "", label, internal=False, refuri=url), expr="html")]


def _long_value(content: EntryContent, syntax: str | None) -> list[nodes.Node]:
    """Return a block for a value that is too long for the signature, folded if it would fill the screen."""
    if not content.has_long_value:
        return []
    block = _code_block(content.value, "text" if syntax else "python")
    is_small = content.value.count("\n") < _MOST_LINES_UNFOLDED and len(content.value) <= _LONGEST_UNFOLDED
    return [block if is_small else _folded(block, _("Show the value"))]


def _code_block(value: str, language: str = "python") -> nodes.Element:
    """Return a value as a highlighted block. A collection that is too long for one line gets a line for each item."""
    if "\n" not in value and isinstance(items := value_of(value), list | tuple | dict) and repr(items) == value:
        value = pformat(items, sort_dicts=False)
    return nodes.literal_block(value, value, language=language, force=True, generated=True)


def _folded(content: nodes.Element, label: str) -> nodes.Element:
    return Folded("", content, label=label, classes=["configdoc-folded"])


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
    # A paragraph that tells what the option is for comes first.
    seen.sort(key=lambda part: not isinstance(part, nodes.paragraph) or bool(_LABELLED.match(part.astext())))
    paragraphs = [entry.option.description, *map(_plain_text, seen)]
    return _described_as(entry, "\n\n".join(filter(None, paragraphs)))


def _described_as(entry: Entry, text: str) -> Entry:
    return replace(entry, option=replace(entry.option, description=text), prose=replace(entry.prose, text=text))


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


def complete_page(store: Store, document: nodes.document) -> None:
    """Add what only the whole project can tell to a page that is about to be written: lists, rows and links."""
    types = {PYTHON_DATA, *(shown.object_type for shown in store.records.links.options.values())}
    for node in list(find_blocks(document, addnodes.desc | PendingList)):
        if isinstance(node, PendingList):
            node.replace_self(_with_targets(store, node["make"](store)))
        elif isinstance(node.parent, EntryBlock):
            if "rows" in node.parent:  # an extension may have a page resolved twice
                _complete_entry(store, node.parent)
        elif main := _main_entry_of(store, node, types):
            _add_facts(node, [_link_to_main(main)])


def _with_targets(store: Store, listing: nodes.Element) -> nodes.Element:
    """Move ids to target nodes if need be. HTML writes the id of any element; LaTeX and Texinfo those of targets."""
    if compat.builder(store.env).format != "html":
        for element in [element for element in listing.findall(nodes.Element) if element["ids"]]:
            element.insert(0, nodes.target(ids=element["ids"]))
            element["ids"] = []
    return listing


def _complete_entry(store: Store, block: EntryBlock) -> None:
    links = store.records.links
    shown = store.records.pages[block["docname"]].shown[block["number"]]
    entry = shown.entry
    for part in block.parts:
        if part.get("is_prose"):  # the writer's own text stays as it is
            link_mentions(store, shown, part)
    rows = with_aliases(block.attributes.pop("rows"), entry, links.aliases.get(entry.full_name, ()), _)
    parts = [part for row in rows for part in _row_parts(row, entry.module, store.build.settings.source_url)]
    main = links.options.get(entry.full_name)
    if main and main.destination != shown.destination:
        parts.append(_link_to_main(main))
    _add_facts(block.description, parts)


def _main_entry_of(store: Store, description: addnodes.desc, types: set[ObjectType]) -> ShownEntry | None:
    """Return the entry of the option that another directive describes, if it is one."""
    links = store.records.links
    for object_type in types:
        name = object_type.described_name(description)
        if name and (main := links.options.get(links.objects.get(object_type.key(name), name))):
            return main
    return None


def _link_to_main(main: ShownEntry) -> FactRow:
    return _labelled("", [to_destination(main.destination, nodes.inline("", _("See the main entry")))])


def _add_facts(description: addnodes.desc, parts: Sequence[nodes.Element]) -> None:
    if parts and isinstance(content := description[-1], nodes.Element):
        content += Facts("", *parts, classes=["configdoc-facts"])


def _row_parts(row: Row, module: str, source_url: str | None) -> list[nodes.Element]:
    """Return the row, and after it any list or block that belongs to it."""
    match row:
        case Row(kind="default", value=[InlineCode(text=default)]) if len(default) > LONGEST_IN_LINE:
            return [_labelled(row.label, []), _folded(_code_block(default), _("Show the default"))]
        case Row(kind="history", items=[first, *later]) if len(row.items) > _MOST_EVENTS_UNFOLDED:
            label = _("Show {count} later changes").format(count=len(later))
            return [_labelled(row.label, phrase_nodes(first)), _folded(_list(later), label)]
        case Row(kind="tags"):
            tags = [part.text for part in row.value if isinstance(part, InlineCode)]
            badges = [nodes.inline(tag, tag, classes=["configdoc-tag"]) for tag in tags]
            return [_labelled(row.label, separated(badges, " "))]
    labelled = _labelled(row.label, phrase_nodes(row.value, module, source_url))
    return [labelled, _list(row.items)] if row.items else [labelled]


def _labelled(label: str, value: Sequence[nodes.Node]) -> FactRow:
    return FactRow("", "", nodes.Text(f"{label} " if label else ""), *value, translatable=False)


def _list(items: Sequence[Phrase]) -> nodes.Element:
    return nodes.bullet_list("", *(nodes.list_item("", paragraph(phrase_nodes(item))) for item in items), bullet="-")
