"""A plain reference in Markdown. Text from the source stays text."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence

from ..content import inline, plain_text
from ..content.entry import EntryContent, entry_content
from ..content.page import page_content
from ..content.phrases import InlineCode, Phrase, with_code
from ..content.rows import Row
from ..content.versions import Deprecation
from ..model.entry import TargetInfo

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "~": "&#126;", "$": "&#36;", "|": "&#124;"}


def escape(text: str) -> str:
    """Escape in a way that CommonMark and Python-Markdown both read."""
    text = re.sub(r"[\\`*\[\]{}#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return re.sub(r"[&<>~$|]", lambda match: _ENTITIES[match[0]], text)


def _line_start(line: str) -> str:
    """Keep a line from opening a list, a rule, a definition or an admonition."""
    line = re.sub(r"^(\d+)([.)])", r"\1\\\2", line.lstrip())
    return re.sub(r"^[-+=:!]", lambda match: f"&#{ord(match[0])};", line)


def _fence(text: str, least: int) -> str:
    """Return a run of backticks that is longer than any in the text."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(least, longest + 1)


def code(text: str) -> str:
    """Return the text as inline code."""
    fence = _fence(text, 1)
    line = " ".join(text.splitlines())
    if "`" in line:
        return f"{fence} {line} {fence}"
    return f"{fence}{line}{fence}"


def code_block(text: str, language: str = "") -> str:
    """Return the text as a fenced block."""
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def phrase(parts: Phrase) -> str:
    """Return a phrase as inline Markdown."""
    text = "".join(code(part.text) if isinstance(part, InlineCode) else escape(part) for part in parts)
    return " ".join(text.splitlines())


def prose_line(line: str) -> str:
    """Return one line of a description as inline Markdown."""
    return "".join(map(_span, inline.spans(line)))


def deprecation(notice: Deprecation) -> str:
    """Return a deprecation notice as inline Markdown."""
    return f"**{escape(notice.opening.strip())}** {phrase(with_code(notice.rest.strip()))}".rstrip()


def to_markdown(reading: TargetInfo, private: bool) -> str:
    """Return a page of the target's options, by scope and then by group."""
    parts = [_heading(code(reading.target), 1), *_prose(reading.introduction.text)]
    for section in page_content(reading.listed(private)):
        level = 3 if section.scope else 2
        if section.scope:
            parts.append(_heading(section.title(), 2))
        for group in section.groups:
            if group.title:
                parts.append(_heading(escape(group.title), level))
            for entry in group.entries:
                parts += _entry(entry_content(entry), level + 1 if group.title else level)
    return "\n\n".join(parts) + "\n"


def _heading(title: str, level: int) -> str:
    return f"{'#' * level} {title}"


def _entry(content: EntryContent, level: int) -> Iterator[str]:
    yield _heading(code(content.name), level)
    annotation = f": {content.type}" if content.type else ""
    assignment = f" = {content.value}" if content.value else ""
    if annotation or assignment:
        yield code_block(content.name + annotation + assignment, "python")
    if content.deprecation:
        yield deprecation(content.deprecation)
    yield from _prose(content.description)
    if content.rows:
        # Another marker than the description's, so that a list at its end does not run on into this one.
        yield "\n".join(map(_row, content.rows))


def _row(row: Row) -> str:
    lines = [f"* {row.label} {phrase(row.value)}".rstrip()]
    lines += [f"    * {_line_start(phrase(item))}" for item in row.items]
    return "\n".join(lines)


def _prose(text: str) -> Iterator[str]:
    return map(_block, plain_text.blocks(text))


def _block(block: plain_text.Block) -> str:
    if isinstance(block, plain_text.Paragraph):
        return "  \n".join(_line_start(prose_line(line)) for line in block.lines)
    if isinstance(block, plain_text.Example):
        return code_block(block.text)
    items = []
    for index, item in enumerate(block.items):
        marker = "-" if block.start is None else f"{block.start + index}."
        items.append(_list_item(marker, item))
    return "\n".join(items)


def _list_item(marker: str, blocks: Sequence[plain_text.Block]) -> str:
    margin = " " * max(4, len(marker) + 1)
    body = textwrap.indent("\n\n".join(map(_block, blocks)), margin)
    return marker + body[len(marker) :]


def _span(span: inline.Span) -> str:
    if span.kind == "text":
        return escape(span.text)
    if span.kind != "url":
        return code(span.text)
    if span.text == span.target:
        return f"<{span.target}>"
    return f"{escape(span.text)} (<{span.target}>)"
