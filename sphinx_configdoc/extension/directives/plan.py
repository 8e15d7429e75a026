"""Decide what a `configdoc` shows, from its options and the directives inside it."""

from __future__ import annotations

from dataclasses import dataclass

from ...model import SCOPES, Entry, Reading
from ...problems import Code
from ..render.style import Style
from . import layout
from .base import Directive, name_list
from .catalogue import Catalogue, Complain
from .nested import Adjustments
from .option import style_from

_GROUPINGS = ("scope, group", "scope", "group", "none")


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The content of one reference."""

    readings: list[Reading]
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


def plan_reference(directive: Directive, readings: list[Reading], adjustments: Adjustments) -> Plan:
    """Match the names that the page gives with the targets' options, and warn of those that match none."""
    planner = _Planner(directive, Catalogue(readings), adjustments)
    claims = planner.claims()
    own_styles = planner.own_styles()
    grouping = planner.grouping()
    return Plan(
        readings=readings,
        adjustments=adjustments,
        entries=planner.entries(claims, adjusted=list(own_styles)),
        claims=claims,
        usual_style=style_from(directive.options),
        own_styles=own_styles,
        by_scope="scope" in grouping,
        by_group="group" in grouping,
    )


class _Planner:
    def __init__(self, directive: Directive, catalogue: Catalogue, adjustments: Adjustments) -> None:
        self._directive = directive
        self._options = directive.options
        self._catalogue = catalogue
        self._adjustments = adjustments

    def claims(self) -> dict[str, layout.PageGroup]:
        for group in self._adjustments.groups:
            group.complain = self._unless_failed(group.complain)
        return layout.claim(self._catalogue, self._adjustments.groups)

    def own_styles(self) -> dict[str, Style]:
        styles = {}
        for directive, prose in self._adjustments.options:
            complain = self._unless_failed(directive.complain)
            matches = self._catalogue.find([directive.argument], complain, "configdoc-option")
            for entry in matches:
                if entry.full_name in styles:
                    directive.complain(Code.DIRECTIVE, f"{entry.option.name} is adjusted twice; the later one counts")
                own_prose = prose
                if entry is not matches[0]:
                    own_prose = [node.deepcopy() for node in prose]
                styles[entry.full_name] = directive.style_for(entry, own_prose, self._options)
        return styles

    def grouping(self) -> list[str]:
        written = self._options.get("group-by")
        if written:
            written = ", ".join(sorted(name_list(written), reverse=True))
        return name_list(self._directive.choice(":group-by:", written, _GROUPINGS) or _GROUPINGS[0])

    def entries(self, claims: dict[str, layout.PageGroup], adjusted: list[str]) -> list[Entry]:
        selected = self._selected(claims, adjusted)
        only_scope = self._directive.choice(":only-scope:", self._options.get("only-scope"), SCOPES)
        chosen = [entry for entry in selected if only_scope in (None, entry.option.scope)]
        is_explained = self._options.get("members") and not selected
        if self._catalogue.entries and not chosen and not is_explained:
            self._directive.complain(Code.EMPTY, "the options of this directive leave nothing to show")
        return chosen

    def _selected(self, claims: dict[str, layout.PageGroup], adjusted: list[str]) -> list[Entry]:
        complain = self._unless_failed(self._directive.complain)
        declared = self._catalogue.find(self._options.get("cross-cutting", ()), complain, ":cross-cutting:")
        cross_cutting = {entry.full_name for entry in declared}
        grouped = [name for group in self._adjustments.groups for name in group.members]
        selected = []
        for entry in self._catalogue.select(self._options, complain, named=grouped + adjusted):
            group = claims.get(entry.full_name)
            selected.append(layout.with_page_rules(entry, group, entry.full_name in cross_cutting))
        return selected

    def _unless_failed(self, complain: Complain) -> Complain:
        """With a target missing, each of its names would be reported as well."""
        if self._directive.failed:
            return lambda code, message: None
        return complain
