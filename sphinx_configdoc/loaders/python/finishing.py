"""Turn drafts into records. This is the last step that runs the interpreter."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...evaluate import Concealed, Made, Value, default_texts, explain, guarded, summarise, terms_in
from ...model import Entry, EnvVar, Option
from ...records import Record
from ...source import prose
from ...source.files import is_literal_text
from . import facts, stated, values
from .annotations import Annotation, annotation_of
from .choices import declared_choices
from .context import Context
from .declarations import Declaration, Factory
from .drafts import Draft
from .meanings import with_declared_meanings
from .remarks import read_remarks

_SCALAR_TYPES = ("str", "int", "float", "bool")
_CONTAINER_TYPES = ("list", "tuple", "dict", "set")


def records_for(context: Context, drafts: Sequence[Draft]) -> list[Record]:
    """One record for each draft."""
    remarks = read_remarks(drafts, context.machine.problems)
    return [
        Record(
            entry=_entry(context, draft),
            remarks=tuple(remarks[spot] for spot in (draft.spot, *draft.other_spots)),
            enclosing=tuple(remarks[spot] for spot in draft.containers),
            documented=draft.documented,
            doubtful=draft.doubtful,
        )
        for draft in drafts
    ]


def _entry(context: Context, draft: Draft) -> Entry:
    annotation = annotation_of(context, draft)
    entry = _as_written(context, draft, annotation)
    entry = _with_value(context, draft, entry)
    if draft.declaration:
        entry = _with_declaration(draft.declaration, entry)
    entry = _with_prose_and_type(draft, annotation, entry)
    if draft.declaration:
        entry = with_declared_meanings(draft.declaration, entry)
        entry = draft.declaration.factory.amend(draft.declaration, entry)
    for amend in draft.amendments:
        entry = amend(entry)
    if _would_mislead(entry.option):
        return replace(entry, computed=True)
    return entry


def _would_mislead(option: Option) -> bool:
    """Whether a literal is written, though the default turned out to be something that has none."""
    if option.default is not None or option.required or option.alias_of or option.expression is None:
        return False
    return is_literal_text(option.expression)


def _as_written(context: Context, draft: Draft, annotation: Annotation) -> Entry:
    option = Option(
        name=prose.printable(draft.name),
        expression=values.expression_of(draft),
        hidden=annotation.secret or draft.secret,
        group=draft.group,
        choices=tuple(annotation.choices),
        file=draft.spot.source.location.relative,
        line=draft.spot.first,
    )
    owner = context.target.inner
    return Entry(
        option=option,
        module=context.target.location.name,
        qualname=f"{owner}.{option.name}" if owner else option.name,
        path=str(draft.spot.source.path),
        conditional=draft.conditional or draft.settled_elsewhere,
        kind=draft.kind,
        setter=_around_value(draft.setter),
        read_as=tuple(draft.read_as),
    )


def _with_value(context: Context, draft: Draft, entry: Entry) -> Entry:
    value = context.machine.attempt(_frozen_value, draft)
    summary = summarise(value)
    variables = _variables(draft, value)
    option = replace(
        entry.option,
        type=summary.type,
        default=summary.default,
        required=summary.required,
        hidden=entry.option.hidden or _holds_secret(context, value),
        env=tuple(variables),
    )
    texts = default_texts(value, variables) if variables and summary.default else {}
    # A default that the declaration leaves to its library is unknown, which is not the same as computed.
    factory = draft.declaration.factory if draft.declaration else Factory()
    is_computed = summary.computed and value is not factory.fallback
    return replace(
        entry,
        option=option,
        computed=is_computed,
        branches=summary.branches,
        from_hidden=summary.default is None and _comes_from_hidden(value),
        default_texts=texts,
    )


def _comes_from_hidden(value: Value) -> bool:
    return any(isinstance(term, Concealed) for term in terms_in(value))


def _holds_secret(context: Context, value: Value) -> bool:
    return any(context.is_secret_type(term.maker) for term in terms_in(value) if isinstance(term, Made))


def _frozen_value(draft: Draft) -> Value:
    value = values.value_of(draft)
    if draft.with_variables:
        value = draft.with_variables(value)
    return draft.frame.machine.state.freeze(value)


def _variables(draft: Draft, value: Value) -> list[EnvVar]:
    declaration = draft.declaration
    guards = list(draft.frame.machine.guards)
    if declaration:
        guards += declaration.guards
    found = {variable.name: variable for variable in explain(guarded(value, list(dict.fromkeys(guards))))}
    if declaration:
        for name in (*declaration.texts_of(facts.ENV), *declaration.variables):
            found.setdefault(name, EnvVar(name=name))
        for name in declaration.texts_of(facts.FORCING_ENV):
            found[name] = replace(found.get(name, EnvVar(name=name)), forces=True)
    return list(found.values())


def _with_declaration(declaration: Declaration, entry: Entry) -> Entry:
    plain = entry.option
    alias_of = declaration.text_of(facts.ALIAS_OF)
    option = replace(
        plain,
        required=plain.required and not alias_of,
        hidden=plain.hidden or declaration.value_of(facts.HIDDEN) is True,
        group=plain.group or stated.section(declaration),
        choices=tuple(declared_choices(declaration) or plain.choices),
        alias_of=alias_of,
        deprecated=stated.deprecation(declaration),
        flags=stated.flags(declaration),
        examples=stated.examples(declaration),
        added=declaration.text_of(facts.ADDED),
    )
    entry = replace(entry, option=option, conditional=entry.conditional or _is_scratch_name(option.expression))
    factory = declaration.factory
    if factory.setter:
        entry = replace(entry, setter=_around_value(factory.setter.format(name=option.name, value="{value}")))
    if factory.flag:
        entry = replace(entry, flag=factory.flag.format(name=option.name, value=""))
    return entry


def _with_prose_and_type(draft: Draft, annotation: Annotation, entry: Entry) -> Entry:
    """A type that the code declares takes the place of the value's own."""
    text, declared_type = stated.description(draft, annotation)
    if draft.declaration:
        declared_type = stated.type_of(draft.declaration) or declared_type
    if declared_type in _SCALAR_TYPES and entry.option.type in _CONTAINER_TYPES:
        declared_type = None  # it is the type of the elements
    declared_type = annotation.text or declared_type
    option = replace(entry.option, type=declared_type or entry.option.type, description=text.text)
    return replace(entry, option=option, prose=text, type_declared=bool(declared_type))


def _is_scratch_name(expression: str | None) -> bool:
    """In `register(name, default)`, the word "default" tells a reader nothing."""
    return bool(expression and expression.isidentifier() and expression.islower())


def _around_value(template: str | None) -> tuple[str, str] | None:
    before, mark, after = (template or "").rpartition("{value}")
    return (before, after) if mark else None
