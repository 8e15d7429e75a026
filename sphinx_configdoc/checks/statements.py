"""Find where a writer's nodes state a default. Sphinx's own nodes are known by their names."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from docutils import nodes
from docutils.utils import get_source_line

from ..source.pages import FileLine, line_of_option, text_of
from .stale import StatementPart

_LABEL = re.compile(r"\s*Defaults?(?: [vV]alue)?\s*::?\s*")
#: Within a sentence: "The port (default: 80)", "The port. It defaults to 80."
_PHRASE = re.compile(
    r"(?i)(?:^|[(\[]|[.,;:|–—-]\s)\s*(?:(?:the|it|this) )?"
    r"default(?:s\s+to\b:?|(?:\s+value)?(?:\s+is\b:?|\s*[:=])|\s+(?=$|\d))\s*"
)
_OTHER_LABEL = re.compile(r"\s*[A-Z][\w ]{0,20}:(\s|$)")
_FACT = re.compile(r"(Default|Type)\b[\w ]{0,8}:")
_UNKNOWN_ROLE = re.compile(r":[\w:.+-]+:`(.*)`", re.DOTALL)
_CODE = ("literal", "title_reference", "literal_emphasis", "literal_strong")


@dataclass(frozen=True)
class Statement:
    """What follows a label that says "Default"."""

    spans: list[StatementPart]
    where: FileLine
    #: A field or a directive's option is surely about its entry. One of several lines may be about a part of it.
    is_field: bool = False


def place_of(node: nodes.Node) -> FileLine:
    """Return the line at which a node begins."""
    placed = next((inner for inner in node.findall(nodes.Element) if inner.line), node)  # a cell has no line
    source, line = get_source_line(placed)
    if isinstance(node, nodes.title) and "level" not in node and line:  # docutils gives the line that underlines it
        line -= 1
    return FileLine(str(source), line or 1)


def in_entry(blocks: Sequence[nodes.Node], entry: FileLine, label: str = "Default") -> list[Statement]:
    """Return an entry's labelled statements, or else those within its sentences. `label` is Sphinx's word for one."""
    labels = ("default", "default value", label.lower())
    return list(_labelled(blocks, entry, labels)) or list(_in_sentences(blocks))


def as_statement(body: Sequence[nodes.Node], where: FileLine, is_field: bool = False) -> Statement:
    """Return the statement that a cell or a field makes."""
    if body and isinstance(body[0], nodes.paragraph):
        body = body[0].children
    spans = _joined(spans_of(body))
    return Statement(_requoted(spans, where) if is_field else spans, where, is_field)


def rows_of(table: nodes.table) -> list[list[nodes.Node]]:
    """Return the cells of each row, without the rows of a table within it."""
    inner = {id(row) for cell in table.findall(nodes.entry) for row in cell.findall(nodes.row)}
    return [row.children for row in table.findall(nodes.row) if id(row) not in inner]


def _labelled(blocks: Sequence[nodes.Node], entry: FileLine, labels: Sequence[str]) -> Iterator[Statement]:
    """Yield the statements at the top level of an entry's text. Those that stand deeper are about something else."""
    for index, block in enumerate(blocks):
        following = blocks[index + 1 : index + 2]
        match block:
            case nodes.rubric():
                return
            case nodes.paragraph() | nodes.term():
                yield from _in_paragraph(block, following)
            case nodes.field_list() | nodes.definition_list():
                yield from _in_fields(block, entry, labels)
            case nodes.table():
                yield from _in_facts(rows_of(block))
            case nodes.bullet_list() if index == 0 or not _introduces(blocks[index - 1]):
                yield from _in_bullets(block)
            case nodes.line_block():
                for line in block.findall(nodes.line):
                    yield from _in_paragraph(line, [])
            case nodes.block_quote() if index == 0:
                yield from _labelled(block.children, entry, labels)


