"""Take secrets out of what earlier releases stored: dumps to compare with, and the former defaults of a history."""

import ast
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from ..model.entry import Config, Entry, Option, TargetInfo
from ..model.option import MASK
from ..model.settings import Settings
from ..source.files import parse_expression
from ..source.slots import slots_inside
from ..source.syntax import last_part
from .expressions import text_of
from .redact import hide, redacted
from .texts import Secrets

_Dump = TypeVar("_Dump", bound=Config)


def redacted_dump(dump: _Dump, today: Iterable[Entry], settings: Settings) -> _Dump:
    """Return a stored dump without what looks secret in it, and without what its options hide today."""
    entries = redacted_past(entries_of(dump), today, settings)
    return replace(dump, options=tuple(entry.option for entry in entries))


def entries_of(dump: Config) -> list[Entry]:
    """Return the options of a dump as entries, under the full names that they have in its target."""
    module, _, owner = dump.target.partition(":")
    prefix = f"{owner}." if owner else ""
    return [Entry(option=option, module=module, qualname=prefix + option.name, path="") for option in dump.options]


def redacted_past(past: Iterable[Entry], today: Iterable[Entry], settings: Settings) -> list[Entry]:
    """Return stored entries without what looks secret in them, and without what their options hide today."""
    now = {entry.option.name: entry for entry in today}
    entries = [_like(entry, now.get(entry.option.name), settings) for entry in past]
    return without_derived(_redacted(entries, settings))


def _redacted(entries: Iterable[Entry], settings: Settings) -> tuple[Entry, ...]:
    return redacted(TargetInfo(target="", module="", path="", entries=tuple(entries)), settings, Secrets()).entries


def _like(entry: Entry, today: Entry | None, settings: Settings) -> Entry:
    """Return a stored entry that is marked as hidden or as shown wherever its option is today."""
    if today is None:
        return entry
    if today.from_hidden:
        return _without_default(entry)
    if not today.option.hidden:
        return replace(entry, shown=today.shown)
    (alone,) = _redacted([entry], settings)
    if today.option.is_partly_hidden and _masked_keys(today.option) <= _masked_keys(alone.option):
        return entry
    return replace(entry, option=replace(entry.option, hidden=True, expression=None))


def _masked_keys(option: Option) -> set[str]:
    tree = parse_expression(option.expression or "") if option.is_partly_hidden else None
    if tree is None:
        return set()
    return {slot.path for slot in slots_inside(tree, "") if MASK in (text_of(slot.value) or "")} or {""}


def without_derived(entries: Iterable[Entry]) -> list[Entry]:
    """Return stored entries without each default whose expression names a hidden option, as `KEY[:4]` does."""
    entries = list(entries)
    secret = {last_part(entry.option.name) for entry in entries if entry.option.hidden}
    while secret:
        derived = {entry.full_name for entry in entries if entry.value_texts and secret & _names_in(entry.option)}
        entries = [_without_default(entry) if entry.full_name in derived else entry for entry in entries]
        secret = set(map(last_part, derived))
    return entries


def _names_in(option: Option) -> set[str]:
    tree = parse_expression(option.expression or "")
    return {getattr(node, "id", None) or getattr(node, "attr", "") for node in (ast.walk(tree) if tree else ())}


def _without_default(entry: Entry) -> Entry:
    """Return the entry as computed from a hidden value. An expression that is a literal would be that value."""
    emptied = hide(entry, entry.option.expression if _names_in(entry.option) - {""} else None)
    option = replace(emptied.option, hidden=entry.option.hidden, choices=entry.option.choices, type=entry.option.type)
    return replace(emptied, option=option, from_hidden=not option.hidden)
