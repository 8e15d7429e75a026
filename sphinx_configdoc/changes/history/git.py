"""Releases from git's objects. The work tree and the index are never touched."""

from __future__ import annotations

import io
import os
import subprocess
from contextlib import suppress
from functools import partial
from pathlib import Path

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
    """A scratch folder that follows one commit after another. Only the files that differ are written."""

    def __init__(self, repository: Repository, folder: Path, target: str) -> None:
        self._repository = repository
        self._folder = folder
        self._endings = (".py", Path(target).name) if file_kind(target) else (".py",)
        self._written: dict[str, bytes] = {}

    def release(self, version: str, commit: str) -> Release:
        """Return the release at a commit. Its folder holds it until the next one is opened."""
        return Release(version, self._folder, partial(self._switch_to, commit), partial(self._has, commit))

    def _has(self, commit: str, path: Path) -> bool:
        return path.as_posix() in self._repository.files_at(commit, self._endings)

    def _switch_to(self, commit: str) -> None:
        files = self._repository.files_at(commit, self._endings)
        for path in self._written.keys() - files.keys():
            self._remove(path)
        changed = {path: file_id for path, file_id in files.items() if self._written.get(path) != file_id}
        for path, content in zip(changed, self._repository.contents(list(changed.values())), strict=True):
            (self._folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / path).write_bytes(content)
        self._written = files

    def _remove(self, path: str) -> None:
        """Remove a file, and the empty folders above it, which would pass for namespace packages."""
        (self._folder / path).unlink(missing_ok=True)
        with suppress(OSError):
            for parent in Path(path).parents[:-1]:
                (self._folder / parent).rmdir()
