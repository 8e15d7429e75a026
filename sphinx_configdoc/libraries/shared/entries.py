"""Facts that several libraries add to a finished entry in the same way."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from sphinx_configdoc.interpreter import Class, Member, Value, literal
from sphinx_configdoc.loaders.python.describe.choices import member_meanings
from sphinx_configdoc.model.entry import Entry

#: The text that gives a value on the command line, or None if there is none.
Spelling = Callable[[Value], str | None]


def with_facts(entry: Entry, **stated: Any) -> Entry:
    """The entry with these fields of its option."""
    return replace(entry, option=replace(entry.option, **stated))


def with_type(entry: Entry, type_name: str | None) -> Entry:
    """The entry with the type that its library declares, if there is one."""
    if type_name is None:
        return entry
    return replace(with_facts(entry, type=type_name), type_declared=True)


def with_bounds(entry: Entry, bounds: Mapping[str, Value]) -> Entry:
    """The entry with those of the constraints that are known numbers."""
    known = {key: bound for key, bound in bounds.items() if type(bound) in (int, float) and math.isfinite(bound)}
    return with_facts(entry, constraints={**entry.option.constraints, **known})


def with_member_names(entry: Entry, enum: Value, keeps_case: bool) -> Entry:
    """The entry of an option that is given a member of the enum by its name."""
    if not isinstance(enum, Class):
        return entry
    names = [name for name, member in enum.scope.names.items() if isinstance(member, Member)]
    meanings = member_meanings(enum)
    texts = tuple(meanings.get(name, "") for name in names)
    choices = tuple(name if keeps_case else name.lower() for name in names)
    return with_facts(entry, choices=choices, choice_descriptions=texts if any(texts) else ())


def with_valued_flag(entry: Entry, start: str, spell: Spelling) -> Entry:
    """The entry of a flag that takes a value, with the arguments that give its choices, or else its default."""
    values = list(entry.option.choices)
    if entry.option.default and not values:
        values.append(ast.literal_eval(entry.option.default))
    if entry.option.default and entry.option.default.startswith("["):  # the choices are those of its items
        values = [ast.literal_eval(entry.option.default)]
    texts = {}
    for value in values:
        text, value_literal = spell(value), literal(value)
        if text and value_literal:
            texts[value_literal] = start + text
    return replace(entry, flag=start, flag_texts=texts)


def spelled_as(*kinds: type) -> Spelling:
    """The spelling for a flag that reads a value of these types from its usual text."""

    def spell(value: Value) -> str | None:
        return str(value) if type(value) in kinds else None

    return spell
