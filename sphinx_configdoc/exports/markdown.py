"""A target's options in Markdown, as a page or as one table for a README. Text from the source stays text."""

import re
import textwrap
from collections import ChainMap, Counter
from collections.abc import Iterator, MutableMapping, Sequence

from ..content import plain_text
from ..content.entry import Deprecation, EntryContent, Row, entry_content
from ..content.file_syntax import shown_data, snippet, spelled
from ..content.page import page_content
from ..content.phrases import InlineCode, Phrase, Span, join_code, spans, with_code
from ..model.entry import Entry, TargetInfo, Text
from ..source.files import one_line

#: The anchor that each name of an option leads to.
Links = MutableMapping[str, str]
_NO_LINKS: Links = {}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "~": "&#126;", "$": "&#36;"}
_TITLES = ("Option", "Variable", "Type", "Default", "Description")
#: The rows that have a column, or are too much for a table. All others follow the description.
_NOT_IN_A_CELL = ("default", "variable", "names", "readers", "places", "history", "tags")


def _escape(text: str) -> str:
    """Escape in a way that CommonMark and Python-Markdown both read."""
    text = re.sub(r"[\\`*\[\]{}#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
    return re.sub(r"[&<>~$]", lambda match: _ENTITIES[match[0]], text)


def _line_start(line: str) -> str:
    """Keep a line from opening a list, a table, a rule, a definition or an admonition."""
    line = re.sub(r"^(\d+(?=[.)])|(?=\|))", r"\1\\", line.lstrip())
    return re.sub(r"^[-+=:!]", lambda match: f"&#{ord(match[0])};", line)


def _fence(text: str, least: int) -> str:
    """Return a run of backticks that is longer than any in the text."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(least, longest + 1)


def code(text: str) -> str:
    """Return the text as inline code."""
    fence = _fence(text, 1)
    line = " ".join(text.splitlines())
    return f"{fence} {line} {fence}" if "`" in line else f"{fence}{line}{fence}"


def _code_block(text: str, language: str = "") -> str:
    """Return the text as a fenced block."""
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text}\n{fence}"


def phrase(parts: Phrase, links: Links = _NO_LINKS) -> str:
    """Return a phrase as inline Markdown."""
    text = "".join(_linked(part.text, links) if isinstance(part, InlineCode) else _escape(part) for part in parts)
    return " ".join(text.splitlines())


def _prose_line(line: str, links: Links = _NO_LINKS) -> str:
    """Return one line of a description as inline Markdown."""
    return "".join(_span(span, links) for span in spans(line))


def _deprecation(notice: Deprecation, links: Links = _NO_LINKS) -> str:
    """Return a deprecation notice as inline Markdown."""
    opening, rest = notice
    return f"**{_escape(opening.strip())}** {phrase(with_code(rest.strip()), links)}".rstrip()


def to_markdown(reading: TargetInfo, private: bool) -> str:
    """Return a page of the target's options, by scope and then by group."""
    # Each heading with its level, and with the entry or the prose below it.
    outline: list[tuple[int, str, Entry | Text]] = [(1, code(reading.target), reading.introduction)]
    for section in page_content(reading.listed(private)):
        level = 3 if section.scope else 2
        outline += [(2, section.title(), Text())] if section.scope else []
        for group in section.groups:
            if group.title:
                outline.append((level, _escape(group.title), reading.group_prose.get(group.title, Text())))
            outline += [(level + bool(group.title), code(entry.shown_name), entry) for entry in group.entries]
    anchors = _anchors([title for _, title, _ in outline])
    named = [(body, anchor) for (_, _, body), anchor in zip(outline, anchors, strict=True) if isinstance(body, Entry)]
    links = {name: anchor for entry, anchor in named for name in (*entry.option.flags, *entry.names)}
    parts = []
    for (level, title, body), anchor in zip(outline, anchors, strict=True):
        parts += [f'<a id="{anchor}"></a>', f"{'#' * level} {title}"]
        parts += _entry(body, links) if isinstance(body, Entry) else _prose(body.text, links)
    needed = {f'<a id="{anchor}"></a>' for anchor in re.findall(r"\]\(#(option-\d+)\)", "".join(parts))}
    return "\n\n".join(part for part in parts if part in needed or not part.startswith("<a id=")) + "\n"


def _anchors(titles: list[str]) -> list[str]:
    """Return the anchor that both MkDocs and GitHub make of each heading, or else one of our own."""
    on_github = [re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in titles]
    in_mkdocs = [re.sub("-+", "-", anchor.encode("ascii", "ignore").decode()) for anchor in on_github]
    times = Counter(in_mkdocs)  # each numbers a repeated one in its own way
    pairs = enumerate(zip(on_github, in_mkdocs, strict=True))
    return [one if one and one == other and times[one] == 1 else f"option-{number}" for number, (one, other) in pairs]


def _linked(text: str, links: Links) -> str:
    return f"[{code(text)}](#{links[text]})" if links.get(text) else code(text)


def _entry(entry: Entry, links: Links) -> Iterator[str]:
    content = entry_content(entry)
    links = ChainMap(dict.fromkeys(entry.names, ""), links)
    annotation = f": {content.type}" if content.type else ""
    assignment = f" = {content.value}" if content.value else ""
    rows = content.rows
    if entry.syntax:
        rows = [Row("Type:", [InlineCode(content.type)]), *rows] if content.type else rows
        if lines := snippet(entry, shown_data(entry)):
            yield _code_block(lines, entry.syntax)
    elif annotation or assignment:
        yield _code_block(entry.shown_name + annotation + assignment, "python")
    if content.deprecation:
        yield _deprecation(content.deprecation, links)
    yield from _prose(entry.option.description, links)
    if rows:
        # Another marker than the description's, so that a list at its end does not run on into this one.
        yield "\n".join(_row(row, links if row.kind in ("alias", "names") else _NO_LINKS) for row in rows)


def _row(row: Row, links: Links) -> str:
    lines = [f"* {row.label} {phrase(row.value, links)}".rstrip()]
    lines += [f"    * {_line_start(phrase(item))}" for item in row.items]
    return "\n".join(lines)


def _prose(text: str, links: Links) -> Iterator[str]:
    return (_block(block, links) for block in plain_text.blocks(text))


def _block(block: plain_text.Block, links: Links) -> str:
    if isinstance(block, plain_text.Paragraph):
        return "  \n".join(_line_start(_prose_line(line, links)) for line in block.lines)
    if isinstance(block, plain_text.Example):
        return _code_block(block.text)
    items = []
    for index, item in enumerate(block.items):
        marker = "-" if block.start is None else f"{block.start + index}."
        margin = " " * max(4, len(marker) + 1)
        body = textwrap.indent("\n\n".join(_block(inner, links) for inner in item), margin)
        items.append(marker + body[len(marker) :])
    return "\n".join(items)


def _span(span: Span, links: Links) -> str:
    if span.kind == "text":
        return _escape(span.text)
    if span.kind != "url":
        return _linked(span.text, links)
    if span.text == span.target:
        return f"<{span.target}>"
    return f"{_escape(span.text)} (<{span.target}>)"


def to_table(reading: TargetInfo, private: bool) -> str:
    """Return a row for each option. A column that would be empty is left out."""
    rows = [_cells(entry) for entry in reading.listed(private)]
    columns = [index for index in range(len(_TITLES)) if index == 0 or any(row[index] for row in rows)]
    lines = []
    for row in (_TITLES, ["---"] * len(_TITLES), *rows):
        cells = [" ".join(row[index].splitlines()).replace("|", "\\|") for index in columns]
        lines.append(f"| {' | '.join(cells)} |\n")
    return "".join(lines)


def _cells(entry: Entry) -> Sequence[str]:
    option = entry.option
    content = entry_content(entry)
    return (
        code(entry.shown_name),
        phrase(join_code(variable.name for variable in option.env if not entry.is_variable)),
        code(content.type) if content.type else "",
        phrase(_default_cell(entry, content)),
        " ".join(_description_cell(entry, content)),
    )


def _default_cell(entry: Entry, content: EntryContent) -> Phrase:
    if entry.option.default_text and not entry.option.required:
        return [entry.option.default_text]
    if entry.option.default is not None:
        return spelled(entry, entry.option.default)
    if entry.option.is_partly_hidden and not entry.syntax:
        return [InlineCode(one_line(entry.option.expression or ""))]
    if content.value and not entry.branches and not entry.conditional and not entry.option.required:
        return [InlineCode(one_line(content.value)), *([" (as declared)"] if entry.only_declared else [])]
    return next((row.value or [row.label] for row in content.rows if row.kind == "default"), [])


def _description_cell(entry: Entry, content: EntryContent) -> Iterator[str]:
    if content.deprecation:
        notice = _deprecation(content.deprecation)
        yield notice if notice.rstrip("*").endswith((".", "!", "?")) else f"{notice}."
    yield from map(_flattened, plain_text.blocks(entry.option.description))
    for row in content.rows:
        if row.kind not in _NOT_IN_A_CELL:
            yield phrase(row.as_phrase()).removesuffix(".") + "."


def _flattened(block: plain_text.Block) -> str:
    """Return a block on one line, as a cell needs it."""
    if isinstance(block, plain_text.Paragraph):
        return " ".join(map(_prose_line, block.lines))
    if isinstance(block, plain_text.Example):
        return code(block.text)
    return " ".join("• " + " ".join(map(_flattened, item)) for item in block.items)
