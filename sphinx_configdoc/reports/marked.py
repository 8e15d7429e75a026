"""Put generated text into a user's file: between its markers, or in place of all of it."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..problems import Code, ConfigDocError, did_you_mean, refuse

_BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")
_MARKER = re.compile(r"<!--\s*(?:configdoc\s+(?P<target>\S.*?)|/configdoc)\s*-->")
_FENCE = re.compile(r"(?:(?:[-+*]|\d+[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})")
_WRITTEN_BY_HAND = (".py", ".rst", ".toml")
_CLOSING = "<!-- /configdoc -->"


@dataclass(frozen=True)
class _Marker:
    #: Its place among the lines, from 0.
    index: int
    #: None for a closing marker.
    target: str | None


def read_text(path: Path) -> str | None:
    """The file's text with its own line ends and byte order mark, or None if there is no such file."""
    if not path.is_file():
        return None
    content = path.read_bytes()
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise refuse(Code.DUMP, "the file is not UTF-8; save it as that", path, line) from None


def lines_of(text: str) -> list[str]:
    """The lines with their ends. Unlike `splitlines`, this breaks only where Markdown does."""
    return _LINE.findall(text)


def in_place_of(old: str, text: str, path: Path) -> str:
    """The text, with the line ends and the byte order mark of the file that it replaces."""
    if path.suffix.lower() in (".md", ".markdown") or any(_markers(lines_of(old))):
        raise refuse(Code.DUMP, "this would overwrite a Markdown file; give --format table or --format markdown", path)
    if old and path.suffix.lower() in _WRITTEN_BY_HAND:
        raise refuse(Code.DUMP, f"this would overwrite the whole of a {path.suffix} file; name another", path)
    start = _BOM if old.startswith(_BOM) else ""
    return start + text.replace("\n", _line_end(old))


def between_markers(old: str, text: str, targets: Collection[str], path: Path) -> str:
    """The file with the text between the markers of the target, which may go by any of `targets`."""
    lines = lines_of(old)
    opening, closing = _span(list(_markers(lines)), targets, path)
    marker = lines[opening].removeprefix(_BOM)
    margin = marker[: marker.index("<")]
    body = textwrap.indent(f"\n{text}\n", margin).replace("\n", _line_end(marker))
    return "".join([*lines[: opening + 1], body, *lines[closing:]])


def _line_end(text: str) -> str:
    found = _LINE_END.search(text)
    return found[0] if found else "\n"


def _markers(lines: list[str]) -> Iterator[_Marker]:
    """Those in fenced code are examples, and do not count."""
    fence = ""
    for index, whole_line in enumerate(lines):
        line = whole_line.removeprefix(_BOM).strip()
        if fence:
            if line.startswith(fence) and not line.strip(fence[0]):
                fence = ""
        elif opened := _FENCE.match(line):
            fence = opened[1]
        elif marker := _MARKER.fullmatch(line):
            yield _Marker(index, marker["target"])


def _span(markers: list[_Marker], targets: Collection[str], path: Path) -> tuple[int, int]:
    """Where the target's opening and closing markers stand."""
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
