"""Decide what a `configdoc` shows, from its options and the directives inside it."""

from __future__ import annotations

from dataclasses import dataclass

from sphinx_configdoc.model.entry import SCOPES, Entry, TargetInfo
from sphinx_configdoc.model.problems import Code

from ..object_types import ObjectType
from ..render.style import Style
from . import layout
from .adjusted import AdjustedOptions
from .base import Directive, name_list
from .nested import Adjustments
from .option import style_from
from .passages import Passage

_GROUPINGS = ("scope, group", "scope", "group", "none")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The content of one reference."""

    readings: list[TargetInfo]
    adjustments: Adjustments
    entries: list[Entry]
    #: The page's group for each option that it files, by full name.
    claims: dict[str, layout.PageGroup]
    usual_style: Style
    #: The style of each option that a `configdoc-option` adjusts, by full name.
    own_styles: dict[str, Style]
    by_scope: bool
    by_group: bool

    def style_of(self, entry: Entry) -> Style:
        """How the entry is to be shown."""
        return self.own_styles.get(entry.full_name, self.usual_style)


def plan_reference(
    directive: Directive, readings: list[TargetInfo], adjustments: Adjustments, object_type: ObjectType
) -> Plan:
    """Match the names that the page gives with the targets' options, and warn of those that match none."""
    adjusted = AdjustedOptions(directive, readings, adjustments)
    planner = _Planner(directive, adjusted, adjustments)
    entries = planner.entries(readings)
    adjustments.settle({*adjusted.placed_among(entries), *planner.placed_sections(entries)})
    grouping = planner.grouping()
    return Plan(
        readings=readings,
        adjustments=adjustments,
        entries=entries,
        claims=planner.claims,
        usual_style=style_from(directive.options, object_type),
        own_styles=adjusted.styles(entries, object_type),
        by_scope="scope" in grouping,
        by_group="group" in grouping,
    )


class _Planner:
    def __init__(self, directive: Directive, adjusted: AdjustedOptions, adjustments: Adjustments) -> None:
        self._directive = directive
        self._options = directive.options
        self._adjusted = adjusted
        self._catalogue = adjusted.catalogue
        self._adjustments = adjustments
        self._only_scope = directive.choice(":only-scope:", self._options.get("only-scope"), SCOPES)
        for group in adjustments.groups:
            group.complain = directive.unless_failed(group.complain)
        self.claims = layout.claim(self._catalogue, adjustments.groups)

    def grouping(self) -> list[str]:
        written = self._options.get("group-by")
        if written:
            written = ", ".join(sorted(name_list(written), reverse=True))
        return name_list(self._directive.choice(":group-by:", written, _GROUPINGS) or _GROUPINGS[0])

    def entries(self, readings: list[TargetInfo]) -> list[Entry]:
        selected = self._selected()
        chosen = [entry for entry in selected if self._only_scope in (None, entry.option.scope)]
        is_explained = self._options.get("members") and not selected
        if self._catalogue.entries and not chosen and not is_explained:
            self._directive.complain(Code.EMPTY, self._why_empty(readings))
        return chosen

    def _why_empty(self, readings: list[TargetInfo]) -> str:
        if "private-members" in self._options or any(reading.listed() for reading in readings):
            return "the options of this directive leave nothing to show"
        reading = next((reading for reading in readings if reading.entries), readings[0])
        return f"{reading.target} has only private options, which :private-members: would show{reading.hint}"

    def placed_sections(self, entries: list[Entry]) -> list[Passage]:
        """The passages of the scopes and groups that are shown, or that `:only-scope:` leaves out on purpose."""
        scopes = {entry.option.scope for entry in entries}
        shown = layout.by_group(entries, self.claims, self._adjustments.groups)
        groups = [written for group in shown for written in group.written]
        if self._only_scope:
            scopes.update(SCOPES)
            groups += self.claims.values()
        placed = [written.passage for scope, written in self._adjustments.scopes.items() if scope in scopes]
        return placed + [group.passage for group in groups]

    def _selected(self) -> list[Entry]:
        complain = self._directive.unless_failed(self._directive.complain)
        ruled = self._with_page_rules()
        grouped = [name for group in self._adjustments.groups for name in group.members]
        options = dict(self._options)
        if options.get("members"):  # a writer who declares an option here wants it shown
            options["members"] = [*options["members"], *self._adjusted.undeclared]
        selected = self._catalogue.select(options, complain, named=[*grouped, *self._adjusted.full_names])
        return [ruled[entry.full_name] for entry in selected]

    def _with_page_rules(self) -> dict[str, Entry]:
        """Every option with its group and scope. An alias follows its option even if that is not shown."""
        complain = self._directive.unless_failed(self._directive.complain)
        declared = self._catalogue.find(self._options.get("cross-cutting", ()), complain, ":cross-cutting:")
        cross_cutting = {entry.full_name for entry in declared}
        ruled = [
            layout.with_page_rules(entry, self.claims.get(entry.full_name), entry.full_name in cross_cutting)
            for entry in self._catalogue.entries
        ]
        return {entry.full_name: entry for entry in layout.with_scopes_of_originals(ruled, self._catalogue.entries)}
