"""A phrase: words mixed with code, which each output format writes in its own way."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from .inline import spans

#: Gives a template in the reader's language. It is always called as `_`, which is how its messages are extracted.
Translate = Callable[[str], str]


@dataclass(frozen=True)
class InlineCode:
    """Text that is shown as code."""

    text: str


@dataclass(frozen=True)
class OptionName(InlineCode):
    """The full name of an option, which a page links."""


@dataclass(frozen=True)
class VariableName(InlineCode):
    """The name of an environment variable, which a page links."""

    #: This mention is where the variable is explained.
    defines: bool = False


@dataclass(frozen=True)
class SourcePlace(InlineCode):
    """A file and a line, as in `shop/app.py:12`, which a page links to the source."""


Phrase = list[str | InlineCode]


def fill(template: str, **parts: str | InlineCode | Phrase) -> Phrase:
    """Return the template, with each `{name}` replaced by the part of that name."""
    phrase: Phrase = []
    for index, piece in enumerate(re.split(r"\{(\w+)\}", template)):
        is_placeholder = index % 2 == 1
        part = parts.get(piece, piece) if is_placeholder else piece
        if part:
            phrase += _as_phrase(part)
    return phrase


def join(items: Sequence[str | InlineCode | Phrase], separator: str = ", ") -> Phrase:
    """Return the items as one phrase, with the separator between them."""
    phrase: Phrase = []
    for item in items:
        if phrase:
            phrase.append(separator)
        phrase += _as_phrase(item)
    return phrase


def join_code(texts: Iterable[str]) -> Phrase:
    """Return the texts as code, with commas between them."""
    return join([InlineCode(text) for text in texts])


def with_code(text: str) -> Phrase:
    """Return a user's text as a phrase on one line. What stands between backticks becomes code."""
    phrase: Phrase = []
    for span in spans(re.sub(r"\s*\n\s*", " ", text)):
        if span.kind in ("code", "role"):
            phrase.append(InlineCode(span.shown))
        else:
            phrase.append(span.text)
    return phrase


def as_text(phrase: Phrase) -> str:
    """Return the phrase without any markup."""
    return "".join(part if isinstance(part, str) else part.text for part in phrase)


def _as_phrase(part: str | InlineCode | Phrase) -> Phrase:
    return part if isinstance(part, list) else [part]
