"""Read a target, or find one option by its name, for the current page, which from then on depends on it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path

from sphinx_configdoc.model.entry import Entry, TargetError, TargetInfo
from sphinx_configdoc.model.file_kinds import ENDING, PYTHON, file_kind
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem, did_you_mean, refuse
from sphinx_configdoc.source.locate import split_file_target

from . import Store
from .reporting import FileLine, placed_at, placed_in_conf

_IN_FILE = re.compile(rf"(?P<file>.+{ENDING}):(?P<name>.+)")


def read_target(
    store: Store, target: str, where: FileLine, module: str | None = None, namespace: str | None = None
) -> TargetInfo:
    """Read a target, and record its files, readers and problems with the page."""
    page = store.page
    try:
        reading = store.project.read(target, module, namespace)
    except TargetError as error:
        page.inputs |= error.inputs
        raise
    page.inputs |= reading.inputs
    page.targets.add(target)
    page.hidden_by |= reading.hidden_by
    _note_readers(store, reading)
    page.problems += [_placed(store, problem, where) for problem in reading.problems]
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


def peek_at(store: Store, target: str) -> TargetInfo:
    """Read a target that nobody has named. The page depends on its files, but is not told of its problems."""
    try:
        reading = store.project.read_alone(target)
    except TargetError as error:
        store.page.inputs |= error.inputs
        raise
    store.page.inputs |= reading.inputs
    return reading


def report_failure(store: Store, error: ConfigDocError, where: FileLine) -> None:
    """Warn at the faulty file if there is one, else at the directive."""
    store.page.problems.append(error.problem if error.problem.path else placed_at(error.problem, where))


def _note_readers(store: Store, reading: TargetInfo) -> None:
    usage = store.project.usage
    if not usage.is_active:
        return
    page = store.page
    names = reading.names_read_as
    if not names <= page.asked:
        page.asked |= names
        page.readers |= usage.readers(names)


def _placed(store: Store, problem: Problem, where: FileLine) -> Problem:
    if problem.code == Code.SETTING:
        return placed_in_conf(store, problem)
    if not problem.path or problem.code == Code.EMPTY:
        return placed_at(problem, where)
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

    def __init__(self, store: Store, written: str, current_module: str | None, separator: str | None = None) -> None:
        self._store = store
        self._file = None
        if in_file := _IN_FILE.fullmatch(written):
            self._file = as_file_target(store, in_file["file"])
            if self._file:
                written = in_file["name"]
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
                    by_name = {complete.full_name: complete for complete in reading.entries}
                    return by_name[entry.full_name], reading
        return None

    def failure(self) -> ConfigDocError:
        """Return the error that says why `declared` found nothing."""
        entries = [entry for reading in self.readings for entry in reading.entries]
        if entries:
            others = [self._as_written(entry) for entry in entries]
            return refuse(Code.MEMBERS, f"there is no option {self.name!r}{did_you_mean(self.name, others)}")
        if self._failures:
            return self._failures[0]
        return refuse(Code.MEMBERS, f"there is no option {self.name!r}; give its dotted name, or set currentmodule")

    def _as_written(self, entry: Entry) -> str:
        if self._file:
            return self._name_in_file(entry)
        return entry.full_name.removeprefix(f"{self._current_module}.")

    def _name_in_file(self, entry: Entry) -> str:
        return entry.qualname if file_kind(str(self._file)) == PYTHON else entry.option.name

    def _entries_of(self, target: str) -> tuple[Entry, ...]:
        try:
            reading = peek_at(self._store, target)
        except TargetError as error:
            self._failures.append(error)
            return ()
        self.readings.append(reading)
        return reading.entries

    def _spellings(self, entry: Entry) -> list[str]:
        name = self._name_in_file(entry) if self._file else entry.full_name
        stem = name.removesuffix(entry.option.name)
        spellings = [name, stem + entry.shown_name]
        if self._separator is not None:
            spellings.append(stem + entry.shown_name.replace(".", self._separator))
        return spellings

    def _candidates(self) -> Iterator[tuple[str, str]]:
        """Yield each dotted name that the writer may mean, with each target that could hold it."""
        if self._file:
            for target in self._holders_in(self._file):
                yield self.name, target
            return
        names = [self.name]
        if self._current_module:
            names.insert(0, f"{self._current_module}.{self.name}")
        for name in names:
            for target in self._holders(name):
                yield name, target

    def _holders_in(self, file: str) -> list[str]:
        """Return the file, then each object on the way to the option. Only Python has objects."""
        owners = self.name.split(".")[:-1] if file_kind(file) == PYTHON else []
        return [file, *(f"{file}:{owner}" for owner in accumulate(owners, "{}.{}".format))]

    def _holders(self, dotted_name: str) -> list[str]:
        """Return the targets that could hold the option: its module, then each object on the way to it."""
        owners = dotted_name.split(".")[:-1]
        locator = self._store.project.source_cache.locator
        module_sizes = (size for size in range(len(owners), 0, -1) if locator.find(".".join(owners[:size])))
        size = next(module_sizes, len(owners))
        module = ".".join(owners[:size])
        if not module:
            return []
        objects = [".".join(owners[size:end]) for end in range(size + 1, len(owners) + 1)]
        return [module, *(f"{module}:{name}" for name in objects)]
