"""Scan the components' source for the options that each reads."""

from __future__ import annotations

import ast
import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sphinx_configdoc.model.gc_tuning import rare_collections
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem
from sphinx_configdoc.source.files import parse, read_text, stamp
from sphinx_configdoc.source.locate import Location, Locator, modules_in

from .reads import reads_in
from .skimming import Question, excerpt, loose_names

#: A smaller file is parsed whole, so that a syntax error anywhere in it is reported.
_EXCERPT_FROM = 10_000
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
    """Which components read which options."""

    components: Mapping[str, Sequence[str]]
    locator: Locator
    #: By path. A Sphinx build keeps this for the next one.
    cache: dict[str, Scanned] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    _files: dict[Location, str] | None = None
    #: The names for which every file's entry in the cache is known to be current.
    _searched: frozenset[str] = frozenset()

    @property
    def is_active(self) -> bool:
        """Whether there are components to tell apart."""
        return len(self.components) > 1

    def component_of(self, module: str) -> str | None:
        """Return the component with the most specific package that holds the module."""
        holders = [
            (len(package), name)
            for name, packages in self.components.items()
            for package in packages
            if f"{module}.".startswith(f"{package}.")
        ]
        return max(holders)[1] if holders else None

    def files(self) -> dict[Location, str]:
        """Return every module of the components, with the component that it belongs to."""
        if self._files is None:
            self._files = {}
            for packages in self.components.values():
                for package in packages:
                    self._files |= self._files_of(package)
        return self._files

    def readers(self, names: Iterable[str], progress: Progress = iter) -> dict[str, frozenset[str]]:
        """Return the components that read each of the dotted names, for those that any reads."""
        wanted = frozenset(names)
        if not self.is_active or not wanted:
            return {}
        if not wanted <= self._searched:
            self._scan_stale(wanted, progress)
            self._searched = wanted
        found: dict[str, set[str]] = {}
        for file, component in self.files().items():
            scanned = self.cache[str(file.file)]
            for name in scanned.reads & wanted:
                found.setdefault(name, set()).add(component)
            if scanned.problem and scanned.problem not in self.problems:
                self.problems.append(scanned.problem)
        return {name: frozenset(components) for name, components in found.items()}

    def might_read(self, names: set[str]) -> set[str]:
        """Return those of the short names that some component might read in a way that the scan cannot follow."""
        found: set[str] = set()
        for file in self.files():
            with contextlib.suppress(ConfigDocError):  # the scan has reported it
                text = read_text(file.file) if file.file else ""
                if any(name in text for name in names - found):
                    found |= names & loose_names(text)
        return found

    def _files_of(self, package: str) -> dict[Location, str]:
        found = self.locator.find(package)
        if found is None:
            message = f"cannot find the component package {package!r}{self.locator.suggestion(package)}"
            self.problems.append(Problem(Code.SETTING, message))
            return {}
        return {module: self.component_of(module.name) or "" for module in modules_in(found)}

    def _scan_stale(self, wanted: frozenset[str], progress: Progress) -> None:
        """Search each file for those of the wanted names that it was not yet searched for."""
        stale = [file for file in self.files() if self._is_stale(file, wanted)]
        if not stale:
            return
        questions: dict[frozenset[str], Question] = {}
        with rare_collections():
            for file in progress(stale):
                known = self.cache[str(file.file)]
                if known.asked not in questions:
                    questions[known.asked] = Question(wanted - known.asked, wanted | known.asked)
                self.cache[str(file.file)] = _scan(file, known, questions[known.asked])

    def _is_stale(self, file: Location, wanted: frozenset[str]) -> bool:
        path = str(file.file)
        now = stamp(path)
        if path not in self.cache or self.cache[path].stamp != now:
            self.cache[path] = Scanned(now)
        return not wanted <= self.cache[path].asked


def _scan(file: Location, known: Scanned, question: Question) -> Scanned:
    try:
        reads = _reads_of(file, question)
    except ConfigDocError as error:
        message = f"skipped in the search for readers: {error.problem.message}"
        problem = Problem(Code.SOURCE, message, str(file.file), error.problem.line)
        return Scanned(known.stamp, question.total, problem=problem)
    return Scanned(known.stamp, question.total, known.reads | reads, known.problem)


def _reads_of(file: Location, question: Question) -> set[str]:
    assert file.file
    text = read_text(file.file)
    suspects = question.suspects(text)
    if not suspects:
        return set()
    tree = _parse_excerpt(text, suspects, file.file)
    return reads_in(tree, file, question.options) & question.names


def _parse_excerpt(text: str, suspects: list[int], path: Path) -> ast.Module:
    if len(text) >= _EXCERPT_FROM:
        # The excerpt may be at fault, and its line numbers are not the file's.
        with contextlib.suppress(ConfigDocError):
            return parse(excerpt(text, suspects), path)
    return parse(text, path)
