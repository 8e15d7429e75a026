"""A release, and the version that orders it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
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


def from_folders(given: Iterable[str]) -> list[Release]:
    """The releases for the values of `--release`, oldest first."""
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
    #: What stands before it, but for a `v`.
    series: str


def release_tags(names: Iterable[str]) -> tuple[list[Tag], list[str]]:
    """The tags of final releases, oldest first. Also those that are no version, or are of another series."""
    parsed = {name: next(_readings(name), None) for name in names}
    finals = sorted(tag for tag in parsed.values() if tag and not tag.version.is_prerelease)
    series = Counter(tag.series for tag in reversed(finals)).most_common(1)
    kept: dict[Version, Tag] = {}
    passed_over = [name for name, tag in parsed.items() if tag is None]
    for tag in finals:
        if tag.series == series[0][0]:
            kept.setdefault(tag.version, tag)
        else:
            passed_over.append(tag.name)
    return list(kept.values()), passed_over


def _readings(name: str) -> Iterator[Tag]:
    """The ways to split a name such as `v1.2`, `py3/1.2` or `rel_1_2`, the longest version first."""
    for start in re.finditer(r"(?<![\d.])\d", name):
        prefix, rest = name[: start.start()], name[start.start() :].replace("_", ".")
        version = _version(rest)
        is_suffix = re.search(r"\d\.\d", prefix)  # the 2 of `v1.0-docs2`
        if version and not is_suffix:
            yield Tag(version, name, rest, prefix.rstrip("vV"))


def _version(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None
