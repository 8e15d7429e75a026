"""Find the values that a file marks with `:meta hide-value:` or `:meta show-value:`, options or not."""

import ast
import inspect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..model.problems import Code, Problem
from ..source.comments.docstrings import split_docstring
from ..source.comments.labels import HIDE_VALUE
from ..source.files import Comment, SourceFile
from ..source.slots import Slot
from ..source.syntax import FunctionNode, docstring_node


@dataclass
class Marks:
    """What the marks of one file point at."""

    slots: list[Slot] = field(default_factory=list)
    #: Marked statements that are no slot, such as a call that declares an option or a bare annotation.
    statements: list[ast.stmt] = field(default_factory=list)
    #: One for each mark that points at nothing.
    problems: list[Problem] = field(default_factory=list)


def find_marks(source: SourceFile, slots: Sequence[Slot], mark: re.Pattern[str]) -> Marks:
    """Follow each mark in a comment or a docstring to what it stands with."""
    marks = Marks()
    for comment in source.comments.values():
        if found := mark.search(comment.text):
            _follow_comment(source, comment, slots, marks, found[0])
    for owner, docstring in _marked_docstrings(source.tree, mark):
        marks.slots += _described_by(owner, docstring, slots, mark)
    return marks


def misspelt_marks(source: SourceFile) -> Iterator[Problem]:
    """Yield a warning for each request to hide that Sphinx and other tools would not understand."""
    for found in HIDE_VALUE.finditer(source.text):
        if found[0].strip() != ":meta hide-value:":
            message = f"{found[0].strip()} is taken for :meta hide-value:, and hides the value; write it that way"
            yield Problem(Code.MARKER, message, str(source.path), source.text.count("\n", 0, found.start()) + 1)


def _follow_comment(source: SourceFile, comment: Comment, slots: Sequence[Slot], marks: Marks, written: str) -> None:
    line = line_of_code(source, comment)
    if found := _slots_at(line, slots):
        marks.slots += found
    elif around := [node for node in ast.walk(source.tree) if isinstance(node, ast.stmt) and line in _own_lines(node)]:
        marks.statements.append(around[-1])  # the innermost
        marks.slots += _held_by(around[-1], slots)
    else:
        marks.problems.append(marks_nothing(source, written, comment.line))


def marks_nothing(source: SourceFile, written: str, line: int) -> Problem:
    """Return the warning for a mark that stands with no value."""
    message = f"{written.strip()} marks nothing here; put it directly above or beside the value"
    return Problem(Code.MARKER, message, str(source.path), line)


def line_of_code(source: SourceFile, comment: Comment) -> int:
    """Return the line that a comment stands beside or directly above."""
    line = comment.line
    while (above := source.comments.get(line)) and above.alone and above.column == comment.column:
        line -= 1
    if above and above.column == comment.column:  # it carries on the comment beside that line
        return line
    line = comment.line
    while (below := source.comments.get(line)) and below.alone:
        line += 1
    return line


def _slots_at(line: int, slots: Sequence[Slot]) -> list[Slot]:
    """Return the slots that start on the line, or else those that end there, without the ones inside them."""
    found = [slot for slot in slots if slot.start.lineno == line]
    found = found or [slot for slot in slots if slot.value.end_lineno == line]
    inner = {part for slot in found for part in ast.walk(slot.value) if part is not slot.value}
    return [slot for slot in found if slot.value not in inner]


def _own_lines(statement: ast.stmt) -> range:
    """Return its lines with its decorators, but without its body."""
    first = min(part.lineno for part in (statement, *getattr(statement, "decorator_list", ())))
    last = statement.lineno if hasattr(statement, "body") else statement.end_lineno
    return range(first, (last or first) + 1)


def _marked_docstrings(tree: ast.Module, mark: re.Pattern[str]) -> Iterator[tuple[ast.AST, str]]:
    """Yield each docstring with a mark, and the definition that it opens or the statement that it follows."""
    for node in ast.walk(tree):
        for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
            if not isinstance(block, list):
                continue
            for owner, statement in zip([node, *block], block, strict=False):
                docstring = docstring_node(statement)
                if docstring and mark.search(str(docstring.value)):
                    yield owner, inspect.cleandoc(str(docstring.value))


def _described_by(owner: ast.AST, docstring: str, slots: Sequence[Slot], mark: re.Pattern[str]) -> list[Slot]:
    """Return the one field whose description has the mark, or else all that the owner holds."""
    held = _held_by(owner, slots)
    if not isinstance(owner, ast.ClassDef | FunctionNode):
        return held
    fields = {name for name, text in split_docstring(docstring)[1].items() if mark.search(text)}
    if len(fields) < len(mark.findall(docstring)):
        return held
    return [slot for slot in held if slot.name in fields]


def _held_by(owner: ast.AST, slots: Sequence[Slot]) -> list[Slot]:
    """Return the slots within a statement or a module, but for keywords."""
    if isinstance(owner, ast.stmt):
        slots = [slot for slot in slots if owner.lineno <= slot.value.lineno <= (owner.end_lineno or 0)]
    return [slot for slot in slots if not isinstance(slot.start, ast.keyword)]
