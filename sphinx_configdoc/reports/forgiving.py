"""Read the shape of a plain comment: paragraphs, lists, examples and tables of values. Nothing is an error."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

_BULLET = re.compile(r"[-*+•] +(?=\S)")
_NUMBER = re.compile(r"(\d{1,3})[.)] +(?=\S)")
_ROW = re.compile(
    r"""(?:["'`][^"'`]{0,40}["'`]|[\w.<>=+-]+)(?: \([^)]*\))?(?::| +(?:-{1,2}|=|->|=>|–|—)) +\S|\S+ {2,}\S"""
)
_ASIDE = re.compile(r"(?:NOTE|Note|NB|WARNING|Warning|Examples?|Default|See also)\b ?[:-]")
_OPENS_SENTENCE = re.compile(r"(?:If|When|This|These|The|Set|Use|See|By|It|For|Only|Can|Valid|Possible|Defaults?)\b")
_FENCE = re.compile(r"```+[\w-]*")
_MOST_NESTING = 6
_INLINE = re.compile(
    r"(?<![\w`])(?::(?P<role>[A-Za-z][\w:-]{0,40}):|\{(?P<myst>[A-Za-z][\w:-]{0,40})\})`(?P<target>[^`\n]+)`(?!`)"
    r"|(?<![\w`])`(?P<label>[^`<>]+?)\s*<(?P<address>https?://[^\s<>`]+)>`__?"
    r"|(?<!`)``(?P<double>[^`\s](?:[^`]|`(?!`))*?)``(?!`)"
    r"|(?<![\w`])`(?P<single>[^`\s](?:[^`]*[^`\s])?)`(?!`)"
    r"|\b(?P<url>https?://[^\s<>\"'`]+)"
)


@dataclass(frozen=True)
class Paragraph:
    #: More than one where the writer's line breaks mean something.
    lines: list[str]


@dataclass(frozen=True)
class Example:
    text: str


@dataclass(frozen=True)
class Listing:
    items: list[list[Block]]
    #: The first number of a numbered list.
    start: int | None = None


Block = Paragraph | Example | Listing


@dataclass(frozen=True)
class Span:
    kind: Literal["text", "code", "url", "role"]
    text: str
    #: The role's name, or the address of a link.
    target: str = ""
    #: The span as it was written.
    raw: str = ""


def blocks(text: str, depth: int = 0) -> list[Block]:
    lines = textwrap.dedent(text).split("\n")
    if depth > _MOST_NESTING:
        return [Example(text)]
    found: list[Block] = []
    start = 0
    while start < len(lines):
        line = lines[start]
        if not line.strip():
            end = start + 1
        elif _FENCE.fullmatch(line) and "```" in lines[start + 2 :] and line in ("```", "```python"):
            end = lines.index("```", start + 2) + 1
            found.append(Example("\n".join(lines[start + 1 : end - 1])))
        elif line.startswith(">>>"):
            end = next((index for index in range(start, len(lines)) if not lines[index].strip()), len(lines))
            found.append(Example("\n".join(lines[start:end])))
        elif line[0] == " ":
            end = next((index for index in range(start, len(lines)) if lines[index][:1] not in ("", " ")), len(lines))
            inner = textwrap.dedent("\n".join(lines[start:end])).strip("\n")
            found += blocks(inner, depth + 1) if _starts_list(inner.split("\n"), 0) else [Example(inner)]
        elif _starts_list(lines, start):
            listing, end = _listing(lines, start, depth)
            found.append(listing)
        else:
            end = _paragraph_end(lines, start)
            found.append(Paragraph(_joined(lines[start:end])))
        start = end
    return found


def _starts_list(lines: list[str], start: int) -> bool:
    if _BULLET.match(lines[start]):
        # A lone dash inside a sentence is punctuation that happened to wrap.
        follows_break = start == 0 or not lines[start - 1].strip() or lines[start - 1].endswith((":", "."))
        return follows_break or any(_BULLET.match(line) for line in lines[start + 1 : start + 8])
    first = _NUMBER.match(lines[start])
    following = (match for line in lines[start + 1 : start + 12] if (match := _NUMBER.match(line)))
    second = next(following, None) if first else None
    return bool(first and second and int(second[1]) == int(first[1]) + 1)


def _listing(lines: list[str], start: int, depth: int) -> tuple[Listing, int]:
    first = _NUMBER.match(lines[start])
    items: list[list[str]] = []
    end = start
    while end < len(lines):
        line = lines[end]
        marker = (_NUMBER if first else _BULLET).match(line)
        if marker and (not first or int(marker[1]) == int(first[1]) + len(items)):
            items.append([line[marker.end() :]])
        elif line[:1] in ("", " ") or (not marker and _is_wrapped(lines[end - 1], line)):
            items[-1].append(line)
        else:
            break
        end += 1
    parsed = [blocks("\n".join([head, textwrap.dedent("\n".join(rest))]), depth + 1) for head, *rest in items]
    return Listing(parsed, int(first[1]) if first else None), end


def _is_wrapped(previous: str, line: str) -> bool:
    return len(previous) > 55 and not previous.endswith((".", ":")) and not _ASIDE.match(line) and not _ROW.match(line)


def _paragraph_end(lines: list[str], start: int) -> int:
    for index in range(start + 1, len(lines)):
        line, previous = lines[index], lines[index - 1]
        if not line.strip() or line.startswith((">>>", "```")) or _starts_list(lines, index):
            return index
        is_hanging = (
            re.fullmatch(r" +[\w(`][^=\[\]{}]*", line) and not _ROW.match(line.lstrip()) and " " in line.strip()
        )
        if line[0] == " " and not (is_hanging and (previous[0] == " " or _is_wrapped(previous, line.lstrip()))):
            return index
    return len(lines)


def _joined(lines: list[str]) -> list[str]:
    """Undo the wrapping, but keep the breaks between rows and before what starts afresh."""
    is_table = sum(bool(_ROW.match(line)) for line in lines) > 1
    width = max(map(len, lines))
    joined = [lines[0]]
    for previous, line in zip(lines, lines[1:], strict=False):  # noqa: RUF007
        ends_early = len(previous) + len(line.split()[0]) < width - 10
        is_fresh = _OPENS_SENTENCE.match(line) and not previous.endswith((".", ",", "!", "?"))
        follows_row = is_table and _ROW.match(previous) and ends_early and line[0].isupper()
        if (is_table and _ROW.match(line)) or _ASIDE.match(line) or _NUMBER.match(line) or is_fresh or follows_row:
            joined.append(line)
        else:
            joined[-1] += f" {line.lstrip()}"
    return joined


def spans(line: str) -> Iterator[Span]:
    done = 0
    for match in _INLINE.finditer(line) if "`" in line or "://" in line else ():
        if match.start() > done:
            yield Span("text", line[done : match.start()])
        done = match.end()
        if url := match["url"]:
            url = url.rstrip(".,;:!?")
            for opening, closing in ("()", "[]"):
                while url.endswith(closing) and url.count(closing) > url.count(opening):
                    url = url[:-1].rstrip(".,;:!?")
            done = match.start() + len(url)
            yield Span("url", url, url)
        elif match["address"]:
            yield Span("url", match["label"], match["address"])
        elif match["target"]:
            yield Span("role", match["target"], match["role"] or match["myst"], match[0])
        else:
            yield Span("code", match["double"] or match["single"])
    if done < len(line):
        yield Span("text", line[done:])


def first_sentence(text: str) -> str:
    opening = next((block.lines[0] for block in blocks(text) if isinstance(block, Paragraph)), "")
    end = re.search(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)[.!?](?=\s+[^a-z\s]|$)", opening)
    return opening[: end.end()] if end else opening
