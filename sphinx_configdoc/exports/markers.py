"""Find the two lines of a Markdown file between which a target's text belongs."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..model.problems import Code, ConfigDocError, did_you_mean, refuse

_MARKER = re.compile(r"<!--\s*(?:configdoc\s+(?P<target>(?:(?!-->).)+?)|/configdoc)\s*-->")
_COMMENT_WORD = re.compile(r"(?:<!|<-|!--)\W*(?:end\W*)?([a-z]+(?:[-_ ]doc\b)?)")
_INLINE_CODE = re.compile(r"(`+).*?\1")
_BULLET = re.compile(r" *(?:[-+*]|\d+[.)]) {1,4}(?! )")
_FENCE = re.compile(r"[> ]*(`{3,}(?=[^`]*$)|~{3,})")
_CLOSING = "<!-- /configdoc -->"


@dataclass(frozen=True)
class _Marker:
    #: Its place among the lines, from 0.
    index: int
    #: None for a closing marker.
    target: str | None


def marked_span(lines: list[str], targets: Collection[str], path: Path) -> tuple[int, int]:
    """Find the opening and the closing marker of the target, which may go by any of `targets`."""
    markers = _markers(lines, path)
    places = [place for place, marker in enumerate(markers) if marker.target in targets]
    if not places:
        raise _missing(markers, next(iter(targets)), path)
    opening, *rest = markers[places[0] :]
    if len(places) > 1:
        message = f"a second <!-- configdoc {opening.target} -->; the first is on line {opening.index + 1}"
        raise refuse(Code.DUMP, message, path, markers[places[1]].index + 1)
    if not rest or rest[0].target:
        raise refuse(Code.DUMP, f"this marker has no {_CLOSING}", path, opening.index + 1)
    if len(rest) > 1 and not rest[1].target:
        raise refuse(Code.DUMP, f"a second {_CLOSING}, which closes nothing", path, rest[1].index + 1)
    return opening.index, rest[0].index


def _missing(markers: list[_Marker], target: str, path: Path) -> ConfigDocError:
    others = [marker.target for marker in markers if marker.target]
    hint = did_you_mean(target, others) or f"; add it and {_CLOSING}, outside any code block"
    return refuse(Code.DUMP, f"there is no line <!-- configdoc {target} -->{hint}", path)


def _markers(lines: list[str], path: Path) -> list[_Marker]:
    """List the markers. Passing over a faulty one would pair those around it, and lose the prose between them."""
    markers: list[_Marker] = []
    for index, line, is_code in _outside_fences(lines):
        is_open = bool(markers and markers[-1].target)
        if is_code and not is_open:
            continue
        if not is_code and (marker := _MARKER.fullmatch(line)):
            markers.append(_Marker(index, marker["target"]))
        elif _is_nearly_marker(line):
            advice = f"write <!-- configdoc TARGET --> or {_CLOSING} on a line of its own, not indented as code"
            raise refuse(Code.DUMP, f"this is nearly a marker; {advice}", path, index + 1)
    return markers


def _is_nearly_marker(line: str) -> bool:
    words = _COMMENT_WORD.findall(_INLINE_CODE.sub("", line).lower())
    return bool(difflib.get_close_matches("configdoc", words, cutoff=0.85))


def _outside_fences(lines: list[str]) -> Iterator[tuple[int, str, bool]]:
    """Yield the place and the text of each line outside fenced code, and whether it is indented code."""
    fence = ""
    margins = [0]  # of the list items that are open, as code is indented from there
    for index, whole_line in enumerate(lines):
        line = whole_line.removeprefix("\ufeff").expandtabs(4).rstrip()
        if not line:
            continue
        indent = len(line) - len(line.lstrip())
        margins = [margin for margin in margins if margin <= indent]
        is_code = indent >= margins[-1] + 4
        if fence:
            if not is_code and re.fullmatch(f"[> ]*{fence}+", line):
                fence = ""
            continue
        while not is_code and (bullet := _BULLET.match(line, margins[-1])):
            margins.append(bullet.end())
        if not is_code and (opened := _FENCE.match(line, margins[-1])):
            fence = opened[1]
        else:
            yield index, line.strip(), is_code
