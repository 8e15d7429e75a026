"""The directives that adjust a `configdoc` from inside."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

from docutils import nodes
from docutils.parsers.rst.states import RSTState
from sphinx.util.nodes import nested_parse_with_titles

from sphinx_configdoc.model.problems import Code

from ..nodes import new_holder
from ..render.markup import flatten_sections
from ..render.page import WriterText
from .base import Directive, name_list, text

_Kind = TypeVar("_Kind", bound="NestedDirective")


@dataclass
class Nested:
    """The directives inside one `configdoc`."""

    #: Each before any that surrounds it.
    directives: list[NestedDirective] = field(default_factory=list)
    #: The one whose content is being parsed.
    inside: NestedDirective | None = None

    def of_kind(self, kind: type[_Kind]) -> list[_Kind]:
        """Return the directives of one class."""
        return [directive for directive in self.directives if isinstance(directive, kind)]

    def settle(self, placed: Collection[NestedDirective] = ()) -> None:
        """Take the texts that the reference has a place for out of its own. The others stay where they are written."""
        for directive in self.directives:
            if directive in placed:
                directive.text.move_out()
            else:
                directive.text.stay()


_current: ContextVar[Nested | None] = ContextVar("configdoc", default=None)


@contextmanager
def collecting() -> Iterator[Nested]:
    """Gather the nested directives while a `configdoc` parses its content."""
    nested = Nested()
    token = _current.set(nested)
    try:
        yield nested
    finally:
        _current.reset(token)


def is_collecting() -> bool:
    """Tell whether the content of a `configdoc` is being parsed."""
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
        """Return the argument on one line."""
        if not self.arguments:
            return ""
        return " ".join(self.arguments[0].split())

    def run(self) -> list[nodes.Node]:
        """Adjust the surrounding `configdoc`, if there is one."""
        if not self.argument:
            self.complain(Code.DIRECTIVE, f"{self.name} needs an argument")
            return self.body()
        nested = _current.get()
        if nested is None:
            return self.run_alone()
        self.outer = nested.inside
        if self.outer and not self.may_stand_deeper:
            self.complain(
                Code.DIRECTIVE, f"{self.name} belongs directly inside configdoc, not inside {self.outer.name}"
            )
        nested.inside = self
        self.text = self.parse_text()
        nested.inside = self.outer
        nested.directives.append(self)
        return [self.text.place]

    def parse_text(self) -> WriterText:
        """Return the directive's text and label."""
        labels = []
        if name := self.options.get("name"):
            label = nodes.target(label=name)
            self.set_source_info(label)
            labels.append(label)
        heading = self.options.get("title")
        return WriterText(heading or self.argument, self._text(), labels, heading)

    def _text(self) -> list[nodes.Node]:
        """Return the content with its headings as rubrics, which MyST makes of them by itself."""
        if not self.content or not isinstance(self.state, RSTState):
            return self.body()
        holder = new_holder(self.state.document)
        nested_parse_with_titles(self.state, self.content, holder, self.content_offset)
        holder[:] = flatten_sections(holder)
        return holder.children

    def run_alone(self) -> list[nodes.Node]:
        """Return the nodes of the directive where no `configdoc` surrounds it."""
        self.complain(Code.DIRECTIVE, f"{self.name} works only inside a configdoc directive")
        return self.parse_text().as_written()


class ScopeDirective(NestedDirective):
    """`configdoc-scope`: the title and the opening of a scope's section."""

    option_spec = {"title": text, "name": text}


class GroupDirective(NestedDirective):
    """`configdoc-group`: a heading, and the options under it."""

    option_spec = {"members": name_list, "scope": text, "name": text}
