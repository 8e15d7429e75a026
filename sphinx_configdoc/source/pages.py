"""Search documentation pages without building them, above all for the targets that they name."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from .locate import split_file_target

_DIRECTIVE = re.compile(
    r"^\s*(?:\.\. +configdoc(?:-summary)?::|(?:`{3,}|:{3,}|~{3,})\{configdoc(?:-summary)?\})(.*)", re.MULTILINE
)


def text_of(path: str | Path) -> str:
    """A page or a conf.py, for a rough search."""
    if not Path(path).is_file():  # Sphinx's name for a source need not be a file
        return ""
    return Path(path).read_text(encoding="utf-8-sig", errors="replace")


def targets_in(pages: Iterable[Path], root: Path) -> list[str]:
    """The targets that the pages name, each once. `root` is what a leading slash in a path means."""
    found = []
    for page in pages:
        for arguments in _DIRECTIVE.findall(text_of(page)):
            found += [_anchored(target, page, root) for target in split_targets(arguments)]
    return list(dict.fromkeys(found))


def _anchored(target: str, page: Path, root: Path) -> str:
    """A `.py` target as a path that holds outside its page."""
    if split_file_target(target) is None:
        return target
    if target.startswith("/"):
        return str(root / target[1:])
    return str(page.parent / target)


def split_targets(arguments: str) -> list[str]:
    """Targets are separated by spaces or commas. A path with a space in it stands in quotes, or alone."""
    text = arguments.strip()
    words = [quoted or bare for quoted, bare in re.findall(r'"([^"]+)"|([^\s,]+)', text)]
    if '"' in text or text.count(".py") != 1:
        return words
    is_one_path = ".py" in words[-1] and "/" in "".join(words[:-1])
    return [text] if is_one_path else words
