"""Work out a target's history, by reading it as each release has it, from that release's files alone.

Each change from one release to the next rests on both releases, so none is a guess.
"""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from ..model.entry import Config, Entry, TargetError, TargetInfo
from ..model.file_kinds import PYTHON, file_kind
from ..model.history import History, OptionChange
from ..model.problems import Code, Problem, refuse
from ..project import Project
from ..secrets.stored import redacted_dump
from ..source.files import parse, read_text
from ..source.literals import same_value
from ..source.locate import Location, Locator, locate_file, split_file_target
from ..source.pages import text_of
from ..source.syntax import FunctionNode, flatten, last_part, names_bound, string_of
from .releases import Release, Report, Repository, from_folders, in_folder

_GAPS = (Code.INCOMPLETE, Code.SOURCE, Code.TARGET, Code.DUMP)
_DECLARED = re.compile(r"""^\s*(\w+)\s*[:=]|["'.](\w+)["']""", re.MULTILINE)
_Read = Callable[[Project, str], TargetInfo]
_BRANCHING = (ast.If, ast.Try, ast.For, ast.While, ast.Match)


def build_history(project: Project, target: str, given: str | list[str], warn: Report, progress: Report) -> History:
    """Return the history from the tags that match a glob, or from a list of `VERSION=DIR`."""
    today = _read_today(project, target)
    with TemporaryDirectory() as scratch:
        if isinstance(given, list):
            base, releases = Path.cwd().resolve(), from_folders(given)
        else:
            repository = Repository(Path(today.path).parent if today else Path.cwd(), scratch, target)
            base, releases = repository.root, repository.tagged(given, warn)
        reader = _ReleaseReader(project, target, today, base)
        snapshots = _snapshots(reader, releases, progress)
    for note in reversed(reader.notes):
        warn(note)
    if not any(snapshot.entries for snapshot in snapshots):
        raise refuse(Code.TARGET, f"no release has options in {target}; check the target and --path")
    return history_of(reader.target_name or target, snapshots, reader.secret)


def then_and_now(project: Project, target: str, ref: str, private: bool, warn: Report) -> tuple[Config, Config]:
    """Return the target at a git tag or commit, and in the work tree. Neither reading uses installed code."""
    today = project.read_alone(target)
    with TemporaryDirectory() as scratch:
        repository = Repository(Path(today.path).parent, scratch, target)
        reader = _ReleaseReader(project, target, today, repository.root)
        now = reader.snapshot(in_folder("the work tree", repository.root), Project.read)
        then = reader.snapshot(repository.at(ref), Project.read)
    if any(not snapshot.entries and not snapshot.is_complete for snapshot in (then, now)):
        raise refuse(Code.TARGET, reader.notes[-1])
    for note in reader.notes:
        warn(note)
    old, new = (replace(today, entries=tuple(side.entries.values())).config(private) for side in (then, now))
    return redacted_dump(old, now.entries.values(), project.settings), new


def _read_today(project: Project, target: str) -> TargetInfo | None:
    """Return the target as it is now, or None. Raise if it is broken, as what it hides is then unknown."""
    try:
        return project.read_alone(target)
    except TargetError as error:
        if error.problem.code != Code.TARGET:
            raise
        return None


def _snapshots(reader: _ReleaseReader, releases: Sequence[Release], progress: Report) -> list[Snapshot]:
    """Return the target as each release has it, oldest first."""
    snapshots = []
    try:
        for number, release in enumerate(reversed(releases), 1):
            progress(f"reading {release.version} ({number} of {len(releases)})")
            snapshots.append(reader.snapshot(release))
    finally:
        progress("")
    return snapshots[::-1]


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


