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
    """Return the docstring without its field sections, and each field's description."""
    rest: list[str] = []
    fields: dict[str, str] = {}
    items = list(_items(docstring.split("\n")))
    in_numpy_section = False
    for index, (head, body) in enumerate(items):
        title = head.strip()
        if _is_underlined(items, index):
            in_numpy_section = bool(_NUMPY_SECTION.fullmatch(title))
            if in_numpy_section:
                continue
        if in_numpy_section:
            fields.update(_numpy_fields(title, body))
        elif _GOOGLE_SECTION.fullmatch(title):
            fields.update(_google_fields(body))
        elif match := _SPHINX_ITEM.fullmatch(title):
            fields[match[1]] = _joined(match[2], body)
        elif not _SPHINX_TYPE.fullmatch(title):
            rest += [head, *body]
    return prose.tidy(rest), fields


def _is_underlined(items: list[tuple[str, list[str]]], index: int) -> bool:
    if index + 1 == len(items):
        return False
    next_head, _ = items[index + 1]
    return bool(_UNDERLINE.fullmatch(next_head.strip()))


def _numpy_fields(title: str, body: list[str]) -> dict[str, str]:
    """Return the description of each field in one item, such as `width, height : int`."""
    match = _NUMPY_ITEM.fullmatch(title)
    if match is None:
        return {}
    names = re.split(r"\s*,\s*", match[1])
    return dict.fromkeys(names, prose.tidy(body))


def _google_fields(section: list[str]) -> dict[str, str]:
    fields = {}
    for head, body in _items(prose.tidy(section).split("\n")):
        if match := _GOOGLE_ITEM.fullmatch(head.strip()):
            fields[match[1]] = _joined(match[2], body)
    return fields


def _items(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each unindented line, with the indented and empty lines after it."""
    starts = [index for index, line in enumerate(lines) if line[:1].strip() or index == 0]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        yield lines[start], lines[start + 1 : end]


def _joined(first: str | None, more: list[str]) -> str:
    return "\n".join(part for part in (first, prose.tidy(more)) if part)
