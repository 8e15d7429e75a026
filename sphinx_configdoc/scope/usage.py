"""Scan the components' source for the options that each reads."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ..problems import Code, ConfigDocError, Problem
from ..source.files import parse, read_text, stamp
from ..source.locate import Location, Locator, modules_in
from .reads import excerpt, loose_names, reads_in

#: A smaller file is parsed whole, so that a syntax error anywhere in it is reported.
_EXCERPT_FROM = 10_000
_IMPORTS = re.compile(r"import\b(?:[ \t]*\([^)]*\)|(?:\\\n|[^\n])*)")
Progress = Callable[[Sequence[Location]], Iterable[Location]]


@dataclass
class Scanned:
    """What one file reads, as far as it has been asked."""

    stamp: tuple[int, int] | None
    #: The names that it was searched for.
    asked: frozenset[str] = frozenset()
    reads: frozenset[str] = frozenset()
    problem: Problem | None = None


@dataclass
class Usage:
    components: Mapping[str, Sequence[str]]
    locator: Locator
    #: By path. A Sphinx build keeps this for the next one.
    cache: dict[str, Scanned] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    _files: dict[Location, str] | None = None

    @property
    def is_active(self) -> bool:
        return len(self.components) > 1

    def component_of(self, module: str) -> str | None:
        """The component with the most specific package that holds the module."""
        holders = [
            (len(package), name)
            for name, packages in self.components.items()
            for package in packages
            if f"{module}.".startswith(f"{package}.")
        ]
        return max(holders)[1] if holders else None

    def files(self) -> dict[Location, str]:
        if self._files is None:
            self._files = {}
            for package in (package for packages in self.components.values() for package in packages):
                if found := self.locator.find(package):
                    self._files |= {module: self.component_of(module.name) or "" for module in modules_in(found)}
                else:
                    message = f"cannot find the component package {package!r}{self.locator.suggestion(package)}"
                    self.problems.append(Problem(Code.SETTING, message))
        return self._files

    def readers(self, names: Iterable[str], progress: Progress = iter) -> dict[str, frozenset[str]]:
        """The components that read each of the dotted names, for those that any reads."""
        wanted = frozenset(names)
        found: dict[str, set[str]] = {}
        stale = [file for file in self.files() if self._is_stale(file, wanted)] if self.is_active and wanted else []
        questions: dict[frozenset[str], _Question] = {}
        for file in progress(stale) if stale else ():
            known = self.cache[str(file.file)]
            if known.asked not in questions:
                questions[known.asked] = _Question(wanted - known.asked, wanted | known.asked)
            self.cache[str(file.file)] = _scan(file, known, questions[known.asked])
        for file, component in self.files().items() if self.is_active and wanted else ():
            scanned = self.cache[str(file.file)]
            for name in scanned.reads & wanted:
                found.setdefault(name, set()).add(component)
            if scanned.problem and scanned.problem not in self.problems:
                self.problems.append(scanned.problem)
        return {name: frozenset(components) for name, components in found.items()}

    def might_read(self, names: set[str]) -> set[str]:
        """Those of the short names that some component might read in a way that the scan cannot follow."""
        found: set[str] = set()
        for file in self.files():
            with contextlib.suppress(ConfigDocError):  # the scan has reported it
                text = read_text(file.file) if file.file else ""
                if any(name in text for name in names - found):
                    found |= names & loose_names(text)
        return found

    def _is_stale(self, file: Location, wanted: frozenset[str]) -> bool:
        path = str(file.file)
        now = stamp(path)
        if path not in self.cache or self.cache[path].stamp != now:
            self.cache[path] = Scanned(now)
        return not wanted <= self.cache[path].asked


class _Question:
    """Cheap tests on a file's text, which spare most files and most functions the parser."""

    def __init__(self, names: frozenset[str], total: frozenset[str]) -> None:
        self.names, self.total = names, total
        self.options = {name.rpartition(".")[2] for name in names}
        self.holders = {part for name in names for part in name.split(".")[-2:-1]}

    def pattern_for(self, text: str) -> re.Pattern[str] | None:
        """Matches wherever the text might read one of the options."""
        holders = [holder for holder in self.holders if holder in text]
        if not holders and "from . import" not in text:
            return None
        imports = " ".join(_IMPORTS.findall(text))
        bare = set(re.findall(r"\w+", imports)) & self.options
        if "*" in imports:
            bare = set(re.findall(r"\w+", text)) & self.options
        renamed = {new for old, new in re.findall(r"(\w+)\s+as\s+(\w+)", imports) if old in bare}
        after_dot = set(re.findall(r"[.'\"]([\w-]+)", text)) & self.options
        words = [
            *(rf"[.'\"]{re.escape(word)}\b" for word in sorted(after_dot)),
            *(rf"\b{word}\b" for word in sorted(bare | renamed)),
        ]
        return re.compile("|".join(words)) if words else None


def _scan(file: Location, known: Scanned, question: _Question) -> Scanned:
    assert file.file
    reads: set[str] = set()
    try:
        text = read_text(file.file)
        if pattern := question.pattern_for(text):
            try:
                tree = parse(excerpt(text, pattern) if len(text) >= _EXCERPT_FROM else text, file.file)
            except ConfigDocError:  # the excerpt may be at fault, and its line numbers are not the file's
                tree = parse(text, file.file)
            reads = reads_in(tree, file)
    except ConfigDocError as error:
        problem = Problem(
            Code.SOURCE,
            f"skipped in the search for readers: {error.problem.message}",
            str(file.file),
            error.problem.line,
        )
        return Scanned(known.stamp, question.total, problem=problem)
    return Scanned(known.stamp, question.total, known.reads | (reads & question.names), known.problem)