class _ReleaseReader:
    """Reads the releases from the newest back, so that what a later one hides is hidden in those before it."""

    def __init__(self, project: Project, target: str, today: TargetInfo | None, base: Path) -> None:
        """`base` is the folder of today's project, for which each release's folder stands."""
        self._target = _relative_target(target, base)
        self._settings = project.settings
        folders = [Path(path).resolve() for path in project.settings.search_paths]
        folders += [locate_file(Path(today.path).resolve())[1]] if today else []
        self._roots = [folder.relative_to(base) for folder in (*folders, base) if folder.is_relative_to(base)]
        #: The oldest release so far that has the target.
        self._later = in_folder("", base)
        self._later_names: set[str] = set()
        self._hidden: set[str] = set()
        #: The target's name in the newest reading.
        self.target_name = ""
        #: The options that are hidden, or computed from a hidden value, in any reading.
        self.secret: set[str] = set()
        #: Why a release was not read whole.
        self.notes: list[str] = []
        if today:
            self._learn_from(today)

    def snapshot(self, release: Release, read: _Read = Project.read_alone) -> Snapshot:
        """Return the target in a release that is older than all those read so far."""
        release.open()
        target = str(release.folder / self._target) if split_file_target(self._target) else self._target
        try:
            reading = read(self._project(release.folder), target)
        except TargetError as error:
            if error.problem.code == Code.TARGET:
                return self._without_target(release, read)
            self._note(release, "cannot be read", error.problem)
            return Snapshot(release.version, is_complete=False)
        gap = next((problem for problem in reading.problems if problem.code in _GAPS), None)
        if gap is None and not reading.entries:
            return self._without_target(release, read)
        self._learn_from(reading)
        self._later = release
        if gap:
            self._note(release, "was read only in part", gap)
        entries = {entry.option.name: entry for entry in reading.entries}
        return Snapshot(release.version, entries, gap is None, _uncertain_names(reading))

    def _learn_from(self, reading: TargetInfo) -> None:
        """Take note of what a later state of the target has and hides."""
        self.target_name = self.target_name or reading.target
        self._later_names = {last_part(entry.option.name) for entry in reading.entries} or self._later_names
        self._hidden |= {entry.full_name for entry in reading.entries if entry.option.hidden}
        self.secret |= {entry.option.name for entry in reading.entries if entry.is_secret}

    def _project(self, folder: Path) -> Project:
        paths = [str(folder / root) for root in dict.fromkeys(self._roots)]
        hidden = [*self._settings.hide_values, *sorted(self._hidden)]
        project = Project(replace(self._settings, search_paths=paths, hide_values=hidden, components={}, history=[]))
        project.source_cache.locator = _ReleaseLocator(paths, folder)
        return project

    def _without_target(self, release: Release, read: _Read) -> Snapshot:
        """Return a release from before the target. An option that may stand in another file was not added later."""
        files = _files_declaring(release.folder, self._later_names)
        roots = [root for file in files if (root := self._former_root(file, release))]
        if len(roots) == 1:
            self._roots += roots
            return self.snapshot(release, read)
        if file := next(iter(files), None):
            self.notes.append(
                f"{release.version} lacks the target, but other files name some of its options, such as "
                f"{min(files[file])} in {file.relative_to(release.folder)}; no version is claimed for those, "
                "so state theirs with versionadded"
            )
        return Snapshot(release.version, uncertain=set().union(*files.values()))

    def _former_root(self, file: Path, release: Release) -> Path | None:
        """Return the search path under which the file is the target's module, if a later release moved it away."""
        location, root = locate_file(file)
        is_same_module = location.name == self.target_name.partition(":")[0]
        if not is_same_module or split_file_target(self._target) or not root.is_relative_to(release.folder):
            return None
        root = root.relative_to(release.folder)
        return None if root in self._roots or self._later.has(file.relative_to(release.folder)) else root

    def _note(self, release: Release, what: str, problem: Problem) -> None:
        cause = str(problem).replace(f"{release.folder}{os.sep}", "")
        self.notes.append(f"{release.version} {what}, so nothing that depends on it is claimed: {cause}")


def _relative_target(target: str, base: Path) -> str:
    parts = split_file_target(target)
    if parts is None:
        return target
    file, inner = Path(parts[0]).resolve(), parts[1]
    if not file.is_relative_to(base):
        raise refuse(Code.TARGET, f"{parts[0]} is not inside {base}; give its path within a release, or its module")
    return f"{file.relative_to(base)}:{inner}" if inner else f"./{file.relative_to(base)}"


def _files_declaring(folder: Path, names: Set[str]) -> dict[Path, set[str]]:
    """Return each file that assigns or quotes any of the names, with those names."""
    found = {}
    for file in sorted(folder.rglob("*.py")) if names else ():
        if shared := {assigned or quoted for assigned, quoted in _DECLARED.findall(text_of(file))} & names:
            found[file] = shared
    return found


def _uncertain_names(reading: TargetInfo) -> set[str]:
    """Return the names that are declared under a condition, or that a module binds to what is no option."""
    path, inner = Path(reading.path), reading.target.partition(":")[2]
    tree = parse(read_text(path) if file_kind(path) == PYTHON else "", path)
    names = set()
    for branching in _branchings(tree, set(inner.split("."))):
        for node in ast.walk(branching):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                names.add(node.id)
            elif text := string_of(node):
                names |= {text, text.lstrip("-").replace("-", "_")}
    if not inner:
        names.update(name for statement in flatten(tree.body) for name in names_bound(statement))
    return names


