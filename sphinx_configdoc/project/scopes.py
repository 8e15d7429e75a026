"""The scope rules that need no page. The first that applies decides; the page's own rule comes before all."""

from __future__ import annotations

from dataclasses import replace

from ..model.entry import CROSS_CUTTING, Entry, Option, TargetInfo

#: The file and line of a declaration, and what tells it from others on that line.
_Origin = tuple[str, int, str | None]


class Namespace:
    """The options that the namespace module aliases, re-exports or defines."""

    def __init__(self, reading: TargetInfo | None) -> None:
        entries = reading.listed() if reading else []
        self._defined = {entry.full_name for entry in entries}
        self._by_name: dict[str, str] = {}
        # A re-export is known by the line that it shares with its original.
        self._by_origin: dict[_Origin, str] = {}
        for entry in entries:
            option = entry.option
            scope = option.scope if option.scope_reason == "source" else CROSS_CUTTING
            self._by_name[entry.full_name] = scope
            if option.alias_of:
                self._by_name[option.alias_of] = scope
            self._by_origin[_origin(entry)] = scope

    def scope_by_name(self, full_name: str) -> str | None:
        """Return the scope of an option that the namespace defines or has an alias for."""
        return self._by_name.get(full_name)

    def scope_of(self, entry: Entry) -> str | None:
        """Return the scope that the namespace gives an option, or None if the option is not in it."""
        if scope := self._by_name.get(entry.full_name):
            return scope
        if scope := self._by_origin.get(_origin(entry)):
            return scope
        original = entry.option.alias_of
        if original and original in self._defined:
            return self._by_name[original]
        return None


def _origin(entry: Entry) -> _Origin:
    is_top_level = entry.kind == "attribute" and "." not in entry.qualname
    # A re-export may rename an attribute, but cannot change its expression.
    identity = entry.option.expression if is_top_level else entry.qualname
    return entry.path, entry.option.line, identity


def with_alias_scopes(entries: list[Entry], namespace: Namespace) -> list[Entry]:
    """Return the entries, in which an alias with no scope of its own has that of its option."""
    options = {entry.full_name: entry.option for entry in entries}
    return [_with_scope_of_original(entry, options, namespace) for entry in entries]


def _with_scope_of_original(entry: Entry, options: dict[str, Option], namespace: Namespace) -> Entry:
    alias = entry.option
    if not alias.alias_of or alias.scope_reason != "default":
        return entry
    if original := options.get(alias.alias_of):
        return replace(entry, option=replace(alias, scope=original.scope, scope_reason=original.scope_reason))
    if scope := namespace.scope_by_name(alias.alias_of):
        return replace(entry, option=replace(alias, scope=scope, scope_reason="namespace"))
    return entry


def scoped(entry: Entry, namespace: Namespace, read_by: tuple[str, ...]) -> Option:
    """Return the entry's option, with its readers and its scope."""
    option = replace(entry.option, read_by=read_by) if read_by else entry.option
    if option.scope_reason == "source":
        return option
    if scope := namespace.scope_of(entry):
        return replace(option, scope=scope, scope_reason="namespace")
    if len(read_by) > 1:
        return replace(option, scope=CROSS_CUTTING, scope_reason="usage")
    return option
