"""Read what a comment holds beside prose: markers, tags and `:meta:` fields."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sphinx_configdoc.model.entry import SCOPES
from sphinx_configdoc.model.problems import did_you_mean

_MARKER = re.compile(r"\s*configdoc\s*:(.*)")
_TAG = re.compile(r"\[@([A-Za-z_][^\[\]]*)\] ?")
_LOOSE_TAG = re.compile(r"\s*@(\w+)\[([^\[\]]+)\]\s*")
#: A request to hide counts wherever it stands and however it is misspelt, unless it is only quoted.
HIDE_VALUE = re.compile(
    r"(?<![`\w:])(?:(?::? ?meta ?:?|configdoc:)[ _-]*:?(?:hide|hidden|no)[-_ ]?va?[lue]{1,3}s?"
    r"|:meta:? +(?:hide|hidden|secret)|:hide[-_ ]?values?)(?![\w-]):?(?!:?`)",
    re.IGNORECASE,
)
SHOW_VALUE = re.compile(r":(?<!`:)meta show-value:")
_META = re.compile(r"\s*:meta ([\w-]+):\s*")


class Marker(NamedTuple):
    """What a `# configdoc:` comment, or a heading, says of the options that it applies to."""

    scope: str | None = None
    group: str | None = None
    ignore: bool = False

    def over(self, weaker: Marker) -> Marker:
        """Return this marker, with its gaps filled from a weaker one."""
        return Marker(self.scope or weaker.scope, self.group or weaker.group, self.ignore or weaker.ignore)


@dataclass
class Labels:
    """All that a comment holds beside prose."""

    marker: Marker = field(default_factory=Marker)
    tags: list[str] = field(default_factory=list)
    meta: set[str] = field(default_factory=set)


def is_marker(text: str) -> bool:
    """Return whether a comment's content is a `configdoc:` marker."""
    return bool(_MARKER.match(text))


def read_marker(text: str) -> tuple[Marker, list[str]]:
    """Return what a marker says, and a message for each fault in it."""
    try:
        words = shlex.split(text.partition(":")[2], comments=True)
    except ValueError:
        return Marker(), ["the marker has an unclosed quote"]
    marker, faults = Marker(), []
    for word in words:
        key, _, value = word.partition("=")
        if HIDE_VALUE.fullmatch(f"configdoc: {word}"):
            continue  # it hides, with a warning of its own
        if word == "ignore":
            marker = marker._replace(ignore=True)
        elif key == "group" and value:
            marker = marker._replace(group=value)
        elif key == "scope" and value in SCOPES:
            marker = marker._replace(scope=value)
        elif key == "scope":
            faults.append(f"the scope must be cross-cutting or component, not {value!r}{did_you_mean(value, SCOPES)}")
        else:
            known = ("ignore", "group=", "scope=", *(f"scope={scope}" for scope in SCOPES))
            faults.append(f"a marker takes scope=, group= and ignore, not {word!r}{did_you_mean(key, known)}")
    return marker, faults


def without_labels(lines: Sequence[str], labels: Labels) -> list[str]:
    """Move tags and `:meta:` fields from the lines into `labels`."""
    kept = []
    for line in lines:
        if (bare := without_value_marks(line, labels.meta)) != line and not bare:
            continue
        line = bare
        if meta := _META.fullmatch(line):
            labels.meta.add(meta[1])
        elif loose := _LOOSE_TAG.fullmatch(line):
            labels.tags.append(f"{loose[1]}: {loose[2]}")
        elif "[@" in line and (tags := _TAG.findall(line)):
            labels.tags += [tag.strip() for tag in tags]
            if rest := _TAG.sub("", line).rstrip():
                kept.append(rest)
        else:
            kept.append(line)
    return kept


def without_value_marks(text: str, meta: set[str]) -> str:
    """Return the text without its requests to hide or to show a value, and add their names to `meta`."""
    for name, mark in (("hide-value", HIDE_VALUE), ("show-value", SHOW_VALUE)):
        if mark.search(text):
            meta.add(name)
            text = mark.sub("", text).rstrip()
    return text


def has_hide_mark(text: str) -> bool:
    """Return whether a file's text asks to hide a value. Only likely lines are searched, as the pattern is slow."""
    lowered = text.lower()
    starts = (match.start() for match in re.finditer(r"meta\b|:hide|configdoc:|meta_", lowered))
    return any(HIDE_VALUE.search(text, max(start - 3, 0), start + 40) for start in starts)
