"""Read the shape of a plain comment: paragraphs, lists, examples and tables of values. Nothing is an error."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from . import rst_shapes, sentences

_BULLET = re.compile(r"[-*+•] +(?=\S)")
_NUMBER = re.compile(r"(\d{1,3})[.)] +(?=\S)")
_ROW = re.compile(
    r"""(?:["'`][^"'`]{0,40}["'`]|[\w.<>=+-]+)(?: \([^)]*\))?(?::| +(?:-{1,2}|=|->|=>|–|—)) +\S|\S+ {2,}\S"""
)
_ASIDE = re.compile(r"(?:NOTE|Note|NB|WARNING|Warning|Examples?|Default|See also)\b ?[:-]")
_OPENS_SENTENCE = re.compile(r"(?:If|When|This|These|The|Set|Use|See|By|It|For|Only|Can|Valid|Possible|Defaults?)\b")
_HANGING = re.compile(r" +[\w(`][^=\[\]{}]*")
_MOST_NESTING = 6


@dataclass(frozen=True)
class Paragraph:
    """Running text."""

    #: More than one where the writer's line breaks mean something.
    lines: list[str]


@dataclass(frozen=True)
class Notice(Paragraph):
    """A directive such as `versionadded` or `note`. Its `lines` say the same in plain words."""

    directive: str
    version: str
    #: The lines of its first paragraph. Any more of its content follows it.
    said: list[str]


@dataclass(frozen=True)
class Example:
    """Text that is shown as it stands."""

    text: str


@dataclass(frozen=True)
class Listing:
    """A bulleted or numbered list."""

    items: list[list[Block]]
    #: The first number of a numbered list.
    start: int | None = None


Block = Paragraph | Example | Listing


def blocks(text: str, depth: int = 0) -> list[Block]:
    """The blocks of a text. `depth` counts the lists and indented parts around it."""
    if depth > _MOST_NESTING:
        return [Example(text)]
    lines = rst_shapes.set_apart(textwrap.dedent(text)).split("\n")
    found: list[Block] = []
    start = 0
    while start < len(lines):
        read, start = _read_at(lines, start, depth)
        found += read
    return found


def first_sentence(text: str) -> str:
    """The first sentence that says something of the option. Of its markup, only code and roles are left."""
    paragraphs = [block for block in blocks(text) if type(block) is Paragraph]
    return sentences.first(line for paragraph in paragraphs for line in paragraph.lines)


def _read_at(lines: list[str], start: int, depth: int) -> tuple[list[Block], int]:
    """What begins at the line `start`, and the index of the line after it."""
    line = lines[start]
    if not line.strip():
        return [], start + 1
    if directive := rst_shapes.directive_at(lines, start):
        return _from_directive(directive, depth), directive.end
    if end := rst_shapes.table_end(lines, start):
        return [Example("\n".join(lines[start:end]))], end
    return _read_plain_at(lines, start, depth)


def _from_directive(directive: rst_shapes.Directive, depth: int) -> list[Block]:
    if directive.name in rst_shapes.CODE_DIRECTIVES:
        return [Example(directive.body)]
    body = blocks(directive.body, depth + 1)
    label = rst_shapes.plain_label(directive)
    notice = Notice([f"{label}."], directive.name, directive.version, [])
    if not body or type(body[0]) is not Paragraph:
        return [notice, *body]
    opening, *others = body[0].lines
    return [replace(notice, lines=[f"{label}: {opening}", *others], said=body[0].lines), *body[1:]]


def _read_plain_at(lines: list[str], start: int, depth: int) -> tuple[list[Block], int]:
    line = lines[start]
    if line in ("```", "```python") and "```" in lines[start + 2 :]:
        closing = lines.index("```", start + 2)
        return [Example("\n".join(lines[start + 1 : closing]))], closing + 1
    if line.startswith(">>>"):
        end = _end_of_run(lines, start, lambda line: bool(line.strip()))
        return [Example("\n".join(lines[start:end]))], end
    if line.startswith(" "):
        end = _end_of_run(lines, start, _is_indented_or_empty)
        return _indented(lines[start:end], depth), end
    if _starts_list(lines, start):
        listing, end = _listing(lines, start, depth)
        return [listing], end
    end = _paragraph_end(lines, start)
    return [Paragraph(_joined(lines[start:end]))], end


def _end_of_run(lines: list[str], start: int, belongs: Callable[[str], bool]) -> int:
    end = start
    while end < len(lines) and belongs(lines[end]):
        end += 1
    return end


def _is_indented_or_empty(line: str) -> bool:
    return not line or line.startswith(" ")


def _indented(lines: list[str], depth: int) -> list[Block]:
    """An indented part is an example, unless it is a list."""
    text = textwrap.dedent("\n".join(lines)).strip("\n")
    if _starts_list(text.split("\n"), 0):
        return blocks(text, depth + 1)
    return [Example(text)]


def _starts_list(lines: list[str], start: int) -> bool:
    return _starts_bullets(lines, start) or _starts_numbers(lines, start)


def _starts_bullets(lines: list[str], start: int) -> bool:
    if not _BULLET.match(lines[start]):
        return False
    # A lone dash inside a sentence is punctuation that happened to wrap.
    follows_break = start == 0 or not lines[start - 1].strip() or lines[start - 1].endswith((":", "."))
    return follows_break or any(_BULLET.match(line) for line in lines[start + 1 : start + 8])


def _starts_numbers(lines: list[str], start: int) -> bool:
    """A number opens a list only if the next one follows soon."""
    first = _NUMBER.match(lines[start])
    if first is None:
        return False
    for line in lines[start + 1 : start + 12]:
        if second := _NUMBER.match(line):
            return int(second[1]) == int(first[1]) + 1
    return False


def _listing(lines: list[str], start: int, depth: int) -> tuple[Listing, int]:
    numbered = _NUMBER.match(lines[start])
    first_number = int(numbered[1]) if numbered else None
    pattern = _NUMBER if numbered else _BULLET
    items: list[list[str]] = []
    end = start
    while end < len(lines):
        line = lines[end]
        if marker := pattern.match(line):
            if first_number is not None and int(marker[1]) != first_number + len(items):
                break
            items.append([line[marker.end() :]])
        elif _is_indented_or_empty(line) or _is_wrapped(lines[end - 1], line):
            items[-1].append(line)
        else:
            break
        end += 1
    return Listing([_item(item, depth) for item in items], first_number), end


def _item(lines: list[str], depth: int) -> list[Block]:
    rest = textwrap.dedent("\n".join(lines[1:]))
    return blocks(f"{lines[0]}\n{rest}", depth + 1)


def _is_wrapped(previous: str, line: str) -> bool:
    return len(previous) > 55 and not previous.endswith((".", ":")) and not _ASIDE.match(line) and not _ROW.match(line)


def _paragraph_end(lines: list[str], start: int) -> int:
    for index in range(start + 1, len(lines)):
        line = lines[index]
        if not line.strip() or line.startswith((">>>", "```")) or _starts_list(lines, index):
            return index
        if line.startswith(" ") and not _hangs_from(lines[index - 1], line):
            return index
    return len(lines)


def _hangs_from(previous: str, line: str) -> bool:
    """Whether an indented line carries on a sentence, rather than beginning an example."""
    text = line.lstrip()
    is_prose = _HANGING.fullmatch(line) and not _ROW.match(text) and " " in line.strip()
    if not is_prose:
        return False
    return previous.startswith(" ") or _is_wrapped(previous, text)


def _joined(lines: list[str]) -> list[str]:
    """Undo the wrapping, but keep the breaks between rows and before what starts afresh."""
    rows = [line for line in lines if _ROW.match(line)]
    is_table = len(rows) > 1
    width = max(map(len, lines))
    joined = [lines[0]]
    for previous, line in pairwise(lines):
        if _starts_afresh(previous, line) or (is_table and _borders_row(previous, line, width)):
            joined.append(line)
        else:
            joined[-1] += f" {line.lstrip()}"
    return joined


def _starts_afresh(previous: str, line: str) -> bool:
    if _ASIDE.match(line) or _NUMBER.match(line):
        return True
    # Without a full stop, the break is all that parts the two sentences.
    return bool(_OPENS_SENTENCE.match(line)) and not previous.endswith((".", ",", "!", "?"))


def _borders_row(previous: str, line: str, width: int) -> bool:
    """Whether a row of a table begins or ends between the two lines."""
    if _ROW.match(line):
        return True
    had_room = len(previous) + len(line.split()[0]) < width - 10
    return bool(_ROW.match(previous)) and had_room and line[0].isupper()
