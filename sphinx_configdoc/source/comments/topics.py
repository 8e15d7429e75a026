"""Tell a one-line comment that names the topic of some options from one that describes the option below it."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import groupby

from . import headings

_COLLECTIVE = r"(?:settings|options|configs?|configurations?|parameters|flags|knobs|constants|defaults)"
_NAMES_SEVERAL = re.compile(
    rf"(?:[\w/&'-]+ ){{1,3}}{_COLLECTIVE}[.:]?|{_COLLECTIVE} (?:for|related to|of) (?:[\w/&'-]+ ?){{1,5}}[.:]?",
    re.IGNORECASE,
)
_NAMES_SETTINGS = re.compile(r"\bsettings\b", re.IGNORECASE)


class _Kind(Enum):
    TOPIC = auto()
    #: A phrase over one option, which goes the way of its neighbours.
    PHRASE = auto()
    DESCRIPTION = auto()


@dataclass(frozen=True)
class Candidate:
    """A comment directly above an option."""

    line: int
    indent: int
    #: None if it has several lines, or is a `#:` comment.
    text: str | None
    name: str
    value: ast.expr | None
    #: The option and the next one have no other description.
    opens_run: bool
    #: An empty line or an opening bracket precedes it.
    stands_apart: bool


def topic_lines(candidates: Sequence[Candidate]) -> set[int]:
    """The lines of those comments that are headings."""
    lines: set[int] = set()
    for _, level in groupby(candidates, key=lambda candidate: candidate.indent):
        runs = [(kind, list(run)) for kind, run in groupby(level, key=_kind)]
        topics = [candidate for kind, run in runs if kind is _Kind.TOPIC for candidate in run]
        lines.update(candidate.line for candidate in topics)
        for index, (kind, run) in enumerate(runs):
            neighbours = {kind for kind, _ in runs[max(index - 1, 0) : index + 2]}
            if kind is _Kind.PHRASE and len(topics) > 1 and _Kind.DESCRIPTION not in neighbours:
                lines.update(candidate.line for candidate in run)
    return lines


def _kind(candidate: Candidate) -> _Kind:
    text = candidate.text
    if text is None or headings.restates(text, candidate.name):
        return _Kind.DESCRIPTION
    if _names_several(text, candidate):
        return _Kind.TOPIC
    if not headings.is_phrase(text):
        return _Kind.DESCRIPTION
    if candidate.opens_run:
        return _Kind.TOPIC
    return _Kind.PHRASE if candidate.stands_apart else _Kind.DESCRIPTION


def _names_several(text: str, candidate: Candidate) -> bool:
    """ "Settings for the fan." does not describe one value, unless that value is itself several settings."""
    if not _NAMES_SEVERAL.fullmatch(text) or not headings.may_name_topic(text):
        return False
    holds_several = isinstance(candidate.value, ast.Dict | ast.List | ast.Tuple | ast.Set)
    if holds_several or re.search(_COLLECTIVE, candidate.name, re.IGNORECASE):
        return False
    if candidate.opens_run:
        return True
    return isinstance(candidate.value, ast.Constant) and bool(_NAMES_SETTINGS.search(text))
