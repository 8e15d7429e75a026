"""The `configdoc-option` directive, which adjusts one entry of a reference or stands alone."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import Any

from docutils import nodes
from docutils.parsers.rst.directives import flag

from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.problems import Code, ConfigDocError
from sphinx_configdoc.source.literals import annotation_objection

from ..object_types import ObjectType
from ..render.entries import EntryMaker
from ..render.links import in_module
from ..render.style import Style
from ..store.lookup import Search
from .base import text
from .naming import NAMING_OPTIONS, object_type_of
from .nested import Adjustments, NestedDirective
from .passages import Passage
from .undeclared import undeclared_option

#: The options that `configdoc` takes for all its entries, and `configdoc-option` for one.
ENTRY_OPTIONS: dict[str, Any] = {
    "no-index": flag,
    "noindex": flag,
    "no-index-entry": flag,
    "no-value": flag,
    "no-introduction": flag,
    **NAMING_OPTIONS,
}
_STATED_FACTS = ("type", "default")


def style_from(options: Mapping[str, Any], object_type: ObjectType) -> Style:
    """What a directive's options ask of its entries."""
    return Style(
        object_type=object_type,
        no_index="no-index" in options or "noindex" in options,
        no_index_entry="no-index-entry" in options,
        no_value="no-value" in options,
        in_contents="contents-entries" in options,
        annotation=options.get("annotation"),
        replaces="replace" in options,
    )


class OptionDirective(NestedDirective):
    """`configdoc-option`: one entry, with the writer's text after the source's."""

    option_spec = {
        "annotation": text,
        "name": text,
        "replace": flag,
        "undeclared": flag,
        **dict.fromkeys(_STATED_FACTS, text),
        **ENTRY_OPTIONS,
    }
    may_stand_deeper = True

    @property
    def is_undeclared(self) -> bool:
        """Whether the writer says that the source lacks the option."""
        return "undeclared" in self.options

    def run(self) -> list[nodes.Node]:
        """Refuse facts that only the source may state, then go on as any nested directive."""
        for fact in _STATED_FACTS:
            if fact in self.options and not self.is_undeclared:
                message = f":{fact}: is ignored without :undeclared:, since the source states it"
                self.complain_of_option(fact, Code.DIRECTIVE, message)
        return super().run()

    def adjust(self, adjustments: Adjustments, passage: Passage) -> None:
        """Leave the entry to the reference."""
        if "separator" in self.options:
            self.complain_of_option("separator", Code.DIRECTIVE, ":separator: belongs on the configdoc around this")
        adjustments.options.append((self, passage))

    def complain_of_declaration(self, entry: Entry) -> None:
        """Warn that `:undeclared:` no longer holds."""
        message = f"{entry.shown_name} is declared at {entry.place}; remove :undeclared:, and any :type: or :default:"
        self.complain_of_option("undeclared", Code.DIRECTIVE, message)

    def style_for(self, entry: Entry, object_type: ObjectType, outer_options: Mapping[str, Any]) -> Style:
        """The style of one entry, with a warning if its annotation is untrue."""
        style = style_from({**outer_options, **self.options}, object_type)
        style.where = self.where
        if objection := annotation_objection(entry.option, style.annotation or ""):
            self.complain_of_option("annotation", Code.ANNOTATION, objection)
        return style

    def run_alone(self) -> list[nodes.Node]:
        """Find the option by its dotted name, and make its entry."""
        object_type = object_type_of(self)
        try:
            entry, undeclared_in = self._find()
        except ConfigDocError as error:
            self.note_failure(self.argument, error)
            return [*self.gaps(), *self.passage().as_written()]
        entry = self.separated(entry)
        # An entry that is no member of its module leaves the writer's references as they are on the rest of the page.
        with in_module(self.env, entry.module if object_type.uses_full_names else self.current_module):
            passage = self.passage()
        style = self.style_for(entry, object_type, {})
        style.addition = passage.take_prose()
        style.labels = passage.take_labels(object_type.label_of(entry))
        style.undeclared_in = undeclared_in
        return EntryMaker(self.state.document, self.store, self.where).make(entry, style)

    def _find(self) -> tuple[Entry, str | None]:
        """The option, and if it is undeclared the target that it joins."""
        search = Search(self.store, self.argument, self.current_module, self.options.get("separator"))
        if found := search.declared(self.where):
            entry, reading = found
            self.store.page.note_options(reading)
            if self.is_undeclared:
                self.complain_of_declaration(entry)
            return entry, None
        if not self.is_undeclared:
            raise search.failure()
        # `email.backend` is a nested name, although Python has a module `email`.
        readings = [reading for reading in search.readings if reading.module not in sys.stdlib_module_names]
        return undeclared_option(self, search.name, readings)
