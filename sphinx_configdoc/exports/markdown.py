"""A plain reference in Markdown. Text from the source stays text."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence

from ..content.phrases import ROW_ORDER, InlineCode, Phrase, Phrases, Row, join_code, shown_value, with_code
from ..content.prose import blocks, inline
from ..model.entry import CROSS_CUTTING, Entry, TargetInfo
from ..source.files import one_line

_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "~": "&#126;", "$": "&#36;", "|": "&#124;"}
_LONGEST_JOINED_VALUE = 100


def escape(text: str) -> str:
    """Escape in a way that CommonMark and Python-Markdown both read."""
    text = re.sub(r"[\\`*\[\]{}#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return re.sub(r"[&<>~$|]", lambda match: _ENTITIES[match[0]], text)


def _line_start(line: str) -> str:
    """Keep a line from opening a list, a rule, a definition or an admonition."""
    line = re.sub(r"^(\d+)([.)])", r"\1\\\2", line.lstrip())
    return re.sub(r"^[-+=:!]", lambda match: f"&#{ord(match[0])};", line)


def _fence(text: str, least: int) -> str:
    """More backticks than the text has in a row."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(least, longest + 1)


def code(text: str) -> str:
    """The text as inline code."""
    fence = _fence(text, 1)
    line = " ".join(text.splitlines())
    if "`" in line:
        return f"{fence} {line} {fence}"
    return f"{fence}{line}{fence}"


def code_block(text: str, language: str = "") -> str:
    """The text as a fenced block."""
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def phrase(parts: Phrase) -> str:
    """A phrase as inline Markdown."""
    text = "".join(code(part.text) if isinstance(part, InlineCode) else escape(part) for part in parts)
    return " ".join(text.splitlines())


def prose_line(line: str) -> str:
    """One line of a description as inline Markdown."""
    return "".join(map(_span, inline.spans(line)))


def deprecation(entry: Entry) -> str | None:
    """The notice that an option is deprecated, if it is."""
    if entry.option.deprecated is None:
        return None
    opening, rest = Phrases().deprecation(entry, entry.option.deprecated)
    return f"**{escape(opening.strip())}** {phrase(with_code(rest.strip()))}".rstrip()


def to_markdown(reading: TargetInfo, private: bool) -> str:
    """A page of the target's options, by scope and then by group."""
    parts = [f"# {code(reading.target)}", *_prose(reading.introduction.text)]
    entries = reading.listed(private)
    shared = [entry for entry in entries if entry.option.scope == CROSS_CUTTING]
    rest = [entry for entry in entries if entry.option.scope != CROSS_CUTTING]
    if not shared:
        parts += _groups(rest, level=2)
    else:
        parts += ["## Cross-cutting options", *_groups(shared, level=3)]
        if rest:
            parts += ["## Component options", *_groups(rest, level=3)]
    return "\n\n".join(parts) + "\n"


def _groups(entries: list[Entry], level: int) -> Iterator[str]:
    groups: dict[str | None, list[Entry]] = {None: []}  # options without a group come first
    for entry in entries:
        groups.setdefault(entry.option.group, []).append(entry)
    for group, members in groups.items():
        entry_level = level
        if group:
            yield _heading(escape(group), level)
            entry_level += 1
        for entry in members:
            yield from _entry(entry, entry_level)


def _heading(title: str, level: int) -> str:
    return f"{'#' * level} {title}"


def _entry(entry: Entry, level: int) -> Iterator[str]:
    option = entry.option
    yield _heading(code(entry.shown_name), level)
    value = shown_value(entry)
    if value or option.type:
        yield code_block(_signature(entry, value), "python")
    if notice := deprecation(entry):
        yield notice
    yield from _prose(option.description)
    if rows := _rows(entry):
        # Another marker than the description's, so that a list at its end does not run on into this one.
        yield "\n".join(map(_row, rows))


def _signature(entry: Entry, value: str | None) -> str:
    signature = entry.shown_name
    if entry.option.type:
        signature += f": {entry.option.type}"
    if value:
        joined = one_line(value)
        shown = joined if len(joined) <= _LONGEST_JOINED_VALUE else value
        signature += f" = {shown}"
    return signature


def _rows(entry: Entry) -> list[Row]:
    option = entry.option
    rows = Phrases().rows(entry)
    if option.aliases:
        rows.append(Phrases().names_row(option.aliases))
    if option.tags:
        rows.append(Row("tags", "Tags:", join_code(option.tags)))
    return sorted(rows, key=lambda row: ROW_ORDER.index(row.kind))


def _row(row: Row) -> str:
    lines = [f"* {row.label} {phrase(row.value)}".rstrip()]
    lines += [f"    * {_line_start(phrase(item))}" for item in row.items]
    return "\n".join(lines)


def _prose(text: str) -> Iterator[str]:
    return map(_block, blocks.blocks(text))


def _block(block: blocks.Block) -> str:
    if isinstance(block, blocks.Paragraph):
        return "  \n".join(map(_line, block.lines))
    if isinstance(block, blocks.Example):
        return code_block(block.text)
    items = []
    for index, item in enumerate(block.items):
        marker = "-" if block.start is None else f"{block.start + index}."
        items.append(_list_item(marker, item))
    return "\n".join(items)


def _list_item(marker: str, blocks: Sequence[blocks.Block]) -> str:
    margin = " " * max(4, len(marker) + 1)
    body = textwrap.indent("\n\n".join(map(_block, blocks)), margin)
    return marker + body[len(marker) :]


def _line(line: str) -> str:
    return _line_start(prose_line(line))


def _span(span: inline.Span) -> str:
    if span.kind == "text":
        return escape(span.text)
    if span.kind != "url":
        return code(span.text)
    if span.text == span.target:
        return f"<{span.target}>"
    return f"{escape(span.text)} (<{span.target}>)"
