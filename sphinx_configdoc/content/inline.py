"""Find the code, links and roles in a line of plain text. Nothing is an error."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

_INLINE = re.compile(
    r"(?<![\w`])(?::(?P<role>[A-Za-z][\w:-]{0,40}):|\{(?P<myst>[A-Za-z][\w:-]{0,40})\})`(?P<target>[^`\n]+)`(?!`)"
    r"|(?<![\w`])`(?P<label>[^`<>]+?)\s*<(?P<address>https?://[^\s<>`]+)>`__?"
    r"|(?<!`)``(?P<double>[^`\s](?:[^`]|`(?!`))*?)``(?!`)"
    r"|(?<![\w`])`(?P<single>[^`\s](?:[^`]*[^`\s])?)`(?!`)"
    r"|\b(?P<url>https?://[^\s<>\"'`]+)"
)
_PUNCTUATION = ".,;:!?"


@dataclass(frozen=True)
class Span:
    """A piece of a line: plain text, code, a link or a role."""

    kind: Literal["text", "code", "url", "role"]
    text: str
    #: The role's name, or the address of a link.
    target: str = ""
    #: The span as it was written.
    raw: str = ""

    @property
    def shown(self) -> str:
        """Return the text that a reader is to see: of a role, its title or the end of a `~name`."""
        if self.kind != "role":
            return self.text
        if self.text.startswith("~"):
            return self.text[1:].rpartition(".")[2]
        return re.sub(r"(?<=\S) <[^<>]+>$", "", self.text).removeprefix("!")


def spans(line: str) -> Iterator[Span]:
    """Yield the pieces of a line, in order."""
    done = 0
    if "`" in line or "://" in line:
        for match in _INLINE.finditer(line):
            if match.start() > done:
                yield Span("text", line[done : match.start()])
            span, done = _marked_span(match)
            yield span
    if done < len(line):
        yield Span("text", line[done:])


def _marked_span(match: re.Match[str]) -> tuple[Span, int]:
    """Return the span that begins at a match, and where it ends."""
    if match["url"]:
        url = _without_punctuation(match["url"])
        return Span("url", url, url), match.start() + len(url)
    if match["address"]:
        span = Span("url", match["label"], match["address"])
    elif match["target"]:
        span = Span("role", match["target"], match["role"] or match["myst"], match[0])
    else:
        span = Span("code", match["double"] or match["single"])
    return span, match.end()


def _without_punctuation(url: str) -> str:
    """Drop the marks and closing brackets that belong to the sentence around an address."""
    url = url.rstrip(_PUNCTUATION)
    for opening, closing in (("(", ")"), ("[", "]")):
        while url.endswith(closing) and url.count(closing) > url.count(opening):
            url = url[:-1].rstrip(_PUNCTUATION)
    return url
