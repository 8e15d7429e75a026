"""Find an option by its dotted name alone."""

from __future__ import annotations

from collections.abc import Iterator

from ...model import Entry, Reading, TargetError
from ...problems import Code, ConfigDocError, did_you_mean, refuse
from .reporting import FileLine
from .store import Store
from .targets import read_target


def find_option(store: Store, written: str, current_module: str | None, where: FileLine) -> tuple[Entry, Reading]:
    """The option that a writer names, with its target. The page depends on that from then on."""
    search = Search(store, written, current_module)
    found = search.declared(where)
    if found is None:
        raise search.failure()
    return found


class Search:
    """Tries each target that could hold a name. The problems of those that do not are no concern of the page."""

    def __init__(self, store: Store, written: str, current_module: str | None, separator: str | None = None) -> None:
        self._store = store
        self._written = written.replace(":", ".")
        self._current_module = current_module
        self._separator = separator
        self._failures: list[TargetError] = []
        #: The targets that were tried and could be read.
        self.readings: list[Reading] = []

    def declared(self, where: FileLine) -> tuple[Entry, Reading] | None:
        """The option and its target, if any declares it."""
        for dotted_name, target in self._candidates():
            for entry in self._entries_of(target):
                if dotted_name in self._spellings(entry):
                    reading = read_target(self._store, target, where)
                    by_name = {complete.full_name: complete for complete in reading.entries}
                    return by_name[entry.full_name], reading
        return None

    def failure(self) -> ConfigDocError:
        """Why `declared` found nothing."""
        entries = [entry for reading in self.readings for entry in reading.entries]
        if entries:
            others = [entry.full_name.removeprefix(f"{self._current_module}.") for entry in entries]
            return refuse(Code.MEMBERS, f"there is no option {self._written!r}{did_you_mean(self._written, others)}")
        if self._failures:
            return self._failures[0]
        return refuse(Code.MEMBERS, f"there is no option {self._written!r}; give its dotted name, or set currentmodule")

    def _entries_of(self, target: str) -> tuple[Entry, ...]:
        try:
            reading = self._store.project.read_alone(target)
        except TargetError as error:
            self._store.page.inputs |= error.inputs
            self._failures.append(error)
            return ()
        self._store.page.inputs |= reading.inputs
        self.readings.append(reading)
        return reading.entries

    def _spellings(self, entry: Entry) -> list[str]:
        stem = entry.full_name.removesuffix(entry.option.name)
        spellings = [entry.full_name, stem + entry.shown_name]
        if self._separator is not None:
            spellings.append(stem + entry.shown_name.replace(".", self._separator))
        return spellings

    def _candidates(self) -> Iterator[tuple[str, str]]:
        """Each dotted name that the writer may mean, with each target that could hold it."""
        names = [self._written]
        if self._current_module:
            names.insert(0, f"{self._current_module}.{self._written}")
        for name in names:
            for target in self._holders(name):
                yield name, target

    def _holders(self, dotted_name: str) -> list[str]:
        """The targets that could hold the option: its module, then each object on the way to it."""
        owners = dotted_name.split(".")[:-1]
        size = self._module_size(owners)
        module = ".".join(owners[:size])
        if not module:
            return []
        objects = [".".join(owners[size:end]) for end in range(size + 1, len(owners) + 1)]
        return [module, *(f"{module}:{name}" for name in objects)]

    def _module_size(self, parts: list[str]) -> int:
        """How many of the leading parts name a module; all of them if no module is found."""
        locator = self._store.project.source_cache.locator
        for size in range(len(parts), 0, -1):
            if locator.find(".".join(parts[:size])):
                return size
        return len(parts)
