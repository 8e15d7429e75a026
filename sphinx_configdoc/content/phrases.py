"""A phrase is words mixed with code, which each output format writes in its own way. `spans` reads a user's line."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

_INLINE = re.compile(
    r"(?<![\w`])(?::(?P<role>[A-Za-z][\w:-]{0,40}):|\{(?P<myst>[A-Za-z][\w:-]{0,40})\})`(?P<target>[^`\n]+)`(?!`)"
    r"|(?<![\w`])`(?P<label>[^`<>]+?)\s*<(?P<address>https?://[^\s<>`]+)>`__?"
    r"|(?<!`)``(?P<double>[^`\s](?:[^`]|`(?!`))*?)``(?!`)"
    r"|(?<![\w`])`(?P<single>[^`\s](?:[^`]*[^`\s])?)`(?!`)"
    r"|\b(?P<url>https?://[^\s<>\"'`]+)"
)
_PUNCTUATION = ".,;:!?"
#: Gives a template in the reader's language. It is always called as `_`, which is how its messages are extracted.
Translate = Callable[[str], str]


@dataclass(frozen=True)
class InlineCode:
    """Text that is shown as code."""

    text: str


class OptionName(InlineCode):
    """The full name of an option, which a page links."""


class VariableName(InlineCode):
    """The name of an environment variable, which a page links."""


class SourcePlace(InlineCode):
    """A file and a line, as in `shop/app.py:12`, which a page links to the source."""


Phrase = list[str | InlineCode]


def fill(template: str, **parts: str | InlineCode | Phrase) -> Phrase:
    """Return the template, with each `{name}` replaced by the part of that name."""
    pieces = re.split(r"\{(\w+)\}", template)  # every second one is a name
    return join([parts.get(piece, piece) if index % 2 else piece for index, piece in enumerate(pieces)], "")


def join(items: Iterable[str | InlineCode | Phrase], separator: str = ", ") -> Phrase:
    """Return the items that are not empty as one phrase, with the separator between them."""
    phrase: Phrase = []
    for item in filter(None, items):
        if phrase and separator:
            phrase.append(separator)
        phrase += item if isinstance(item, list) else [item]
    return phrase


def join_code(texts: Iterable[str]) -> Phrase:
    """Return the texts as code, with commas between them."""
    return join([InlineCode(text) for text in texts])


def with_code(text: str) -> Phrase:
    """Return a user's text as a phrase on one line. What stands between backticks becomes code."""
    line = re.sub(r"\s*\n\s*", " ", text)
    return [InlineCode(span.shown) if span.kind in ("code", "role") else span.text for span in spans(line)]


def as_text(phrase: Phrase) -> str:
    """Return the phrase without any markup."""
    return "".join(part if isinstance(part, str) else part.text for part in phrase)


class Span(NamedTuple):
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
    """Yield the text, code, links and roles of a line, in order. Nothing is an error."""
    done = 0
    for match in _INLINE.finditer(line) if "`" in line or "://" in line else ():
        if match.start() > done:
            yield Span("text", line[done : match.start()])
        span = _marked_span(match)
        yield span
        done = match.start() + len(span.raw)
    if done < len(line):
        yield Span("text", line[done:])


def _marked_span(match: re.Match[str]) -> Span:
    if match["url"]:
        url = _without_punctuation(match["url"])
        return Span("url", url, url, url)
    if match["address"]:
        return Span("url", match["label"], match["address"], match[0])
    if match["target"]:
        return Span("role", match["target"], match["role"] or match["myst"], match[0])
    return Span("code", match["double"] or match["single"], raw=match[0])


def _without_punctuation(url: str) -> str:
    """Drop the marks and closing brackets that belong to the sentence around an address."""
    url = url.rstrip(_PUNCTUATION)
    for opening, closing in (("(", ")"), ("[", "]")):
        while url.endswith(closing) and url.count(closing) > url.count(opening):
            url = url[:-1].rstrip(_PUNCTUATION)
    return url
