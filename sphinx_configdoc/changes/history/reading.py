"""Read a target as each release has it, from that release's files alone."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sphinx_configdoc.model.entry import TargetError, TargetInfo
from sphinx_configdoc.model.problems import Code, Problem
from sphinx_configdoc.model.settings import Settings
from sphinx_configdoc.project import Project
from sphinx_configdoc.source.locate import Location, Locator, locate_file, split_file_target
from sphinx_configdoc.source.sources import SourceCache
from sphinx_configdoc.source.syntax import last_part

from .doubts import doubtful_names, former_home
from .events import Snapshot
from .release import Release

_GAPS = (Code.INCOMPLETE, Code.SOURCE, Code.TARGET, Code.DUMP)


class _ReleaseLocator(Locator):
    """Finds nothing that is installed: that is today's code, and differs from one machine to the next."""

    def __init__(self, search_paths: Sequence[str], folder: Path) -> None:
        super().__init__(search_paths)
        self._roots = tuple(self._own)
        self._folder = folder

    def find(self, name: str) -> Location | None:
        found = super().find(name)
        places = [found.file, *found.folders] if found else []
        return found if all(place.is_relative_to(self._folder) for place in places if place) else None


class ReleaseReader:
    """Reads the releases from the newest back, so that what a later one hides is hidden in those before it."""

    def __init__(self, target: str, roots: Sequence[Path], settings: Settings) -> None:
        #: A path in it, and each of the roots, is relative to a release's folder.
        self._target = target
        self._roots = list(roots)
        self._settings = settings
        self._later_names: list[str] = []
        self._hidden: set[str] = set()
        #: The target's name in the newest reading.
        self.target_name: str | None = None
        #: The options that are hidden, or computed from a hidden value, in any reading.
        self.secret: set[str] = set()
        #: Why a release was not read whole.
        self.notes: list[str] = []

    def learn_from(self, reading: TargetInfo) -> None:
        """Take note of what a later state of the target has and hides."""
        self.target_name = self.target_name or reading.target
        self._later_names = [last_part(entry.option.name) for entry in reading.entries] or self._later_names
        self._hidden |= {entry.full_name for entry in reading.entries if entry.option.hidden}
        self.secret |= {entry.option.name for entry in reading.entries if entry.option.hidden or entry.from_hidden}

    def snapshot(self, release: Release) -> Snapshot:
        """The target in a release that is older than all those read so far."""
        result, sources = self._read(release)
        if isinstance(result, TargetError):
            if result.problem.code == Code.TARGET:
                return self._without_target(release)
            return self._unknown(release, result.problem)
        gap = next((problem for problem in result.problems if problem.code in _GAPS), None)
        if gap is None and not result.entries:
            return self._without_target(release)
        self.learn_from(result)
        if gap:
            self._note(release, "was read only in part", gap)
        entries = {entry.option.name: entry for entry in result.entries}
        return Snapshot(release.version, entries, gap is None, _doubts(sources, result))

    def _read(self, release: Release) -> tuple[TargetInfo | TargetError, SourceCache]:
        """Read again for as long as the reading asks for modules that were not at hand."""
        release.provide(set(re.split(r"[./\\:]", self._target)[:1]) | {Path(self._target.partition(":")[0]).stem})
        while True:
            project = self._project(release.folder)
            result: TargetInfo | TargetError
            try:
                result = project.read_alone(self._target_in(release.folder))
            except TargetError as error:
                result = error
            if not release.provide({name.partition(".")[0] for name in result.inputs.modules}):
                return result, project.source_cache

    def _target_in(self, folder: Path) -> str:
        is_file = split_file_target(self._target) is not None
        return str(folder / self._target) if is_file else self._target

    def _project(self, folder: Path) -> Project:
        paths = [str(folder / root) for root in self._roots]
        hidden = [*self._settings.hide_values, *sorted(self._hidden)]
        project = Project(replace(self._settings, search_paths=paths, hide_values=hidden, components={}, history=[]))
        project.source_cache.locator = _ReleaseLocator(paths, folder)
        return project

    def _without_target(self, release: Release) -> Snapshot:
        """A release from before the target. If its options stand elsewhere in it, they were not added later."""
        release.provide(None)
        home = former_home(release.folder, set(self._later_names))
        if home is None:
            return Snapshot(release.version)
        location, root = locate_file(home)
        is_same_module = location.name == (self.target_name or "").partition(":")[0]
        if is_same_module and root.is_relative_to(release.folder):
            new_root = root.relative_to(release.folder)
            if new_root not in self._roots and split_file_target(self._target) is None:
                self._roots.append(new_root)
                return self.snapshot(release)
        return self._unknown(release, Problem(Code.TARGET, "the options seem to be here, not in the target", str(home)))

    def _unknown(self, release: Release, problem: Problem) -> Snapshot:
        self._note(release, "cannot be read", problem)
        return Snapshot(release.version, is_complete=False)

    def _note(self, release: Release, what: str, problem: Problem) -> None:
        cause = str(problem).replace(f"{release.folder}{os.sep}", "")
        self.notes.append(f"{release.version} {what}, so no version that depends on it is claimed: {cause}")


def _doubts(sources: SourceCache, reading: TargetInfo) -> set[str]:
    if not reading.path.endswith(".py"):
        return set()
    source = sources.parsed(locate_file(Path(reading.path))[0])[1]
    if isinstance(source, Exception):
        return set()
    return doubtful_names(source.tree, reading.target.partition(":")[2])
