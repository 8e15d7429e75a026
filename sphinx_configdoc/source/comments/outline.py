"""Keep track of the headings and detached markers that are in force, while a file is read from the top."""

from __future__ import annotations

from dataclasses import dataclass

from ..files import Comment, SourceFile
from .headings import Heading
from .labels import Marker


@dataclass
class _Section:
    """A heading or a detached marker, while it lasts."""

    line: int
    indent: int
    heading: Heading | None = None
    marker: Marker | None = None
    #: A mere phrase: it yields to the heading above once a separate, described option follows.
    weak: bool = False


class Outline:
    """The sections that are open at the line being read, outermost first."""

    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._sections: list[_Section] = []
        self._last_option_line = 0

    def pass_code(self, line: int) -> None:
        """Close the sections that are indented further than this line of code."""
        indent = self._source.indent(line)
        self._sections = [section for section in self._sections if section.indent <= indent]

    def pass_option(self, line: int) -> None:
        """Note that the open sections have an option, so the next heading ends them."""
        self._last_option_line = line

    def open_heading(self, comment: Comment, heading: Heading, weak: bool = False) -> None:
        """Begin a section at `comment`, and close those that it replaces."""
        opened = _Section(comment.line, self._source.indent(comment.line), heading, weak=weak)
        self._sections = [section for section in self._sections if self._survives(section, opened)]
        self._sections.append(opened)

    def open_marker(self, comment: Comment, marker: Marker) -> None:
        """Put a detached marker in force, in place of the last one at its level."""
        indent = self._source.indent(comment.line)
        self._sections = [section for section in self._sections if section.marker is None or section.indent < indent]
        self._sections.append(_Section(comment.line, indent, marker=marker))

    def close_phrases(self, line: int) -> None:
        """Close the sections that a mere phrase has opened at the level of `line`."""
        indent = self._source.indent(line)
        self._sections = [section for section in self._sections if not section.weak or section.indent < indent]

    def marker(self) -> Marker:
        """What the markers in force say together. An inner one wins."""
        marker = Marker()
        for section in reversed(self._sections):
            if section.marker:
                marker = marker.over(section.marker)
        return marker

    def heading(self, floor: int) -> Heading:
        """The innermost scope, and the innermost group that begins below the line `floor`."""
        group = scope = None
        for section in reversed(self._sections):
            if section.heading is None:
                continue
            scope = scope or section.heading.scope
            if not group:
                group = section.heading.group if section.line > floor else None
        return Heading(group, scope)

    def _survives(self, section: _Section, opened: _Section) -> bool:
        if section.indent != opened.indent:
            return section.indent < opened.indent
        if section.line > self._last_option_line:  # no option has followed it yet, so it is the parent
            return True
        return opened.weak and not section.weak and section.marker is None
