"""Find the values that a file's `:meta hide-value:` marks ask to hide, whether or not they are options."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..problems import Code, Problem
from .docstrings import split_docstring
from .files import Comment, SourceFile
from .labels import HIDE_VALUE
from .slots import Slot
from .syntax import FunctionNode, docstring_node


@dataclass
class Marks:
    """What the marks of one file point at."""

    slots: list[Slot] = field(default_factory=list)
    #: Marked statements that are no slot, such as a call that declares an option or a bare annotation.
    statements: list[ast.stmt] = field(default_factory=list)
    #: One for each mark that points at nothing.
    problems: list[Problem] = field(default_factory=list)


def find_marks(source: SourceFile, slots: Sequence[Slot]) -> Marks:
    """Follow each mark in a comment or a docstring to what it stands with."""
    marks = Marks()
    if not HIDE_VALUE.search(source.text):
        return marks
    for comment in source.comments.values():
        if HIDE_VALUE.search(comment.text):
            _follow_comment(source, comment, slots, marks)
    for owner, docstring in _marked_docstrings(source.tree):
        marks.slots += _described_by(owner, docstring, slots)
    return marks


def _follow_comment(source: SourceFile, comment: Comment, slots: Sequence[Slot], marks: Marks) -> None:
    line = _line_of_code(source, comment)
    if found := _slots_at(line, slots):
        marks.slots += found
        return
    statement = _innermost_statement(source.tree, line)
    if statement is None:
        message = ":meta hide-value: hides nothing here; put it directly above or beside the value"
        marks.problems.append(Problem(Code.MARKER, message, str(source.path), comment.line))
        return
    marks.statements.append(statement)
    marks.slots += [slot for slot in slots if _is_within(slot, statement) and not _is_keyword(slot)]


def _line_of_code(source: SourceFile, comment: Comment) -> int:
    """The line that a comment stands beside or directly above."""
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
    """The slots that start on the line, or else those that end there, without the ones inside them."""
    found = [slot for slot in slots if slot.start.lineno == line]
    found = found or [slot for slot in slots if slot.value.end_lineno == line]
    inner = {part for slot in found for part in ast.walk(slot.value) if part is not slot.value}
    return [slot for slot in found if slot.value not in inner]


def _innermost_statement(tree: ast.Module, line: int) -> ast.stmt | None:
    found = None
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and line in _own_lines(node):
            found = node
    return found


def _own_lines(statement: ast.stmt) -> range:
    """Its lines with its decorators, but without its body."""
    first = min(part.lineno for part in (statement, *getattr(statement, "decorator_list", ())))
    is_compound = hasattr(statement, "body")
    last = statement.lineno if is_compound else statement.end_lineno
    return range(first, (last or first) + 1)


def _marked_docstrings(tree: ast.Module) -> Iterator[tuple[ast.AST, str]]:
    """Each docstring with a mark, and the definition that it opens or the statement that it follows."""
    for node in ast.walk(tree):
        for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
            if not isinstance(block, list):
                continue
            for owner, statement in zip([node, *block], block, strict=False):
                docstring = docstring_node(statement)
                if docstring and HIDE_VALUE.search(str(docstring.value)):
                    yield owner, inspect.cleandoc(str(docstring.value))


def _described_by(owner: ast.AST, docstring: str, slots: Sequence[Slot]) -> list[Slot]:
    """A mark within one field's description hides that field. Any other hides all that its owner holds."""
    held = [slot for slot in slots if _is_within(slot, owner) and not _is_keyword(slot)]
    if not isinstance(owner, ast.ClassDef | FunctionNode):
        return held
    fields = {name for name, text in split_docstring(docstring)[1].items() if HIDE_VALUE.search(text)}
    if len(fields) < len(HIDE_VALUE.findall(docstring)):
        return held
    return [slot for slot in held if slot.name in fields]


def _is_within(slot: Slot, owner: ast.AST) -> bool:
    if not isinstance(owner, ast.stmt):
        return True
    return owner.lineno <= slot.value.lineno <= (owner.end_lineno or 0)


def _is_keyword(slot: Slot) -> bool:
    return isinstance(slot.start, ast.keyword)
