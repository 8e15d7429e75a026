"""The file that `configdoc history` writes. docs/history.md describes it."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from .decoding import from_json, read_stored
from .entry import Event
from .problems import Code, refuse

FORMAT = 1


@dataclass(frozen=True)
class OptionChange:
    """One thing that one release did to one option."""

    option: str
    #: A reader passes over the kinds that it does not know.
    kind: str
    version: str
    before: str | None = None


@dataclass(frozen=True)
class History:
    """What the releases of one target did to the options that it still has."""

    target: str
    #: Oldest first.
    releases: tuple[str, ...]
    #: The options of the last release.
    names: tuple[str, ...]
    changes: tuple[OptionChange, ...]
    #: The releases that could not be read, or only in part.
    incomplete: tuple[str, ...] = ()

    def events_by_option(self) -> dict[str, list[Event]]:
        """Return the changes of each option, oldest first."""
        events: dict[str, list[Event]] = {}
        for change in self.changes:
            match change.kind:
                case "added" | "changed" | "deprecated" | "renamed":
                    events.setdefault(change.option, []).append(Event(change.kind, change.version, change.before))
        return events


def to_json(history: History) -> str:
    """Return the text of the file, with a line for each change so that a new release gives a small diff."""
    heading = {"format": FORMAT, "target": history.target, "releases": history.releases}
    heading["incomplete"] = history.incomplete
    changes = [{key: value for key, value in asdict(change).items() if value is not None} for change in history.changes]
    members = [f'"{key}": {json.dumps(value)}' for key, value in heading.items()]
    for key, rows in (("changes", changes), ("names", history.names)):
        members.append(f'"{key}": [' + ",".join(f"\n  {json.dumps(row)}" for row in rows) + "\n ]")
    return "{\n " + ",\n ".join(members) + "\n}\n"


def read_history(path: Path) -> History:
    """Return a stored history of any release."""
    data = read_stored(path, "history", "releases", FORMAT)
    try:
        history: History = from_json(data, History, "history")
    except TypeError as error:
        raise refuse(Code.DUMP, f"not a history: {error}", path) from None
    if not history.releases:
        raise refuse(Code.DUMP, "not a history: it lists no release", path)
    return history
