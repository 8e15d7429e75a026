"""The directives that adjust a `configdoc` from inside."""

from __future__ import annotations

from collections.abc import Iterator, Set
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from docutils import nodes
from docutils.parsers.rst.states import RSTState
from sphinx.util.nodes import nested_parse_with_titles

from sphinx_configdoc.model.entry import SCOPES
from sphinx_configdoc.model.problems import Code

from ..nodes import new_holder
from ..render.rst import flatten_sections
from .base import Directive, name_list, text
from .layout import PageGroup
from .passages import Passage

if TYPE_CHECKING:
    from .option import OptionDirective


@dataclass
class ScopeText:
    """What a `configdoc-scope` says."""

    title: str | None
    passage: Passage


@dataclass
class Adjustments:
    """What the directives inside one `configdoc` ask for."""

    scopes: dict[str, ScopeText] = field(default_factory=dict)
    groups: list[PageGroup] = field(default_factory=list)
    options: list[tuple[OptionDirective, Passage]] = field(default_factory=list)
    #: Those of all the nested directives, each before any that surrounds it.
    passages: list[Passage] = field(default_factory=list)
    #: The nested directive whose content is being parsed.
    inside: NestedDirective | None = None

    def settle(self, placed: Set[Passage] = frozenset()) -> None:
        """Take the passages that the reference has a place for out of its text. The others stay as they are written."""
        for passage in self.passages:
            if passage in placed:
                passage.move_out()
            else:
                passage.stay()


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
    #: The nested directive that it stands inside.
    outer: NestedDirective | None = None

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
        self.outer = adjustments.inside
        if self.outer and not self.may_stand_deeper:
            self.complain(
                Code.DIRECTIVE, f"{self.name} belongs directly inside configdoc, not inside {self.outer.name}"
            )
        adjustments.inside = self
        passage = self.passage()
        adjustments.inside = self.outer
        adjustments.passages.append(passage)
        self.adjust(adjustments, passage)
        return [passage.place]

    def passage(self) -> Passage:
        """The directive's text and label."""
        labels = []
        if name := self.options.get("name"):
            label = nodes.target(label=name)
            self.set_source_info(label)
            labels.append(label)
        return Passage(self.options.get("title") or self.argument, self._text(), labels)

    def _text(self) -> list[nodes.Node]:
        """The content with its headings as rubrics, which MyST makes of them by itself."""
        if not self.content or not isinstance(self.state, RSTState):
            return self.body()
        holder = new_holder(self.state.document)
        nested_parse_with_titles(self.state, self.content, holder, self.content_offset)
        holder[:] = flatten_sections(holder)
        return holder.children

    def run_alone(self) -> list[nodes.Node]:
        """The nodes of the directive where no `configdoc` surrounds it."""
        self.complain(Code.DIRECTIVE, f"{self.name} works only inside a configdoc directive")
        return self.passage().as_written()

    def adjust(self, adjustments: Adjustments, passage: Passage) -> None:
        """Record what the directive asks for."""
        raise NotImplementedError


class ScopeDirective(NestedDirective):
    """`configdoc-scope`: the title and the opening of a scope's section."""

    option_spec = {"title": text, "name": text}

    def adjust(self, adjustments: Adjustments, passage: Passage) -> None:
        """Record the text, unless the scope is unknown or has one."""
        scope = self.choice("the scope", self.argument, SCOPES)
        if scope in adjustments.scopes:
            self.complain(Code.DIRECTIVE, f"this configdoc already has a configdoc-scope {scope}")
        elif scope:
            adjustments.scopes[scope] = ScopeText(self.options.get("title"), passage)


class GroupDirective(NestedDirective):
    """`configdoc-group`: a heading, and the options under it."""

    option_spec = {"members": name_list, "scope": text, "name": text}

    def adjust(self, adjustments: Adjustments, passage: Passage) -> None:
        """Record the group."""
        scope = self.choice(":scope:", self.options.get("scope"), SCOPES)
        members = self.options.get("members", [])
        inner = [option for option, _passage in adjustments.options if option.outer is self]
        undeclared = [option.argument for option in inner if option.is_undeclared]
        adjustments.groups.append(PageGroup(self.argument, members, scope, passage, self.complain, undeclared))
