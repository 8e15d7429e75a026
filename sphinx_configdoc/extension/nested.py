"""The directives that adjust a `configdoc` from inside, and the entry that stands alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from docutils import nodes
from docutils.parsers.rst.directives import flag

from ..model import SCOPES, Entry
from ..problems import Code, ConfigDocError, did_you_mean, refuse
from ..reports.literals import annotation_objection
from .base import Directive, name_list, text
from .entries import EntryMaker, Style, in_module
from .layout import PageGroup

ENTRY_FLAGS: dict[str, Any] = dict.fromkeys(("no-index", "noindex", "no-index-entry", "no-value"), flag)


@dataclass
class ScopeText:
    title: str | None
    prose: list[nodes.Node]


@dataclass
class Adjustments:
    """What the directives inside one `configdoc` ask for."""

    scopes: dict[str, ScopeText] = field(default_factory=dict)
    groups: list[PageGroup] = field(default_factory=list)
    options: list[tuple[OptionDirective, list[nodes.Node]]] = field(default_factory=list)
    #: The nested directive whose content is being parsed.
    inside: str | None = None


_current: ContextVar[Adjustments | None] = ContextVar("configdoc", default=None)


@contextmanager
def collecting() -> Iterator[Adjustments]:
    adjustments = Adjustments()
    token = _current.set(adjustments)
    try:
        yield adjustments
    finally:
        _current.reset(token)


def is_collecting() -> bool:
    return _current.get() is not None


def style_from(*option_sets: Mapping[str, Any]) -> Style:
    options = {name: value for options in option_sets for name, value in options.items()}
    return Style(
        no_index="no-index" in options or "noindex" in options,
        no_index_entry="no-index-entry" in options,
        no_value="no-value" in options,
        in_contents="contents-entries" in options,
        annotation=options.get("annotation"),
    )


class _Nested(Directive):
    has_content = True
    optional_arguments = 1

    @property
    def argument(self) -> str:
        return " ".join(self.arguments[0].split()) if self.arguments else ""

    def run(self) -> list[nodes.Node]:
        adjustments = _current.get()
        if not self.argument:
            self.complain(Code.DIRECTIVE, f"{self.name} needs an argument")
            return self.body()
        if adjustments is None:
            return self.run_alone()
        if adjustments.inside and not isinstance(self, OptionDirective):
            self.complain(
                Code.DIRECTIVE, f"{self.name} belongs directly inside configdoc, not inside {adjustments.inside}"
            )
        outer, adjustments.inside = adjustments.inside, self.name
        prose = self.body()
        adjustments.inside = outer
        return self.adjust(adjustments, prose) or []

    def run_alone(self) -> list[nodes.Node]:
        self.complain(Code.DIRECTIVE, f"{self.name} works only inside a configdoc directive")
        return self.body()

    def adjust(self, adjustments: Adjustments, prose: list[nodes.Node]) -> list[nodes.Node] | None:
        """Record the directive, or return its prose if that has no other place."""
        raise NotImplementedError


class ScopeDirective(_Nested):
    option_spec = {"title": text}

    def adjust(self, adjustments: Adjustments, prose: list[nodes.Node]) -> list[nodes.Node] | None:
        scope = self.choice("the scope", self.argument, SCOPES)
        if scope in adjustments.scopes:
            self.complain(Code.DIRECTIVE, f"this configdoc already has a configdoc-scope {scope}")
        elif scope:
            adjustments.scopes[scope] = ScopeText(self.options.get("title"), prose)
            return None
        return prose


class GroupDirective(_Nested):
    option_spec = {"members": name_list, "scope": text}

    def adjust(self, adjustments: Adjustments, prose: list[nodes.Node]) -> None:
        scope = self.choice(":scope:", self.options.get("scope"), SCOPES)
        adjustments.groups.append(
            PageGroup(self.argument, self.options.get("members", []), scope, prose, self.complain)
        )


class OptionDirective(_Nested):
    option_spec = {"annotation": text, **ENTRY_FLAGS}

    def adjust(self, adjustments: Adjustments, prose: list[nodes.Node]) -> None:
        adjustments.options.append((self, prose))

    def style_for(self, entry: Entry, prose: list[nodes.Node], outer: Mapping[str, Any]) -> Style:
        style = style_from(outer, self.options)
        style.addition = prose
        if objection := annotation_objection(entry.option, style.annotation or ""):
            self.complain_of_option("annotation", Code.ANNOTATION, objection)
        return style

    def run_alone(self) -> list[nodes.Node]:
        try:
            entry = self._find()
        except ConfigDocError as error:
            self.store.report(error, self.where)
            self.failed = [self.argument]
            return [*self.gaps(), *self.body()]
        with in_module(self.env, entry.module):
            style = self.style_for(entry, self.body(), {})
        return [EntryMaker(self.state.document, self.store, self.where).make(entry, style)]

    def _find(self) -> Entry:
        current = self.env.ref_context.get("py:module")
        written = self.argument.replace(":", ".")
        names = [*([f"{current}.{written}"] if current else []), written]
        known: list[str] = []
        failure = None
        for name in names:
            for target in self._holders(name):
                try:
                    reading = self.store.read(target, self.where)
                except ConfigDocError as error:
                    failure = failure or error
                    continue
                if entry := next((entry for entry in reading.entries if entry.full_name == name), None):
                    self.store.page.note_options(reading)
                    return entry
                known += [entry.full_name.removeprefix(f"{current}.") for entry in reading.entries]
        if failure and not known:
            raise failure
        hint = did_you_mean(written, known) if known else "; give its dotted name, or set currentmodule"
        raise refuse(Code.MEMBERS, f"there is no option {written!r}{hint}")

    def _holders(self, name: str) -> list[str]:
        """The targets that could hold the option: its module, then each object on the way to it."""
        parts = name.split(".")
        locator = self.store.project.source_cache.locator
        size = next((n for n in range(len(parts) - 1, 0, -1) if locator.find(".".join(parts[:n]))), len(parts) - 1)
        module = ".".join(parts[:size])
        return (
            [module, *(f"{module}:{'.'.join(parts[size:end])}" for end in range(size + 1, len(parts)))]
            if module
            else []
        )
