"""A release, and the version that orders it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from packaging.version import InvalidVersion, Version

from sphinx_configdoc.model.problems import Code, refuse

#: A date such as 2024-03-02. In any other version, a dash and a number make a post-release.
_DASHED = re.compile(r"^v?(?:\d+(?:-\d+){2,}|\d{4}-\d\d)")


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


@dataclass(frozen=True, order=True)
class Tag:
    """A tag's name, taken apart."""

    version: Version
    name: str
    #: The version as readers see it.
    shown: str
    prefix: str


def release_tags(names: Iterable[str], tags_up_to: Callable[[str], list[str]]) -> tuple[list[Tag], list[str]]:
    """Return the tags of final releases, oldest first, and the names that are no version."""
    tags_up_to = cache(tags_up_to)
    parsed = {name: next(_splits(name), None) for name in names}
    finals = sorted(tag for tag in parsed.values() if tag and not tag.version.is_prerelease)
    newest = {tag.prefix.rstrip("vV"): tag for tag in finals}
    if len(newest) > 1:
        globs = " or ".join(f"'{tag.prefix}[0-9]*'" for _, tag in sorted(newest.items()))
        raise refuse(Code.TARGET, f"the tags have different prefixes; give --tags one of them, as in {globs}")
    kept: dict[Version, Tag] = {}
    for tag in finals:
        if not any(_stands_for(tag, other, tags_up_to) for other in finals):
            kept.setdefault(tag.version, tag)
    return list(kept.values()), [name for name, tag in parsed.items() if tag is None]


def _stands_for(tag: Tag, other: Tag, tags_up_to: Callable[[str], list[str]]) -> bool:
    """Return whether `tag` is a moving one, as `v1` is beside `v1.0.0`, or on or after the commit of `v1.2.0`."""
    short, full = tag.version.release, other.version.release
    if len(short) >= len(full) or full[: len(short)] != short:
        return False
    return tag.version == other.version or other.name in tags_up_to(tag.name)


def _splits(name: str) -> Iterator[Tag]:
    """Yield the ways to split a name such as `v1.2`, `py3/1.2` or `rel_1_2`, the longest version first."""
    for start in re.finditer(r"(?<![\d.])\d", name):
        prefix, rest = name[: start.start()], name[start.start() :].replace("_", ".")
        version = _version(rest)
        is_suffix = re.search(r"\d[.-]\d", prefix)  # the 2 of `v1.0-docs2`
        if version and not is_suffix:
            yield Tag(version, name, rest, prefix)


def _version(text: str) -> Version | None:
    try:
        return Version(_DASHED.sub(lambda date: date[0].replace("-", "."), text))
    except InvalidVersion:
        return None
