"""Give each option of a file its own comments, and the heading and marker that it stands under."""

from __future__ import annotations

import ast
import inspect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.model.problems import Code, Problem

from ..files import Comment, SourceFile
from . import headings, prose
from .headings import Heading, Outline
from .labels import Labels, Marker, is_marker, read_marker, without_labels


@dataclass(frozen=True, eq=False)
class SourceSpan:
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
    """What the comments and the docstring say about one option."""

    text: Text = field(default_factory=Text)
    labels: Labels = field(default_factory=Labels)
    heading: Heading = field(default_factory=lambda: Heading(None))


def read_notes(source: SourceFile, spans: Sequence[SourceSpan], problems: list[Problem]) -> dict[SourceSpan, Note]:
    """Return the note of each span in the file. Faulty markers are added to `problems`."""
    return _Reader(source, spans, problems).read()


def docstring_text(source: SourceFile, node: ast.Constant | None, labels: Labels | None = None) -> Text:
    """Return the prose of a docstring. Its tags and `:meta:` fields go into `labels`."""
    if node is None:
        return Text()
    raw = str(node.value)
    lines = without_labels(inspect.cleandoc(raw).split("\n"), labels or Labels())
    skipped = raw[: len(raw) - len(raw.lstrip())].count("\n")
    return Text(prose.tidy(lines), True, str(source.path), node.lineno + skipped)