def _in_facts(rows: list[list[nodes.Node]]) -> Iterator[Statement]:
    """Yield the default from a table of an option's facts, which has two columns or two rows."""
    pairs = [(row[0], row[1]) for row in rows if len(row) == 2]
    if len(rows) == 2 and not re.search("(?i)name|key|option", "".join(cell.astext() for cell in rows[0])):
        pairs = [*zip(*rows, strict=False)] if _LABEL.match(f"{rows[0][-1].astext()}:") else pairs
    for label, value in pairs:
        if _LABEL.fullmatch(f"{label.astext().strip(': ')}:"):
            yield as_statement(value.children, place_of(value))


def _in_sentences(blocks: Sequence[nodes.Node]) -> Iterator[Statement]:
    for block in blocks:
        if isinstance(block, nodes.rubric):
            return
        if not isinstance(block, nodes.paragraph | nodes.term | nodes.entry | nodes.title):
            continue
        spans = _joined(spans_of(block.children))
        path, line = place_of(block)
        for index, span in enumerate(spans):
            for phrase in _PHRASE.finditer(span.text) if span.kind == "text" else ():
                rest = _joined([StatementPart("text", span.text[phrase.end() :]), *spans[index + 1 :]])
                yield Statement(_up_to_the_end(rest), FileLine(path, line + span.text.count("\n", 0, phrase.end())))
            line += span.text.count("\n")


def _up_to_the_end(spans: list[StatementPart]) -> list[StatementPart]:
    """Return the spans up to the end of their sentence, or of the brackets around them."""
    for index, span in enumerate(spans):
        end = re.match(r"(?s)((?:\([^)]*\)|\[[^]]*\]|[^()\[\]])*?)([)\]]|[.;](\s|$))", span.text)
        if end and span.kind == "text":
            return _joined([*spans[:index], StatementPart("text", end[1])])
    return spans


def _introduces(block: nodes.Node) -> bool:
    return block.astext().rstrip().endswith(":")


def _in_bullets(bullets: nodes.bullet_list) -> Iterator[Statement]:
    """Yield the statements of the items that open with "Default". Any other item is about something else."""
    for item in bullets.children:
        if item.children and isinstance(item.children[0], nodes.paragraph) and _LABEL.match(item.astext()):
            yield from _in_paragraph(item.children[0], item.children[1:2])


def _in_fields(fields: nodes.Element, entry: FileLine, labels: Sequence[str]) -> Iterator[Statement]:
    for field in fields.children:
        label = field.children[0].astext().strip(": ") if field.children else ""
        if label.lower() in labels or label == "value":  # the option of `py:data`
            where = place_of(field) if field.line else line_of_option(entry, f"default|{re.escape(label)}")
            yield as_statement(field.children[-1].children, where, is_field=True)


def _requoted(spans: list[StatementPart], where: FileLine) -> list[StatementPart]:
    """Return a word as code if the page has it in quotes. MyST reads options as YAML, which drops them."""
    if len(spans) != 1 or spans[0].kind != "text" or not spans[0].text.isidentifier():
        return spans
    word = spans[0].text
    line = "".join(text_of(where.path).split("\n")[where.line - 1 : where.line])
    return [StatementPart("code", word)] if line.rstrip().endswith((f'"{word}"', f"'{word}'")) else spans


def _in_paragraph(paragraph: nodes.Element, following: Sequence[nodes.Node]) -> Iterator[Statement]:
    if "Default" not in paragraph.astext():
        return
    lines = _lines(spans_of(paragraph.children))
    path, first_line = place_of(paragraph)
    for index, line in enumerate(lines):
        label = _LABEL.match(_opening_text(line))
        if label is None:
            continue
        opening = [StatementPart("text", line[0].text[label.end() :]), *line[1:]]
        value = _continued(opening, lines[index + 1 :])
        if not value and line is lines[-1]:
            value = _code_block(following)
        yield Statement(value, FileLine(path, first_line + index))


def _opening_text(line: list[StatementPart]) -> str:
    return line[0].text if line and line[0].kind == "text" else ""


def _continued(opening: list[StatementPart], later_lines: list[list[StatementPart]]) -> list[StatementPart]:
    """Return a statement with its later lines, up to the next label or the next sentence."""
    spans = _joined(opening)
    for line in later_lines:
        so_far = "".join(span.text for span in spans if span.kind == "text")
        is_finished = bool(spans) and so_far.count("(") == so_far.count(")")
        text = _opening_text(line)
        if _OTHER_LABEL.match(text) or (is_finished and text[:1].isupper()):
            break
        spans = _joined([*spans, StatementPart("text", " "), *line])
    return spans


