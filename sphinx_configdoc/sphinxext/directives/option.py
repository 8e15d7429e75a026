"""The `configdoc-option` directive, which adjusts one entry of a reference, adds one, or stands alone."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from docutils import nodes
from docutils.parsers.rst.directives import flag

from sphinx_configdoc.model.entry import Entry, Option, TargetInfo
from sphinx_configdoc.model.problems import Code, ConfigDocError
from sphinx_configdoc.source.literals import annotation_objection, is_literal

from ..links.references import in_module
from ..render.entries import Style, make_entry
from ..store.targets import OptionSearch
from .base import NestedDirective, text

#: The options that `configdoc` takes for all its entries, and `configdoc-option` for one.
ENTRY_OPTIONS: dict[str, Any] = {
    **dict.fromkeys(("no-index", "noindex", "no-index-entry", "no-value", "no-introduction"), flag),
    **dict.fromkeys(("object-type", "prefix", "separator"), text),
}
_STATED_FACTS = ("type", "default")
_AS_CODE = re.compile(r"\A(`+)([^`]+)\1\Z")


class OptionDirective(NestedDirective):
    """`configdoc-option`: one entry, with the writer's text after the source's."""

    option_spec = {"replace": flag, "undeclared": flag, **ENTRY_OPTIONS}
    option_spec |= dict.fromkeys(("annotation", "name", *_STATED_FACTS), text)
    may_stand_deeper = True

    @property
    def is_undeclared(self) -> bool:
        """Tell whether the writer says that the source lacks the option."""
        return "undeclared" in self.options

    def run(self) -> list[nodes.Node]:
        """Refuse facts that only the source may state, then go on as any nested directive."""
        for fact in _STATED_FACTS:
            if fact in self.options and not self.is_undeclared:
                message = f":{fact}: is ignored without :undeclared:, since the source states it"
                self.complain(Code.DIRECTIVE, message, fact)
        if "separator" in self.options and self.surrounding:
            self.complain(Code.DIRECTIVE, ":separator: belongs on the configdoc around this", "separator")
        return super().run()

    def complain_of_declaration(self, entry: Entry) -> None:
        """Warn that `:undeclared:` no longer holds."""
        message = f"{entry.shown_name} is declared at {entry.place}; remove :undeclared:, and any :type: or :default:"
        self.complain(Code.DIRECTIVE, message, "undeclared")

    def adjusted(self, entry: Entry, style: Style) -> Style:
        """Return a style with the directive's options, labels and text, and warn if its annotation is untrue."""
        if objection := annotation_objection(entry.option, self.options.get("annotation", "")):
            self.complain(Code.ANNOTATION, objection, "annotation")
        labels, prose = self.take(style.object_type.label_of(entry))
        return replace(
            style, options={**style.options, **self.options}, where=self.where, labels=labels, addition=prose
        )

    def run_alone(self) -> list[nodes.Node]:
        """Find the option by its dotted name, and make its entry."""
        object_type = self.object_type()
        try:
            entry, undeclared_in = self._find()
        except ConfigDocError as error:
            self.note_failure(self.argument, error)
            self.parse_text()
            return [*self.gaps(), *self.as_written()]
        entry = self.separated(entry)
        # An entry that is no member of its module leaves the writer's references as they are on the rest of the page.
        with in_module(self.env, entry.module if object_type.uses_full_names else self.current_module):
            self.parse_text()
        style = Style(object_type, {}, self.where, undeclared_in=undeclared_in)
        return make_entry(self.state.document, entry, self.adjusted(entry, style))

    def _find(self) -> tuple[Entry, str | None]:
        """Return the option, and if it is undeclared the target that it joins."""
        search = OptionSearch(self.store, self.argument, self.current_module, self.options.get("separator", "."))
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
        return self.undeclared(search.name, readings)

    def undeclared(self, written: str, readings: Sequence[TargetInfo]) -> tuple[Entry, str]:
        """Return the option that only the page declares, and the target that it joins, or "" if there is none.

        That is the target that its name begins with, or else the first.
        """
        if not readings:
            return self._entry(written, self.current_module or "", ""), ""
        named = [reading for reading in readings if written.startswith(_stem(reading))]
        reading = max(named, key=lambda reading: len(_stem(reading)), default=readings[0])
        stem = _stem(reading)
        entry = self._entry(written.removeprefix(stem), reading.module, stem.removeprefix(f"{reading.module}."))
        return replace(entry, kind=reading.entries[0].kind) if reading.entries else entry, reading.target

    def _entry(self, name: str, module: str, owner: str) -> Entry:
        option = Option(name=name, type=self._stated("type"), line=self.where.line)
        entry = Entry(option=option, module=module, qualname=owner + name, path=self.where.path, type_declared=True)
        if entry.matches(self.store.project.settings.hide_values):
            return replace(entry, option=replace(option, hidden=True))
        value = self._stated("default")
        return replace(entry, option=replace(option, expression=value, default=value if is_literal(value) else None))

    def _stated(self, fact: str) -> str | None:
        """Return an option's text, without the backticks that a `confval` has around its type and its default."""
        return _AS_CODE.sub(r"\2", self.options.get(fact, "")) or None


def _stem(reading: TargetInfo) -> str:
    """Return the common start of the full names of a target's options, such as `shop.config.`."""
    if not reading.entries:
        return f"{reading.module}."
    first = reading.entries[0]
    return first.full_name.removesuffix(first.option.name)
