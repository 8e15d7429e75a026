"""What a reference page holds, free of markup: a section for each scope, its groups, and their entries."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..model.entry import COMPONENT, CROSS_CUTTING, Entry, Option, alias_chain
from .phrases import Translate


@dataclass(frozen=True, eq=False)
class WrittenGroup:
    """A group that the page's writer declares. Two may share a title, say one for each scope."""

    title: str
    scope: str | None = None
    #: The full names of its options, in the writer's order. No other group has any of them.
    members: list[str] = field(default_factory=list)


@dataclass
class Group:
    """The options under one heading."""

    #: None for the options that are in no group.
    title: str | None
    entries: list[Entry] = field(default_factory=list)
    #: The writer's groups whose text belongs here.
    written: list[WrittenGroup] = field(default_factory=list)


class Section(NamedTuple):
    """The cross-cutting options, or those of one component."""

    #: None for the only section of a page that is not divided by scope. It has no heading.
    scope: str | None
    component: str | None
    #: In the order in which they were given.
    entries: list[Entry]
    groups: list[Group]
    #: On a page of several modules, the module or package that stands for a component without a name.
    source: str | None = None

    def title(self, _: Translate = str) -> str:
        """Return the usual heading."""
        if self.scope == CROSS_CUTTING:
            return _("Cross-cutting options")
        if self.source:
            return _("Options of {module}").format(module=self.source)
        if self.component:
            return _("{component}-specific options").format(component=self.component)
        return _("Component options")

    def opening(self, _: Translate) -> str:
        """Return the usual text under the heading."""
        if self.scope == CROSS_CUTTING:
            return _("These options matter beyond any one component. Most users should start here.")
        opening = _("These options belong to {component}. They are for those who tune or debug it.")
        return opening.format(component=self.source or self.component)

    def needs_heading(self, group: Group) -> bool:
        """Tell whether one of its groups has a title that does more than repeat the section's."""
        if not group.title:
            return False
        if group.written or not self.component:
            return True
        return not group.title.lower().startswith(f"{self.component}-specific".lower())


def page_content(
    entries: list[Entry],
    component_of: Callable[[Entry], str] = lambda entry: "",
    written: Sequence[WrittenGroup] = (),
    by_scope: bool = True,
) -> list[Section]:
    """Return the sections of a page: the cross-cutting options, then each component's. One component needs none."""
    by_component: dict[str | None, list[Entry]] = {None: []}
    for entry in entries:
        component = component_of(entry) if entry.option.scope == COMPONENT else None
        by_component.setdefault(component, []).append(entry)
    has_one_component = not by_component[None] and len(by_component) <= 2
    if has_one_component or not by_scope:
        return [Section(None, None, entries, _grouped(entries, written))]
    has_several_modules = len({entry.module for entry in entries}) > 1
    sections = []
    for component, members in by_component.items():
        if members:
            scope = CROSS_CUTTING if component is None else COMPONENT
            source = _source(component, members) if has_several_modules else None
            sections.append(Section(scope, component, members, _grouped(members, written), source))
    return sections


def _source(component: str | None, entries: list[Entry]) -> str | None:
    """Return the one module of the entries, or else their package, if the component is only called after that."""
    first, *others = {entry.module for entry in entries}
    if component not in (first, first.rpartition(".")[0]):
        return None
    return component if others else first


def _grouped(entries: Sequence[Entry], written: Sequence[WrittenGroup]) -> list[Group]:
    """Return the writer's groups, then the source's. Other options come first, unless the writer has any groups."""
    position = {name: index for index, name in enumerate(name for group in written for name in group.members)}
    groups: dict[str | None, Group] = {group.title: Group(group.title) for group in written}
    for entry in sorted(entries, key=lambda entry: position.get(entry.full_name, len(position))):
        groups.setdefault(entry.option.group, Group(entry.option.group)).entries.append(entry)
    titles = [group.title for group in written]
    names = {entry.full_name for entry in entries}
    for group in written:
        if names.intersection(group.members) or titles.count(group.title) == 1:
            groups[group.title].written.append(group)
    ungrouped = [groups.pop(None)] if None in groups else []
    headed = [group for group in groups.values() if group.entries]
    return headed + ungrouped if any(group.written for group in headed) else ungrouped + headed


def as_filed(entries: Sequence[Entry], written: Sequence[WrittenGroup], cross_cutting: Set[str]) -> dict[str, Entry]:
    """Return each entry with the group and the scope that the page gives it, by full name.

    An alias that has no scope of its own takes that of its option.
    """
    claims = {name: group for group in written for name in group.members}
    known = {entry.full_name: entry for entry in entries}
    after = {name: _filed(entry.option, claims.get(name), name in cross_cutting) for name, entry in known.items()}
    filed = {}
    for entry in entries:
        original = alias_chain(entry, known)[-1]
        option, leader = after[entry.full_name], after[original.full_name]
        if original is not entry and _follows(option, original.option) and leader.scope_reason != "default":
            option = replace(option, scope=leader.scope, scope_reason=leader.scope_reason)
        filed[entry.full_name] = entry if option is entry.option else replace(entry, option=option)
    return filed


def _filed(option: Option, group: WrittenGroup | None, is_cross_cutting: bool) -> Option:
    if group:
        option = replace(option, group=group.title)
    scope = CROSS_CUTTING if is_cross_cutting else group.scope if group else None
    return replace(option, scope=scope, scope_reason="page") if scope else option


def _follows(alias: Option, original: Option) -> bool:
    """Tell whether the alias takes its option's scope, as it does unless it declares another."""
    if alias.scope_reason in ("default", "usage"):
        return True
    return (alias.scope, alias.scope_reason) == (original.scope, original.scope_reason)
