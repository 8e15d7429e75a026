"""Cheap tests on a file's text, which spare most files and most functions the parser."""

from __future__ import annotations

import re

_STRINGS_AND_COMMENTS = re.compile(
    r"#[^\n]*|\"\"\"(?:[^\"\\]++|\\.|\"(?!\"\"))*+\"\"\"|'''(?:[^'\\]++|\\.|'(?!''))*+'''"
    r"|\"(?:[^\"\\\n]++|\\.)*+\"|'(?:[^'\\\n]++|\\.)*+'",
    re.DOTALL,
)
_QUOTED_NAME = re.compile(r"""["']\w+["']""")
_DEFINITION = re.compile(r"\n( {0,4}|\t)(?:async +)?def ")
_IMPORTS = re.compile(r"import\b(?:[ \t]*\([^)]*\)|(?:\\\n|[^\n])*)")


class Question:
    """The dotted names to search files for. `total` also holds those that the files were searched for before."""

    def __init__(self, names: frozenset[str], total: frozenset[str]) -> None:
        self.names = names
        self.total = total
        self._options = {name.rpartition(".")[2] for name in names}
        self._holders = {name.split(".")[-2] for name in names if "." in name}

    def pattern_for(self, text: str) -> re.Pattern[str] | None:
        """A pattern that matches wherever the text might read one of the options, or None if it cannot."""
        mentions_holder = any(holder in text for holder in self._holders)
        if not mentions_holder and "from . import" not in text:
            return None
        after_dot = self._options.intersection(re.findall(r"[.'\"]([\w-]+)", text))
        patterns = [rf"[.'\"]{re.escape(word)}\b" for word in sorted(after_dot)]
        patterns += [rf"\b{word}\b" for word in sorted(self._bare_names(text))]
        if not patterns:
            return None
        return re.compile("|".join(patterns))

    def _bare_names(self, text: str) -> set[str]:
        """The names under which the text may have imported the options themselves."""
        imports = " ".join(_IMPORTS.findall(text))
        searched = text if "*" in imports else imports
        imported = self._options.intersection(re.findall(r"\w+", searched))
        renamed = {new for old, new in re.findall(r"(\w+)\s+as\s+(\w+)", imports) if old in imported}
        return imported | renamed


def excerpt(text: str, wanted: re.Pattern[str]) -> str:
    """The text without the bodies of functions and methods in which `wanted` does not occur."""
    flat = _STRINGS_AND_COMMENTS.sub(_flattened, text)
    pieces = []
    done = 0
    for definition in _DEFINITION.finditer(flat):
        start = definition.start()
        if start < done:  # nested in the previous one
            continue
        end = _end_of(definition, flat)
        pieces.append(flat[done:start])
        if wanted.search(flat, start, end):
            pieces.append(flat[start:end])
        else:
            pieces.append(f"{definition[0]}_(): pass")
        done = end
    pieces.append(flat[done:])
    return "".join(pieces)


def _flattened(match: re.Match[str]) -> str:
    """Nothing for a comment, and one line for a string, so that each line's indentation is that of code."""
    if match[0][0] == "#":
        return ""
    return match[0].replace("\n", " ")


def _end_of(definition: re.Match[str], text: str) -> int:
    """Where the next statement begins that is indented no further than the `def`."""
    indent = len(definition[1])
    following = re.compile(rf"\n[ \t]{{0,{indent}}}[^\s)\]}}]").search(text, definition.end())
    return following.start() if following else len(text)


def loose_names(text: str) -> set[str]:
    """Names that the text might read from an object which no import explains: `options.size`, or `"size"`."""
    code = _STRINGS_AND_COMMENTS.sub(_as_attribute, text)
    return set(re.findall(r"\.(\w+)\b(?!\s*=[^=])", code))


def _as_attribute(match: re.Match[str]) -> str:
    """`.size` for the string `"size"`, and a space for any other string or comment."""
    if _QUOTED_NAME.fullmatch(match[0]):
        return f".{match[0][1:-1]} "
    return " "
