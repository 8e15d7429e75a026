"""The `configdoc-option` directive, which adjusts one entry of a reference, adds one, or stands alone."""

from __future__ import annotations

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from docutils import nodes
from docutils.parsers.rst.directives import flag

from sphinx_configdoc.model.entry import Entry, Option, TargetInfo
from sphinx_configdoc.model.problems import Code, ConfigDocError
from sphinx_configdoc.source.literals import annotation_objection, is_literal

from ..links.references import in_module
from ..object_types import ObjectType
from ..render.entries import EntryMaker, Style
from ..store.targets import OptionSearch
from .base import Directive, object_type_of, text
from .nested import NestedDirective, is_collecting

#: The options that `configdoc` takes for all its entries, and `configdoc-option` for one.
ENTRY_OPTIONS: dict[str, Any] = {
    "no-index": flag,
    "noindex": flag,
    "no-index-entry": flag,
    "no-value": flag,
    "no-introduction": flag,
    "object-type": text,
    "prefix": text,
    "separator": text,
}
_STATED_FACTS = ("type", "default")
_AS_CODE = re.compile(r"(`+)([^`]+)\1")


def style_from(options: Mapping[str, Any], object_type: ObjectType) -> Style:
    """Return what a directive's options ask of its entries."""
    return Style(
        object_type=object_type,
        no_index="no-index" in options or "noindex" in options,
        no_index_entry="no-index-entry" in options,
        no_value="no-value" in options,
        in_contents="contents-entries" in options,
        is_labelled="labels" in options,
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
        """Tell whether the writer says that the source lacks the option."""
        return "undeclared" in self.options

    def run(self) -> list[nodes.Node]:
        """Refuse facts that only the source may state, then go on as any nested directive."""
        for fact in _STATED_FACTS:
            if fact in self.options and not self.is_undeclared:
                message = f":{fact}: is ignored without :undeclared:, since the source states it"
                self.complain_of_option(fact, Code.DIRECTIVE, message)
        if "separator" in self.options and is_collecting():
            self.complain_of_option("separator", Code.DIRECTIVE, ":separator: belongs on the configdoc around this")
        return super().run()

    def complain_of_declaration(self, entry: Entry) -> None:
        """Warn that `:undeclared:` no longer holds."""
        message = f"{entry.shown_name} is declared at {entry.place}; remove :undeclared:, and any :type: or :default:"
        self.complain_of_option("undeclared", Code.DIRECTIVE, message)

    def style_for(self, entry: Entry, object_type: ObjectType, outer_options: Mapping[str, Any]) -> Style:
        """Return the style of one entry, with a warning if its annotation is untrue."""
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
            return [*self.gaps(), *self.parse_text().as_written()]
        entry = self.separated(entry)
        # An entry that is no member of its module leaves the writer's references as they are on the rest of the page.
        with in_module(self.env, entry.module if object_type.uses_full_names else self.current_module):
            written = self.parse_text()
        style = self.style_for(entry, object_type, {})
        style.addition = written.take_prose()
        style.labels = written.take_labels(object_type.label_of(entry))
        style.undeclared_in = undeclared_in
        return EntryMaker(self.state.document, self.store, self.where).make(entry, style)

    def _find(self) -> tuple[Entry, str | None]:
        """Return the option, and if it is undeclared the target that it joins."""
        search = OptionSearch(self.store, self.argument, self.current_module, self.options.get("separator"))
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


def undeclared_option(directive: Directive, written: str, readings: Sequence[TargetInfo]) -> tuple[Entry, str]:
    """Return the option that only a page declares, and the target that it joins, or "" if there is none.

    That is the target that its name begins with, or else the first.
    """
    if not readings:
        return _entry(directive, written, directive.current_module or "", ""), ""
    named = [reading for reading in readings if written.startswith(_stem(reading))]
    reading = max(named, key=lambda reading: len(_stem(reading)), default=readings[0])
    stem = _stem(reading)
    entry = _entry(directive, written.removeprefix(stem), reading.module, stem.removeprefix(f"{reading.module}."))
    if reading.entries:
        entry = replace(entry, kind=reading.entries[0].kind)
    return entry, reading.target


def _entry(directive: Directive, name: str, module: str, owner: str) -> Entry:
    written_type = _unquoted(directive.options.get("type"))
    entry = Entry(
        option=Option(name=name, type=written_type, line=directive.where.line),
        module=module,
        qualname=owner + name,
        path=directive.where.path,
        type_declared=True,
    )
    if entry.matches(directive.store.project.settings.hide_values):
        return replace(entry, option=replace(entry.option, hidden=True))
    value = _unquoted(directive.options.get("default"))
    default = value if is_literal(value) else None
    return replace(entry, option=replace(entry.option, expression=value, default=default))


def _stem(reading: TargetInfo) -> str:
    """Return the common start of the full names of a target's options, such as `shop.config.`."""
    if not reading.entries:
        return f"{reading.module}."
    first = reading.entries[0]
    return first.full_name.removesuffix(first.option.name)


def _unquoted(written: str | None) -> str | None:
    """Return the text without the backticks that a `confval` has around its type and its default."""
    if match := _AS_CODE.fullmatch(written or ""):
        return match[2]
    return written or None
