"""Read a target, or find one option by its name, for the current page, which from then on depends on it."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from pathlib import Path

from sphinx_configdoc.model.entry import Entry, TargetError, TargetInfo
from sphinx_configdoc.model.file_kinds import ENDING, PYTHON, file_kind
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem, did_you_mean, refuse
from sphinx_configdoc.source.locate import split_file_target
from sphinx_configdoc.source.pages import FileLine

from . import Store

_IN_FILE = re.compile(rf"(?P<file>.+{ENDING}):(?P<name>.+)")


def read_target(
    store: Store, target: str, where: FileLine, module: str | None = None, namespace: str | None = None
) -> TargetInfo:
    """Read a target, and record its files, readers and problems with the page."""
    reading = _depending_on(store, lambda: store.project.read(target, module, namespace))
    page, usage = store.page, store.project.usage
    page.targets.add(target)
    page.hidden_by |= reading.hidden_by
    page.problems += [_placed(store, problem, where) for problem in reading.problems]
    if usage.is_active and (names := reading.names_read_as - page.readers.keys()):
        page.readers |= dict.fromkeys(names) | usage.readers(names)
    return reading


def peek_at(store: Store, target: str) -> TargetInfo:
    """Read a target that nobody has named. The page depends on its files, but is not told of its problems."""
    return _depending_on(store, lambda: store.project.read_alone(target))


def _depending_on(store: Store, read: Callable[[], TargetInfo]) -> TargetInfo:
    try:
        reading = read()
    except TargetError as error:
        store.page.inputs |= error.inputs
        raise
    store.page.inputs |= reading.inputs
    return reading


def read_targets(store: Store, targets: Iterable[str], where: FileLine) -> list[TargetInfo]:
    """Read targets as `read_target` does. One that fails is reported and left out."""
    readings = []
    for target in expanded(store, targets, where):
        try:
            readings.append(read_target(store, target, where))
        except ConfigDocError as error:
            report_failure(store, error, where)
    return readings


def expanded(store: Store, targets: Iterable[str], where: FileLine) -> list[str]:
    """Return the targets, with those that fit a glob in its place. A glob that fits none is reported."""
    found = []
    for target in targets:
        try:
            found += store.project.expand([target])
        except ConfigDocError as error:
            report_failure(store, error, where)
        if "*" in target:
            store.page.inputs |= store.project.searched
    return list(dict.fromkeys(found))


def report_failure(store: Store, error: ConfigDocError, where: FileLine) -> None:
    """Warn at the faulty file if there is one, else at the directive."""
    problem = error.problem
    store.page.problems.append(problem if problem.path else Problem(problem.code, problem.message, *where))


def _placed(store: Store, problem: Problem, where: FileLine) -> Problem:
    if problem.code == Code.SETTING and (problem.subject or not problem.path):  # a hint names its target
        return store.setting_problem("targets" if problem.subject else "components", problem.message)
    if not problem.path or problem.code == Code.EMPTY:
        return Problem(problem.code, problem.message, *where)
    return problem


def as_file_target(store: Store, target: str) -> str | None:
    """Return the target with its path from the root, if it names a file relative to the current page."""
    file_target = split_file_target(target, Path(store.env.relfn2path(".")[1]))
    if file_target is None:
        return None
    file, object_name = file_target
    if "/" not in target and store.project.source_cache.locator.find(file):  # a module may be called `json` or `py`
        return None
    path = Path(store.env.relfn2path(file)[1])
    return f"{path}:{object_name}" if object_name else str(path)


class OptionSearch:
    """Tries each target that could hold a name. The problems of those that do not are no concern of the page."""

    def __init__(self, store: Store, written: str, current_module: str | None, separator: str = ".") -> None:
        self._store = store
        self._file = None
        if (in_file := _IN_FILE.fullmatch(written)) and (file := as_file_target(store, in_file["file"])):
            self._file, written = file, in_file["name"]
        #: The name as it was written, with dots, and without a file's path.
        self.name = written.replace(":", ".")
        self._current_module = current_module
        self._separator = separator
        self._failures: list[TargetError] = []
        #: The targets that were tried and could be read.
        self.readings: list[TargetInfo] = []

    def declared(self, where: FileLine) -> tuple[Entry, TargetInfo] | None:
        """Return the option and its target, if any declares it."""
        for dotted_name, target in self._candidates():
            for entry in self._entries_of(target):
                if dotted_name in self._spellings(entry):
                    reading = read_target(self._store, target, where)
                    return next(whole for whole in reading.entries if whole.full_name == entry.full_name), reading
        return None

    def failure(self) -> ConfigDocError:
        """Return the error that says why `declared` found nothing."""
        names = [self._name_of(entry) for reading in self.readings for entry in reading.entries]
        if names:
            hint = did_you_mean(self.name, [name.removeprefix(f"{self._current_module}.") for name in names])
            return refuse(Code.MEMBERS, f"there is no option {self.name!r}{hint}")
        if self._failures:
            return self._failures[0]
        return refuse(Code.MEMBERS, f"there is no option {self.name!r}; give its dotted name, or set currentmodule")

    def _name_of(self, entry: Entry) -> str:
        if not self._file:
            return entry.full_name
        return entry.qualname if file_kind(self._file) == PYTHON else entry.option.name

    def _entries_of(self, target: str) -> tuple[Entry, ...]:
        try:
            reading = peek_at(self._store, target)
        except TargetError as error:
            self._failures.append(error)
            return ()
        self.readings.append(reading)
        return reading.entries

    def _spellings(self, entry: Entry) -> list[str]:
        stem = self._name_of(entry).removesuffix(entry.option.name)
        separated = entry.shown_name.replace(".", self._separator)
        return [self._name_of(entry), stem + entry.shown_name, stem + separated]

    def _candidates(self) -> Iterator[tuple[str, str]]:
        """Yield each dotted name that the writer may mean, with its module, then each object on the way to it."""
        is_relative = self._current_module and not self._file
        for name in [f"{self._current_module}.{self.name}", self.name] if is_relative else [self.name]:
            module, owners = self._split(name.split(".")[:-1])
            if module:
                yield name, module
                yield from ((name, f"{module}:{owner}") for owner in accumulate(owners, "{}.{}".format))

    def _split(self, owners: list[str]) -> tuple[str, list[str]]:
        """Return the file or the longest module that the owners begin with, and the objects in it."""
        if self._file:
            return self._file, owners if file_kind(self._file) == PYTHON else []
        locator = self._store.project.source_cache.locator
        sizes = (size for size in range(len(owners), 0, -1) if locator.find(".".join(owners[:size])))
        size = next(sizes, len(owners))
        return ".".join(owners[:size]), owners[size:]
