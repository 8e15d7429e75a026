"""Find secrets inside texts: the password of a URL, and any copy of a secret that is already known."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ..model.option import MASK
from .names import is_plural, is_secret, is_secret_name

#: Where a secret stands in a text.
Span = tuple[int, int]

#: A shorter text occurs in other values by chance.
SHORTEST_SECRET = 4
#: A secret of only letters, shorter than this, may well be an ordinary word.
_LONGER_THAN_A_WORD = 12
_IN_URL = (
    # A password may hold "@" and "/", so it reaches to the last "@" of its URL. Digits before a path are a port.
    re.compile(r"""(?:://|jdbc:\w+:\w+:)[^\s/?#:'"]*[:](?!(?:\d+|\{\w*\})[/?#])((?:(?!://|["'],)\S)+)@"""),
    re.compile(r"jdbc:oracle:\w+:\w+/(\S+)@"),
    # Over HTTP, a user without a password is a token.
    re.compile(r"https?://([^\s/?#:@]+)@"),
)
_ELSEWHERE = (
    re.compile(r"^(?:Bearer|Basic) ([\w.~+/=-]*[\d._][\w.~+/=-]*)$"),
    re.compile(r"PRIVATE KEY-----(.+?)(?:-----END|\Z)", re.DOTALL),
)
_ASSIGNED = re.compile(r"""(?<![\w.-])([\w.-]+)["']?(?:=|(?<=["']):\s*)(?=(?:"([^"]+)"|'([^']+)'|([^\s&;,"']+)))""")
_PLACEHOLDER = re.compile(
    r"(?:\$?\{+[^{}]*\}+|\$[A-Z_]+|%(?:\(\w+\))?s|<[^<>]*>|\[\w+\]|[*.…]+|null|None|[Tt]rue|[Ff]alse)[)\]}]*"
)


def passwords_in_urls(text: str) -> list[Span]:
    """Return where the text has the password of a URL."""
    if "@" not in text:
        return []
    return _real(text, [match.span(1) for pattern in _IN_URL for match in pattern.finditer(text)])


def secrets_in_text(text: str) -> list[Span]:
    """Return where a value holds a secret: in a URL, after `password=` and the like, or as a private key."""
    spans = [match.span(1) for pattern in _ELSEWHERE for match in pattern.finditer(text)]
    for match in _ASSIGNED.finditer(text):
        group = match.lastindex or 0
        if is_secret(match[1], match[group]) and not is_plural(match[1]):  # as in max_tokens=5
            spans.append(match.span(group))
    return passwords_in_urls(text) + _real(text, spans)


def _real(text: str, spans: list[Span]) -> list[Span]:
    return [(start, end) for start, end in spans if not _PLACEHOLDER.fullmatch(text[start:end])]


def masked(text: str, spans: Iterable[Span], mask: str = MASK) -> str:
    """Return the text with the mask in place of each span. Spans that overlap share one."""
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += [text[done:start], mask]
        done = max(done, end)
    return "".join(pieces) + text[done:]


@dataclass(frozen=True)
class Secrets:
    """The texts of one target's hidden values, to look for in all else."""

    #: The user or a library asked to hide these.
    asked: frozenset[str] = frozenset()
    #: These only look secret, by their names or their place in a URL.
    found: frozenset[str] = frozenset()
    #: These look secret, and the user publishes them on purpose.
    shown: frozenset[str] = frozenset()

    def __or__(self, other: Secrets) -> Secrets:
        return Secrets(self.asked | other.asked, self.found | other.found, self.shown | other.shown)

    def in_value(self, text: str) -> list[Span]:
        """Return where a value has a copy of a secret."""
        return [match.span() for match in self._in_value.finditer(text)]

    def without(self, prose: str) -> str:
        """Return the prose with "…" for each secret. Blanking every "admin" would garble it, so a word needs quotes."""
        spans = [match.span() for match in self._in_prose.finditer(prose)]
        spans += [(start, end) for start, end in passwords_in_urls(prose) if prose[start:end] not in self.shown]
        return masked(prose, spans, "…")

    @cached_property
    def _in_value(self) -> re.Pattern[str]:
        return self._pattern(word="{}")

    @cached_property
    def _in_prose(self) -> re.Pattern[str]:
        return self._pattern(word=r"""(?<=['"`]){}(?=['"`])""")

    def _pattern(self, word: str) -> re.Pattern[str]:
        # Hiding the user "postgres" beside the password "postgres" would tell more than it hides.
        patterns = {secret: re.escape(secret) for secret in self.found - self.shown if not _is_ordinary(secret)}
        for secret in self.asked:
            patterns[secret] = f"(?i:{word.format(re.escape(secret)) if _is_ordinary(secret) else re.escape(secret)})"
        long_enough = [secret for secret in patterns if len(secret) >= SHORTEST_SECRET]
        longest_first = sorted(long_enough, key=lambda secret: (-len(secret), secret))
        return re.compile("|".join(patterns[secret] for secret in longest_first) or "(?!)")


def _is_ordinary(secret: str) -> bool:
    """Return whether a secret may well stand elsewhere as an ordinary word or name."""
    return bool(re.fullmatch(r"[A-Za-z_-]+", secret)) and (len(secret) < _LONGER_THAN_A_WORD or is_secret_name(secret))
