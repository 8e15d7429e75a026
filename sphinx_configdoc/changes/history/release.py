"""A release, and the version that orders it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from pathlib import Path

from packaging.version import InvalidVersion, Version

from sphinx_configdoc.model.problems import Code, refuse


@dataclass
class Release:
    """A release that lies in a folder."""

    version: str
    folder: Path

    def provide(self, names: Set[str] | None) -> bool:
        """Make sure that the folder has these top-level modules, or all. True if that brought any file."""
        return False

    def has(self, path: Path) -> bool:
        """Return whether the release has a file at this relative path."""
        return (self.folder / path).is_file()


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
        releases[version] = Release(name.strip().lstrip("vV"), Path(folder).expanduser().resolve())
    return [releases[version] for version in sorted(releases)]


@dataclass(frozen=True, order=True)
class Tag:
    """A tag's name, taken apart."""

    version: Version
    name: str
    #: The version as readers see it.
    shown: str
    prefix: str

    @property
    def series(self) -> str:
        """Return what stands before the version, but for a `v`."""
        return self.prefix.rstrip("vV")


def release_tags(commits: Mapping[str, str]) -> tuple[list[Tag], list[str]]:
    """Return the tags of final releases, oldest first, and the names that are no version. `commits` is by tag."""
    parsed = {name: next(_splits(name), None) for name in commits}
    finals = sorted(tag for tag in parsed.values() if tag and not tag.version.is_prerelease)
    newest = {tag.series: tag for tag in finals}
    if len(newest) > 1:
        globs = " or ".join(f"'{tag.prefix}[0-9]*'" for _, tag in sorted(newest.items()))
        raise refuse(Code.TARGET, f"the tags have different prefixes; give --tags one of them, as in {globs}")
    kept: dict[Version, Tag] = {}
    for tag in finals:
        if not any(_stands_for(tag, other, commits) for other in finals):
            kept.setdefault(tag.version, tag)
    return list(kept.values()), [name for name, tag in parsed.items() if tag is None]


def _stands_for(tag: Tag, other: Tag, commits: Mapping[str, str]) -> bool:
    """Return whether `tag` is a moving one, as `v1` is beside `v1.0.0`, or on the commit of `v1.2.0`."""
    if commits[tag.name] != commits[other.name] and tag.version != other.version:
        return False
    short, full = tag.version.release, other.version.release
    return len(short) < len(full) and full[: len(short)] == short


def _splits(name: str) -> Iterator[Tag]:
    """Yield the ways to split a name such as `v1.2`, `py3/1.2` or `rel_1_2`, the longest version first."""
    for start in re.finditer(r"(?<![\d.])\d", name):
        prefix, rest = name[: start.start()], name[start.start() :].replace("_", ".")
        version = _version(rest)
        is_suffix = re.search(r"\d\.\d", prefix)  # the 2 of `v1.0-docs2`
        if version and not is_suffix:
            yield Tag(version, name, rest, prefix)


def _version(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None
