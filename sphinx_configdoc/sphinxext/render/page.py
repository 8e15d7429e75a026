"""Draw a reference: its opening, then the sections and groups that `content.page` lays out."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from docutils import nodes

from sphinx_configdoc.content.page import Group, Section, WrittenGroup
from sphinx_configdoc.model.entry import SCOPES, Entry, TargetInfo, Text
from sphinx_configdoc.model.problems import Code

from ..links.references import in_module
from ..nodes import FilterBar, PendingSection
from ..words import _
from .descriptions import describe
from .entries import EntryMaker, Style
from .rows import notice

_FEWEST_ENTRIES_TO_FILTER = 15


@dataclass(eq=False)
class WriterText:
    """What a writer has put in one directive inside a `configdoc`."""

    title: str
    prose: list[nodes.Node]
    #: The target for `:name:`, and any that were written right before the directive.
    labels: list[nodes.target]
    #: The `:title:` of a scope.
    heading: str | None = None
    #: Stands in the surrounding text until it is known whether this is shown elsewhere.
    place: nodes.Element = field(default_factory=nodes.Element)

    def move_out(self) -> None:
        """Leave the surrounding text, and take along the labels that point here."""
        parent = self.place.parent
        while _is_label(before := self.place.previous_sibling()):
            assert isinstance(before, nodes.target)
            parent.remove(before)
            self.labels.insert(0, before)
        parent.remove(self.place)

    def stay(self) -> None:
        """Show the text where it was written, since it has no other place."""
        self.place.parent.replace(self.place, self.as_written())

    def as_written(self) -> list[nodes.Node]:
        """Return the labels, and the text under its title."""
        parts: list[nodes.Node] = [*self.take_labels(self.title)]
        if self.prose:
            parts += [nodes.rubric(self.title, self.title), *self.take_prose()]
        return parts

    def take_prose(self) -> list[nodes.Node]:
        """Return the text, the first time that it is asked for."""
        prose, self.prose = self.prose, []
        return prose

    def take_labels(self, title: str) -> list[nodes.target]:
        """Return the labels, the first time that they are asked for. A `ref` to one of them will show the title."""
        labels, self.labels = self.labels, []
        for label in labels:
            label["link_title"] = title
        return labels


def _is_label(node: nodes.Node | None) -> bool:
    if not isinstance(node, nodes.target):
        return False
    leads_elsewhere = any(node.get(key) for key in ("refuri", "refname", "refid"))
    return bool(node["names"]) and not leads_elsewhere


@dataclass(frozen=True, kw_only=True)
class ReferenceMaker:
    """Draws one `configdoc`."""

    maker: EntryMaker
    readings: list[TargetInfo]
    sections: list[Section]
    component_of: Callable[[Entry | TargetInfo], str]
    usual_style: Style
    #: The style of each option that a `configdoc-option` adjusts, by full name.
    own_styles: Mapping[str, Style]
    scope_texts: Mapping[str, WriterText]
    group_texts: Mapping[WrittenGroup, WriterText]
    has_group_headings: bool
    has_introductions: bool

    def make(self, gaps: list[nodes.Node], prose: list[nodes.Node]) -> list[nodes.Node]:
        """Return the whole reference, with the notices of unread targets and the writer's prose in its opening."""
        entries = [entry for section in self.sections for entry in section.entries]
        result = [*self._module_targets(), *gaps, *self._introductions(), *prose, *self._notices(entries)]
        scopes = {entry.option.scope for entry in entries}
        if len(entries) >= _FEWEST_ENTRIES_TO_FILTER:
            bar = FilterBar(reference=self.maker.reference, size=len(entries), scopes=len(scopes) > 1)
            bar["deprecated"] = any(entry.option.deprecated is not None for entry in entries)
            result.append(bar)
        for section in self.sections:
            if section.scope:
                result += self._scope_section(section, section.scope)
            else:
                result += [*self._scope_texts(scopes), *self._groups(section, _anchor_prefix(self.readings[0]))]
        return result

    def _module_targets(self) -> list[nodes.Node]:
        if self.usual_style.no_index:
            return []
        modules = dict.fromkeys(reading.module for reading in self.readings)
        return [nodes.target(offers_module=name, indexed=not self.usual_style.no_index_entry) for name in modules]

    def _introductions(self) -> list[nodes.Node]:
        """Return the docstrings of the targets, except for those that will open a section of their own."""
        components = {section.component for section in self.sections} if len(self.readings) > 1 else ()
        readings = [reading for reading in self.readings if self.component_of(reading) not in components]
        return [node for reading in readings for node in self._introduction(reading)]

    def _introduction(self, reading: TargetInfo) -> list[nodes.Node]:
        """Return the target's docstring, once on a page."""
        introduced = self.maker.store.page.introduced
        if not self.has_introductions or reading.target in introduced:
            return []
        introduced.add(reading.target)
        return self._described(reading.introduction, reading.module)

    def _described(self, text: Text, module: str, owner: str | None = None) -> list[nodes.Node]:
        with in_module(self.maker.store.env, module, owner):
            return describe(self.maker.document, self.maker.store, text)

    def _notices(self, entries: list[Entry]) -> list[nodes.Node]:
        notices: list[nodes.Node] = []
        if any(problem.code == Code.INCOMPLETE for reading in self.readings for problem in reading.problems):
            notices.append(notice(_("This list may be incomplete: part of the source could not be followed.")))
        if not entries:
            notices.append(notice(_("There are no options to show.")))
        return notices

    def _scope_texts(self, shown: set[str]) -> list[nodes.Node]:
        """Return what the writer says of the scopes that are shown, where they have no headings."""
        texts = [self.scope_texts[scope] for scope in SCOPES if scope in shown and scope in self.scope_texts]
        return [node for text in texts for node in (*text.take_labels(text.title), *text.take_prose())]

    def _scope_section(self, section: Section, scope: str) -> list[nodes.Node]:
        text = self.scope_texts.get(scope) or WriterText(scope, [], [])
        title = text.heading or section.title(_)
        content = list(text.prose) or [nodes.paragraph("", section.opening(_), translatable=False)]
        if section.component and len(set(map(self.component_of, self.readings))) > 1:  # one text serves them all
            content = [node.deepcopy() for node in content]
            if text.heading:
                title += f": {section.component}"
        own_readings = [reading for reading in self.readings if self.component_of(reading) == section.component]
        for reading in own_readings:
            content += self._introduction(reading)
        prefix = _anchor_prefix((own_readings or self.readings)[0])
        content += self._groups(section, prefix)
        return [*text.take_labels(title), self._section(title, f"{prefix}-{scope}", content)]

    def _groups(self, section: Section, prefix: str) -> list[nodes.Node]:
        result: list[nodes.Node] = []
        follows_heading = False
        for group in section.groups:
            texts = [self.group_texts[written] for written in group.written]
            result += [label for text in texts for label in text.take_labels(text.title)]
            content = [node for text in texts for node in text.take_prose()]
            if self.has_group_headings:
                content += [*self._class_docstring(group), *self._entries(group.entries)]
                follows_heading = follows_heading or section.needs_heading(group)
            if follows_heading:
                slug = nodes.make_id(group.title or "other options") or "group"
                content = [self._section(group.title or _("Other options"), f"{prefix}-{slug}", content)]
            elif self.has_group_headings:
                follows_heading = any(isinstance(node, PendingSection) for node in content)
            result += content
        return result if self.has_group_headings else result + self._entries(section.entries)

    def _class_docstring(self, group: Group) -> list[nodes.Node]:
        """Return the docstring of the nested class that makes a group, unless the writer has declared the group."""
        if group.title and not group.written:
            for reading in self.readings:
                if group.title in reading.group_prose and reading.module == group.entries[0].module:
                    return self._described(reading.group_prose[group.title], reading.module, group.title)
        return []

    def _entries(self, entries: list[Entry]) -> list[nodes.Node]:
        result = []
        for entry in entries:
            result += self.maker.make(entry, self.own_styles.get(entry.full_name, self.usual_style))
        return result

    def _section(self, title: str, anchor: str, content: list[nodes.Node]) -> PendingSection:
        section = PendingSection("", *content, title=title, anchor=anchor)
        section.source, section.line = self.maker.where
        return section


def _anchor_prefix(reading: TargetInfo) -> str:
    return reading.target.replace(":", ".")
