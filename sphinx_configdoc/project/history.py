"""Add to a target's entries what its stored history says of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..model.entry import Entry, Event, Inputs, TargetInfo
from ..model.history import History, read_history
from ..model.problems import Code, ConfigDocError, Problem
from ..model.settings import Settings
from ..secrets.stored import redacted_past
from ..source.files import stamp


def with_history(reading: TargetInfo, settings: Settings) -> TargetInfo:
    """Return the reading with the events from that file of `configdoc_history` which is about its target."""
    files = settings.history
    if not files:
        return reading
    inputs = reading.inputs | Inputs(files={file: stamp(file) for file in files})
    history, problems = _history_of(reading.target, files)
    entries = reading.entries
    if history:
        events = history.events_by_option()
        known = set(history.names)
        entries = tuple(_dated(entry, events.get(entry.option.name, []), history, known) for entry in entries)
        entries = tuple(_without_former_secrets(entry, settings) for entry in entries)
    return replace(reading, entries=entries, inputs=inputs, problems=(*reading.problems, *problems))


def _history_of(target: str, files: Sequence[str]) -> tuple[History | None, list[Problem]]:
    found = None
    problems = []
    for file in dict.fromkeys(files):
        try:
            history = read_history(Path(file))
        except ConfigDocError as error:
            problems.append(error.problem)
            continue
        if history.target == target and found:
            problems.append(Problem(Code.DUMP, f"an earlier file has the history of {target}; this is ignored", file))
        elif history.target == target:
            found = history
    return found, problems


def _dated(entry: Entry, recorded: list[Event], history: History, known: set[str]) -> Entry:
    option = entry.option
    events = [event for event in recorded if _still_holds(event, entry)]
    if not option.added and _is_newer(entry, history, known):
        events = [Event("added_after", history.releases[-1])]
    if not events:
        return entry
    added = option.added or next((event.version for event in events if event.kind == "added"), None)
    return replace(entry, option=replace(option, added=added), history=tuple(events))


def _still_holds(event: Event, entry: Entry) -> bool:
    """Return whether the event agrees with today's source, which comes first."""
    if event.kind == "added":
        return not entry.option.added
    return event.kind != "deprecated" or entry.option.deprecated is not None


def _is_newer(entry: Entry, history: History, known: set[str]) -> bool:
    if history.releases[-1] in history.incomplete:
        return False
    return entry.option.name not in known and entry.shown_name not in known


def _without_former_secrets(entry: Entry, settings: Settings) -> Entry:
    """Return the entry without each former default that is hidden today, or would have been."""
    events = []
    for event in entry.history:
        if event.kind == "changed":
            former = replace(entry.option, hidden=False, expression=None, default=event.before)
            (public,) = redacted_past([replace(entry, option=former, history=())], [entry], settings)
            event = replace(event, before=public.option.default)
        events.append(event)
    return replace(entry, history=tuple(events)) if events else entry
