"""Lay a reference out: its opening, then a section for each scope and each group."""

from __future__ import annotations

from collections.abc import Sequence

from docutils import nodes

from sphinx_configdoc.model.entry import COMPONENT, CROSS_CUTTING, SCOPES, Entry, TargetInfo
from sphinx_configdoc.model.problems import Code

from ..nodes import Headed
from ..render.descriptions import describe
from ..render.entries import EntryMaker
from ..render.filter_bar import filter_bar
from ..render.links import in_module
from ..render.phrasing import notice
from ..words import _
from . import layout
from .base import Directive
from .nested import ScopeText
from .passages import Passage
from .plan import Plan


class Outline:
    """Makes the nodes of one `configdoc`."""

    def __init__(self, directive: Directive, plan: Plan) -> None:
        self._directive = directive
        self._plan = plan
        self._store = directive.store
        self._document = directive.state.document
        self._store.page.references += 1
        self._number = self._store.page.references
        self._maker = EntryMaker(self._document, self._store, directive.where, self._number)
        self._sections = layout.by_scope(plan.entries, self._component_of)
        self._has_scope_headings = plan.by_scope and (None in self._sections or len(self._sections) > 1)

    def render(self, prose: list[nodes.Node]) -> list[nodes.Node]:
        """The whole reference, with the writer's prose in its opening."""
        entries = self._plan.entries
        result = [*self._module_targets(), *self._directive.gaps(), *self._introductions(), *prose, *self._notices()]
        has_both_scopes = None in self._sections and len(self._sections) > 1
        result += filter_bar(self._number, entries, has_both_scopes)
        if self._has_scope_headings:
            for component, members in self._sections.items():
                result += self._scope_section(component, members)
        else:
            result += self._prose_of_scopes()
            result += self._groups(entries, None, _anchor_prefix(self._plan.readings[0]))
        return result

    def _component_of(self, holder: Entry | TargetInfo) -> str:
        known = self._directive.options.get("component") or self._store.project.usage.component_of(holder.module)
        return known or holder.module.rpartition(".")[0] or holder.module

    def _module_targets(self) -> list[nodes.Node]:
        style = self._plan.usual_style
        if style.no_index:
            return []
        modules = dict.fromkeys(reading.module for reading in self._plan.readings)
        return [nodes.target(offers_module=name, indexed=not style.no_index_entry) for name in modules]

    def _introductions(self) -> list[nodes.Node]:
        """The docstrings of the targets, except for those that will open a section of their own."""
        if not self._plan.by_scope and not self._plan.by_group:
            return []
        may_wait = len(self._plan.readings) > 1 and self._has_scope_headings
        result: list[nodes.Node] = []
        for reading in self._plan.readings:
            if not may_wait or self._component_of(reading) not in self._sections:
                result += self._introduction(reading)
        return result

    def _introduction(self, reading: TargetInfo) -> list[nodes.Node]:
        """The target's docstring, once on a page."""
        if "no-introduction" in self._directive.options or reading.target in self._store.page.introduced:
            return []
        self._store.page.introduced.add(reading.target)
        with in_module(self._store.env, reading.module):
            return describe(self._document, self._store, reading.introduction)

    def _notices(self) -> list[nodes.Node]:
        codes = {problem.code for reading in self._plan.readings for problem in reading.problems}
        notices = []
        if Code.INCOMPLETE in codes:
            notices.append(notice(_("This list may be incomplete: part of the source could not be followed.")))
        if not self._plan.entries:
            notices.append(notice(_("There are no options to show.")))
        return notices

    def _prose_of_scopes(self) -> list[nodes.Node]:
        """What the writer says of the scopes that are shown, where they have no headings."""
        written = self._plan.adjustments.scopes
        shown = {entry.option.scope for entry in self._plan.entries}
        prose: list[nodes.Node] = []
        for scope in SCOPES:
            if scope in written and scope in shown:
                passage = written[scope].passage
                prose += [*passage.take_labels(passage.title), *passage.take_prose()]
        return prose

    def _scope_section(self, component: str | None, entries: list[Entry]) -> list[nodes.Node]:
        """The section of one component, or with None that of the cross-cutting options."""
        scope = COMPONENT if component else CROSS_CUTTING
        written = self._plan.adjustments.scopes.get(scope) or ScopeText(None, Passage(scope, [], []))
        title, content = self._scope_opening(component, written)
        own_readings = [reading for reading in self._plan.readings if self._component_of(reading) == component]
        for reading in own_readings:
            content += self._introduction(reading)
        prefix = _anchor_prefix((own_readings or self._plan.readings)[0])
        content += self._groups(entries, component, prefix)
        return [*written.passage.take_labels(title), self._headed(title, f"{prefix}-{scope}", content)]

    def _scope_opening(self, component: str | None, written: ScopeText) -> tuple[str, list[nodes.Node]]:
        """The title and the first text of a scope's section: the writer's, or else the usual ones."""
        title = written.title
        prose = list(written.passage.prose)
        components = {self._component_of(reading) for reading in self._plan.readings}
        if component and len(components) > 1:  # one `configdoc-scope` serves them all
            prose = [node.deepcopy() for node in prose]
            if title:
                title = f"{title}: {component}"
        usual_title, usual_opening = _usual_wording(component)
        if not prose:
            prose.append(nodes.paragraph("", usual_opening, translatable=False))
        return title or usual_title, prose

    def _groups(self, entries: list[Entry], component: str | None, prefix: str) -> list[nodes.Node]:
        groups = layout.by_group(entries, self._plan.claims, self._plan.adjustments.groups)
        result: list[nodes.Node] = []
        if not self._plan.by_group:
            for group in groups:
                result += [*_labels_of(group), *_take_written_prose(group)]
            return result + self._blocks(entries)
        follows_heading = False
        for group in groups:
            result += _labels_of(group)
            content = [*self._group_prose(group), *self._blocks(group.entries)]
            if follows_heading or _needs_heading(group, component):
                result.append(self._group_section(group, prefix, content))
                follows_heading = True
            else:
                result += content
                follows_heading = any(isinstance(node, Headed) for node in content)
        return result

    def _group_section(self, group: layout.Group, prefix: str, content: list[nodes.Node]) -> Headed:
        title = group.title or _("Other options")
        slug = nodes.make_id(group.title or "other options") or "group"
        return self._headed(title, f"{prefix}-{slug}", content)

    def _group_prose(self, group: layout.Group) -> list[nodes.Node]:
        """What the page says of a group, or else the docstring of the nested class that makes it."""
        if group.written:
            return _take_written_prose(group)
        if not group.title:
            return []
        for reading in self._plan.readings:
            if group.title in reading.group_prose and reading.module == group.entries[0].module:
                with in_module(self._store.env, reading.module, group.title):
                    return describe(self._document, self._store, reading.group_prose[group.title])
        return []

    def _blocks(self, entries: Sequence[Entry]) -> list[nodes.Node]:
        return [node for entry in entries for node in self._maker.make(entry, self._plan.style_of(entry))]

    def _headed(self, title: str, anchor: str, content: list[nodes.Node]) -> Headed:
        headed = Headed("", *content, title=title, anchor=anchor)
        headed.source, headed.line = self._directive.where
        return headed


def _anchor_prefix(reading: TargetInfo) -> str:
    return reading.target.replace(":", ".")


def _usual_wording(component: str | None) -> tuple[str, str]:
    if component is None:
        title = _("Cross-cutting options")
        opening = _("These options matter beyond any one component. Most users should start here.")
        return title, opening
    title = _("{component}-specific options")
    opening = _("These options belong to {component}. They are for those who tune or debug it.")
    return title.format(component=component), opening.format(component=component)


def _needs_heading(group: layout.Group, component: str | None) -> bool:
    """Whether the group has a title that does more than repeat that of its scope."""
    if group.title is None:
        return False
    if group.written or not component:
        return True
    return not group.title.lower().startswith(f"{component}-specific".lower())


def _take_written_prose(group: layout.Group) -> list[nodes.Node]:
    """The page's text for a group. One that spans both scopes says it once."""
    return [node for written in group.written for node in written.passage.take_prose()]


def _labels_of(group: layout.Group) -> list[nodes.target]:
    return [label for written in group.written for label in written.passage.take_labels(written.title)]
