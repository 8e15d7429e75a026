"""The releases of a project, from folders or from git's objects. The work tree and the index are never touched."""

import io
import os
import re
import subprocess
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from packaging.version import InvalidVersion, Version

from ..model.file_kinds import file_kind
from ..model.problems import Code, refuse

#: A date such as 2024-03-02. In any other version, a dash and a number make a post-release.
_DASHED = re.compile(r"^v?(?:\d+(?:-\d+){2,}|\d{4}-\d\d)")
_FILE_MODES = (b"100644", b"100755")
_NAMED_TAGS = 5
Report = Callable[[str], None]


@dataclass(frozen=True)
class Release:
    """One state of a project."""

    version: str
    folder: Path
    #: Brings its files into the folder.
    open: Callable[[], None]
    #: Tells whether it has a file at a relative path, also while the folder holds another release.
    has: Callable[[Path], bool]


def in_folder(version: str, folder: Path) -> Release:
    """Return a release whose files are at hand."""
    return Release(version, folder, lambda: None, lambda path: (folder / path).is_file())


def from_folders(given: Iterable[str]) -> list[Release]:
    """Return the releases for the values of `--release`, oldest first."""
    releases: dict[Version, Release] = {}
    for text in given:
        name, _, folder = text.partition("=")
        version = _version(name)
        if version is None or not folder:
            raise refuse(Code.SETTING, f"--release takes VERSION=DIR, as in 1.2=old/shop-1.2, not {text!r}")
        if not Path(folder).expanduser().is_dir():
            raise refuse(Code.SETTING, f"--release {text}: {folder} is not a folder")
        if version in releases:
            raise refuse(Code.SETTING, f"--release names the version {name} twice")
        releases[version] = in_folder(name.strip().lstrip("vV"), Path(folder).expanduser().resolve())
    return [releases[version] for version in sorted(releases)]


class Repository:
    """The git repository that holds a folder. Its releases take turns in one scratch folder."""

    def __init__(self, inside: Path, scratch: str, target: str) -> None:
        self.root = inside
        advice = "run it in a clone of the project, or use --release VERSION=DIR"
        top = self._run("rev-parse", "--show-toplevel", advice=advice)
        self.root = Path(os.fsdecode(top.rstrip(b"\r\n"))).resolve()
        self._folder = Path(scratch).resolve()
        self._endings = (".py", Path(target).name) if file_kind(target) else (".py",)
        self._written: dict[str, bytes] = {}

    def at(self, ref: str) -> Release:
        """Return the release at a tag, a branch or the like."""
        advice = f"is {ref!r} a tag or a commit of this clone? Run git fetch --tags"
        commit = self._run("rev-parse", "--verify", "--end-of-options", ref + "^{commit}", advice=advice)
        return self._release(ref, commit.decode().strip())

    def tagged(self, pattern: str, warn: Report) -> list[Release]:
        """Return the final releases whose tags match a glob, oldest first."""
        if self._run("rev-parse", "--is-shallow-repository").strip() == b"true":
            raise refuse(Code.TARGET, "the clone is shallow, so it lacks releases; run git fetch --unshallow --tags")
        parsed = {name: _parse_tag(name) for name in self._tags("--list", "--", pattern)}
        finals = sorted(tag for tag in parsed.values() if tag and not tag.version.is_prerelease)
        if not finals:
            advice = "see git tag --list, or run git fetch --tags"
            raise refuse(Code.TARGET, f"no tag that matches {pattern!r} names a final release; {advice}")
        tags = _one_for_each_version(finals, cache(lambda name: self._tags("--merged", f"refs/tags/{name}")))
        if left_out := [name for name, tag in parsed.items() if tag is None]:
            names = ", ".join(left_out[:_NAMED_TAGS]) + (", …" if len(left_out) > _NAMED_TAGS else "")
            warn(f"these tags are left out, as no version like {tags[-1].name}: {names}")
        return [self._release(tag.shown, f"refs/tags/{tag.name}") for tag in tags]

    def _release(self, version: str, commit: str) -> Release:
        switch = partial(self._switch_to, commit)
        return Release(version, self._folder, switch, lambda path: path.as_posix() in self._files_at(commit))

    def _run(self, *arguments: str, feed: bytes = b"", advice: str = "check the repository with git fsck") -> bytes:
        """Return what a git command prints."""
        try:
            result = subprocess.run(["git", *arguments], cwd=self.root, input=feed, capture_output=True, check=False)
        except FileNotFoundError:
            raise refuse(Code.TARGET, "git is not installed; install it, or use --release VERSION=DIR") from None
        if result.returncode:
            cause = result.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise refuse(Code.TARGET, f"git cannot read {self.root}: {cause}; {advice}")
        return result.stdout

    def _tags(self, *arguments: str) -> list[str]:
        return os.fsdecode(self._run("tag", "--no-column", *arguments)).split()

    def _files_at(self, commit: str) -> dict[str, bytes]:
        """Return the id of each file that the target may need, by its path."""
        files = {}
        for row in self._run("ls-tree", "-r", "-z", commit).split(b"\0"):
            facts, _, name = row.partition(b"\t")
            path = os.fsdecode(name)
            if path.endswith(self._endings) and facts.startswith(_FILE_MODES) and ".." not in path.split("/"):
                files[path] = facts.split()[2]
        return files

    def _contents(self, ids: list[bytes]) -> list[bytes]:
        """Return the bytes of each of the files with these ids."""
        stream = io.BytesIO(self._run("cat-file", "--batch", feed=b"\n".join(ids) + b"\n"))
        found = []
        for _id in ids:
            size = stream.readline().split()[-1]
            if not size.isdigit():
                raise refuse(Code.TARGET, "the clone lacks files of old releases; clone it again without --filter")
            found.append(stream.read(int(size)))
            stream.readline()
        return found

    def _switch_to(self, commit: str) -> None:
        """Bring a commit into the scratch folder. Only the files that differ are written."""
        files = self._files_at(commit)
        for path in self._written.keys() - files.keys():
            self._remove(path)
        changed = {path: file_id for path, file_id in files.items() if self._written.get(path) != file_id}
        for path, content in zip(changed, self._contents(list(changed.values())), strict=True):
            (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / path).write_bytes(content)
        self._written = files

    def _remove(self, path: str) -> None:
        """Remove a file, and the empty folders above it, which would pass for namespace packages."""
        (self._folder / path).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (self._folder / parent).rmdir()


