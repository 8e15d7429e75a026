"""The values that a type, a collection or a declaring call allows."""

import ast
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sphinx_configdoc.interpreter import Argument, Class, Generic, Member, Value, evaluate, literal
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.comments import prose
from sphinx_configdoc.source.comments.attach import SourceSpan, docstring_text, read_notes
from sphinx_configdoc.source.comments.docstrings import split_docstring
from sphinx_configdoc.source.syntax import docstring_node, dotted, last_part, names_bound

from ..declarations import facts
from ..declarations.declaration import Declaration

_LISTS_CHOICES = re.compile(r"(?i)(?<!n)one_?of|^in_$|^enum$|choice")


def declared_choices(declaration: Declaration) -> list[Any] | None:
    """Return the choices from `choices=`, an enum as the type, or a validator such as `one_of([...])`."""
    if found := choices_in(declaration.value_of(facts.CHOICES)):
        return found
    kind = declaration.value_of(facts.TYPE)
    if isinstance(kind, Class) and (found := choices_in(kind)):
        return found
    for fact in (facts.VALIDATOR, facts.TYPE):
        argument = declaration.facts.get(fact)
        if argument and (listed := _listed_in_call(argument)) is not None:
            return choices_in(listed)
    return None


def _listed_in_call(argument: Argument) -> Value:
    call, frame = argument.node, argument.frame
    if frame is None or not isinstance(call, ast.Call) or not call.args:
        return None
    if not _LISTS_CHOICES.search(last_part(dotted(call.func))):
        return None
    listed = call.args[0] if len(call.args) == 1 else ast.Tuple(call.args, ast.Load())
    return frame.machine.settle(frame.machine.attempt(evaluate, frame, listed))


def choices_in(value: Value) -> list[Any] | None:
    """Return the JSON values that a `Literal`, an enum or a collection allows."""
    items = _items_of(value)
    if items is None:
        return None
    items = [item[0] for item in items] if _is_explained(items) else items
    values = [item.value if isinstance(item, Member) else item for item in items]
    if not all(isinstance(item, str | int | float | None) and literal(item) for item in values):
        return None
    distinct = {repr(item): item for item in values}  # a set would take 1 for True
    return list(distinct.values())


def _items_of(value: Value) -> list[Value] | None:
    if isinstance(value, Generic) and last_part(value.origin) == "Literal":
        return [inner for item in value.args for inner in (item.args if isinstance(item, Generic) else [item])]
    if isinstance(value, Class) and value.is_enum:
        return None if any("Flag" in base for base in value.external_bases) else value.members  # flags combine
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)
    return list(value) if isinstance(value, list | tuple | dict) else None


def _is_explained(items: Sequence[Value]) -> bool:
    """Return whether every item is a pair of a value and its text, which some may lack."""
    return all(type(item) in (tuple, list) and len(item) == 2 and isinstance(item[1], str | None) for item in items)


def member_names(types: Iterable[Value]) -> dict[str, str]:
    """Return the full names of the members of plain enums, by the literal of their values, which they do not equal."""
    members = [item for kind in types for item in _items_of(kind) or () if isinstance(item, Member)]
    plain = [member for member in members if set(member.owner.external_bases) == {"enum.Enum"}]
    return {repr(member.value): f"{member.owner.name}.{member.name}" for member in reversed(plain)}


def with_meanings(sources: Iterable[Value], entry: Entry) -> Entry:
    """Return the entry, with the texts that enums and lists of (value, text) pairs give for its choices."""
    pairs = [pair for source in sources for pair in _meanings_in(source)] if entry.option.choices else []
    meanings = {repr(value): text for value, text in reversed(pairs) if text}
    texts = tuple(meanings.get(repr(choice), "") for choice in entry.option.choices)
    return replace(entry, option=replace(entry.option, choice_descriptions=texts)) if any(texts) else entry


def _meanings_in(source: Value) -> list[tuple[Value, str]]:
    items = _items_of(source) or []
    if _is_explained(items):
        return [(value, prose.printable(" ".join((text or "").split()))) for value, text in items]
    members = [item for item in items if isinstance(item, Member)]
    texts = {owner: member_meanings(owner) for owner in {member.owner for member in members}}
    return [(member.value, texts[member.owner].get(member.name, "")) for member in members]


def member_meanings(enum: Class) -> dict[str, str]:
    """Return the text of each member by name: its comment or docstring, else its line in the docstring of the enum."""
    source, body = enum.frame.source, enum.node.body
    spans = [
        SourceSpan(source, name, item.lineno, item.end_lineno or 0, item.value, docstring_node(after), enum.node.lineno)
        for item, after in zip(body, [*body[1:], None], strict=True)
        if isinstance(item, ast.Assign | ast.AnnAssign)
        for name in names_bound(item)
    ]
    comments = {span.name: note.text.text for span, note in read_notes(source, spans, []).items() if note.text.text}
    return dict(split_docstring(docstring_text(source, docstring_node(body[0])).text)[1]) | comments
