"""The `configdoc` directive."""

from __future__ import annotations

from collections.abc import Sequence

from docutils import nodes
from docutils.parsers.rst.directives import flag

from ..model import COMPONENT, CROSS_CUTTING, SCOPES, Entry, Reading
from ..problems import Code
from . import layout, nested
from .base import Directive, name_list, notice, text
from .descriptions import describe
from .entries import EntryMaker, Style, in_module
from .nodes import FilterBar, Headed
from .words import _

_FILTER_FROM = 15
_GROUPINGS = ("scope, group", "scope", "group", "none")


class ReferenceDirective(Directive):
    has_content = True
    optional_arguments = 1
    option_spec = {
        **dict.fromkeys(("members", "exclude-members", "private-members", "cross-cutting"), name_list),
        **dict.fromkeys(("member-order", "component", "namespace", "only-scope", "module", "group-by"), text),
        **dict.fromkeys(("undoc-members", "show-inheritance", "contents-entries"), flag),
        **nested.ENTRY_FLAGS,
    }

    def run(self) -> list[nodes.Node]:
        if nested.is_collecting():
            self.complain(Code.DIRECTIVE, "configdoc cannot stand inside another configdoc; name both targets in one")
        self.choice(":member-order:", self.options.get("member-order"), ("bysource", "alphabetical"))
        readings = self.readings()
        module = self.env.ref_context.get("py:module") or (readings[0].module if readings else "")
        with in_module(self.env, module), nested.collecting() as adjustments:
            prose = self.body()
        if not readings:
            written = [scope.prose for scope in adjustments.scopes.values()] + [g.prose for g in adjustments.groups]
            return [*self.gaps(), *prose, *(node for part in written for node in part)]
        return _Reference(self, readings, adjustments).render(prose)