class _Tag(NamedTuple):
    version: Version
    name: str
    #: The version as readers see it.
    shown: str
    prefix: str


def _one_for_each_version(finals: list[_Tag], tags_up_to: Callable[[str], list[str]]) -> list[_Tag]:
    """Return the tags without those that move. `tags_up_to` gives those on a tag's commit, and before it."""
    newest = {tag.prefix.rstrip("vV"): tag for tag in finals}
    if len(newest) > 1:
        globs = " or ".join(f"'{tag.prefix}[0-9]*'" for _, tag in sorted(newest.items()))
        raise refuse(Code.TARGET, f"the tags have different prefixes; give --tags one of them, as in {globs}")
    kept: dict[Version, _Tag] = {}
    for tag in finals:
        if not any(_stands_for(tag, other, tags_up_to) for other in finals):
            kept.setdefault(tag.version, tag)
    return list(kept.values())


def _stands_for(tag: _Tag, other: _Tag, tags_up_to: Callable[[str], list[str]]) -> bool:
    """Return whether `tag` is a moving one, as `v1` is beside `v1.0.0`, or on or after the commit of `v1.2.0`."""
    short, full = tag.version.release, other.version.release
    if len(short) >= len(full) or full[: len(short)] != short:
        return False
    return tag.version == other.version or other.name in tags_up_to(tag.name)


def _parse_tag(name: str) -> _Tag | None:
    """Split a name such as `v1.2`, `py3/1.2` or `rel_1_2` before its longest version."""
    for start in re.finditer(r"(?<![\d.])\d", name):
        prefix, rest = name[: start.start()], name[start.start() :].replace("_", ".")
        version = _version(rest)
        is_suffix = re.search(r"\d[.-]\d", prefix)  # the 2 of `v1.0-docs2`
        if version and not is_suffix:
            return _Tag(version, name, rest, prefix)
    return None


def _version(text: str) -> Version | None:
    try:
        return Version(_DASHED.sub(lambda date: date[0].replace("-", "."), text))
    except InvalidVersion:
        return None
