"""Work out a target's history from the past releases of its project."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sphinx_configdoc.model.entry import Config, TargetError, TargetInfo
from sphinx_configdoc.model.history import History
from sphinx_configdoc.model.problems import Code, refuse
from sphinx_configdoc.project import Project
from sphinx_configdoc.secrets.stored import redacted_dump

from .events import Snapshot, history_of
from .git import Checkout, Repository
from .reading import ReleaseReader
from .release import Release, Tag, from_folders, in_folder, release_tags

Report = Callable[[str], None]
_NAMED_TAGS = 5


def build_history(project: Project, target: str, given: str | list[str], warn: Report, progress: Report) -> History:
    """Return the history from the tags that match a glob, or from a list of `VERSION=DIR`."""
    today = _read_today(project, target)
    with TemporaryDirectory() as scratch:
        if isinstance(given, list):
            base, releases = Path.cwd().resolve(), from_folders(given)
        else:
            repository = Repository(Path(today.path).parent if today else Path.cwd())
            checkout = Checkout(repository, Path(scratch).resolve(), target)
            base = repository.root
            releases = [checkout.release(tag.shown, f"refs/tags/{tag.name}") for tag in _tags(repository, given, warn)]
        reader = ReleaseReader(project, target, today, base)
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
    reader = ReleaseReader(project, target, today, repository.root)
    with TemporaryDirectory() as scratch:
        past = Checkout(repository, Path(scratch).resolve(), target).release(ref, repository.commit(ref))
        now = reader.snapshot(in_folder("the work tree", repository.root), Project.read)
        then = reader.snapshot(past, Project.read)
    if any(not snapshot.entries and not snapshot.is_complete for snapshot in (then, now)):
        raise refuse(Code.TARGET, reader.notes[-1])
    for note in reader.notes:
        warn(note)
    old, new = (replace(today, entries=tuple(side.entries.values())).config(private) for side in (then, now))
    return redacted_dump(old, now.entries.values(), project.settings), new


def _tags(repository: Repository, pattern: str, warn: Report) -> list[Tag]:
    """Return the tags of the releases that match a glob, oldest first."""
    tags, left_out = release_tags(repository.tags(pattern), repository.tags_up_to)
    if not tags:
        advice = "see git tag --list, or run git fetch --tags"
        raise refuse(Code.TARGET, f"no tag that matches {pattern!r} names a final release; {advice}")
    if left_out:
        names = ", ".join(left_out[:_NAMED_TAGS]) + (", …" if len(left_out) > _NAMED_TAGS else "")
        warn(f"these tags are left out, as no version like {tags[-1].name}: {names}")
    return tags


def _read_today(project: Project, target: str) -> TargetInfo | None:
    """Return the target as it is now, or None. Raise if it is broken, as what it hides is then unknown."""
    try:
        return project.read_alone(target)
    except TargetError as error:
        if error.problem.code != Code.TARGET:
            raise
        return None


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
