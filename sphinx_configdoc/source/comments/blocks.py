"""Gather a file's comments into blocks, and tell which line of code each block touches."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from ..files import Comment, SourceFile
from . import headings

#: No sentence ends like this, so the next line carries it on wherever that stands.
_BREAKS_OFF = re.compile(r"(?:,| (?:the|an?|of|and|or|than|that|which))\s*$")


class CommentBlocks:
    """The comments of one file, without its header and its licence."""

    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._continuations = _find_continuations(source)
        self._first_code_line = next((node.lineno for node in source.tree.body if not _is_preamble(node)), 0)

    def up_to(self, end: int) -> Iterator[tuple[list[Comment], int | None]]:
        """Each line of code with the comments that touch it from above; None in its place for detached ones."""
        block: list[Comment] = []
        for line in range(1, end + 1):
            if line in self._source.string_lines or line in self._continuations:
                continue
            comment = self._source.comments.get(line)
            if comment and comment.alone:
                if not headings.is_file_header(comment.text, line):
                    block.append(comment)
                continue
            if self._source.lines[line - 1].strip():
                yield self._without_licence(self._level_with(block, line)), line
            elif detached := self._without_licence(block):
                yield detached, None
            block = []

    def continuing(self, line: int) -> Iterator[Comment]:
        """The comments below `line` that carry on the one beside it."""
        line += 1
        while line in self._continuations:
            yield self._source.comments[line]
            line += 1

    def _level_with(self, block: list[Comment], line: int) -> list[Comment]:
        """Drop the leading comments that are indented further than `line`, as they close the code above."""
        for index, comment in enumerate(block):
            if self._source.indent(comment.line) <= self._source.indent(line):
                return block[index:]
        return []

    def _without_licence(self, block: list[Comment]) -> list[Comment]:
        if block and block[0].line < self._first_code_line and _is_licence(block):
            return [comment for comment in block if comment.is_doc]
        return block


def _find_continuations(source: SourceFile) -> set[int]:
    """Lines of comment that carry on the comment beside the code above them."""
    found: set[int] = set()
    aligned: set[int] = set()
    for line, comment in source.comments.items():
        previous = source.comments.get(line - 1)
        if previous is None or not comment.alone or (previous.alone and previous.line not in found):
            continue
        is_aligned = comment.column == previous.column and (not previous.alone or previous.line in aligned)
        aligned |= {line} if is_aligned else set()
        if is_aligned or _BREAKS_OFF.search(previous.text):
            found.add(line)
    return found


def _is_licence(block: list[Comment]) -> bool:
    if not headings.is_licence([comment.text for comment in block]):
        return False
    if len(block) > 1:
        return True
    # A single line may merely describe an option such as `copyright`.
    text = block[0].text
    has_year = any(character.isdigit() for character in text)
    return has_year or "SPDX" in text or "under" in text


def _is_preamble(node: ast.stmt) -> bool:
    if isinstance(node, ast.ImportFrom):
        return node.module == "__future__"
    return isinstance(node, ast.Expr)
