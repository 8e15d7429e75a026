"""Search documentation pages without building them, above all for the targets that they name."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

_DIRECTIVE = re.compile(
    r"^\s*(?:\.\. +configdoc(?:-summary)?::|(?:`{3,}|:{3,}|~{3,})\{configdoc(?:-summary)?\})(.*)", re.MULTILINE
)


def text_of(path: str | Path) -> str:
    """A page or a conf.py, for a rough search. Sphinx's name for a source need not be a file."""
    return Path(path).read_text(encoding="utf-8-sig", errors="replace") if Path(path).is_file() else ""


def targets_in(pages: Iterable[Path], root: Path) -> list[str]:
    """A `.py` target comes back as an absolute path. `root` is what a leading slash means."""
    found: dict[str, None] = {}
    for page in pages:
        for arguments in _DIRECTIVE.findall(text_of(page)):
            for target in split_targets(arguments):
                is_file = target.endswith(".py") or ".py:" in target
                found[str(root / target[1:] if target[0] == "/" else page.parent / target) if is_file else target] = (
                    None
                )
    return list(found)


def split_targets(arguments: str) -> list[str]:
    """Targets are separated by spaces or commas. A path with a space in it stands in quotes, or alone."""
    text = arguments.strip()
    words = [quoted or bare for quoted, bare in re.findall(r'"([^"]+)"|([^\s,]+)', text)]
    is_one_path = '"' not in text and text.count(".py") == 1 and ".py" in words[-1] and "/" in "".join(words[:-1])
    return [text] if is_one_path else words
