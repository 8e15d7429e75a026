"""Turn drafts into entries: read their comments, and gather the facts of each."""

from __future__ import annotations

import inspect
import re
from collections.abc import Sequence
from dataclasses import replace

from ..evaluate import (
    UNBOUND,
    Concealed,
    External,
    Made,
    Value,
    default_texts,
    explain,
    from_variable,
    guarded,
    missing_variable,
    summarise,
    terms_in,
)
from ..model import Entry, EnvVar, Option, Text
from ..source import prose
from ..source.comments import Note, Spot, read_notes
from ..source.files import SourceFile
from ..source.syntax import last_part
from . import declared, factories, values
from .annotations import Annotation
from .drafts import Context, Draft
from .readers import converted

_SCALAR_TYPES = ("str", "int", "float", "bool")
_TYPE_LINE = re.compile(r": (\w[^\n`]{0,60})\n")


def entries_for(context: Context, drafts: Sequence[Draft], module: str, prefix: str) -> list[Entry]:
    notes = _read_all_notes(context, drafts)
    entries = [_entry(context, draft, notes, module, prefix) for draft in drafts]
    return [entry for entry in entries if entry]


def _read_all_notes(context: Context, drafts: Sequence[Draft]) -> dict[Spot, Note]:
    by_source: dict[SourceFile, dict[Spot, None]] = {}
    for draft in drafts:
        for spot in (draft.spot, *draft.other_spots, *draft.containers):
            by_source.setdefault(spot.source, {})[spot] = None
    notes: dict[Spot, Note] = {}
    for source, spots in by_source.items():
        notes |= read_notes(source, list(spots), context.machine.problems)
    return notes


def _entry(context: Context, draft: Draft, notes: dict[Spot, Note], module: str, prefix: str) -> Entry | None:
    own = [notes.get(spot, Note()) for spot in (draft.spot, *draft.other_spots)]
    around = [notes.get(spot, Note()) for spot in draft.containers]
    marker = prose.Marker()
    for note in (*own, *around):
        marker = marker.over(note.labels.marker)
    meta = {field for note in (*own, *around) for field in note.labels.meta}
    annotation = context.annotation_of(draft)
    declaration = draft.declaration
    text, documented_type = _description(draft, own, annotation)
    if marker.ignore or (draft.doubtful and not text.text):
        return None
    value = context.machine.attempt(lambda: context.machine.state.freeze(_value(draft, annotation)))
    settled = summarise(value)
    variables = _variables(draft, value)
    terms = list(terms_in(value))
    if any(isinstance(term, Concealed) for term in terms):  # computed from a hidden value
        settled = replace(settled, default=None, branches=())
        variables = [replace(variable, values={}, otherwise=None) for variable in variables]
    alias_of = declaration.text_of("alias_of") if declaration else None
    declared_type = (declared.type_of(declaration) if declaration else None) or documented_type
    if declared_type in _SCALAR_TYPES and settled.type in ("list", "tuple", "dict", "set"):
        declared_type = None  # it is the type of the elements
    declared_type = annotation.text or declared_type
    scope = marker.scope or next((note.heading.scope for note in own if note.heading.scope), None)
    heading = next((note.heading.group for note in own if note.heading.group), None)
    is_secret = any(isinstance(term, Made) and last_part(term.maker) in factories.SECRET_TYPES for term in terms)
    is_flagged = bool(declaration and declaration.value_of("hidden") is True)
    option = Option(
        name=prose.printable(draft.name),
        type=declared_type or settled.type,
        expression=values.expression_of(draft),
        default=settled.default,
        required=settled.required and not alias_of,
        hidden="hide-value" in meta or annotation.secret or draft.secret or is_secret or is_flagged,
        description=text.text,
        scope=scope or "component",
        scope_reason="source" if scope else "default",
        group=marker.group or draft.group or declared.section(declaration) or heading,
        env=tuple(variables),
        choices=tuple((declared.choices_of(declaration) if declaration else None) or annotation.choices),
        alias_of=alias_of,
        deprecated=declared.deprecation(declaration, text.text, draft.name),
        tags=tuple(dict.fromkeys(tag for note in own for tag in note.labels.tags)),
        file=draft.spot.source.location.relative,
        line=draft.spot.first,
    )
    is_private = "private" in meta or any(part.startswith("_") for part in draft.name.split("."))
    factory = declaration.factory if declaration else factories.Factory()
    return Entry(
        option=option,
        module=module,
        qualname=prefix + option.name,
        path=str(draft.spot.source.path),
        prose=text,
        private=is_private and "public" not in meta,
        type_declared=bool(declared_type),
        # A default that the declaration leaves to its library is unknown, which is not the same as computed.
        computed=settled.computed and value is not factory.fallback,
        branches=settled.branches,
        conditional=draft.conditional or draft.settled_elsewhere or _is_scratch_name(draft, option.expression),
        kind=draft.kind,
        setter=_around_value(
            factory.setter.format(name=draft.name, value="{value}") if factory.setter else draft.setter
        ),
        flag=factory.flag.format(name=draft.name, value="") if factory.flag else None,
        default_texts=default_texts(value, variables) if variables and settled.default else {},
        read_as=tuple(draft.read_as),
    )


def _is_scratch_name(draft: Draft, expression: str | None) -> bool:
    """In `register(name, default)`, the word "default" tells a reader nothing."""
    return bool(draft.declaration and expression and expression.isidentifier() and expression.islower())


def _around_value(template: str | None) -> tuple[str, str] | None:
    before, mark, after = (template or "").rpartition("{value}")
    return (before, after) if mark else None


def _description(draft: Draft, notes: Sequence[Note], annotation: Annotation) -> tuple[Text, str | None]:
    """The most deliberate of the option's descriptions, and the type with which a NumPy-style one opens."""
    given = (draft.declaration.text_of("description") if draft.declaration else None) or annotation.doc
    if given and given.strip():
        text = inspect.cleandoc(given)
        opening = _TYPE_LINE.match(text)
        lines = text[opening.end() if opening else 0 :].split("\n")
        kind = opening[1].strip() if opening else None
        return Text(prose.tidy(lines), False, str(draft.spot.source.path), draft.spot.first), kind
    comment = next((note.text for note in notes if note.text.text), Text())
    return (draft.documented if draft.documented and not comment.is_doc else comment), None


def _value(draft: Draft, annotation: Annotation) -> Value:
    value = values.value_of(draft)
    member = annotation.only_member
    is_plain = isinstance(member, External) and member.name.startswith("builtins.") and not draft.validated
    is_plain &= not any(isinstance(item, Made) and "Validator" in item.maker for item in annotation.metadata)
    type_name = last_part(member.name) if is_plain else None
    if draft.variables and value is UNBOUND:
        value = missing_variable(draft.variables[0])
    for name in reversed(draft.variables):
        value = from_variable(
            name, lambda text: converted(text, type_name, factories.PYDANTIC_BOOLEANS, True, True), value
        )
    return value


def _variables(draft: Draft, value: Value) -> list[EnvVar]:
    guards = dict.fromkeys((*draft.frame.machine.guards, *(draft.declaration.guards if draft.declaration else ())))
    found = {variable.name: variable for variable in explain(guarded(value, list(guards)))}
    if declaration := draft.declaration:
        for name in (*values.names_in(declaration, "env"), *declaration.variables):
            found.setdefault(name, EnvVar(name=name))
        for name in values.names_in(declaration, "forcing_env"):
            found[name] = replace(found.get(name, EnvVar(name=name)), forces=True)
    return list(found.values())
