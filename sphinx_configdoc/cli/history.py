"""`configdoc history`: work out from past releases when each option came and changed."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ..changes.history.events import Snapshot, history_of
from ..exports.own_output import HISTORY
from ..exports.update_file import in_place_of, read_text
from ..model.entry import TargetError, TargetInfo
from ..model.history import History, read_history, to_json
from ..model.problems import Code, refuse
from ..project import Project
from ..source.locate import locate_file, split_file_target
from . import streams
from .flags import Commands, add_reading_flags, project_from
from .into import add_into_flags, require_into, updated
from .outcome import Outcome

if TYPE_CHECKING:
    from ..changes.history.reading import ReleaseReader
    from ..changes.history.release import Release

_NAMED_TAGS = 5


def add_parser(commands: Commands) -> None:
    """Add the command and its flags."""
    parser = commands.add_parser("history", help="work out from past releases when each option came and changed")
    add_reading_flags(parser)
    parser.add_argument("target", metavar="TARGET", help="a module, a .py file, or module:Object")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--tags", metavar="GLOB", help="read the git tags that match, such as 'v*'")
    source.add_argument("--release", action="append", metavar="VERSION=DIR", help="read this folder; repeatable")
    add_into_flags(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> Outcome:
    """Give the history as JSON. A release that cannot be read is told on standard error."""
    from ..changes.history.reading import ReleaseReader

    require_into(arguments)
    project = project_from(arguments)
    today = _read_today(project, arguments.target)
    with _releases(arguments, today) as (base, releases):
        roots = _roots(project, today, base)
        reader = ReleaseReader(_relative_target(arguments.target, base), roots, project.settings)
        if today:
            reader.learn_from(today)
        snapshots = _snapshots(reader, releases)
    for note in reversed(reader.notes):
        streams.warn(f"configdoc: warning: {note}\n")
    if not any(snapshot.entries for snapshot in snapshots):
        raise refuse(Code.TARGET, f"no release has options in {arguments.target}; check the target and --path")
    history = history_of(reader.target_name or arguments.target, snapshots, reader.secret)
    return _into_file(arguments, history) if arguments.into else Outcome(to_json(history))


def _into_file(arguments: argparse.Namespace, history: History) -> Outcome:
    path: Path = arguments.into
    old = read_text(path)
    new = in_place_of(old, to_json(history), HISTORY, path)
    if old and (gaps := set(history.incomplete) - set(read_history(path).incomplete)):
        message = f"release {min(gaps)} could not be read in full, and this file may lose changes"
        raise refuse(Code.DUMP, f"{message}; mend the warning above, or first delete the file", path)
    return updated(arguments, old, new)


def _read_today(project: Project, target: str) -> TargetInfo | None:
    """The target as it is now, which need not exist. One that is broken would not tell what it hides."""
    try:
        return project.read_alone(target)
    except TargetError as error:
        if error.problem.code != Code.TARGET:
            raise
        return None


@contextmanager
def _releases(arguments: argparse.Namespace, today: TargetInfo | None) -> Iterator[tuple[Path, Sequence[Release]]]:
    """The releases, oldest first, and the folder of today's project that each of their folders stands for."""
    from ..changes.history.git import Checkout, Repository, TaggedRelease
    from ..changes.history.release import from_folders, release_tags

    if arguments.release:
        yield Path.cwd().resolve(), from_folders(arguments.release)
        return
    repository = Repository(Path(today.path).parent if today else Path.cwd())
    tags, passed_over = release_tags(repository.tags(arguments.tags))
    if not tags:
        advice = "see git tag --list, or run git fetch --tags"
        raise refuse(Code.TARGET, f"no tag that matches {arguments.tags!r} names a final release; {advice}")
    if passed_over:
        names = ", ".join(passed_over[:_NAMED_TAGS]) + (", …" if len(passed_over) > _NAMED_TAGS else "")
        streams.warn(f"configdoc: warning: these tags are left out, as no version like {tags[-1].name}: {names}\n")
    suffixes = (".py", ".json") if arguments.target.endswith(".json") else (".py",)
    with TemporaryDirectory() as scratch:
        checkout = Checkout(repository, Path(scratch).resolve(), suffixes)
        yield repository.root, [TaggedRelease(tag.shown, checkout.folder, checkout, tag.name) for tag in tags]


def _roots(project: Project, today: TargetInfo | None, base: Path) -> list[Path]:
    """The search paths that lie in the project, as they hold in any copy of it."""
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
    return f"{file.relative_to(base)}:{inner}" if inner else str(file.relative_to(base))


def _snapshots(reader: ReleaseReader, releases: Sequence[Release]) -> list[Snapshot]:
    """The target in each release, oldest first, with a line of progress on a terminal."""
    snapshots = []
    try:
        for number, release in enumerate(reversed(releases), 1):
            _show_progress(f"reading {release.version} ({number} of {len(releases)})")
            snapshots.append(reader.snapshot(release))
    finally:
        _show_progress("")
    return snapshots[::-1]


def _show_progress(text: str) -> None:
    if not sys.stderr.closed and sys.stderr.isatty():
        streams.warn(f"\r\x1b[K{text}")
