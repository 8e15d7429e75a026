"""The wording of what releases did to an option, and of its deprecation."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..model.entry import Entry, Event
from ..source.comments.notices import whole_sentence
from ..source.files import one_line
from .file_syntax import spelled
from .phrases import InlineCode, Phrase, Translate, fill

_DIRECTIVE = re.compile(r"(?:\.\. |[`:]{3}\{)(version-?added|version-?changed|(?:version-)?deprecated)(?:::|\}) +(\S+)")
_NAMES_VERSION = re.compile(r"(?i)(?:deprecated )?(?:since|as of|in) (?:version )?v?\d")
#: What reads on from the word "Deprecated", whether or not the message has that word itself.
_READS_ON = re.compile(r"(?:(?i:deprecated) (?=[a-z(])|(?=(?:because|since|as of|in favou?r of) ))(?P<rest>.+)")
#: The name and the version of a `versionadded`, `versionchanged` or `deprecated` directive that the reader sees anyway.
StatedVersion = tuple[str, str]


class Deprecation(NamedTuple):
    """A notice in two parts, such as "Deprecated since 2.0: " and "Use `port`."."""

    opening: str
    rest: str


def without_stated(entry: Entry, stated: Sequence[StatedVersion] | None) -> Entry:
    """Return the entry without the events that its text states anyway: by default, those in its description."""
    if stated is None:
        stated = _DIRECTIVE.findall(entry.option.description)
    if not stated:
        return entry
    events = [event for event in _events(entry) if not any(_is_told_by(event, *version) for version in stated)]
    return replace(entry, option=replace(entry.option, added=None), history=tuple(events))


def history(entry: Entry, _: Translate) -> list[Phrase]:
    """Return a sentence for each event, oldest first. A deprecation that still holds has a notice instead."""
    has_notice = entry.option.deprecated is not None
    return [_sentence(entry, event, _) for event in _events(entry) if not (has_notice and event.kind == "deprecated")]


def deprecation(entry: Entry, message: str, _: Translate) -> Deprecation:
    """Return the opening of a deprecation notice, and the rest. Together they are whole sentences."""
    opening = _("Deprecated")
    versions = [event.version for event in entry.history if event.kind == "deprecated"]
    if versions and not _NAMES_VERSION.match(message):
        opening = _("Deprecated since {version}").format(version=versions[-1])
    message = whole_sentence(" ".join(message.split()))
    if not message:
        return Deprecation(f"{opening}.", "")
    if reads_on := _READS_ON.match(message):
        return Deprecation(f"{opening} ", reads_on["rest"])
    return Deprecation(f"{opening}: ", message)


def _events(entry: Entry) -> list[Event]:
    """Return the option's history. A version of addition in the source replaces the recorded one."""
    if not entry.option.added:
        return list(entry.history)
    later = [event for event in entry.history if event.kind not in ("added", "added_after")]
    return [Event("added", entry.option.added), *later]


def _is_told_by(event: Event, directive: str, version: str) -> bool:
    is_same_kind = directive.endswith(event.kind.removesuffix("_after"))
    return is_same_kind and (event.kind != "changed" or _plain(version) == _plain(event.version))


def _plain(version: str) -> str:
    """Return one spelling for `v5`, `5.0` and `5.0.0`."""
    return re.sub(r"^v|(?:\.0)+$", "", version)


def _sentence(entry: Entry, event: Event, _: Translate) -> Phrase:
    templates = {
        "added": _("Added in {version}"),
        "added_after": _("Added after {version}"),
        "changed": _("Changed in {version}: the default was different"),
        "deprecated": _("Deprecated since {version}"),
        "renamed": _("Renamed in {version}"),
    }
    before = one_line(event.before or "")
    if before:
        templates["changed"] = _("Changed in {version}: the default was {before}")
        templates["renamed"] = _("Renamed in {version}: it was called {before}")
    shown = spelled(entry, before, _) if event.kind == "changed" else InlineCode(before)
    return fill(templates[event.kind], version=event.version, before=shown)
