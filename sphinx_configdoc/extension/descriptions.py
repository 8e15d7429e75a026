"""Prose from source as nodes, in the markup that applies to it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from docutils import nodes
from sphinx import addnodes

from ..model import Text
from ..problems import Code, Problem
from ..reports import forgiving
from .rst import flatten_sections, parse_rst
from .store import Store

#: Text that reST would read as one plain paragraph, which spares most descriptions the parser.
_PLAIN_RST = re.compile(r"(?:[^\W\d_]\w*[ ,'-](?:[^\W_]|_(?=[^\W_])|[ ,.;!?'\"()/%=+-])*(?:\n|$))+")
#: Without a version, Sphinx would take the first word of the explanation for one.
_UNVERSIONED = re.compile(r"^( *)\.\. deprecated::[ \t]*$", re.MULTILINE)


def describe(document: nodes.document, store: Store, text: Text) -> list[nodes.Node]:
    if not text.text:
        return []
    markup = store.project.settings.markup
    children = None
    if markup == "myst":
        children = _as_myst(document, store, text)
    elif markup == "rst" or (markup == "auto" and text.is_doc):
        children = _as_rst(document, store, text)
    if children is None:
        children = list(_blocks(document, forgiving.blocks(text.text), text))
    # Smart quotes would turn `--flag` and mode="max" into text that cannot be pasted.
    for child in children:
        assert isinstance(child, nodes.Element)
        # Smart quotes would turn `--flag` and mode="max" into text that cannot be pasted.
        child.attributes.update(is_prose=True, support_smartquotes=False)
        if child.source is None:  # gettext extracts only what has a place
            child.source, child.line = text.path, text.line
        soften(child)
    return children


def soften(node: nodes.Element) -> None:
    """The writer of the page cannot mend a reference in someone's source, so it never warns."""
    for reference in node.findall(addnodes.pending_xref):
        reference["forgiving"] = True
        if reference["reftype"] == "myst":
            reference.attributes.update(reftype="any", refdomain="", reftarget=reference["reftarget"].lstrip("#"))


def _as_rst(document: nodes.document, store: Store, text: Text) -> list[nodes.Node] | None:
    if _PLAIN_RST.fullmatch(text.text):
        return [nodes.paragraph(text.text, text.text)]
    children, messages = parse_rst(document, replace(text, text=_UNVERSIONED.sub(r"\1.. container::\n", text.text)))
    if messages:
        complaint = messages[0].children[0].astext().split("\n")[0]
        message = f"this is not valid reST, so it is shown as plain text: {complaint}"
        store.page.problems.append(Problem(Code.MARKUP, message, text.path, messages[0].get("line") or text.line))
        return None
    field_lists = (child for child in children if isinstance(child, nodes.field_list))
    for field_name in (name for fields in field_lists for name in fields.findall(nodes.field_name)):
        label = field_name.astext()
        field_name[:] = [nodes.Text(label[:1].upper() + label[1:])]  # as Sphinx does in an object's description
    return children


def _as_myst(document: nodes.document, store: Store, text: Text) -> list[nodes.Node] | None:
    try:
        from myst_parser.config.main import MdParserConfig
        from myst_parser.mdit_to_docutils.sphinx_ import SphinxRenderer
        from myst_parser.parsers.mdit import create_md_parser
    except ImportError:
        problem = Problem(Code.SETTING, 'configdoc_markup = "myst" needs myst-parser', subject="configdoc_markup")
        store.page.problems.append(store.located(problem))
        return None
    holder = nodes.Element()
    holder.document = document
    parser = create_md_parser(getattr(store.env, "myst_config", None) or MdParserConfig(), SphinxRenderer)
    renderer: Any = parser.renderer
    renderer.setup_render({**parser.options, "document": document, "current_node": holder}, {})
    renderer.nested_render_text(text.text, text.line - 1)
    return flatten_sections(holder)


def _blocks(document: nodes.document, blocks: Sequence[forgiving.Block], text: Text) -> Iterator[nodes.Node]:
    for block in blocks:
        if isinstance(block, forgiving.Example):
            yield nodes.literal_block(block.text, block.text, language="none")
        elif isinstance(block, forgiving.Listing):
            items = [nodes.list_item("", *_blocks(document, item, text)) for item in block.items]
            if block.start is None:
                yield nodes.bullet_list("", *items, bullet="-")
            else:
                yield nodes.enumerated_list("", *items, enumtype="arabic", prefix="", suffix=".", start=block.start)
        elif len(block.lines) == 1:
            yield nodes.paragraph(block.lines[0], "", *inline(document, block.lines[0], text))
        else:
            yield nodes.line_block("", *(nodes.line(line, "", *inline(document, line, text)) for line in block.lines))


def inline(document: nodes.document, line: str, origin: Text) -> Iterator[nodes.Node]:
    for span in forgiving.spans(line):
        if span.kind == "text":
            yield nodes.Text(span.text)
        elif span.kind == "code":
            yield nodes.literal(span.text, span.text)
        elif span.kind == "url":
            yield nodes.reference(span.text, span.text, refuri=span.target)
        else:
            yield from _role(document, span, origin)


def _role(document: nodes.document, span: forgiving.Span, origin: Text) -> list[nodes.Node]:
    """A role that exists and only links or styles. Any other stays as it was written."""
    if span.target not in ("download", "raw", "math", "index") and "\\" not in span.text:
        children, messages = parse_rst(document, replace(origin, text=f"\\ :{span.target}:`{span.text}`"))
        paragraph = children[0] if len(children) == 1 and not messages else None
        if isinstance(paragraph, nodes.paragraph) and not any(paragraph.findall(nodes.raw)):
            return paragraph.children
    if span.target == "math" and re.fullmatch(r"[\w\s+\-*/^=(),.<>]+", span.text):
        return [nodes.math(span.text, span.text)]
    return [nodes.literal(span.raw, span.raw)]
