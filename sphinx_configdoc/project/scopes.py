"""The scope rules that need no page. The first that applies decides; the page's own rule comes before all."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from ..model.entry import CROSS_CUTTING, Entry, Option

#: By full name, or by origin.
_Scopes = dict[object, str]


def with_scopes(entries: Sequence[Entry], namespace: Sequence[Entry], readers: Mapping[str, Set[str]]) -> list[Entry]:
    """Return the entries with their readers and scopes. An alias with no scope of its own has that of its option."""
    # The namespace has the options that it defines or re-exports, and those that its aliases stand for.
    own: _Scopes = {}
    aliased: _Scopes = {}
    for entry in (entry for entry in namespace if not entry.private):
        scope = entry.option.scope if entry.option.scope_reason == "source" else CROSS_CUTTING
        own[entry.full_name] = own[_origin(entry)] = scope
        aliased[entry.option.alias_of or entry.full_name] = scope
    options = [_scoped(entry, own, aliased, readers) for entry in entries]
    by_name = {entry.full_name: option for entry, option in zip(entries, options, strict=True)}
    scoped = []
    for entry, option in zip(entries, options, strict=True):
        if option.scope_reason == "default" and (original := by_name.get(option.alias_of or "")):
            option = replace(option, scope=original.scope, scope_reason=original.scope_reason)
        elif option.scope_reason == "default" and option.alias_of in aliased:
            option = replace(option, scope=aliased[option.alias_of], scope_reason="namespace")
        scoped.append(entry if option is entry.option else replace(entry, option=option))
    return scoped


def _scoped(entry: Entry, own: _Scopes, aliased: _Scopes, readers: Mapping[str, Set[str]]) -> Option:
    read_by = sorted({component for name in entry.read_as for component in readers.get(name, ())})
    option = replace(entry.option, read_by=tuple(read_by)) if read_by else entry.option
    if option.scope_reason == "source":
        return option
    keys = entry.full_name, _origin(entry), option.alias_of
    if scope := aliased.get(entry.full_name) or next((own[key] for key in keys if key in own), None):
        return replace(option, scope=scope, scope_reason="namespace")
    if len(read_by) > 1:
        return replace(option, scope=CROSS_CUTTING, scope_reason="usage")
    return option


def _origin(entry: Entry) -> tuple[str, int, str | None]:
    """Return what a re-export shares with its original: the file, the line, and what tells it from others there."""
    is_top_level = entry.kind == "attribute" and "." not in entry.qualname
    # A re-export may rename an attribute, but cannot change its expression.
    return entry.path, entry.option.line, entry.option.expression if is_top_level else entry.qualname
