"""Choose a reference's options, and sort them into scopes and groups."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from docutils import nodes

from ..model import COMPONENT, CROSS_CUTTING, Entry
from ..problems import Code, did_you_mean

Complain = Callable[[Code, str], None]


@dataclass(eq=False)
class PageGroup:
    title: str
    members: Sequence[str]
    scope: str | None
    prose: list[nodes.Node]
    complain: Complain


@dataclass
class Group:
    #: None for the options that no group claims.
    title: str | None
    entries: list[Entry] = field(default_factory=list)
    written: PageGroup | None = None


class Catalogue:
    """The options of a directive's targets, to be found by name or glob."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = list({entry.full_name: entry for entry in entries}.values())
        self._by_name: dict[str, list[Entry]] = {}
        for entry in self.entries:
            for name in {entry.option.name, entry.full_name}:
                self._by_name.setdefault(name, []).append(entry)

    def find(self, patterns: Sequence[str], complain: Complain, where: str) -> list[Entry]:
        """The matches in the order of the patterns. The name of a nested class stands for all its options."""
        found: dict[str, Entry] = {}
        for pattern in patterns:
            matches = self._by_name.get(pattern) or [e for e in self.entries if e.matches([pattern, f"{pattern}.*"])]
            if not matches:
                complain(
                    Code.MEMBERS, f"{pattern!r} in {where} matches no option{did_you_mean(pattern, self._by_name)}"
                )
            found.update((entry.full_name, entry) for entry in matches)
        return list(found.values())

    def select(self, options: Mapping[str, Any], complain: Complain, named: Sequence[str] = ()) -> list[Entry]:
        """Apply `:members:` and its kin. A private option is listed where it is asked for by name."""
        members = options.get("members") or []
        wanted = {entry.full_name for entry in (self.find(members, complain, ":members:") if members else self.entries)}
        wanted -= {
            entry.full_name for entry in self.find(options.get("exclude-members", ()), complain, ":exclude-members:")
        }
        private = options.get("private-members")
        by_name = {*members, *named, *(private or ())}
        chosen = [
            entry
            for entry in self.entries
            if entry.full_name in wanted
            and (not entry.private or private == [] or not by_name.isdisjoint((entry.option.name, entry.full_name)))
        ]
        if options.get("member-order") == "alphabetical":
            chosen.sort(key=lambda entry: (entry.option.name.lower(), entry.full_name))
        return chosen


def claim(catalogue: Catalogue, groups: Sequence[PageGroup]) -> dict[str, PageGroup]:
    """The group of each option that the page files, in the order in which the groups list them."""
    claims: dict[str, PageGroup] = {}
    for group in groups:
        members = catalogue.find(group.members, group.complain, f"the group {group.title!r}")
        if not group.members:  # it adds prose or a scope to a group of the source
            members = [entry for entry in catalogue.entries if entry.option.group == group.title]
            if not members:
                hint = did_you_mean(group.title, {entry.option.group or "" for entry in catalogue.entries})
                group.complain(
                    Code.MEMBERS, f"the group {group.title!r} has no :members: and is not in the source{hint}"
                )
        for entry in members:
            if first := claims.get(entry.full_name):
                message = f"{entry.option.name} is in both {first.title!r} and {group.title!r}; it stays in the first"
                group.complain(Code.CLAIMED, message)
            else:
                claims[entry.full_name] = group
    return claims


def with_page_rules(entry: Entry, group: PageGroup | None, is_cross_cutting: bool) -> Entry:
    option = replace(entry.option, group=group.title) if group else entry.option
    if scope := CROSS_CUTTING if is_cross_cutting else group and group.scope:
        option = replace(option, scope=scope, scope_reason="page")
    return entry if option is entry.option else replace(entry, option=option)


def by_scope(entries: Sequence[Entry], component_of: Callable[[Entry], str]) -> dict[str | None, list[Entry]]:
    """The cross-cutting options under None, then each component's."""
    sections: dict[str | None, list[Entry]] = {None: []}
    for entry in entries:
        sections.setdefault(component_of(entry) if entry.option.scope == COMPONENT else None, []).append(entry)
    return {component: members for component, members in sections.items() if members}


def by_group(entries: Sequence[Entry], claims: Mapping[str, PageGroup], written: Sequence[PageGroup]) -> list[Group]:
    """The page's groups come first, as it orders them, then the source's."""
    position = {name: index for index, name in enumerate(claims)}
    groups: dict[str | None, Group] = {group.title: Group(group.title, written=group) for group in written}
    for entry in sorted(entries, key=lambda entry: position.get(entry.full_name, len(position))):
        groups.setdefault(entry.option.group, Group(entry.option.group)).entries.append(entry)
    rest = [groups.pop(None)] if None in groups else []
    headed = [group for group in groups.values() if group.entries]
    return [*headed, *rest] if any(group.written for group in headed) else [*rest, *headed]
