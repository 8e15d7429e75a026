"""Match the `configdoc-option` directives inside a reference with its options."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sphinx_configdoc.model.entry import Entry, TargetInfo
from sphinx_configdoc.model.problems import Code

from ..object_types import ObjectType
from ..render.style import Style
from .base import Directive
from .catalogue import Catalogue
from .naming import object_type_of
from .nested import Adjustments
from .option import OptionDirective
from .passages import Passage
from .undeclared import Undeclared, undeclared_option


class _Match(NamedTuple):
    directive: OptionDirective
    passage: Passage
    full_names: list[str]


class AdjustedOptions:
    """The options that a reference's own directives add, or give text to."""

    def __init__(self, reference: Directive, readings: Sequence[TargetInfo], adjustments: Adjustments) -> None:
        self._reference = reference
        #: By full name.
        self.undeclared = _undeclared(reference, readings, adjustments)
        self.catalogue = Catalogue(readings, [option.entry for option in self.undeclared.values()])
        self._matches = [self._match(directive, passage) for directive, passage in adjustments.options]
        self.full_names = [name for match in self._matches for name in match.full_names]

    def _match(self, directive: OptionDirective, passage: Passage) -> _Match:
        complain = self._reference.unless_failed(directive.complain)
        name = directive.argument
        entries = self.catalogue.named(name) or self.catalogue.find([name], complain, "configdoc-option")
        return _Match(directive, passage, [entry.full_name for entry in entries])

    def placed_among(self, entries: Sequence[Entry]) -> list[Passage]:
        """The passages that one of the entries will show, with a warning for any text whose option is left out."""
        shown = {entry.full_name for entry in entries}
        placed = []
        for directive, passage, full_names in self._matches:
            if shown.intersection(full_names):
                placed.append(passage)
            elif full_names and passage.prose:
                message = f"{directive.argument} has text, but this configdoc leaves it out; the text stands alone"
                directive.complain(Code.MEMBERS, message)
        return placed

    def styles(self, entries: Sequence[Entry], outer_type: ObjectType) -> dict[str, Style]:
        """The style of each of the entries that is adjusted, by full name."""
        shown = {entry.full_name: entry for entry in entries}
        styles: dict[str, Style] = {}
        for directive, passage, full_names in self._matches:
            object_type = object_type_of(directive, outer_type)
            prose = passage.take_prose()
            for name in filter(shown.__contains__, full_names):
                style = directive.style_for(shown[name], object_type, self._reference.options)
                style.addition = prose
                style.labels = passage.take_labels(object_type.label_of(shown[name]))
                if name in self.undeclared:
                    style.undeclared_in = self.undeclared[name].target
                if earlier := styles.get(name):
                    _continue(earlier, style, directive, shown[name])
                styles[name] = style
                if len(full_names) > 1:
                    prose = [node.deepcopy() for node in prose]
        return styles


def _continue(earlier: Style, later: Style, directive: Directive, entry: Entry) -> None:
    message = f"{entry.shown_name} is adjusted twice; both texts are shown, and the later options count"
    directive.complain(Code.DIRECTIVE, message)
    later.addition = [*earlier.addition, *later.addition]
    later.labels = [*earlier.labels, *later.labels]


def _undeclared(
    reference: Directive, readings: Sequence[TargetInfo], adjustments: Adjustments
) -> dict[str, Undeclared]:
    directives = [directive for directive, _passage in adjustments.options if directive.is_undeclared]
    if not directives:
        return {}
    declared = Catalogue(readings)
    options = {}
    for directive in directives:
        if entries := declared.named(directive.argument):
            directive.complain_of_declaration(entries[0])
        else:
            entry, target = undeclared_option(directive, directive.argument, readings)
            options[entry.full_name] = Undeclared(reference.separated(entry), target)
    return options