class _Reader:
    def __init__(self, source: SourceFile, spans: Sequence[SourceSpan], problems: list[Problem]) -> None:
        self.source = source
        self.problems = problems
        self.blocks = CommentBlocks(source)
        self.outline = Outline(source)
        self.starting_at: dict[int, list[SourceSpan]] = {}
        for span in spans:
            self.starting_at.setdefault(span.first, []).append(span)

    def read(self) -> dict[SourceSpan, Note]:
        notes: dict[SourceSpan, Note] = {}
        for block, line in self.blocks.up_to(max(self.starting_at, default=0)):
            if line is None:
                self._read_detached(block)
                continue
            self.outline.pass_code(line)
            spans = self.starting_at.get(line)
            if not spans:
                self._take_ruled(block)
                continue
            above = self._take_headings(block, spans[0])
            for span in spans:
                notes[span] = self._note(span, above)
            self.outline.pass_option(line)
        return notes

    def _read_detached(self, block: list[Comment]) -> None:
        """Open the headings and markers in a block that touches no code."""
        rest = self._take_ruled(block)
        markers, others = _sort_out_markers(rest)
        if len(others) == 1 and len(rest) == len(block):
            self._read_lone_line(others[0], self._next_code_line(block[-1].line))
        if markers:
            self.outline.open_marker(markers[0], self._marker(markers))

    def _read_lone_line(self, comment: Comment, next_line: int) -> None:
        text = comment.content.strip()
        if heading := headings.names_scope(text):
            self.outline.open_heading(comment, heading)
        elif headings.is_phrase(text) and next_line in self.starting_at:
            self.outline.open_heading(comment, Heading.titled(text))

    def _take_ruled(self, block: list[Comment]) -> list[Comment]:
        """Open the ruled headings of a block, and return what follows them."""
        start = headings.last_heading_within([comment.text for comment in block])
        if start and not any(comment.is_doc or is_marker(comment.content) for comment in block[: start + 1]):
            self._take_ruled(block[:start])
            block = block[start:]
        while block and not block[0].is_doc:
            heading, length = headings.ruled([comment.text for comment in block])
            if not length:
                break
            if heading:
                self.outline.open_heading(block[0], heading)
            elif length > 1:  # a boxed sentence is prose
                return [comment for comment in block if not headings.is_rule(comment.text)]
            block = block[length:]
        return block

    def _take_headings(self, block: list[Comment], span: SourceSpan) -> list[Comment]:
        """Open the headings in the block above an option, and return the rest."""
        rest = self._take_ruled(block)
        if not rest:
            return []
        first = rest[0]
        if len(block) == 1 and self._names_topic(first, span):
            title = first.content.strip().rstrip(".:")
            self.outline.open_heading(first, Heading.titled(title), weak=True)
            return []
        follows_empty_line = first.line > 1 and not self.source.lines[block[0].line - 2].strip()
        if follows_empty_line:
            self.outline.close_phrases(span.first)
        return rest

    def _names_topic(self, comment: Comment, span: SourceSpan) -> bool:
        """Return whether a line that touches an option is a heading. Only that option and the next one have a say."""
        if comment.is_doc:
            return False
        opens_run = self._is_undescribed(span.first) and self._is_undescribed(span.last + 1)
        return headings.names_topic(comment.content.strip(), span.name, span.value, opens_run)

    def _is_undescribed(self, line: int) -> bool:
        """Return whether an option begins at `line` that has no docstring, and no prose beside it."""
        spans = self.starting_at.get(line)
        if not spans or spans[0].docstring:
            return False
        return not prose.comment_prose(_contents(self._beside(spans[0])), "")

    def _next_code_line(self, line: int) -> int:
        for number in range(line + 1, len(self.source.lines) + 1):
            comment = self.source.comments.get(number)
            if self.source.lines[number - 1].strip() and not (comment and comment.alone):
                return number
        return 0

    def _beside(self, span: SourceSpan) -> list[Comment]:
        """Return the comments on the option's own lines, and those that carry them on."""
        if not span.owns_beside:
            return []
        found = []
        for line in range(span.first, span.last + 1):
            comment = self.source.comments.get(line)
            if comment and self._is_about_whole(comment, span):
                found.append(comment)
        found.extend(self.blocks.continuing(span.last))
        return found

    def _is_about_whole(self, comment: Comment, span: SourceSpan) -> bool:
        """Return whether a comment is about the option: it is outside the value, or after its opening bracket."""
        value = span.value
        if value is None or not value.lineno <= comment.line < (value.end_lineno or 0):
            return True
        code = self.source.lines[comment.line - 1][: comment.column]
        return comment.line == span.first and code.rstrip().endswith(("(", "[", "{"))

    def _marker(self, comments: Sequence[Comment]) -> Marker:
        marker = Marker()
        for comment in comments:
            marker = read_marker(comment.content, partial(self._complain, comment.line)).over(marker)
        return marker

    def _complain(self, line: int, message: str) -> None:
        self.problems.append(Problem(Code.MARKER, message, str(self.source.path), line))

    def _note(self, span: SourceSpan, above: list[Comment]) -> Note:
        labels = Labels()
        texts = []
        if above and span.owns_above and not _points_upwards(above[0]):
            texts.append(self._text(span, above, labels))
        if beside := self._beside(span):
            texts.append(self._text(span, beside, labels))
        texts.append(docstring_text(self.source, span.docstring, labels))
        labels.marker = labels.marker.over(self.outline.marker())
        return Note(_combined(texts), labels, self.outline.heading(span.floor))

    def _text(self, span: SourceSpan, comments: list[Comment], labels: Labels) -> Text:
        """Return the prose of the comments. All else that they hold goes into `labels`."""
        parts = [part for comment in comments for part in _split_marker(comment)]
        markers, others = _sort_out_markers(parts)
        labels.marker = self._marker(markers).over(labels.marker)
        # Plain lines above a `#:` comment are for maintainers, but for their labels. Those below it carry it on.
        start = next((index for index, comment in enumerate(others) if comment.is_doc), 0)
        without_labels(_contents(others[:start]), labels)
        chosen = others[start:]
        if not chosen:
            return Text()
        text = prose.comment_prose(without_labels(_contents(chosen), labels), span.name)
        return Text(text, chosen[0].is_doc, str(self.source.path), chosen[0].line)


