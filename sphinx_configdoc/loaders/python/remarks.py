"""Read the comments around drafts."""

from __future__ import annotations

from collections.abc import Sequence

from ...problems import Problem
from ...records import Remark
from ...source.comments import Note, Spot, read_notes
from ...source.files import SourceFile
from .drafts import Draft


def read_remarks(drafts: Sequence[Draft], problems: list[Problem]) -> dict[Spot, Remark]:
    """The remark at every spot of every draft. Each file is read once, as headings reach across options."""
    by_source: dict[SourceFile, dict[Spot, None]] = {}
    for draft in drafts:
        for spot in (draft.spot, *draft.other_spots, *draft.containers):
            by_source.setdefault(spot.source, {})[spot] = None
    remarks = {}
    for source, spots in by_source.items():
        notes = read_notes(source, list(spots), problems)
        for spot in spots:
            remarks[spot] = _frozen(notes.get(spot) or Note())
    return remarks


def _frozen(note: Note) -> Remark:
    labels = note.labels
    return Remark(
        text=note.text, marker=labels.marker, meta=frozenset(labels.meta), tags=tuple(labels.tags), heading=note.heading
    )
