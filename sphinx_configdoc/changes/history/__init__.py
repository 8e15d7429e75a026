"""Work out a target's history from the past releases of its project."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx_configdoc.model.entry import Config, TargetError, TargetInfo
from sphinx_configdoc.model.history import History
from sphinx_configdoc.model.problems import Code, refuse
from sphinx_configdoc.project import Project
from sphinx_configdoc.secrets.stored import redacted_dump
from sphinx_configdoc.source.locate import locate_file, split_file_target

from .events import Snapshot, history_of
from .git import Checkout, Repository, TaggedRelease
from .reading import ReleaseReader
from .release import Release, from_folders, release_tags

Report = Callable[[str], None]
_NAMED_TAGS = 5


def build_history(project: Project, target: str, given: str | list[str], warn: Report, progress: Report) -> History:
    """Return the history from the tags that match a glob, or from a list of `VERSION=DIR`."""
    today = _read_today(project, target)
    with _releases(target, given, today, warn) as (base, releases):
        roots = _roots(project, today, base)
        reader = ReleaseReader(_relative_target(target, base), roots, project.settings, Release("", base))
        if today:
            reader.learn_from(today)
        snapshots = _snapshots(reader, releases, progress)
    for note in reversed(reader.notes):
        warn(note)
    if not any(snapshot.entries for snapshot in snapshots):
        raise refuse(Code.TARGET, f"no release has options in {target}; check the target and --path")
    return history_of(reader.target_name or target, snapshots, reader.secret)


def then_and_now(project: Project, target: str, ref: str, private: bool, warn: Report) -> tuple[Config, Config]:
    """Return the target at a git tag or commit, and in the work tree. Neither reading uses installed code."""
    today = project.read_alone(target)
    repository = Repository(Path(today.path).parent)
    base = repository.root
    work_tree = Release("the work tree", base)
    reader = ReleaseReader(_relative_target(target, base), _roots(project, today, base), project.settings, work_tree)
    reader.learn_from(today)
    with TemporaryDirectory() as scratch:
        checkout = Checkout(repository, Path(scratch).resolve(), target)
        past = TaggedRelease(ref, checkout.folder, checkout, repository.commit(ref))
        now, then = reader.snapshot(work_tree, Project.read), reader.snapshot(past, Project.read)
    if any(not snapshot.entries and not snapshot.is_complete for snapshot in (then, now)):
        raise refuse(Code.TARGET, reader.notes[-1])
    for note in reader.notes:
        warn(note)
    old, new = (replace(today, entries=tuple(side.entries.values())).config(private) for side in (then, now))
    return redacted_dump(old, now.entries.values(), project.settings), new


@contextmanager
def _releases(
    target: str, given: str | list[str], today: TargetInfo | None, warn: Report
) -> Iterator[tuple[Path, Sequence[Release]]]:
    """Yield the folder of today's project that each release's folder stands for, and the releases, oldest first."""
    if isinstance(given, list):
        yield Path.cwd().resolve(), from_folders(given)
        return
    repository = Repository(Path(today.path).parent if today else Path.cwd())
    tags, left_out = release_tags(repository.tags(given), repository.tags_up_to)
    if not tags:
        advice = "see git tag --list, or run git fetch --tags"
        raise refuse(Code.TARGET, f"no tag that matches {given!r} names a final release; {advice}")
    if left_out:
        names = ", ".join(left_out[:_NAMED_TAGS]) + (", …" if len(left_out) > _NAMED_TAGS else "")
        warn(f"these tags are left out, as no version like {tags[-1].name}: {names}")
    with TemporaryDirectory() as scratch:
        checkout = Checkout(repository, Path(scratch).resolve(), target)
        releases = [TaggedRelease(tag.shown, checkout.folder, checkout, f"refs/tags/{tag.name}") for tag in tags]
        yield repository.root, releases


def _read_today(project: Project, target: str) -> TargetInfo | None:
    """Return the target as it is now, or None. Raise if it is broken, as what it hides is then unknown."""
    try:
        return project.read_alone(target)
    except TargetError as error:
        if error.problem.code != Code.TARGET:
            raise
        return None


def _roots(project: Project, today: TargetInfo | None, base: Path) -> list[Path]:
    """Return the search paths that lie in the project, relative to its folder."""
    folders = [Path(path).resolve() for path in project.settings.search_paths]
    if today:
        folders.append(locate_file(Path(today.path).resolve())[1])
    inside = [folder.relative_to(base) for folder in (*folders, base) if folder.is_relative_to(base)]
    return list(dict.fromkeys(inside))


def _relative_target(target: str, base: Path) -> str:
    parts = split_file_target(target)
    if parts is None:
        return target
    file, inner = Path(parts[0]).resolve(), parts[1]
    if not file.is_relative_to(base):
        raise refuse(Code.TARGET, f"{parts[0]} is not inside {base}; give its path within a release, or its module")
    return f"{file.relative_to(base)}:{inner}" if inner else f"./{file.relative_to(base)}"


def _snapshots(reader: ReleaseReader, releases: Sequence[Release], progress: Report) -> list[Snapshot]:
    """Return the target as each release has it, oldest first."""
    snapshots = []
    try:
        for number, release in enumerate(reversed(releases), 1):
            progress(f"reading {release.version} ({number} of {len(releases)})")
            snapshots.append(reader.snapshot(release))
    finally:
        progress("")
    return snapshots[::-1]
