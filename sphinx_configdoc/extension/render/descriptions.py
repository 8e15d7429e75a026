"""Prose from source as nodes, in the markup that applies to it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from docutils import nodes

from ...model import Text
from ...problems import Code, Problem
from ...reports import forgiving
from ...reports.inline import Span, spans
from .. import compat
from ..build.reporting import line_of_setting
from ..build.store import Store
from ..nodes import new_holder
from .links import soften
from .rst import flatten_sections, parse_rst

#: Text that reST would read as one plain paragraph, which spares most descriptions the parser.
_PLAIN_RST = re.compile(r"(?:[^\W\d_]\w*[ ,'-](?:[^\W_]|_(?=[^\W_])|[ ,.;!?'\"()/%=+-])*(?:\n|$))+")
#: Without a version, Sphinx would take the first word of the explanation for one.
_UNVERSIONED = re.compile(r"^( *)\.\. deprecated::[ \t]*$", re.MULTILINE)
_SIMPLE_FORMULA = re.compile(r"[\w\s+\-*/^=(),.<>]+")
#: Roles that do more than link or style their text.
_ACTIVE_ROLES = ("download", "raw", "math", "index")


def describe(document: nodes.document, store: Store, text: Text) -> list[nodes.Node]:
    """The nodes of a comment, a docstring or a help text. What is not valid markup is read as plain text."""
    if not text.text:
        return []
    children = _as_markup(document, store, text)
    if children is None:
        children = _blocks(document, forgiving.blocks(text.text), text)
    for child in children:
        assert isinstance(child, nodes.Element)
        mark_as_prose(child)
        if child.source is None:  # gettext extracts only what has a place
            child.source, child.line = text.path, text.line
        soften(child)
    return children


def mark_as_prose(element: nodes.Element) -> None:
    """Mark text as the source's, in which mentions of options become links."""
    element["is_prose"] = True
    # Smart quotes would turn `--flag` and mode="max" into text that cannot be pasted.
    element["support_smartquotes"] = False


def inline(document: nodes.document, line: str, origin: Text) -> list[nodes.Node]:
    """One line of plain text, with its code, addresses and roles."""
    result: list[nodes.Node] = []
    for span in spans(line):
        if span.kind == "text":
            result.append(nodes.Text(span.text))
        elif span.kind == "code":
            result.append(nodes.literal(span.text, span.text))
        elif span.kind == "url":
            result.append(nodes.reference(span.text, span.text, refuri=span.target))
        else:
            result += _role(document, span, origin)
    return result


def _as_markup(document: nodes.document, store: Store, text: Text) -> list[nodes.Node] | None:
    markup = store.project.settings.markup
    if markup == "myst":
        return _as_myst(document, store, text)
    if markup == "rst" or (markup == "auto" and text.is_doc):
        return _as_rst(document, store, text)
    return None


def _as_rst(document: nodes.document, store: Store, text: Text) -> list[nodes.Node] | None:
    if _PLAIN_RST.fullmatch(text.text):
        return [nodes.paragraph(text.text, text.text)]
    mended = _UNVERSIONED.sub(r"\1.. container::\n", text.text)
    children, messages = parse_rst(document, replace(text, text=mended))
    if messages:
        store.page.problems.append(_markup_problem(messages[0], text))
        return None
    for child in children:
        if isinstance(child, nodes.field_list):
            _capitalize_names(child)
    return children


def _markup_problem(message: nodes.system_message, text: Text) -> Problem:
    complaint = message.children[0].astext().split("\n")[0]
    explanation = f"this is not valid reST, so it is shown as plain text: {complaint}"
    return Problem(Code.MARKUP, explanation, text.path, message.get("line") or text.line)


def _capitalize_names(fields: nodes.field_list) -> None:
    """As Sphinx does in an object's description."""
    for name in fields.findall(nodes.field_name):
        label = name.astext()
        name[:] = [nodes.Text(label[:1].upper() + label[1:])]


def _as_myst(document: nodes.document, store: Store, text: Text) -> list[nodes.Node] | None:
    holder = new_holder(document)
    if compat.parse_myst(store.env, text.text, text.line, holder):
        return flatten_sections(holder)
    where = line_of_setting(store, "configdoc_markup")
    store.page.problems.append(Problem(Code.SETTING, 'configdoc_markup = "myst" needs myst-parser', *where))
    return None


def _blocks(document: nodes.document, blocks: Sequence[forgiving.Block], origin: Text) -> list[nodes.Node]:
    return [_block(document, block, origin) for block in blocks]


def _block(document: nodes.document, block: forgiving.Block, origin: Text) -> nodes.Node:
    if isinstance(block, forgiving.Example):
        return nodes.literal_block(block.text, block.text, language="none")
    if isinstance(block, forgiving.Listing):
        items = [nodes.list_item("", *_blocks(document, item, origin)) for item in block.items]
        if block.start is None:
            return nodes.bullet_list("", *items, bullet="-")
        return nodes.enumerated_list("", *items, enumtype="arabic", prefix="", suffix=".", start=block.start)
    if len(block.lines) == 1:
        return nodes.paragraph(block.lines[0], "", *inline(document, block.lines[0], origin))
    lines = [nodes.line(line, "", *inline(document, line, origin)) for line in block.lines]
    return nodes.line_block("", *lines)


def _role(document: nodes.document, span: Span, origin: Text) -> list[nodes.Node]:
    """A role that exists and only links or styles. Any other stays as it was written."""
    if span.target == "math" and _SIMPLE_FORMULA.fullmatch(span.text):
        return [nodes.math(span.text, span.text)]
    as_written: list[nodes.Node] = [nodes.literal(span.raw, span.raw)]
    if span.target in _ACTIVE_ROLES or "\\" in span.text:
        return as_written
    children, messages = parse_rst(document, replace(origin, text=f"\\ :{span.target}:`{span.text}`"))
    if messages or len(children) != 1:
        return as_written
    paragraph = children[0]
    if not isinstance(paragraph, nodes.paragraph) or any(paragraph.findall(nodes.raw)):
        return as_written
    return paragraph.children
