"""Releases from git's objects. The work tree and the index are never touched."""

from __future__ import annotations

import io
import os
import subprocess
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from sphinx_configdoc.model.file_kinds import file_kind
from sphinx_configdoc.model.problems import Code, refuse

from .release import Release

_FILE_MODES = (b"100644", b"100755")


class Repository:
    """The git repository that holds a folder."""

    def __init__(self, inside: Path) -> None:
        self.root = inside
        advice = "run it in a clone of the project, or use --release VERSION=DIR"
        top = self.run("rev-parse", "--show-toplevel", advice=advice)
        self.root = Path(os.fsdecode(top.rstrip(b"\r\n"))).resolve()

    def run(self, *arguments: str, feed: bytes = b"", advice: str = "check the repository with git fsck") -> bytes:
        """Return what a git command prints."""
        try:
            result = subprocess.run(["git", *arguments], cwd=self.root, input=feed, capture_output=True, check=False)
        except FileNotFoundError:
            raise refuse(Code.TARGET, "git is not installed; install it, or use --release VERSION=DIR") from None
        if result.returncode:
            cause = result.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
            raise refuse(Code.TARGET, f"git cannot read {self.root}: {cause}; {advice}")
        return result.stdout

    def tags(self, pattern: str) -> list[str]:
        """Return the tags that match a glob."""
        if self.run("rev-parse", "--is-shallow-repository").strip() == b"true":
            raise refuse(Code.TARGET, "the clone is shallow, so it lacks releases; run git fetch --unshallow --tags")
        return os.fsdecode(self.run("tag", "--list", "--no-column", "--", pattern)).split()

    def tags_up_to(self, tag: str) -> list[str]:
        """Return the tags on a tag's commit, and on those before it."""
        return os.fsdecode(self.run("tag", "--no-column", "--merged", f"refs/tags/{tag}")).split()

    def commit(self, ref: str) -> str:
        """Return the id of the commit that a tag, a branch or the like names."""
        advice = f"is {ref!r} a tag or a commit of this clone? Run git fetch --tags"
        return self.run("rev-parse", "--verify", "--end-of-options", ref + "^{commit}", advice=advice).decode().strip()

    def files_at(self, tag: str, suffixes: tuple[str, ...]) -> dict[str, bytes]:
        """Return the id of each file with such a name, by its path."""
        files = {}
        for row in self.run("ls-tree", "-r", "-z", tag).split(b"\0"):
            facts, _, name = row.partition(b"\t")
            path = os.fsdecode(name)
            if path.endswith(suffixes) and facts.startswith(_FILE_MODES) and ".." not in path.split("/"):
                files[path] = facts.split()[2]
        return files

    def contents(self, ids: list[bytes]) -> list[bytes]:
        """Return the bytes of each of the files with these ids."""
        stream = io.BytesIO(self.run("cat-file", "--batch", feed=b"\n".join(ids) + b"\n"))
        found = []
        for _id in ids:
            size = stream.readline().split()[-1]
            if not size.isdigit():
                raise refuse(Code.TARGET, "the clone lacks files of old releases; clone it again without --filter")
            found.append(stream.read(int(size)))
            stream.readline()
        return found


class Checkout:
    """A scratch folder that follows one tag after another. Only the files that differ are written."""

    def __init__(self, repository: Repository, folder: Path, target: str) -> None:
        self.folder = folder
        self.repository = repository
        self._suffixes = (".py", Path(target).suffix) if file_kind(target) else (".py",)
        self._tag = ""
        self._files: dict[str, bytes] = {}
        self._written: dict[str, bytes] = {}

    def provide(self, tag: str, names: Set[str] | None) -> bool:
        """Write the tag's files that have one of the names in their path, or all. True if there were any."""
        if tag != self._tag:
            self._switch_to(tag)
        wanted = [path for path in self._files if path not in self._written and _has_name(path, names)]
        if not wanted:
            return False
        for path, content in zip(wanted, self.repository.contents([self._files[p] for p in wanted]), strict=True):
            file = self.folder / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            self._written[path] = self._files[path]
        return True

    def _switch_to(self, tag: str) -> None:
        self._files = self.repository.files_at(tag, self._suffixes)
        self._tag = tag
        outdated = [path for path, file_id in self._written.items() if self._files.get(path) != file_id]
        for path in outdated:
            (self.folder / path).unlink(missing_ok=True)
            del self._written[path]
        for path in outdated:
            if path not in self._files:
                self._remove_empty_folders(path)

    def _remove_empty_folders(self, path: str) -> None:
        """Remove the empty folders above a file, which would pass for namespace packages."""
        for parent in PurePosixPath(path).parents[:-1]:
            folder = self.folder / parent
            if folder.is_dir() and not any(folder.iterdir()):
                folder.rmdir()


def _has_name(path: str, names: Set[str] | None) -> bool:
    return names is None or not names.isdisjoint(path.rpartition(".")[0].split("/"))


@dataclass
class TaggedRelease(Release):
    """A release whose files are written as they are asked for."""

    checkout: Checkout
    tag: str

    def provide(self, names: Set[str] | None) -> bool:
        """Write the files of these top-level modules, or all. True if that brought any."""
        return self.checkout.provide(self.tag, names)

    def has(self, path: Path) -> bool:
        """Return whether the tag has a file at this relative path."""
        return path.as_posix() in self.checkout.repository.files_at(self.tag, (path.suffix,))
