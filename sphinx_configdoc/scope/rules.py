"""The scope rules that need no page. The first that applies decides; the page's own rule comes before all."""

from __future__ import annotations

from dataclasses import replace

from ..model import CROSS_CUTTING, Entry, Option, Reading


class Namespace:
    """The options that the namespace module aliases, re-exports or defines."""

    def __init__(self, reading: Reading | None) -> None:
        self._scopes: dict[object, str] = {}
        for entry in reading.listed() if reading else ():
            option = entry.option
            scope = option.scope if option.scope_reason == "source" else CROSS_CUTTING
            # A re-export is known by the line that it shares with its original.
            self._scopes |= dict.fromkeys((entry.full_name, option.alias_of or entry.full_name, _place(entry)), scope)
        self._defined = {entry.full_name for entry in reading.listed()} if reading else set()

    def scope_of(self, entry: Entry) -> str | None:
        alias = entry.option.alias_of if entry.option.alias_of in self._defined else None
        return next((self._scopes[key] for key in (entry.full_name, _place(entry), alias) if key in self._scopes), None)


def _place(entry: Entry) -> tuple[str, int, str | None]:
    return (
        entry.path,
        entry.option.line,
        entry.option.expression if entry.kind == "attribute" and "." not in entry.qualname else entry.qualname,
    )


def scoped(entry: Entry, namespace: Namespace, read_by: tuple[str, ...]) -> Option:
    option = replace(entry.option, read_by=read_by) if read_by else entry.option
    if option.scope_reason == "source":
        return option
    if scope := namespace.scope_of(entry):
        return replace(option, scope=scope, scope_reason="namespace")
    if len(read_by) > 1:
        return replace(option, scope=CROSS_CUTTING, scope_reason="usage")
    return option
