"""Add to a target's entries what its stored history says of them."""

from collections.abc import Iterator, Sequence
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
    inputs = reading.inputs | Inputs(files={file: stamp(file) for file in files})
    history, problems = _history_of(reading.target, files)
    entries = tuple(_dated(reading.entries, history, settings)) if history else reading.entries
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


def _dated(entries: Sequence[Entry], history: History, settings: Settings) -> Iterator[Entry]:
    """Yield each entry with the events that agree with today's source, which comes first."""
    recorded, known, last = history.events_by_option(), set(history.names), history.releases[-1]
    for entry in entries:
        option = entry.option
        overruled = {"added": option.added, "deprecated": option.deprecated is None}
        events = [event for event in recorded.get(option.name, ()) if not overruled.get(event.kind)]
        if not option.added and last not in history.incomplete and known.isdisjoint((option.name, entry.shown_name)):
            events = [Event("added_after", last)]
        added = option.added or next((event.version for event in events if event.kind == "added"), None)
        public = tuple(_without_secret(event, entry, settings) for event in events)
        yield replace(entry, option=replace(option, added=added), history=public)


def _without_secret(event: Event, entry: Entry, settings: Settings) -> Event:
    """Return the event without a former default that is hidden today, or would have been."""
    if event.kind != "changed":
        return event
    former = replace(entry.option, hidden=False, expression=None, default=event.before)
    (public,) = redacted_past([replace(entry, option=former)], [entry], settings)
    return replace(event, before=public.option.default)
