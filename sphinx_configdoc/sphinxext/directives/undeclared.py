"""Options that only a page declares."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sphinx_configdoc.model.entry import Entry, Option, TargetInfo
from sphinx_configdoc.source.literals import is_literal

from .base import Directive

_AS_CODE = re.compile(r"(`+)([^`]+)\1")


class Undeclared(NamedTuple):
    """An option that a page adds to a target."""

    entry: Entry
    #: Empty if the option stands beside no target.
    target: str


def undeclared_option(directive: Directive, written: str, readings: Sequence[TargetInfo]) -> Undeclared:
    """The option that a directive describes. It joins the target that its name begins with, or else the first."""
    if not readings:
        return Undeclared(_entry(directive, written, directive.current_module or "", ""), "")
    named = [reading for reading in readings if written.startswith(_stem(reading))]
    reading = max(named, key=lambda reading: len(_stem(reading)), default=readings[0])
    stem = _stem(reading)
    entry = _entry(directive, written.removeprefix(stem), reading.module, stem.removeprefix(f"{reading.module}."))
    if reading.entries:
        entry = replace(entry, kind=reading.entries[0].kind)
    return Undeclared(entry, reading.target)


def _entry(directive: Directive, name: str, module: str, owner: str) -> Entry:
    written_type = _unquoted(directive.options.get("type"))
    entry = Entry(
        option=Option(name=name, type=written_type, line=directive.where.line),
        module=module,
        qualname=owner + name,
        path=directive.where.path,
        type_declared=True,
    )
    if entry.matches(directive.store.project.settings.hide_values):
        return replace(entry, option=replace(entry.option, hidden=True))
    value = _unquoted(directive.options.get("default"))
    default = value if is_literal(value) else None
    return replace(entry, option=replace(entry.option, expression=value, default=default))


def _stem(reading: TargetInfo) -> str:
    """What the full names of a target's options begin with."""
    if not reading.entries:
        return f"{reading.module}."
    first = reading.entries[0]
    return first.full_name.removesuffix(first.option.name)


def _unquoted(written: str | None) -> str | None:
    """A `confval` has its type and its default marked up as code."""
    if match := _AS_CODE.fullmatch(written or ""):
        return match[2]
    return written or None