def _code_block(following: Sequence[nodes.Node]) -> list[StatementPart]:
    """Return the code of a block, with or without a caption."""
    for node in following:
        if isinstance(node, nodes.literal_block) or (isinstance(node, nodes.container) and node.get("literal_block")):
            return [StatementPart("block", code.astext()) for code in node.findall(nodes.literal_block)]
    return []


def spans_of(inlines: Iterable[nodes.Node]) -> Iterator[StatementPart]:
    """Yield the nodes' text, code and links."""
    for node in inlines:
        text = node.astext()
        if isinstance(node, nodes.Text):
            yield StatementPart("text", text)
        elif isinstance(node, nodes.literal_block):
            yield StatementPart("block", text)
        elif isinstance(node, nodes.superscript):
            yield StatementPart("text", f"^{text}")
        elif isinstance(node, nodes.raw):
            if text.startswith("<br"):  # Markdown's hard line break
                yield StatementPart("text", "\n")
        elif isinstance(node, nodes.problematic):
            yield StatementPart("link", _UNKNOWN_ROLE.sub(r"\1", text))
        elif not isinstance(node, nodes.Element) or isinstance(node, nodes.comment | nodes.footnote_reference):
            continue
        elif node.tagname == "pending_xref" or "xref" in node["classes"]:
            yield StatementPart("link", _link_text(node))
        elif node.tagname in _CODE:
            yield StatementPart("code", _code_text(node))
        else:
            yield from spans_of(node.children)


def _link_text(link: nodes.Element) -> str:
    """Return the whole dotted name, where a tilde has shortened it."""
    text = link.astext()
    target: str = link.get("reftarget") or ""
    return target if target.endswith(f".{text}") else text


def _code_text(code: nodes.Element) -> str:
    """Return the text of inline code, in which an emphasised word becomes a `<placeholder>`."""
    parts = []
    for child in code.children:
        is_placeholder = isinstance(child, nodes.emphasis)
        parts.append(f"<{child.astext()}>" if is_placeholder else child.astext())
    return "".join(parts).replace("\n", " ")


def _lines(spans: Iterable[StatementPart]) -> list[list[StatementPart]]:
    lines: list[list[StatementPart]] = [[]]
    for span in spans:
        if span.kind != "text":
            lines[-1].append(span)
            continue
        first, *later = span.text.split("\n")
        lines[-1].append(StatementPart("text", first))
        lines += [[StatementPart("text", text)] for text in later]
    return [_joined(line) for line in lines]


def _joined(spans: Iterable[StatementPart]) -> list[StatementPart]:
    """Return the spans without leading space, and with neighbours of a kind as one: quotes may stand around a link."""
    joined: list[StatementPart] = []
    for span in spans:
        if not joined and span.kind == "text":
            span = StatementPart("text", span.text.lstrip())
        if not span.text:
            continue
        if joined and (joined[-1].kind == "text") == (span.kind == "text"):
            joined[-1] = StatementPart(joined[-1].kind, joined[-1].text + span.text)
        else:
            joined.append(span)
    return joined


def has_prose(blocks: Iterable[nodes.Node]) -> bool:
    """Tell whether an entry says more than its labelled facts."""
    for block in blocks:
        if isinstance(block, nodes.field_list | nodes.Special | nodes.literal_block | nodes.title):
            continue
        if getattr(block, "tagname", "") == "versionmodified":
            continue
        if isinstance(block, nodes.definition_list):
            lines = [f"{item.children[0].astext()}:" for item in block.children]
        else:
            lines = "".join(span.text for span in _spans_by_line(block)).splitlines()
        if any(line.strip() and not _FACT.match(line) for line in lines):
            return True
    return False


def _spans_by_line(block: nodes.Node) -> Iterator[StatementPart]:
    if isinstance(block, nodes.TextElement | nodes.entry):
        yield from spans_of(block.children)
        yield StatementPart("text", "\n")
        return
    for child in block.children:
        yield from _spans_by_line(child)
