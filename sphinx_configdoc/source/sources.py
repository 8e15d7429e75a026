"""The files of a project, each parsed once, and a record of which of them one piece of work used."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..model.entry import Inputs
from ..model.problems import ConfigDocError
from .files import SourceFile, read_text, stamp
from .locate import Location, Locator


class SourceCache:
    """The parsed files, shared by all the targets of a build."""

    def __init__(self, search_paths: Sequence[str]) -> None:
        self.locator = Locator(search_paths)
        #: The stamp of each file, with the parsed file or the reason why it cannot be read.
        self.parsed: dict[Location, tuple[tuple[int, int] | None, SourceFile | ConfigDocError]] = {}

    def holds(self, inputs: Inputs) -> bool:
        """Return whether reading again would find the same files, unchanged."""
        if any(stamp(path) != before for path, before in inputs.files.items()):
            return False
        return all(_file_of(self.locator.find(name)) == before for name, before in inputs.modules.items())


class Sources:
    """One target's view of the cache, which records what the target used."""

    def __init__(self, source_cache: SourceCache) -> None:
        self._cache = source_cache
        self.suggestion = source_cache.locator.suggestion
        self._files: dict[str, tuple[int, int] | None] = {}
        self._modules: dict[str, str | None] = {}
        self._given: dict[str, Location] = {}
        self._beside: Locator | None = None
        #: The modules that are not to be found, since they may be a developer's own.
        self.withheld: set[str] = set()

    def add_file(self, location: Location, root: Path) -> None:
        """Make a `.py` target, and the modules beside it, importable."""
        self._given[location.name] = location
        self._beside = Locator([str(root)])

    def find(self, name: str) -> Location | None:
        """Return where the module with this dotted name is, if there is one."""
        if name in self._given:
            return self._given[name]
        if any(f"{name}.".startswith(f"{withheld}.") for withheld in self.withheld):
            return None
        found = self._cache.locator.find(name)
        self._modules[name] = _file_of(found)
        if self._beside is None:
            return found
        # Which module a name leads to is looked up again without this locator, so the files stand in for that.
        for path in self._beside.candidates(name):
            self._files.setdefault(str(path), stamp(path))
        return self._beside.find(name) or found

    def exists(self, path: Path) -> bool:
        """Return whether the file exists. A later build notices if that changes."""
        self._files[str(path)] = stamp(path)
        return os.path.isfile(path)  # noqa: PTH113  # pathlib raises for a name that is too long

    def is_standard(self, name: str) -> bool:
        """Return whether importing `name` gives the standard library."""
        return name not in self._given and self._cache.locator.is_standard(name)

    def open(self, location: Location) -> SourceFile:
        """Return the parsed file. Raise `ConfigDocError` if it cannot be read."""
        if location not in self._cache.parsed:
            # Stamped first, so that an edit made during the build counts as a change in the next one.
            before = stamp(location.file or "")
            try:
                self._cache.parsed[location] = before, SourceFile(location)
            except ConfigDocError as error:
                self._cache.parsed[location] = before, error
        self._files[str(location.file)], result = self._cache.parsed[location]
        if isinstance(result, ConfigDocError):
            raise result
        return result

    def text(self, location: Location) -> str:
        """Return the file's text, without parsing it; empty if it cannot be read."""
        if location.file is None or not self.exists(location.file):
            return ""
        try:
            return read_text(location.file)
        except ConfigDocError:
            return ""

    @property
    def inputs(self) -> Inputs:
        """Return the files and module names that were used so far."""
        return Inputs(files=self._files, modules=self._modules)


def _file_of(location: Location | None) -> str | None:
    return str(location.file or "") if location else None
