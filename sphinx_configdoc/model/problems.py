"""Everything that the product can complain about."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from .option import NAME, PROSE, exposed


class Code(StrEnum):
    """The `<code>` of a `configdoc.<code>` warning. docs/warnings.md explains each."""

    TARGET = "target"
    SOURCE = "source"
    INCOMPLETE = "incomplete"
    EMPTY = "empty"
    MARKER = "marker"
    MARKUP = "markup"
    MEMBERS = "members"
    CLAIMED = "claimed"
    DIRECTIVE = "directive"
    SETTING = "setting"
    DUMP = "dump"
    ANNOTATION = "annotation"
    DESCRIPTION = "description"
    GROUP = "group"
    SCOPE = "scope"
    ENTRY = "entry"
    ALIAS = "alias"
    DEFAULT = "default"
    UNREAD = "unread"
    SHARED = "shared"
    STALE = "stale"
    DECLARATION = "declaration"
    UNMATCHED = "unmatched"
    CONFLICT = "conflict"
    MISMATCH = "mismatch"


@dataclass(frozen=True, slots=True)
class Problem:
    """A warning, an error or a finding."""

    code: Code = exposed(NAME)
    message: str = exposed(PROSE)
    path: str | None = exposed(NAME, None)
    line: int = exposed(NAME, 1)
    #: The option concerned, which lets a baseline find the problem again after lines move.
    subject: str = exposed(NAME, "")

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.path else self.message


class ConfigDocError(Exception):
    """A target, a setting or a stored file cannot be used."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


def refuse(code: Code, message: str, path: object = None, line: int | None = None) -> ConfigDocError:
    """Return the error to raise for something that cannot be used."""
    return ConfigDocError(Problem(code, message, str(path) if path else None, line or 1))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a suggestion to append to a message, or an empty string if no name is near."""
    by_spelling = {name.casefold(): name for name in sorted(known, reverse=True)}
    wanted = word.casefold()
    for close in difflib.get_close_matches(wanted, sorted(by_spelling), n=3):
        if _is_near(wanted, close):
            return f"; did you mean {by_spelling[close]!r}?"
    return ""


def _is_near(word: str, other: str) -> bool:
    """Return whether a few typing slips explain the difference, or `other` begins with `word`."""
    changes = difflib.SequenceMatcher(None, word, other).get_opcodes()
    slips = sum(max(end - start, to - since) for kind, start, end, since, to in changes if kind != "equal")
    return slips <= min(2 + len(word) // 16, 4) or other.startswith(word)
