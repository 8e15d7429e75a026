"""Take the descriptions of fields out of a class docstring in Google, NumPy or Sphinx form."""

import re
from itertools import pairwise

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
    in_numpy_section = False
    for (head, body), (next_head, _) in pairwise([*_items(docstring), ("", [])]):
        title = head.strip()
        if _UNDERLINE.fullmatch(next_head.strip()):
            in_numpy_section = bool(_NUMPY_SECTION.fullmatch(title))
            if in_numpy_section:
                continue
        if in_numpy_section:
            if match := _NUMPY_ITEM.fullmatch(title):  # such as `width, height : int`
                fields |= dict.fromkeys(re.findall(r"\w+", match[1]), prose.tidy(body))
        elif _GOOGLE_SECTION.fullmatch(title):
            items = ((_GOOGLE_ITEM.fullmatch(first.strip()), more) for first, more in _items(prose.tidy(body)))
            fields |= {item[1]: _joined(item[2], more) for item, more in items if item}
        elif match := _SPHINX_ITEM.fullmatch(title):
            fields[match[1]] = _joined(match[2], body)
        elif not _SPHINX_TYPE.fullmatch(title):
            rest += [head, *body]
    return prose.tidy(rest), fields


def _items(text: str) -> list[tuple[str, list[str]]]:
    """Return each unindented line, with the indented and empty lines after it."""
    items = [item.split("\n") for item in re.split(r"\n(?=\S)", text)]
    return [(head, body) for head, *body in items]


def _joined(first: str | None, more: list[str]) -> str:
    return "\n".join(part for part in (first, prose.tidy(more)) if part)
