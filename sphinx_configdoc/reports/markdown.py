"""A plain reference in Markdown. Text from the source stays text."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence

from ..model import CROSS_CUTTING, Entry, Reading
from ..source.files import one_line
from . import forgiving
from .phrases import InlineCode, Phrase, Phrases, fill, join, shown_value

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
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    fence, padding = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{padding}{' '.join(text.splitlines())}{padding}{fence}"


def code_block(text: str, language: str = "") -> str:
    return f"{_fence(text, 3)}{language}\n{text}\n{_fence(text, 3)}"


def phrase(parts: Phrase) -> str:
    return "".join(code(part.text) if isinstance(part, InlineCode) else escape(part) for part in parts)


def _span(span: forgiving.Span) -> str:
    if span.kind == "url":
        return f"<{span.text}>" if span.text == span.target else f"{escape(span.text)} (<{span.target}>)"
    return escape(span.text) if span.kind == "text" else code(span.text)


def _inline(line: str) -> str:
    return _line_start("".join(map(_span, forgiving.spans(line))))


def _blocks(blocks: Sequence[forgiving.Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, forgiving.Paragraph):
            yield "  \n".join(map(_inline, block.lines))
        elif isinstance(block, forgiving.Example):
            yield code_block(block.text)
        else:
            markers = ["-" if block.start is None else f"{block.start + index}." for index in range(len(block.items))]
            bodies = [
                textwrap.indent("\n\n".join(_blocks(item)), " " * max(4, len(marker) + 1))
                for marker, item in zip(markers, block.items, strict=True)
            ]
            yield "\n".join(marker + body[len(marker) :] for marker, body in zip(markers, bodies, strict=True))


def _entry(entry: Entry, level: int) -> Iterator[str]:
    option, phrases = entry.option, Phrases()
    yield f"{'#' * level} {code(option.name)}"
    value = shown_value(entry)
    if value and len(one_line(value)) <= 100:
        value = one_line(value)
    if value or option.type:
        yield code_block(
            option.name + (f": {option.type}" if option.type else "") + (f" = {value}" if value else ""), "python"
        )
    if option.deprecated is not None:
        yield f"**Deprecated.** {escape(option.deprecated)}".rstrip()
    yield from _blocks(forgiving.blocks(option.description))
    tags = fill("Tags: {tags}", tags=join([InlineCode(tag) for tag in option.tags])) if option.tags else []
    if facts := [fact for fact in (*phrases.facts(entry), phrases.other_names(option.aliases), tags) if fact]:
        yield phrase(join(facts, " · "))


def to_markdown(reading: Reading, private: bool) -> str:
    parts = [f"# {code(reading.target)}", *_blocks(forgiving.blocks(reading.introduction.text))]
    entries = reading.listed(private)
    shared = [entry for entry in entries if entry.option.scope == CROSS_CUTTING]
    rest = [entry for entry in entries if entry.option.scope != CROSS_CUTTING]
    level = 3 if shared else 2
    for title, members in (("Cross-cutting options", shared), ("Component options", rest)):
        if shared and members:
            parts.append(f"## {title}")
        groups: dict[str | None, list[Entry]] = {None: []}
        for entry in members:
            groups.setdefault(entry.option.group, []).append(entry)
        for group, grouped in groups.items():
            parts += [f"{'#' * level} {escape(group)}"] if group else []
            parts += [part for entry in grouped for part in _entry(entry, level + bool(group))]
    return "\n\n".join(parts) + "\n"
