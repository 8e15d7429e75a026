"""The directives that adjust a `configdoc` from inside."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from docutils import nodes

from ...model import SCOPES
from ...problems import Code
from .base import Directive, name_list, text
from .layout import PageGroup

if TYPE_CHECKING:
    from .option import OptionDirective


@dataclass
class ScopeText:
    """What a `configdoc-scope` says."""

    title: str | None = None
    prose: list[nodes.Node] = field(default_factory=list)


@dataclass
class Adjustments:
    """What the directives inside one `configdoc` ask for."""

    scopes: dict[str, ScopeText] = field(default_factory=dict)
    groups: list[PageGroup] = field(default_factory=list)
    options: list[tuple[OptionDirective, list[nodes.Node]]] = field(default_factory=list)
    #: The nested directive whose content is being parsed.
    inside: str | None = None

    def prose_of_sections(self) -> list[nodes.Node]:
        """The text of the scopes, then that of the groups."""
        prose: list[nodes.Node] = []
        for scope in self.scopes.values():
            prose += scope.prose
        for group in self.groups:
            prose += group.prose
        return prose


_current: ContextVar[Adjustments | None] = ContextVar("configdoc", default=None)


@contextmanager
def collecting() -> Iterator[Adjustments]:
    """Gather what the nested directives ask for, while a `configdoc` parses its content."""
    adjustments = Adjustments()
    token = _current.set(adjustments)
    try:
        yield adjustments
    finally:
        _current.reset(token)


def is_collecting() -> bool:
    """Whether the content of a `configdoc` is being parsed."""
    return _current.get() is not None


class NestedDirective(Directive):
    """A directive that hands its text to the `configdoc` around it."""

    has_content = True
    optional_arguments = 1
    #: Whether it may also stand inside another nested directive.
    may_stand_deeper = False

    @property
    def argument(self) -> str:
        """The argument on one line."""
        if not self.arguments:
            return ""
        return " ".join(self.arguments[0].split())

    def run(self) -> list[nodes.Node]:
        """Adjust the surrounding `configdoc`, if there is one."""
        if not self.argument:
            self.complain(Code.DIRECTIVE, f"{self.name} needs an argument")
            return self.body()
        adjustments = _current.get()
        if adjustments is None:
            return self.run_alone()
        outer = adjustments.inside
        if outer and not self.may_stand_deeper:
            self.complain(Code.DIRECTIVE, f"{self.name} belongs directly inside configdoc, not inside {outer}")
        adjustments.inside = self.name
        prose = self.body()
        adjustments.inside = outer
        return self.adjust(adjustments, prose)

    def run_alone(self) -> list[nodes.Node]:
        """The nodes of the directive where no `configdoc` surrounds it."""
        self.complain(Code.DIRECTIVE, f"{self.name} works only inside a configdoc directive")
        return self.body()

    def adjust(self, adjustments: Adjustments, prose: list[nodes.Node]) -> list[nodes.Node]:
        """Record the directive, and return its prose if that has no other place."""
        raise NotImplementedError


class ScopeDirective(NestedDirective):
    """`configdoc-scope`: the title and the opening of a scope's section."""

    option_spec = {"title": text}

    def adjust(self, adjustments: Adjustments, prose: list[nodes.Node]) -> list[nodes.Node]:
        """Record the text, unless the scope is unknown or has one."""
        scope = self.choice("the scope", self.argument, SCOPES)
        if scope is None:
            return prose
        if scope in adjustments.scopes:
            self.complain(Code.DIRECTIVE, f"this configdoc already has a configdoc-scope {scope}")
            return prose
        adjustments.scopes[scope] = ScopeText(self.options.get("title"), prose)
        return []


class GroupDirective(NestedDirective):
    """`configdoc-group`: a heading, and the options under it."""

    option_spec = {"members": name_list, "scope": text}

    def adjust(self, adjustments: Adjustments, prose: list[nodes.Node]) -> list[nodes.Node]:
        """Record the group."""
        scope = self.choice(":scope:", self.options.get("scope"), SCOPES)
        members = self.options.get("members", [])
        adjustments.groups.append(PageGroup(self.argument, members, scope, prose, self.complain))
        return []
