"""Sort a reference's options into scopes and groups."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sphinx_configdoc.model.entry import COMPONENT, CROSS_CUTTING, Entry, Option
from sphinx_configdoc.model.problems import Code, did_you_mean

from .catalogue import Catalogue, Complain
from .passages import Passage


@dataclass(eq=False)
class PageGroup:
    """What a `configdoc-group` says."""

    title: str
    members: Sequence[str]
    scope: str | None
    passage: Passage
    complain: Complain
    #: The undeclared options that are written inside it.
    own_options: Sequence[str] = ()


@dataclass
class Group:
    """The options under one heading."""

    #: None for the options that no group claims.
    title: str | None
    entries: list[Entry] = field(default_factory=list)
    #: The page's directives for it. Two may have one title, say one for each scope.
    written: list[PageGroup] = field(default_factory=list)


def claim(catalogue: Catalogue, groups: Sequence[PageGroup]) -> dict[str, PageGroup]:
    """The group of each option that the page files, in the order in which the groups list them."""
    claims: dict[str, PageGroup] = {}
    for group in groups:
        for entry in _members_of(group, catalogue):
            if first := claims.get(entry.full_name):
                message = f"{entry.option.name} is in both {first.title!r} and {group.title!r}; it stays in the first"
                group.complain(Code.CLAIMED, message)
            else:
                claims[entry.full_name] = group
    return claims


def _members_of(group: PageGroup, catalogue: Catalogue) -> list[Entry]:
    where = f"the group {group.title!r}"
    if group.members:
        return catalogue.find([*group.members, *group.own_options], group.complain, where)
    # It adds prose or a scope to a group of the source.
    members = [entry for entry in catalogue.entries if entry.option.group == group.title]
    members += catalogue.find(group.own_options, group.complain, where)
    if not members:
        hint = did_you_mean(group.title, {entry.option.group or "" for entry in catalogue.entries})
        group.complain(Code.MEMBERS, f"the group {group.title!r} has no :members: and is not in the source{hint}")
    return members


def with_page_rules(entry: Entry, group: PageGroup | None, is_cross_cutting: bool) -> Entry:
    """The entry with the group and the scope that the page gives it."""
    option = entry.option
    if group:
        option = replace(option, group=group.title)
    if is_cross_cutting:
        option = replace(option, scope=CROSS_CUTTING, scope_reason="page")
    elif group and group.scope:
        option = replace(option, scope=group.scope, scope_reason="page")
    if option is entry.option:
        return entry
    return replace(entry, option=option)


def with_scopes_of_originals(entries: Sequence[Entry], as_read: Sequence[Entry]) -> list[Entry]:
    """The entries, in which each alias that has no scope of its own takes that of its option."""
    before = {entry.full_name: entry.option for entry in as_read}
    after = {entry.full_name: entry.option for entry in entries}
    result = []
    for entry in entries:
        original = _original_of(entry, before)
        if original and _follows(entry.option, before[original]) and after[original].scope_reason != "default":
            option = replace(entry.option, scope=after[original].scope, scope_reason=after[original].scope_reason)
            entry = replace(entry, option=option)
        result.append(entry)
    return result


def _original_of(entry: Entry, options: Mapping[str, Option]) -> str | None:
    """The last of the options that an alias leads through."""
    chain = [entry.full_name]
    while (name := options[chain[-1]].alias_of) and name in options and name not in chain:
        chain.append(name)
    return chain[-1] if len(chain) > 1 else None


def _follows(alias: Option, original: Option) -> bool:
    """Whether nobody has declared the alias's scope, other than by declaring the option's."""
    if alias.scope_reason in ("default", "usage"):
        return True
    return (alias.scope, alias.scope_reason) == (original.scope, original.scope_reason)


def by_scope(entries: Sequence[Entry], component_of: Callable[[Entry], str]) -> dict[str | None, list[Entry]]:
    """The cross-cutting options under None, then each component's."""
    sections: dict[str | None, list[Entry]] = {None: []}
    for entry in entries:
        component = component_of(entry) if entry.option.scope == COMPONENT else None
        sections.setdefault(component, []).append(entry)
    return {component: members for component, members in sections.items() if members}


def by_group(entries: Sequence[Entry], claims: Mapping[str, PageGroup], written: Sequence[PageGroup]) -> list[Group]:
    """The page's groups come first, as it orders them, then the source's."""
    position = {name: index for index, name in enumerate(claims)}
    groups: dict[str | None, Group] = {group.title: Group(group.title) for group in written}
    for entry in sorted(entries, key=lambda entry: position.get(entry.full_name, len(position))):
        title = entry.option.group
        groups.setdefault(title, Group(title)).entries.append(entry)
    for page_group in _speaking_for(entries, claims, written):
        groups[page_group.title].written.append(page_group)
    ungrouped = groups.pop(None, None)
    headed = [group for group in groups.values() if group.entries]
    if ungrouped is None:
        return headed
    if any(group.written for group in headed):
        return [*headed, ungrouped]
    return [ungrouped, *headed]


def _speaking_for(
    entries: Sequence[Entry], claims: Mapping[str, PageGroup], written: Sequence[PageGroup]
) -> list[PageGroup]:
    """The page's groups, without any that shares its title with another and claims none of these entries."""
    titles = [group.title for group in written]
    claimants = {claims.get(entry.full_name) for entry in entries}
    return [group for group in written if group in claimants or titles.count(group.title) == 1]
