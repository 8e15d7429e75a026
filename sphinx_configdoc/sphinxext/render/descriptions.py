"""Prose from source as nodes, in the markup that applies to it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from docutils import nodes
from pygments.lexers import find_lexer_class_by_name
from pygments.util import ClassNotFound
from sphinx.util.nodes import extract_messages

from sphinx_configdoc.content import plain_text
from sphinx_configdoc.content.phrases import Span, spans
from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.model.problems import Code, Problem

from ..links.references import forgive_references
from ..store import Store
from ..store.reporting import line_of_setting
from .markup import parse_myst, parse_rst, simple_paragraph

#: Without a version, Sphinx would take the first word of the explanation for one.
_UNVERSIONED = re.compile(r"^( *)\.\. deprecated::[ \t]*$", re.MULTILINE)
_SIMPLE_FORMULA = re.compile(r"[\w\s+\-*/^=(),.<>]+")
#: Roles that do more than link or style their text.
_ACTIVE_ROLES = ("download", "raw", "math", "index")


def describe(document: nodes.document, store: Store, text: Text) -> list[nodes.Node]:
    """Return the nodes of a comment, a docstring or a help text. What is not valid markup is read as plain text."""
    if not text.text:
        return []
    children = _as_markup(document, store, text)
    is_markup = children is not None
    if children is None:
        children = _blocks(document, plain_text.blocks(text.text), text)
    for child in children:
        assert isinstance(child, nodes.Element)
        mark_as_prose(child)
        if child.source is None:  # gettext extracts only what has a place
            child.source, child.line = text.path, text.line
        if store.catalog:
            _translate(document, store, child, text, is_markup)
        forgive_references(child)
    return children


def _translate(document: nodes.document, store: Store, prose: nodes.Element, origin: Text, is_markup: bool) -> None:
    """Put in the page's translations, read as the original was. Sphinx would read them in the markup of the page."""
    for node, message in list(extract_messages(prose)):
        translation = store.translated(message)
        if translation == message or isinstance(node, nodes.FixedTextElement | nodes.image):
            continue
        line = re.sub(r"\s*::$", ":", translation) if is_markup else translation
        parsed = _as_one_paragraph(document, store, replace(origin, text=line)) if is_markup else None
        node[:] = parsed or inline(document, line, origin)
        node.attributes.update(translatable=False, translated=True)


def _as_one_paragraph(document: nodes.document, store: Store, text: Text) -> list[nodes.Node] | None:
    is_guess = store.project.settings.markup == "auto" and not text.is_doc
    match _as_guessed_rst(document, text) if is_guess else _as_markup(document, store, text):
        case [nodes.paragraph() as paragraph]:
            return list(paragraph.children)
    return None


def mark_as_prose(element: nodes.Element) -> None:
    """Mark text as the source's, in which mentions of options become links."""
    element["is_prose"] = True
    # Smart quotes would turn `--flag` and mode="max" into text that cannot be pasted.
    element["support_smartquotes"] = False


def inline(document: nodes.document, line: str, origin: Text) -> list[nodes.Node]:
    """Return one line of plain text, with its code, addresses and roles."""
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
    if markup == "auto" and plain_text.is_plainly_rst(text.text):
        return _as_guessed_rst(document, text)
    return None


def _parsed(document: nodes.document, text: Text) -> tuple[list[nodes.Node], list[nodes.system_message]]:
    mended = _UNVERSIONED.sub(r"\1.. container::\n", text.text)
    return parse_rst(document, replace(text, text=plain_text.set_apart(mended)))


def _as_guessed_rst(document: nodes.document, text: Text) -> list[nodes.Node] | None:
    """Return the nodes of a text that only looks like reST, or None if it is not. Nothing in it may warn."""
    children, messages = _parsed(document, replace(text, text=plain_text.without_fences(text.text)))
    if messages:
        return None
    for child in children:
        for title in list(child.findall(nodes.title_reference)):  # single backticks are meant as code
            title.parent.replace(title, nodes.literal(title.rawsource, title.astext()))
        for example in child.findall(nodes.literal_block):
            example["force"] = True
            if "language" in example and not _can_highlight(example["language"]):
                example["language"] = "none"
    return children


def _can_highlight(language: str) -> bool:
    try:
        find_lexer_class_by_name(language)
    except ClassNotFound:
        return False
    return True


def _as_rst(document: nodes.document, store: Store, text: Text) -> list[nodes.Node] | None:
    if paragraph := simple_paragraph(text.text):
        return [paragraph]
    children, messages = _parsed(document, text)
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
    """Capitalize the names of fields, as Sphinx does in an object's description."""
    for name in fields.findall(nodes.field_name):
        label = name.astext()
        name[:] = [nodes.Text(label[:1].upper() + label[1:])]


def _as_myst(document: nodes.document, store: Store, text: Text) -> list[nodes.Node] | None:
    children = parse_myst(document, store.env, text)
    if children is not None:
        return children
    where = line_of_setting(store, "configdoc_markup")
    store.page.problems.append(Problem(Code.SETTING, 'configdoc_markup = "myst" needs myst-parser', *where))
    return None


def _blocks(document: nodes.document, blocks: Sequence[plain_text.Block], origin: Text) -> list[nodes.Node]:
    made = [_block(document, block, origin) for block in blocks]
    for node in made:  # gettext extracts only what has a place, also within a list
        node.source, node.line = origin.path, origin.line
    return made


def _block(document: nodes.document, block: plain_text.Block, origin: Text) -> nodes.Node:
    if isinstance(block, plain_text.Example):
        return nodes.literal_block(block.text, block.text, language="none")
    if isinstance(block, plain_text.Listing):
        items = [nodes.list_item("", *_blocks(document, item, origin)) for item in block.items]
        if block.start is None:
            return nodes.bullet_list("", *items, bullet="-")
        return nodes.enumerated_list("", *items, enumtype="arabic", prefix="", suffix=".", start=block.start)
    if isinstance(block, plain_text.Notice) and (notice := _notice(document, block, origin)):
        return notice
    if len(block.lines) == 1:
        return nodes.paragraph(block.lines[0], "", *inline(document, block.lines[0], origin))
    lines = [nodes.line(line, "", *inline(document, line, origin)) for line in block.lines]
    for line_node in lines:  # Sphinx is slow to find a place for a line that has none
        line_node.source, line_node.line = origin.path, origin.line
    return nodes.line_block("", *lines)


def _notice(document: nodes.document, block: plain_text.Notice, origin: Text) -> nodes.Node | None:
    """Return the node that the directive itself makes, filled with plain text."""
    if not block.version and block.directive not in plain_text.ADMONITIONS:
        return None
    said = " ".join(block.said)
    escaped = re.sub(r"[^\w ]|_", r"\\\g<0>", said)
    directive = f".. {block.directive}:: {block.version}\n\n   {escaped}".rstrip()
    children, messages = parse_rst(document, replace(origin, text=directive))
    if messages:
        return None
    if said:
        paragraph = next(children[0].findall(nodes.paragraph))
        label = paragraph.children[:1] if block.version else []
        paragraph[:] = [*label, *inline(document, said, origin)]
    return children[0]


def _role(document: nodes.document, span: Span, origin: Text) -> list[nodes.Node]:
    """Return the nodes of a role that exists and only links or styles. Any other is shown as it was written."""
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
