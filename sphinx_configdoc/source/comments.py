"""Give each option of a file its own comments, and the heading and marker that it stands under."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..model import Text
from ..problems import Code, Problem
from . import headings, prose
from .files import Comment, SourceFile
from .headings import Heading
from .prose import Labels, Marker


@dataclass(frozen=True, eq=False)
class Spot:
    """The lines that declare one option."""

    source: SourceFile
    name: str
    first: int
    last: int
    #: Comments inside the value are about its parts.
    value: ast.expr | None = None
    docstring: ast.Constant | None = None
    #: Headings above this line belong to something else than the class, dict or function that is documented.
    floor: int = 0
    #: False where other code shares the first or the last line and has the better claim to the comment.
    owns_above: bool = True
    owns_beside: bool = True


@dataclass
class Note:
    text: Text = field(default_factory=Text)
    labels: Labels = field(default_factory=Labels)
    heading: Heading = field(default_factory=lambda: Heading(None))


@dataclass
class _Span:
    """A heading or a detached marker, while it lasts."""

    line: int
    indent: int
    heading: Heading | None = None
    marker: Marker | None = None
    #: A mere phrase: it yields to the heading above once a separate, described option follows.
    weak: bool = False


def read_notes(source: SourceFile, spots: Sequence[Spot], problems: list[Problem]) -> dict[Spot, Note]:
    return _Reader(source, spots, problems).read()


def docstring_text(source: SourceFile, node: ast.Constant | None, labels: Labels | None = None) -> Text:
    if node is None:
        return Text()
    raw = str(node.value)
    lines = prose.without_labels(inspect.cleandoc(raw).split("\n"), labels or Labels())
    skipped = raw[: len(raw) - len(raw.lstrip())].count("\n")
    return Text(prose.tidy(lines), True, str(source.path), node.lineno + skipped)


class _Reader:
    def __init__(self, source: SourceFile, spots: Sequence[Spot], problems: list[Problem]) -> None:
        self.source = source
        self.problems = problems
        self.starting: dict[int, list[Spot]] = {}
        for spot in spots:
            self.starting.setdefault(spot.first, []).append(spot)
        self.spans: list[_Span] = []
        self.last_option_line = 0
        self.continuations = self._find_continuations()

    def read(self) -> dict[Spot, Note]:
        notes: dict[Spot, Note] = {}
        end = max(self.starting, default=0)
        for block, line in self._blocks(end):
            if line is None:
                self._read_detached(block)
                continue
            indent = self.source.indent(line)
            self.spans = [span for span in self.spans if span.indent <= indent]
            spots = self.starting.get(line, [])
            above = self._take_headings(block, spots[0] if spots else None)
            for spot in spots:
                notes[spot] = self._note(spot, above if spot.owns_above else [])
                self.last_option_line = line
        return notes

    def _find_continuations(self) -> set[int]:
        """Lines of comment that carry on the comment beside the code above them."""
        found: set[int] = set()
        for line, comment in self.source.comments.items():
            previous = self.source.comments.get(line - 1)
            if comment.alone and previous and (not previous.alone or line - 1 in found):
                if comment.column == previous.column:
                    found.add(line)
        return found

    def _blocks(self, end: int) -> Iterator[tuple[list[Comment], int | None]]:
        """Each line of code with the comments that touch it from above; None in its place for detached ones."""
        block: list[Comment] = []
        for line in range(1, end + 1):
            comment = self.source.comments.get(line)
            if line in self.source.string_lines or line in self.continuations:
                continue
            if comment and comment.alone:
                if not headings.is_file_header(comment.text, line):
                    block.append(comment)
            elif self.source.lines[line - 1].strip():
                # A comment that is indented further closes the block above.
                depth = self.source.indent(line)
                while block and self.source.indent(block[0].line) > depth:
                    del block[0]
                yield self._without_licence(block), line
                block = []
            elif block:
                if block := self._without_licence(block):
                    yield block, None
                block = []

    def _without_licence(self, block: list[Comment]) -> list[Comment]:
        body = self.source.tree.body
        opening = next((node.lineno for node in body if not _is_preamble(node)), 0)
        if block and block[0].line < opening and headings.is_licence([comment.text for comment in block]):
            is_lone_mention = len(block) == 1 and not any(character.isdigit() for character in block[0].text)
            if not is_lone_mention or "SPDX" in block[0].text or "under" in block[0].text:
                return [comment for comment in block if comment.text.startswith("#:")]
        return block

    def _read_detached(self, block: list[Comment]) -> None:
        rest = self._take_ruled(block)
        markers = [comment for comment in rest if prose.is_marker(_content(comment))]
        if len(rest) - len(markers) == 1 and len(rest) == len(block):
            comment = next(comment for comment in rest if comment not in markers)
            text = _content(comment).strip()
            if heading := headings.names_scope(text):
                self._open(comment, heading)
            elif headings.is_phrase(text) and self._opens_run(self._next_code(block[-1].line), 1):
                self._open(comment, Heading.titled(text))
        if markers:
            indent = self.source.indent(markers[0].line)
            self.spans = [span for span in self.spans if span.marker is None or span.indent < indent]
            self.spans.append(_Span(markers[0].line, indent, marker=self._marker(markers)))

    def _take_ruled(self, block: list[Comment]) -> list[Comment]:
        while block and not block[0].text.startswith("#:"):
            heading, length = headings.ruled([comment.text for comment in block])
            if not length:
                break
            if heading:
                self._open(block[0], heading)
            elif length > 1:  # a boxed sentence is prose
                return [comment for comment in block if not headings.is_rule(comment.text)]
            block = block[length:]
        return block

    def _take_headings(self, block: list[Comment], spot: Spot | None) -> list[Comment]:
        """Open the headings in a block that touches code, and return the rest."""
        rest = self._take_ruled(block)
        if spot is None or not rest:
            return rest
        if len(rest) == len(block) == 1 and not rest[0].text.startswith("#:"):
            text = _content(rest[0]).strip()
            if headings.is_phrase(text) and not headings.restates(text, spot.name) and self._opens_run(spot.first, 2):
                self._open(rest[0], Heading.titled(text), weak=True)
                return []
        if rest[0].line > 1 and not self.source.lines[block[0].line - 2].strip():
            indent = self.source.indent(spot.first)
            self.spans = [span for span in self.spans if not span.weak or span.indent < indent]
        return rest

    def _opens_run(self, line: int, length: int) -> bool:
        """Whether `length` undescribed options follow one another from `line` on."""
        for _ in range(length):
            spots = self.starting.get(line)
            if not spots or spots[0].docstring or prose.comment_prose([*map(_content, self._beside(spots[0]))], ""):
                return False
            line = spots[0].last + 1
        return True

    def _next_code(self, line: int) -> int:
        lines = self.source.lines
        return next((number + 1 for number in range(line, len(lines)) if lines[number].strip()), 0)

    def _open(self, comment: Comment, heading: Heading, weak: bool = False) -> None:
        indent = self.source.indent(comment.line)

        def survives(span: _Span) -> bool:
            if span.indent != indent:
                return span.indent < indent
            # A heading that no option has followed yet is the parent of this one.
            return span.line > self.last_option_line or (weak and not span.weak and span.marker is None)

        self.spans = [*filter(survives, self.spans), _Span(comment.line, indent, heading, weak=weak)]

    def _beside(self, spot: Spot) -> list[Comment]:
        if not spot.owns_beside:
            return []
        found = []
        value = spot.value
        for line in range(spot.first, spot.last + 1):
            comment = self.source.comments.get(line)
            if comment is None:
                continue
            is_inside = value is not None and value.lineno <= line < (value.end_lineno or 0)
            opens = line == spot.first and self.source.lines[line - 1][: comment.column].rstrip().endswith(tuple("([{"))
            if opens or not is_inside:
                found.append(comment)
        line = spot.last + 1
        while line in self.continuations:
            found.append(self.source.comments[line])
            line += 1
        return found

    def _marker(self, comments: Sequence[Comment]) -> Marker:
        marker = Marker()
        for comment in comments:

            def complain(message: str, line: int = comment.line) -> None:
                self.problems.append(Problem(Code.MARKER, message, str(self.source.path), line))

            marker = prose.read_marker(_content(comment), complain).over(marker)
        return marker

    def _note(self, spot: Spot, above: list[Comment]) -> Note:
        note = Note()
        if above and _content(above[0]).lstrip().startswith("^"):  # it points at the line above
            above = []
        texts = [self._text(spot, comments, note.labels) for comments in (above, self._beside(spot)) if comments]
        texts = [text for text in (*texts, docstring_text(self.source, spot.docstring, note.labels)) if text.text]
        if texts := [text for text in texts if text.is_doc] or texts:
            first = texts[0]
            note.text = Text("\n\n".join(text.text for text in texts), first.is_doc, first.path, first.line)
        group = scope = None
        for span in reversed(self.spans):
            if span.marker:
                note.labels.marker = note.labels.marker.over(span.marker)
            elif span.heading:
                scope = scope or span.heading.scope
                group = group or (span.heading.group if span.line > spot.floor else None)
        note.heading = Heading(group, scope)
        return note

    def _text(self, spot: Spot, comments: list[Comment], labels: Labels) -> Text:
        comments = [part for comment in comments for part in _split_marker(comment)]
        markers = [comment for comment in comments if prose.is_marker(_content(comment))]
        labels.marker = self._marker(markers).over(labels.marker)
        comments = [comment for comment in comments if comment not in markers]
        # Plain lines above a `#:` comment are for maintainers. Those below it carry it on.
        start = next((index for index, comment in enumerate(comments) if comment.text.startswith("#:")), None)
        prose.without_labels([*map(_content, comments[: start or 0])], labels)
        chosen = comments[start:]
        text = prose.comment_prose(prose.without_labels([*map(_content, chosen)], labels), spot.name)
        return Text(text, start is not None, str(self.source.path), chosen[0].line if chosen else spot.first)


def _content(comment: Comment) -> str:
    if comment.text.startswith("#:"):
        return comment.text[2:]
    return comment.text.lstrip("#") if comment.text.lstrip("#")[:1] in ("", " ") else comment.text[1:]


def _split_marker(comment: Comment) -> list[Comment]:
    """`# Say more.  # configdoc: group=Logs` is two comments."""
    start = comment.text.find("# configdoc:", 2)
    if start < 0 or comment.alone:
        return [comment]
    parts = (comment.text[:start], comment.text[start:])
    return [Comment(comment.line, comment.column, part, False) for part in parts]


def _is_preamble(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) or (isinstance(node, ast.ImportFrom) and node.module == "__future__")
