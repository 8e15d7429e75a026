"""A change to an option, and how it is written as text, Markdown or JSON."""

import json
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from ..content.phrases import Phrase, Translate, as_text
from ..exports import markdown


@dataclass(frozen=True)
class Change:
    """One difference in one option."""

    kind: str
    name: str
    #: A configuration that worked before may now fail, or mean something else.
    breaking: bool
    what: Phrase
    old: object = None
    new: object = None
    #: What tells it from other changes of its kind, where `old` and `new` say too little or too much.
    detail: object = None
    #: A baseline lists it.
    accepted: bool = False

    @property
    def subject(self) -> str:
        """Return the change's key in a baseline: its facts, so that a different change is not excused."""
        facts = [self.old, self.new] if self.detail is None else self.detail
        return f"{self.name} {json.dumps(facts, sort_keys=True)}"


def with_accepted(changes: Sequence[Change], keys: Container[tuple[str, str]]) -> list[Change]:
    """Return the changes, with the breaking ones marked whose kind and subject a baseline lists."""
    return [replace(change, accepted=change.breaking and (change.kind, change.subject) in keys) for change in changes]


def sections(changes: Sequence[Change], _: Translate = str) -> list[tuple[str, list[Change]]]:
    """Return the changes under the titles of release notes. No section is empty."""
    harmless = [change for change in changes if not change.breaking]
    titled = [
        (_("Breaking changes"), [change for change in changes if change.breaking]),
        (_("New options"), [change for change in harmless if change.kind == "added"]),
        (_("Other changes"), [change for change in harmless if change.kind != "added"]),
    ]
    return [(title, members) for title, members in titled if members]


def no_changes(notes: Sequence[Phrase], _: Translate = str) -> str:
    """Return the sentence for releases that are alike. `notes` say what was not compared."""
    return _("No changes in what could be compared.") if notes else _("No configuration changes.")


def as_lines(changes: Sequence[Change]) -> str:
    """Return one line of plain text for each change."""
    lines = []
    for change in changes:
        marks = (", breaking" if change.breaking else "") + (", accepted" if change.accepted else "")
        lines.append(f"{change.name}: {as_text(change.what)} [{change.kind}{marks}]\n")
    return "".join(lines)


def as_markdown(changes: Sequence[Change], notes: Sequence[Phrase]) -> str:
    """Return the changes as a part of release notes."""
    parts = [] if changes else [no_changes(notes)]
    for title, members in sections(changes):
        items = [f"- {markdown.code(change.name)}: {markdown.phrase(change.what)}" for change in members]
        parts += [f"### {title}", "\n".join(items)]
    return "\n\n".join([*parts, *map(markdown.phrase, notes)]) + "\n"


def as_json(changes: Sequence[Change], notes: Sequence[Phrase]) -> str:
    """Return the changes for a program to read."""
    rows = [
        {
            "kind": change.kind,
            "name": change.name,
            "breaking": change.breaking,
            "old": change.old,
            "new": change.new,
            "message": as_text(change.what),
            "accepted": change.accepted,
        }
        for change in changes
    ]
    return json.dumps({"changes": rows, "notes": list(map(as_text, notes))}, indent=2, ensure_ascii=False) + "\n"
