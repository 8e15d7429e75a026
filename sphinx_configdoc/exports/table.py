"""A target's options as one Markdown table, for a README."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..content import plain_text
from ..content.entry import EntryContent, entry_content
from ..content.file_syntax import spelled
from ..content.phrases import InlineCode, Phrase, join_code
from ..model.entry import Entry, TargetInfo
from ..source.files import one_line
from . import markdown

_TITLES = ("Option", "Variable", "Type", "Default", "Description")
#: The rows that have a column, or are too much for a table. All others follow the description.
_LEFT_OUT = ("default", "variable", "names", "readers", "places", "history", "tags")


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
        markdown.code(entry.shown_name),
        markdown.phrase(join_code(variable.name for variable in option.env if not entry.is_variable)),
        markdown.code(content.type) if content.type else "",
        markdown.phrase(_default(entry, content)),
        " ".join(_description(content)),
    )


def _default(entry: Entry, content: EntryContent) -> Phrase:
    if entry.option.default_text and not entry.option.required:
        return [entry.option.default_text]
    if entry.option.default is not None:
        return spelled(entry, entry.option.default)
    if entry.option.is_partly_hidden and not entry.syntax:
        return [InlineCode(one_line(entry.option.expression or ""))]
    row = next((row for row in content.rows if row.kind == "default"), None)
    if content.value and not entry.branches and not entry.conditional and not entry.option.required:
        return [InlineCode(one_line(content.value)), *([" (as declared)"] if entry.only_declared else [])]
    if row is None:
        return []
    return row.value or [row.label]


def _description(content: EntryContent) -> Iterator[str]:
    if content.deprecation:
        notice = markdown.deprecation(content.deprecation)
        yield notice if notice.rstrip("*").endswith((".", "!", "?")) else f"{notice}."
    for block in plain_text.blocks(content.description):
        yield _flattened(block)
    for row in content.rows:
        if row.kind not in _LEFT_OUT:
            yield markdown.phrase(row.as_phrase()).removesuffix(".") + "."


def _flattened(block: plain_text.Block) -> str:
    """Return a block on one line, as a cell needs it."""
    if isinstance(block, plain_text.Paragraph):
        return " ".join(map(markdown.prose_line, block.lines))
    if isinstance(block, plain_text.Example):
        return markdown.code(block.text)
    return " ".join("• " + " ".join(map(_flattened, item)) for item in block.items)
