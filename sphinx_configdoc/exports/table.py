"""A target's options as one Markdown table, for a README."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..content.phrases import InlineCode, Phrase, Phrases, join_code, shown_value
from ..content.prose import blocks
from ..model.entry import Entry, TargetInfo
from ..source.files import one_line
from . import markdown

_TITLES = ("Option", "Variable", "Type", "Default", "Description")
#: The facts that follow the description. Others have a column, or are too much for a table.
_TOLD = ("choices", "limits", "examples", "flags", "alias")


def to_table(reading: TargetInfo, private: bool) -> str:
    """A row for each option. A column that would be empty is left out."""
    rows = [_cells(entry) for entry in reading.listed(private)]
    columns = [index for index in range(len(_TITLES)) if index == 0 or any(row[index] for row in rows)]
    lines = []
    for row in (_TITLES, ["---"] * len(_TITLES), *rows):
        cells = [" ".join(row[index].splitlines()).replace("|", "\\|") for index in columns]
        lines.append(f"| {' | '.join(cells)} |\n")
    return "".join(lines)


def _cells(entry: Entry) -> Sequence[str]:
    option = entry.option
    return (
        markdown.code(entry.shown_name),
        markdown.phrase(join_code(variable.name for variable in option.env)),
        markdown.code(option.type) if option.type else "",
        markdown.phrase(_default(entry)),
        " ".join(_description(entry)),
    )


def _default(entry: Entry) -> Phrase:
    if entry.option.default is not None:
        return [InlineCode(entry.option.default)]
    if entry.option.is_partly_hidden:
        return [InlineCode(one_line(entry.option.expression or ""))]
    row = next((row for row in Phrases().rows(entry) if row.kind == "default"), None)
    written = shown_value(entry)
    if written and not entry.branches and not entry.conditional and not entry.option.required:
        return [InlineCode(one_line(written))]
    if row is None:
        return []
    return row.value or [row.label]


def _description(entry: Entry) -> Iterator[str]:
    if notice := markdown.deprecation(entry):
        yield notice if notice.rstrip("*").endswith((".", "!", "?")) else f"{notice}."
    for block in blocks.blocks(entry.option.description):
        yield _flattened(block)
    for row in Phrases().rows(entry):
        if row.kind in _TOLD:
            yield markdown.phrase(row.as_phrase()).removesuffix(".") + "."


def _flattened(block: blocks.Block) -> str:
    """A cell holds no blocks."""
    if isinstance(block, blocks.Paragraph):
        return " ".join(map(markdown.prose_line, block.lines))
    if isinstance(block, blocks.Example):
        return markdown.code(block.text)
    return " ".join("• " + " ".join(map(_flattened, item)) for item in block.items)
