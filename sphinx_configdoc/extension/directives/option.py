"""The `configdoc-option` directive, which adjusts one entry of a reference or stands alone."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from docutils import nodes
from docutils.parsers.rst.directives import flag

from ...model import Entry
from ...problems import Code, ConfigDocError, did_you_mean, refuse
from ...reports.literals import annotation_objection
from ..build.targets import read_target
from ..render.entries import EntryMaker
from ..render.links import in_module
from ..render.style import Style
from .base import text
from .nested import Adjustments, NestedDirective

#: The options that `configdoc` takes for all its entries, and `configdoc-option` for one.
ENTRY_OPTIONS: dict[str, Any] = {"no-index": flag, "noindex": flag, "no-index-entry": flag, "no-value": flag}


def style_from(options: Mapping[str, Any]) -> Style:
    """What a directive's options ask of its entries."""
    return Style(
        no_index="no-index" in options or "noindex" in options,
        no_index_entry="no-index-entry" in options,
        no_value="no-value" in options,
        in_contents="contents-entries" in options,
        annotation=options.get("annotation"),
    )


class OptionDirective(NestedDirective):
    """`configdoc-option`: one entry, with the writer's text after the source's."""

    option_spec = {"annotation": text, **ENTRY_OPTIONS}
    may_stand_deeper = True

    def adjust(self, adjustments: Adjustments, prose: list[nodes.Node]) -> list[nodes.Node]:
        """Leave the entry to the reference."""
        adjustments.options.append((self, prose))
        return []

    def style_for(self, entry: Entry, prose: list[nodes.Node], outer_options: Mapping[str, Any]) -> Style:
        """The style of one entry, with a warning if its annotation is untrue."""
        style = style_from({**outer_options, **self.options})
        style.addition = prose
        if objection := annotation_objection(entry.option, style.annotation or ""):
            self.complain_of_option("annotation", Code.ANNOTATION, objection)
        return style

    def run_alone(self) -> list[nodes.Node]:
        """Find the option by its dotted name, and make its entry."""
        try:
            entry = self._find()
        except ConfigDocError as error:
            self.note_failure(self.argument, error)
            return [*self.gaps(), *self.body()]
        with in_module(self.env, entry.module):
            style = self.style_for(entry, self.body(), {})
        maker = EntryMaker(self.state.document, self.store, self.where)
        return [maker.make(entry, style)]

    def _find(self) -> Entry:
        written = self.argument.replace(":", ".")
        others: list[str] = []
        failures: list[ConfigDocError] = []
        for full_name, target in self._candidates(written):
            try:
                reading = read_target(self.store, target, self.where)
            except ConfigDocError as error:
                failures.append(error)
                continue
            for entry in reading.entries:
                if entry.full_name == full_name:
                    self.store.page.note_options(reading)
                    return entry
                others.append(entry.full_name.removeprefix(f"{self.current_module}."))
        if others:
            raise refuse(Code.MEMBERS, f"there is no option {written!r}{did_you_mean(written, others)}")
        if failures:
            raise failures[0]
        raise refuse(Code.MEMBERS, f"there is no option {written!r}; give its dotted name, or set currentmodule")

    def _candidates(self, written: str) -> list[tuple[str, str]]:
        """Each full name that the writer may mean, with each target that could hold it."""
        full_names = [written]
        if self.current_module:
            full_names.insert(0, f"{self.current_module}.{written}")
        return [(full_name, target) for full_name in full_names for target in self._holders(full_name)]

    def _holders(self, full_name: str) -> list[str]:
        """The targets that could hold the option: its module, then each object on the way to it."""
        owners = full_name.split(".")[:-1]
        size = self._module_size(owners)
        module = ".".join(owners[:size])
        if not module:
            return []
        objects = [".".join(owners[size:end]) for end in range(size + 1, len(owners) + 1)]
        return [module, *(f"{module}:{name}" for name in objects)]

    def _module_size(self, parts: list[str]) -> int:
        """How many of the leading parts name a module; all of them if no module is found."""
        for size in range(len(parts), 0, -1):
            if self.is_module(".".join(parts[:size])):
                return size
        return len(parts)
