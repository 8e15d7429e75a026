"""Take the descriptions of fields out of a class docstring in Google, NumPy or Sphinx form."""

from __future__ import annotations

import re
from collections.abc import Iterator

from . import prose

_TITLES = r"(?:Args|Arguments|Attributes|Fields|Keyword Arg(?:ument)?s|Options|Other Parameters|Param(?:eter)?s)"
_GOOGLE_SECTION = re.compile(rf"{_TITLES}:", re.IGNORECASE)
_NUMPY_SECTION = re.compile(_TITLES, re.IGNORECASE)
_UNDERLINE = re.compile(r"-{3,}|={3,}")
# The type in brackets may hold colons and brackets of its own, but ends at the first "):".
_GOOGLE_ITEM = re.compile(r"[-*]?\s*[`*]*(\w+)[`*]*\s*(?:\(.*?\))?\s*:(?:\s+(.*))?")
_NUMPY_ITEM = re.compile(r"(\w+(?:\s*,\s*\w+)*)\s*(?::.*)?")
_SPHINX_ITEM = re.compile(r":(?:param|parameter|arg|ivar|cvar|var|keyword)\s+(?:[^:]*\s)?(\w+):\s*(.*)")
_SPHINX_TYPE = re.compile(r":(?:type|vartype)\s+\w+:.*")


def split_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """The docstring without its field sections, and each field's description."""
    rest: list[str] = []
    fields: dict[str, str] = {}
    items = list(_items(docstring.split("\n")))
    in_numpy = False
    for index, (head, body) in enumerate(items):
        title = head.strip()
        following = items[index + 1][0].strip() if index + 1 < len(items) else ""
        if _UNDERLINE.fullmatch(following):
            in_numpy = bool(_NUMPY_SECTION.fullmatch(title))
        if in_numpy:
            if (match := _NUMPY_ITEM.fullmatch(title)) and not _UNDERLINE.fullmatch(following):
                fields.update(dict.fromkeys(re.split(r"\s*,\s*", match[1]), prose.tidy(body)))
        elif _GOOGLE_SECTION.fullmatch(title):
            for item, more in _items(prose.tidy(body).split("\n")):
                if match := _GOOGLE_ITEM.fullmatch(item.strip()):
                    fields[match[1]] = _joined(match[2], more)
        elif match := _SPHINX_ITEM.fullmatch(title):
            fields[match[1]] = _joined(match[2], body)
        elif not _SPHINX_TYPE.fullmatch(title):
            rest += [head, *body]
    return prose.tidy(rest), fields


def _items(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each unindented line, with the indented and empty lines after it."""
    starts = [index for index, line in enumerate(lines) if line[:1].strip() or index == 0]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        yield lines[start], lines[start + 1 : end]


def _joined(first: str | None, more: list[str]) -> str:
    return "\n".join(part for part in (first, prose.tidy(more)) if part)
