"""Find the sentence that sums a description up."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

_CODE = r"``.+?``|`[^`]+`"
#: The first two kinds of match only keep their full stops from being taken for the last.
_END = re.compile(
    rf"{_CODE}"
    r"|\b(?:(?i:approx|avg|ca|cf|esp|etc|ex|excl|incl|resp|viz|vs)\.|(?:[A-Za-z]\.){2,}"
    r"|(?i:max|min|no|nr|fig|sec|ver)\.(?= +[\d(]))"
    r"|(?P<end>[.!?][)\"']?)(?=\s+[^a-z\s]|$)"
)
_MARKUP = re.compile(
    rf"{_CODE}"
    r"|(?<![\w*/.])(?P<stars>\*{1,3})(?P<stressed>[\w\[(](?:[^*]*[^*\s])?)(?P=stars)(?![\w*/])"
    r"|\[(?P<linked>[^\[\]]+)\]\((?:https?:|#|[\w./-]+\.md)[^()\s]*\)"
)
#: A field such as `:type: int`, a directive, or a rule: none is a sentence.
_NO_PROSE = re.compile(r":[\w -]+:(?: |$)|\.\. |\W+$")
_HEADING_MARKS = re.compile(r"^#+ | [=~^-]{3,}$")
#: The name of a warning's class, by which a project finds the code that it is going to remove.
_REMOVAL_MARK = re.compile(r"[A-Z]\w+Warning(?:[.:]|$)")


def first(lines: Iterable[str]) -> str:
    """Return the first sentence of some lines. A lone word such as "Experimental." keeps the next one with it."""
    found: list[str] = []
    for sentence in _sentences(lines):
        if _REMOVAL_MARK.match(sentence):
            continue
        if found and found[0][-1].isalnum():
            found[0] += "."
        found.append(sentence)
        if " " in sentence or len(found) > 1:
            break
    return re.sub(r" ?::$", ".", " ".join(found))


def _sentences(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if _NO_PROSE.match(line):
            continue
        plain = _MARKUP.sub(_without_markup, _HEADING_MARKS.sub("", line))
        start = 0
        for match in _END.finditer(plain):
            if match["end"]:
                yield plain[start : match.end()].strip()
                start = match.end()
        if rest := plain[start:].strip():
            yield rest


def _without_markup(match: re.Match[str]) -> str:
    return match["stressed"] or match["linked"] or match[0]
