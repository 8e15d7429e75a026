"""The variables that have to be set along with an option's own."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..model import Companion, Entry


def with_companions(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    """The entries, each with the variable and the text of every option that it is set with."""
    by_name = {entry.option.name: entry for entry in entries}
    return tuple(_completed(entry, by_name) if entry.set_with else entry for entry in entries)


def _completed(entry: Entry, by_name: dict[str, Entry]) -> Entry:
    companions = [_companion(by_name.get(name)) for name in entry.set_with]
    if None in companions:
        return replace(entry, companions=None)
    return replace(entry, companions=tuple(filter(None, companions)))


def _companion(other: Entry | None) -> Companion | None:
    if other is None or not other.option.env:
        return None
    variable = other.option.env[0].name
    if other.option.required:
        return Companion(variable, None)
    if other.option.hidden or variable not in other.default_texts:
        return None
    return Companion(variable, other.default_texts[variable])
