"""Search documentation pages without building them, above all for the targets that they name."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..model.file_kinds import ENDING
from .locate import split_file_target

_DIRECTIVE = re.compile(
    r"^\s*(?:\.\. +configdoc(?:-summary)?::|(?:`{3,}|:{3,}|~{3,})\{configdoc(?:-summary)?\})(.*)", re.MULTILINE
)
_FILE_ENDING = re.compile(rf"{ENDING}\b")
#: How many lines below a directive are searched for one of its options.
_OPTION_LINES = 8


class FileLine(NamedTuple):
    """A line of a page or of conf.py."""

    path: str
    line: int


def text_of(path: str | Path) -> str:
    """Return the text of a page or a conf.py, for a rough search."""
    if not Path(path).is_file():  # Sphinx's name for a source need not be a file
        return ""
    return Path(path).read_text(encoding="utf-8-sig", errors="replace")


def line_in_conf(conf_file: Path, setting: str) -> int:
    """Return the line of conf.py that sets a name, or else its first."""
    lines = enumerate(text_of(conf_file).split("\n"), 1)
    return next((number for number, written in lines if written.startswith(setting)), 1)


def line_of_option(directive: FileLine, option: str) -> FileLine:
    """Return the line of one of a directive's options, or of any of `a|b`. The parsers keep only the directive's."""
    lines = text_of(directive.path).split("\n")
    below = lines[directive.line : directive.line + _OPTION_LINES]
    for number, written in enumerate(below, directive.line + 1):
        if re.match(rf"\s*:?({option}):", written):
            return FileLine(directive.path, number)
    return directive


def page_suffixes(conf: Mapping[str, Any]) -> dict[str, str]:
    """Return the endings of pages' files by conf.py's `source_suffix`, each with "markdown" or "restructuredtext"."""
    given = conf.get("source_suffix") or ".rst"
    if isinstance(given, str):
        given = [given]
    suffixes = {".md": "markdown"}
    for suffix in given:
        kind = given[suffix] if isinstance(given, Mapping) else None
        if kind in (None, "markdown", "restructuredtext"):
            suffixes[suffix] = kind or suffixes.get(suffix, "restructuredtext")
    return suffixes


def pages_in(folder: Path, conf: Mapping[str, Any]) -> list[Path]:
    """Return the files in a folder that may be pages, or be included in one."""
    suffixes = (".rst", *page_suffixes(conf))
    paths = (path for path in folder.rglob("*") if path.name.endswith(suffixes) and path.is_file())
    return sorted(path for path in paths if "_sources" not in path.relative_to(folder).parts)  # a build's copies


def targets_in(pages: Iterable[Path], root: Path) -> list[str]:
    """Return the targets that the pages name, each once. `root` is what a leading slash in a path means."""
    named = [(page, arguments) for page in pages for arguments in _DIRECTIVE.findall(text_of(page))]
    found = [anchored(target, page.parent, root) for page, arguments in named for target in split_targets(arguments)]
    return list(dict.fromkeys(found))


def hand_written_targets(hand_written: Mapping[str, Sequence[str]], conf_folder: Path) -> list[str]:
    """Return the targets in `configdoc_hand_written`, each once."""
    found = [anchored(target, conf_folder, conf_folder) for targets in hand_written.values() for target in targets]
    return list(dict.fromkeys(found))


def anchored(target: str, folder: Path, root: Path) -> str:
    """Return a file target as a path that holds outside the folder in which it is named."""
    if split_file_target(target, folder) is None:
        return target
    return str(root / target[1:] if target.startswith("/") else folder / target)


def split_targets(arguments: str) -> list[str]:
    """Split at spaces and commas. A path with a space in it stands in quotes, or alone."""
    text = arguments.strip()
    words = [quoted or bare for quoted, bare in re.findall(r'"([^"]+)"|([^\s,]+)', text)]
    if '"' in text or len(_FILE_ENDING.findall(text)) != 1:
        return words
    is_one_path = _FILE_ENDING.search(words[-1]) and "/" in "".join(words[:-1])
    return [text] if is_one_path else words