class _Reference:
    def __init__(self, directive: ReferenceDirective, readings: list[Reading], adjustments: nested.Adjustments) -> None:
        self.directive, self.readings, self.adjustments = directive, readings, adjustments
        self.options, self.store = directive.options, directive.store
        self.store.page.references += 1
        self.maker = EntryMaker(directive.state.document, self.store, directive.where, self.store.page.references)
        self.catalogue = layout.Catalogue([entry for reading in readings for entry in reading.entries])
        # With a target missing, its names would all be reported as well.
        self.complain: layout.Complain = (lambda code, message: None) if directive.failed else directive.complain
        for group in adjustments.groups if directive.failed else ():
            group.complain = self.complain
        self.claims = layout.claim(self.catalogue, adjustments.groups)
        self.styles = self._styles()
        written = self.options.get("group-by") and ", ".join(sorted(name_list(self.options["group-by"]), reverse=True))
        self.grouping = directive.choice(":group-by:", written, _GROUPINGS) or _GROUPINGS[0]
        self.anchor_prefix = readings[0].target.replace(":", ".")

    def _styles(self) -> dict[str, Style]:
        styles = {}
        for option, prose in self.adjustments.options:
            complain = self.complain if self.directive.failed else option.complain
            for index, entry in enumerate(self.catalogue.find([option.argument], complain, "configdoc-option")):
                if entry.full_name in styles:
                    option.complain(Code.DIRECTIVE, f"{entry.option.name} is adjusted twice; the later one counts")
                own_copy = [node.deepcopy() for node in prose] if index else prose
                styles[entry.full_name] = option.style_for(entry, own_copy, self.options)
        return styles

    def _entries(self) -> list[Entry]:
        named = [name for group in self.adjustments.groups for name in group.members] + list(self.styles)
        shared = self.catalogue.find(self.options.get("cross-cutting", ()), self.complain, ":cross-cutting:")
        declared = {entry.full_name for entry in shared}
        entries = [
            layout.with_page_rules(entry, self.claims.get(entry.full_name), entry.full_name in declared)
            for entry in self.catalogue.select(self.options, self.complain, named)
        ]
        only = self.directive.choice(":only-scope:", self.options.get("only-scope"), SCOPES)
        chosen = [entry for entry in entries if only in (None, entry.option.scope)]
        is_explained = self.options.get("members") and not entries
        if self.catalogue.entries and not chosen and not is_explained:
            self.directive.complain(Code.EMPTY, "the options of this directive leave nothing to show")
        return chosen

    def render(self, prose: list[nodes.Node]) -> list[nodes.Node]:
        entries = self._entries()
        sections = layout.by_scope(entries, self._component_of)
        has_scopes = "scope" in self.grouping and (None in sections or len(sections) > 1)
        result: list[nodes.Node] = [*self._module_targets(), *self.directive.gaps()]
        for reading in self.readings if self.grouping != "none" else ():
            if len(self.readings) == 1 or not has_scopes or self._component_of(reading) not in sections:
                result += self._introduction(reading)
        result += prose
        if any(problem.code == Code.INCOMPLETE for reading in self.readings for problem in reading.problems):
            result.append(notice(_("This list may be incomplete: part of the source could not be followed.")))
        if not entries:
            result.append(notice(_("There are no options to show.")))
        if len(entries) >= _FILTER_FROM:
            deprecated = any(entry.option.deprecated is not None for entry in entries)
            has_both = None in sections and len(sections) > 1
            result.append(
                FilterBar(reference=self.maker.reference, size=len(entries), scopes=has_both, deprecated=deprecated)
            )
        if has_scopes:
            result += [self._section(component, members) for component, members in sections.items()]
        else:
            scopes = self.adjustments.scopes
            result += [
                node
                for scope in SCOPES
                if scope in scopes and scope in {e.option.scope for e in entries}
                for node in scopes[scope].prose
            ]
            result += self._groups(entries, None)
        return result

    def _module_targets(self) -> list[nodes.Node]:
        style = nested.style_from(self.options)
        modules = dict.fromkeys(reading.module for reading in self.readings)
        return (
            []
            if style.no_index
            else [nodes.target(offers_module=name, indexed=not style.no_index_entry) for name in modules]
        )

    def _component_of(self, holder: Entry | Reading) -> str:
        known = self.options.get("component") or self.store.project.usage.component_of(holder.module)
        return known or holder.module.rpartition(".")[0] or holder.module

    def _introduction(self, reading: Reading) -> list[nodes.Node]:
        """The target's docstring, once on a page."""
        if reading.target in self.store.page.introduced:
            return []
        self.store.page.introduced.add(reading.target)
        with in_module(self.store.env, reading.module):
            return describe(self.maker.document, self.store, reading.introduction)

    def _section(self, component: str | None, entries: list[Entry]) -> Headed:
        written = self.adjustments.scopes.get(COMPONENT if component else CROSS_CUTTING, nested.ScopeText(None, []))
        is_only = len({self._component_of(reading) for reading in self.readings}) == 1
        if component is None:
            title = _("Cross-cutting options")
            opening = _("These options matter beyond any one component. Most users should start here.")
        else:
            title = _("{component}-specific options").format(component=component)
            opening = _("These options belong to {component}. They are for those who tune or debug it.").format(
                component=component
            )
        if written.title:
            title = written.title if is_only or component is None else f"{written.title}: {component}"
        content = [node if is_only or not component else node.deepcopy() for node in written.prose]
        content = content or [nodes.paragraph("", opening, translatable=False)]
        own = [reading for reading in self.readings if self._component_of(reading) == component]
        content += [node for reading in own for node in self._introduction(reading)]
        prefix = own[0].target.replace(":", ".") if own else self.anchor_prefix
        return self._headed(
            title,
            f"{prefix}-{COMPONENT if component else CROSS_CUTTING}",
            content + self._groups(entries, component, prefix),
        )

    def _groups(self, entries: list[Entry], component: str | None, prefix: str = "") -> list[nodes.Node]:
        groups = layout.by_group(entries, self.claims, self.adjustments.groups)
        if "group" not in self.grouping:
            return [*(node for group in groups for node in self._group_prose(group, False)), *self._blocks(entries)]
        result: list[nodes.Node] = []
        for group in groups:
            content = [*self._group_prose(group, True), *self._blocks(group.entries)]
            repeats_scope = (
                component
                and not group.written
                and (group.title or "").lower().startswith(f"{component}-specific".lower())
            )
            if (group.title is None or repeats_scope) and not any(isinstance(node, Headed) for node in result):
                result += content
            else:
                title = group.title or _("Other options")
                slug = nodes.make_id(group.title or "other options") or "group"
                result.append(self._headed(title, f"{prefix or self.anchor_prefix}-{slug}", content))
        return result

    def _group_prose(self, group: layout.Group, from_source_too: bool) -> list[nodes.Node]:
        if group.written:
            prose, group.written.prose = group.written.prose, []  # a group that spans both scopes says it once
            return prose
        for reading in self.readings if from_source_too else ():
            if group.title and group.title in reading.group_prose and reading.module == group.entries[0].module:
                with in_module(self.store.env, reading.module, group.title):
                    return describe(self.maker.document, self.store, reading.group_prose[group.title])
        return []

    def _blocks(self, entries: Sequence[Entry]) -> list[nodes.Node]:
        usual = nested.style_from(self.options)
        return [self.maker.make(entry, self.styles.get(entry.full_name, usual)) for entry in entries]

    def _headed(self, title: str, anchor: str, content: list[nodes.Node]) -> Headed:
        headed = Headed("", *content, title=title, anchor=anchor)
        headed.source, headed.line = self.directive.where
        return headed
