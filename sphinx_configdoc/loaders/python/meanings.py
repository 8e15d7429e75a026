"""What each choice of an option means."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...evaluate import Class, Generic, Member, Value
from ...model import Entry
from ...source import prose
from ...source.comments import Spot, docstring_text, read_notes
from ...source.docstrings import split_docstring
from ...source.syntax import docstring_node, names_bound
from . import facts
from .choices import is_explained
from .declarations import Declaration


def with_declared_meanings(declaration: Declaration, entry: Entry) -> Entry:
    """The entry, with the texts that the call's `choices` or its type give for its choices."""
    return with_meanings([declaration.value_of(facts.CHOICES), declaration.value_of(facts.TYPE)], entry)


def with_meanings(sources: Iterable[Value], entry: Entry) -> Entry:
    """The entry, with the texts that enums and lists of (value, text) pairs give for its choices."""
    if not entry.option.choices:
        return entry
    meanings: dict[str, str] = {}
    for source in sources:
        for value, text in _meanings_in(source):
            if text:
                meanings.setdefault(repr(value), text)
    texts = tuple(meanings.get(repr(choice), "") for choice in entry.option.choices)
    if not any(texts):
        return entry
    return replace(entry, option=replace(entry.option, choice_descriptions=texts))


def member_meanings(enum: Class) -> dict[str, str]:
    """The text of each member by name: its comment or docstring, else its line in the docstring of the enum."""
    source = enum.frame.source
    texts = dict(split_docstring(docstring_text(source, docstring_node(enum.node.body[0])).text)[1])
    for spot, note in read_notes(source, list(_member_spots(enum)), []).items():
        if note.text.text:
            texts[spot.name] = note.text.text
    return texts


def _meanings_in(source: Value) -> list[tuple[Value, str]]:
    if isinstance(source, Class) and source.is_enum:
        return _of_members(source.members)
    if isinstance(source, Generic):
        return _of_members(source.args)
    if not isinstance(source, list | tuple):
        return []
    if is_explained(source):
        return [(value, prose.printable(" ".join((text or "").split()))) for value, text in source]
    return _of_members(source)


def _of_members(items: Iterable[Value]) -> list[tuple[Value, str]]:
    members = [item for item in items if isinstance(item, Member)]
    texts = {owner: member_meanings(owner) for owner in {member.owner for member in members}}
    return [(member.value, texts[member.owner].get(member.name, "")) for member in members]


def _member_spots(enum: Class) -> Iterator[Spot]:
    body = enum.node.body
    for statement, after in zip(body, [*body[1:], None], strict=True):
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            lines = statement.lineno, statement.end_lineno or statement.lineno
            for name in names_bound(statement):
                yield Spot(enum.frame.source, name, *lines, statement.value, docstring_node(after), enum.node.lineno)
