"""Give each option of a file its own comments, and the heading and marker that it stands under."""

import ast
import inspect
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, dropwhile, takewhile

from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.model.problems import Code, Problem

from ..files import Comment, SourceFile
from . import headings, prose
from .labels import Labels, Marker, is_marker, read_marker, without_labels

#: No sentence ends like this, so the next line carries it on wherever that stands.
_BREAKS_OFF = re.compile(r"(?:,| (?:the|an?|of|and|or|than|that|which))\s*$")
_LICENCE = re.compile(r"copyright\b|spdx-|licen[sc]ed (?:under|to)\b|all rights reserved|\(c\) \d|©", re.IGNORECASE)
#: A shebang, a coding line or an editor's mode line.
_FILE_HEADER = re.compile(r"#!|#.*\bcoding[:=]|#\s*(?:vim?|-\*-)[: ]")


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
    heading: Marker = field(default_factory=Marker)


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
        self.outline = headings.Outline(source)
        self.continuations = _continuations(source)
        self.first_code_line = source.first_code_line
        self.starting_at: dict[int, list[SourceSpan]] = {}
        for span in spans:
            self.starting_at.setdefault(span.first, []).append(span)

    def read(self) -> dict[SourceSpan, Note]:
        notes: dict[SourceSpan, Note] = {}
        for block, line in self._blocks():
            if not self.source.lines[line - 1].strip():
                self._read_detached(block)
                continue
            self.outline.close(line)
            above = self.outline.take_ruled(block)
            if spans := self.starting_at.get(line):
                above = self._take_phrase(block, spans[0]) if above and len(block) == 1 else above
                follows_empty_line = above and above[0].line > 1 and not self.source.lines[block[0].line - 2].strip()
                if follows_empty_line:
                    self.outline.close(line, phrases=True)
                notes |= {span: self._note(span, above) for span in spans}
                self.outline.last_option_line = line
        return notes

    def _blocks(self) -> Iterator[tuple[list[Comment], int]]:
        """Yield each line of code and each empty line, with the comments that touch it from above."""
        source = self.source
        block: list[Comment] = []
        for line in range(1, max(self.starting_at, default=0) + 1):
            if line in source.string_lines or line in self.continuations:
                continue
            comment = source.comments.get(line)
            if not comment or not comment.alone:
                yield block and self._without_licence(self._level_with(block, line)), line
                block = []
            elif line > 2 or not _FILE_HEADER.match(comment.text):
                block.append(comment)

    def _level_with(self, block: list[Comment], line: int) -> list[Comment]:
        """Drop the leading comments that are indented further than a line of code, as they close the code above."""
        if not self.source.lines[line - 1].strip():
            return block
        return list(dropwhile(lambda comment: self.source.indent(comment.line) > self.source.indent(line), block))

    def _without_licence(self, block: list[Comment]) -> list[Comment]:
        text = "\n".join(_contents(block)) if block and block[0].line < self.first_code_line else ""
        # A single line without a year or a licence's name may merely describe an option such as `copyright`.
        if _LICENCE.search(text) and re.search(r"\n|\d|SPDX|under", text):
            return [comment for comment in block if comment.is_doc]
        return block

    def _read_detached(self, block: list[Comment]) -> None:
        """Open the headings and markers in a block that touches no code."""
        rest = self.outline.take_ruled(block)
        others = [comment for comment in rest if not is_marker(comment.content)]
        if len(others) == 1 and len(rest) == len(block):
            text = others[0].content.strip()
            if headings.names_scope(text) or (headings.is_phrase(text) and self._is_option_next(block[-1].line)):
                self.outline.open_heading(others[0], text.rstrip(".:"))
        if markers := [comment for comment in rest if is_marker(comment.content)]:
            self.outline.open_marker(markers[0], self._marker(markers))

    def _is_option_next(self, line: int) -> bool:
        """Return whether the next line of code declares an option."""
        for number in range(line + 1, len(self.source.lines) + 1):
            comment = self.source.comments.get(number)
            if self.source.lines[number - 1].strip() and not (comment and comment.alone):
                return number in self.starting_at
        return False

    def _take_phrase(self, block: list[Comment], span: SourceSpan) -> list[Comment]:
        """Open the one line above an option as a heading, or else return it. Only the next option has a say too."""
        text = block[0].content.strip()
        opens_run = self._is_undescribed(span.first) and self._is_undescribed(span.last + 1)
        if block[0].is_doc or not headings.names_topic(text, span.name, span.value, opens_run):
            return block
        self.outline.open_heading(block[0], text.rstrip(".:"), weak=True)
        return []

    def _is_undescribed(self, line: int) -> bool:
        """Return whether an option begins at `line` that has no docstring, and no prose beside it."""
        spans = self.starting_at.get(line)
        if not spans or spans[0].docstring:
            return False
        return not prose.comment_prose(_contents(self._beside(spans[0])), "")

    def _beside(self, span: SourceSpan) -> list[Comment]:
        """Return the comments on the option's own lines, and those that carry them on."""
        if not span.owns_beside:
            return []
        below = takewhile(self.continuations.__contains__, count(span.last + 1))
        comments = map(self.source.comments.get, (*range(span.first, span.last + 1), *below))
        return [comment for comment in comments if comment and self._is_about_whole(comment, span)]

    def _is_about_whole(self, comment: Comment, span: SourceSpan) -> bool:
        """Return whether a comment is about the option: it is outside the value, or after its opening bracket."""
        value = span.value
        if value is None or not value.lineno <= comment.line < (value.end_lineno or 0):
            return True
        code = self.source.lines[comment.line - 1][: comment.column]
        return comment.line == span.first and code.rstrip().endswith(("(", "[", "{"))

    def _marker(self, comments: Sequence[Comment]) -> Marker:
        """Return what the markers among the comments say, and report their faults. A later one wins."""
        marker = Marker()
        for comment in comments:
            if is_marker(comment.content):
                own, faults = read_marker(comment.content)
                marker = own.over(marker)
                self.problems += [Problem(Code.MARKER, fault, str(self.source.path), comment.line) for fault in faults]
        return marker

    def _note(self, span: SourceSpan, above: list[Comment]) -> Note:
        """Return the note with the texts as paragraphs. If some are meant as documentation, only those count."""
        labels = Labels()
        points_upwards = above and above[0].content.lstrip().startswith("^")
        blocks = [above if span.owns_above and not points_upwards else [], self._beside(span)]
        texts = [self._text(span, block, labels) for block in blocks if block]
        texts.append(docstring_text(self.source, span.docstring, labels))
        filled = [text for text in texts if text.text]
        chosen = [text for text in filled if text.is_doc] or filled or [Text()]
        whole = replace(chosen[0], text="\n\n".join(text.text for text in chosen))
        labels.marker = labels.marker.over(self.outline.marker())
        return Note(whole, labels, self.outline.heading(span.floor))

    def _text(self, span: SourceSpan, comments: list[Comment], labels: Labels) -> Text:
        """Return the prose of the comments. All else that they hold goes into `labels`."""
        parts = [part for comment in comments for part in _split_marker(comment)]
        labels.marker = self._marker(parts).over(labels.marker)
        others = [comment for comment in parts if not is_marker(comment.content)]
        if not others:
            return Text()
        # Plain lines above a `#:` comment are for maintainers, but for their labels. Those below it carry it on.
        start = next((index for index, comment in enumerate(others) if comment.is_doc), 0)
        without_labels(_contents(others[:start]), labels)
        text = prose.comment_prose(without_labels(_contents(others[start:]), labels), span.name)
        return Text(text, others[start].is_doc, str(self.source.path), others[start].line)


def _contents(comments: list[Comment]) -> list[str]:
    return [comment.content for comment in comments]


def _split_marker(comment: Comment) -> list[Comment]:
    """Return a comment such as `# Say more.  # configdoc: group=Logs` as two comments."""
    start = comment.text.find("# configdoc:", 2)
    if start < 0 or comment.alone:
        return [comment]
    return [comment._replace(text=comment.text[:start]), comment._replace(text=comment.text[start:])]


def _continuations(source: SourceFile) -> set[int]:
    """Return the lines of comment that carry on the comment beside the code above them."""
    found: set[int] = set()
    aligned: set[int] = set()
    for line, comment in source.comments.items():
        previous = source.comments.get(line - 1)
        if previous is None or not comment.alone or (previous.alone and previous.line not in found):
            continue
        if comment.column == previous.column and (not previous.alone or previous.line in aligned):
            aligned.add(line)
        is_aside = comment.content.strip().startswith("(") and comment.text.rstrip(" .").endswith(")")
        if line in aligned or is_aside or _BREAKS_OFF.search(previous.text):
            found.add(line)
    return found