def _combined(texts: list[Text]) -> Text:
    """Return several texts as the paragraphs of one. If some are meant as documentation, only those."""
    filled = [text for text in texts if text.text]
    chosen = [text for text in filled if text.is_doc] or filled
    if not chosen:
        return Text()
    first = chosen[0]
    return Text("\n\n".join(text.text for text in chosen), first.is_doc, first.path, first.line)


def _contents(comments: list[Comment]) -> list[str]:
    return [comment.content for comment in comments]


def _points_upwards(comment: Comment) -> bool:
    return comment.content.lstrip().startswith("^")


def _sort_out_markers(comments: list[Comment]) -> tuple[list[Comment], list[Comment]]:
    """Return the comments that are markers, and the others."""
    markers, others = [], []
    for comment in comments:
        if is_marker(comment.content):
            markers.append(comment)
        else:
            others.append(comment)
    return markers, others


def _split_marker(comment: Comment) -> list[Comment]:
    """Return a comment such as `# Say more.  # configdoc: group=Logs` as two comments."""
    start = comment.text.find("# configdoc:", 2)
    if start < 0 or comment.alone:
        return [comment]
    parts = (comment.text[:start], comment.text[start:])
    return [Comment(comment.line, comment.column, part, False) for part in parts]


#: No sentence ends like this, so the next line carries it on wherever that stands.
_BREAKS_OFF = re.compile(r"(?:,| (?:the|an?|of|and|or|than|that|which))\s*$")


class CommentBlocks:
    """The comments of one file, without its header and its licence."""

    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._continuations = _find_continuations(source)
        self._first_code_line = source.first_code_line

    def up_to(self, end: int) -> Iterator[tuple[list[Comment], int | None]]:
        """Yield each line of code with the comments that touch it from above; None in its place for detached ones."""
        block: list[Comment] = []
        for line in range(1, end + 1):
            if line in self._source.string_lines or line in self._continuations:
                continue
            comment = self._source.comments.get(line)
            if comment and comment.alone:
                if not headings.is_file_header(comment.text, line):
                    block.append(comment)
                continue
            if self._source.lines[line - 1].strip():
                yield self._without_licence(self._level_with(block, line)), line
            elif detached := self._without_licence(block):
                yield detached, None
            block = []

    def continuing(self, line: int) -> Iterator[Comment]:
        """Yield the comments below `line` that carry on the one beside it."""
        line += 1
        while line in self._continuations:
            yield self._source.comments[line]
            line += 1

    def _level_with(self, block: list[Comment], line: int) -> list[Comment]:
        """Drop the leading comments that are indented further than `line`, as they close the code above."""
        for index, comment in enumerate(block):
            if self._source.indent(comment.line) <= self._source.indent(line):
                return block[index:]
        return []

    def _without_licence(self, block: list[Comment]) -> list[Comment]:
        if block and block[0].line < self._first_code_line and _is_licence(block):
            return [comment for comment in block if comment.is_doc]
        return block


def _find_continuations(source: SourceFile) -> set[int]:
    """Return the lines of comment that carry on the comment beside the code above them."""
    found: set[int] = set()
    aligned: set[int] = set()
    for line, comment in source.comments.items():
        previous = source.comments.get(line - 1)
        if previous is None or not comment.alone or (previous.alone and previous.line not in found):
            continue
        is_aligned = comment.column == previous.column and (not previous.alone or previous.line in aligned)
        aligned |= {line} if is_aligned else set()
        is_aside = comment.content.strip().startswith("(") and comment.text.rstrip(" .").endswith(")")
        if is_aligned or is_aside or _BREAKS_OFF.search(previous.text):
            found.add(line)
    return found


def _is_licence(block: list[Comment]) -> bool:
    if not headings.is_licence([comment.text for comment in block]):
        return False
    if len(block) > 1:
        return True
    # A single line may merely describe an option such as `copyright`.
    text = block[0].text
    has_year = any(character.isdigit() for character in text)
    return has_year or "SPDX" in text or "under" in text
