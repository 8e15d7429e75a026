"""Work out the changes from one release to the next. Each rests on both releases, so none is a guess."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ..model.entry import Entry
from ..model.history import History, OptionChange
from ..source.literals import same_value


@dataclass(frozen=True)
class Snapshot:
    """A target as one release has it."""

    version: str
    entries: Mapping[str, Entry] = field(default_factory=dict)
    #: Whether an option that is not among the entries is surely not in the release.
    is_complete: bool = True
    #: Names that may be options although they are not seen to be.
    uncertain: Set[str] = frozenset()

    def lacks(self, name: str) -> bool:
        """Return whether the release surely has no option of that name."""
        parts = name.split(".")
        holders = {".".join(parts[:size]) for size in range(1, len(parts) + 1)}
        has_holder = any(holder in self.entries for holder in holders)
        return self.is_complete and not has_holder and self.uncertain.isdisjoint((name, parts[-1]))


def history_of(target: str, snapshots: Sequence[Snapshot], secret: Set[str]) -> History:
    """Return the history from the releases, oldest first. It holds no value of the options named in `secret`."""
    changes = [change for change in _all_changes(snapshots) if change.kind != "changed" or change.option not in secret]
    last = snapshots[-1].entries
    return History(
        target=target,
        releases=tuple(snapshot.version for snapshot in snapshots),
        names=tuple(sorted({*last, *(entry.shown_name for entry in last.values())})),
        changes=tuple(changes),
        incomplete=tuple(snapshot.version for snapshot in snapshots if not snapshot.is_complete),
    )


def _all_changes(snapshots: Sequence[Snapshot]) -> list[OptionChange]:
    """Return the changes by option, oldest first, without those from before an option's removal."""
    timelines: dict[str, list[OptionChange]] = {}
    for old, new in pairwise(snapshots):
        kept = {name: timeline for name, timeline in timelines.items() if not new.lacks(name)}
        for name, entry in new.entries.items():
            kept[name] = _timeline(old, new, entry, timelines)
        timelines = kept
    return [change for name in sorted(timelines) for change in timelines[name]]


def _timeline(
    old: Snapshot, new: Snapshot, entry: Entry, timelines: Mapping[str, list[OptionChange]]
) -> list[OptionChange]:
    """Return all that is known of an option up to the new release."""
    name = entry.option.name
    before = old.entries.get(name)
    if old.lacks(name):
        before = _predecessor(old, new, entry)
        if before is None:
            return [OptionChange(name, "added", new.version)]
    earlier = timelines.get(before.option.name if before else name, [])
    stays_deprecated = before and entry.option.deprecated is not None
    kept = [replace(change, option=name) for change in earlier if stays_deprecated or change.kind != "deprecated"]
    return [*kept, *_changes(before, entry, new.version)] if before else kept


def _changes(before: Entry, after: Entry, version: str) -> Iterator[OptionChange]:
    old, new = before.option, after.option
    if before.shown_name != after.shown_name:
        yield OptionChange(new.name, "renamed", version, before.shown_name)
    if old.default and new.default and not same_value(old.default, new.default):
        yield OptionChange(new.name, "changed", version, old.default)
    if old.deprecated is None and new.deprecated is not None:
        yield OptionChange(new.name, "deprecated", version)


def _predecessor(old: Snapshot, new: Snapshot, entry: Entry) -> Entry | None:
    """Return the one option of the old release that goes on under the entry's name."""
    aliases = [name for name, after in new.entries.items() if after.option.alias_of == entry.full_name]
    former = [old.entries[name] for name in aliases if name in old.entries and not old.entries[name].option.alias_of]
    if len(former) == 1:
        return former[0]
    gone = _only_match(entry, old, new)
    return gone if gone and _only_match(gone, new, old) is entry else None


def _only_match(entry: Entry, release: Snapshot, other: Snapshot) -> Entry | None:
    """Return the option like `entry` among those that only `release` has, if there is just one."""
    matches = [found for name, found in release.entries.items() if _is_same(found, entry) and other.lacks(name)]
    return matches[0] if len(matches) == 1 else None


def _is_same(before: Entry, after: Entry) -> bool:
    """Return whether both have the same shown name, or the same default and description or variables."""
    old, new = before.option, after.option
    if before.shown_name == after.shown_name:
        return True
    has_same_text = bool(old.description) and old.description == new.description
    has_same_variable = bool(old.env) and [item.name for item in old.env] == [item.name for item in new.env]
    has_same_default = same_value(old.default or "", new.default or "")
    return has_same_default and (has_same_text or has_same_variable)
