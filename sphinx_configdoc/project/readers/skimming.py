"""Cheap tests on a file's text, which spare most files and most functions the parser."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

_STRINGS_AND_COMMENTS = re.compile(
    r"#[^\n]*|\"\"\"(?:[^\"\\]++|\\.|\"(?!\"\"))*+\"\"\"|'''(?:[^'\\]++|\\.|'(?!''))*+'''"
    r"|\"(?:[^\"\\\n]++|\\.)*+\"|'(?:[^'\\\n]++|\\.)*+'",
    re.DOTALL,
)
_QUOTED_NAME = re.compile(r"""["']\w+["']""")
_DEFINITION = re.compile(r"\n([ \t]*+)(?:(?:class|def|async +def) |@\w)")
#: What follows a holder in `a.b`, `a["b"]`, `getattr(a, "b")` or `a.get("b")`.
_ACCESS = r"""(?=[\s)\]"'\\]*(?:(?:\.\s*get\(|[\[,])\s*["']|\.\s*)((?<=["'])[\w-]+|\w+))"""
_ASSIGNED = re.compile(r"(?<![\w.])(\w+) *= *(?=[\w.( ]*$)")
_WORD = re.compile(r"\w+")
_RENAMED = re.compile(r"(\w+)\s+as\s+(\w+)")
_IMPORTS = re.compile(r"import\b(?:[ \t]*\([^)]*\)|(?:\\\n|[^\n])*)")


class Question:
    """The dotted names to search files for. `total` also holds those that the files were searched for before."""

    def __init__(self, names: frozenset[str], total: frozenset[str]) -> None:
        self.names = names
        self.total = total
        self.options = {name.rpartition(".")[2] for name in names}
        holders = {name.rpartition(".")[0] for name in names} - {""}
        inner = {holder for holder in holders if holder.rpartition(".")[0] in holders}
        self._outer_holders = {holder.rpartition(".")[2] for holder in holders - inner}
        #: One of these is searched for only where the text takes it from another holder, or imports it.
        self._inner_holders = {holder.rpartition(".")[2] for holder in inner}

    def suspects(self, text: str) -> list[int]:
        """Return the offsets at which the text might read one of the options, in order."""
        holders = [holder for holder in self._outer_holders if holder in text]
        if not holders and "from ." not in text:
            return []
        imports = " ".join(_imports_from((".", *holders, *self._inner_holders), text))
        imported = set(_WORD.findall(text if "*" in imports else imports))
        holders += self._inner_holders & imported
        offsets = self._accesses(holders, text)
        for name in _with_new_names(self.options & imported, imports):
            offsets += [match.start() for match in re.finditer(rf"{name}\b(?<![\w.]{name})", text)]
        return sorted(offsets)

    def _accesses(self, holders: list[str], text: str) -> list[int]:
        """Return where an option is taken from one of the holders, under any name that the text gives it."""
        offsets = []
        seen = set()
        pending = list(holders)
        while pending:
            holder = pending.pop()
            if holder in seen:
                continue
            seen.add(holder)
            pending += _other_names(holder, text)
            for match in re.finditer(re.escape(holder) + _ACCESS, text):
                if match[1] in self.options:
                    offsets.append(match.start())
                if match[1] in self._inner_holders:
                    pending.append(match[1])
        return offsets


def _imports_from(endings: tuple[str, ...], text: str) -> Iterator[str]:
    """Yield what is imported from the modules whose names, as the text spells them, have one of the endings."""
    for match in _IMPORTS.finditer(text):
        end = match.start()
        while end and text[end - 1] in " \t\r\n\\":
            end -= 1
        if text.endswith(endings, 0, end):
            yield match[0]


def _with_new_names(imported: set[str], imports: str) -> set[str]:
    """Return the imported names, and those that `as` gives them."""
    if not imported:
        return imported
    return imported | {new for old, new in _RENAMED.findall(imports) if old in imported}


def _other_names(name: str, text: str) -> Iterator[str]:
    """Return `new` for `import name as new` and for `new = package.name`."""
    for match in re.finditer(rf"{re.escape(name)}(?:\s+as\s+(\w+)|[ \t)]*(?=$|[;#]))", text, re.MULTILINE):
        if match[1]:
            yield match[1]
        else:
            start = text.rfind("\n", 0, match.start()) + 1
            yield from _ASSIGNED.findall(text, start, match.start())


def excerpt(text: str, suspects: list[int]) -> str:
    """Return the text without the functions, classes and decorators that hold none of the suspect offsets."""
    flat = _STRINGS_AND_COMMENTS.sub(_flattened, text)
    pieces = []
    done = 0
    for definition in _DEFINITION.finditer(flat):
        start = definition.start()
        if start < done:  # inside one that was left out
            continue
        end = _end_of(definition, flat)
        if bisect_left(suspects, start) < bisect_left(suspects, end):
            continue
        between = flat[done:start]
        if between:  # a block's first line or a decorator needs something to follow it
            pieces += [between, f"\n{definition[1]}def _(): pass"]
        done = end
    pieces.append(flat[done:])
    return "".join(pieces)


def _flattened(match: re.Match[str]) -> str:
    """Return a comment as spaces and a string as one line, so that all indentation is that of code."""
    if match[0][0] == "#":
        return " " * len(match[0])
    return match[0].replace("\n", " ")


def _end_of(definition: re.Match[str], text: str) -> int:
    """Return where the next statement begins that is indented no further than the definition."""
    indent = len(definition[1])
    following = re.compile(rf"\n[ \t]{{0,{indent}}}[^\s)\]}}]").search(text, definition.end())
    return following.start() if following else len(text)


def loose_names(text: str) -> set[str]:
    """Return the names that the text may read from an unknown object: `options.size`, or `"size"`."""
    code = _STRINGS_AND_COMMENTS.sub(_as_attribute, text)
    return set(re.findall(r"\.(\w+)\b(?!\s*=[^=])", code))


def _as_attribute(match: re.Match[str]) -> str:
    """Return `.size` for the string `"size"`, and a space for any other string or comment."""
    if _QUOTED_NAME.fullmatch(match[0]):
        return f".{match[0][1:-1]} "
    return " "