def _branchings(holder: ast.AST, target_parts: Set[str]) -> Iterator[ast.AST]:
    """Yield the outermost branching statements, but for those in a function that is not the target."""
    for node in ast.iter_child_nodes(holder):
        is_other_function = isinstance(node, FunctionNode) and node.name not in target_parts
        if isinstance(node, _BRANCHING):
            yield node
        elif isinstance(node, ast.stmt) and not is_other_function:
            yield from _branchings(node, target_parts)


@dataclass(frozen=True)
class Snapshot:
    """A target as one release has it."""

    version: str
    entries: Mapping[str, Entry] = field(default_factory=dict)
    #: Whether an option that is not among the entries is surely not in the release.
    is_complete: bool = True
    #: Names that may be options although they are not seen to be.
    uncertain: Set[str] = frozenset()

    def lacks(self, name: str) -> bool:
        """Return whether the release surely has no option of that name."""
        parts = name.split(".")
        holders = {".".join(parts[:size]) for size in range(1, len(parts) + 1)}
        has_holder = any(holder in self.entries for holder in holders)
        return self.is_complete and not has_holder and self.uncertain.isdisjoint((name, parts[-1]))


def history_of(target: str, snapshots: Sequence[Snapshot], secret: Set[str]) -> History:
    """Return the history from the releases, oldest first. It holds no value of the options named in `secret`."""
    changes = [change for change in _all_changes(snapshots) if change.kind != "changed" or change.option not in secret]
    last = snapshots[-1].entries
    return History(
        target=target,
        releases=tuple(snapshot.version for snapshot in snapshots),
        names=tuple(sorted({*last, *(entry.shown_name for entry in last.values())})),
        changes=tuple(changes),
        incomplete=tuple(snapshot.version for snapshot in snapshots if not snapshot.is_complete),
    )


def _all_changes(snapshots: Sequence[Snapshot]) -> list[OptionChange]:
    """Return the changes by option, oldest first, without those from before an option's removal."""
    timelines: dict[str, list[OptionChange]] = {}
    for old, new in pairwise(snapshots):
        kept = {name: timeline for name, timeline in timelines.items() if not new.lacks(name)}
        for name, entry in new.entries.items():
            kept[name] = _timeline(old, new, entry, timelines)
        timelines = kept
    return [change for name in sorted(timelines) for change in timelines[name]]


def _timeline(
    old: Snapshot, new: Snapshot, entry: Entry, timelines: Mapping[str, list[OptionChange]]
) -> list[OptionChange]:
    """Return all that is known of an option up to the new release."""
    name = entry.option.name
    before = old.entries.get(name)
    if old.lacks(name):
        before = _predecessor(old, new, entry)
        if before is None:
            return [OptionChange(name, "added", new.version)]
    earlier = timelines.get(before.option.name if before else name, [])
    stays_deprecated = before and entry.option.deprecated is not None
    kept = [replace(change, option=name) for change in earlier if stays_deprecated or change.kind != "deprecated"]
    return [*kept, *_changes(before, entry, new.version)] if before else kept


def _changes(before: Entry, after: Entry, version: str) -> Iterator[OptionChange]:
    old, new = before.option, after.option
    if before.shown_name != after.shown_name:
        yield OptionChange(new.name, "renamed", version, before.shown_name)
    if old.default and new.default and not same_value(old.default, new.default):
        yield OptionChange(new.name, "changed", version, old.default)
    if old.deprecated is None and new.deprecated is not None:
        yield OptionChange(new.name, "deprecated", version)


def _predecessor(old: Snapshot, new: Snapshot, entry: Entry) -> Entry | None:
    """Return the one option of the old release that goes on under the entry's name."""
    aliases = [name for name, after in new.entries.items() if after.option.alias_of == entry.full_name]
    former = [old.entries[name] for name in aliases if name in old.entries and not old.entries[name].option.alias_of]
    if len(former) == 1:
        return former[0]
    gone = _only_match(entry, old, new)
    return gone if gone and _only_match(gone, new, old) is entry else None


def _only_match(entry: Entry, release: Snapshot, other: Snapshot) -> Entry | None:
    """Return the option like `entry` among those that only `release` has, if there is just one."""
    matches = [found for name, found in release.entries.items() if _is_same(found, entry) and other.lacks(name)]
    return matches[0] if len(matches) == 1 else None


def _is_same(before: Entry, after: Entry) -> bool:
    """Return whether both have the same shown name, or the same default and description or variables."""
    old, new = before.option, after.option
    if before.shown_name == after.shown_name:
        return True
    has_same_text = bool(old.description) and old.description == new.description
    has_same_variable = bool(old.env) and [item.name for item in old.env] == [item.name for item in new.env]
    has_same_default = same_value(old.default or "", new.default or "")
    return has_same_default and (has_same_text or has_same_variable)
