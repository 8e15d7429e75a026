"""A labelled row of an entry, and the order in which rows stand."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, get_args

from .parts import Phrase, join

RowKind = Literal[
    "default", "choices", "limits", "examples", "flags", "variable", "alias", "names", "readers", "history", "tags"
]
ROW_ORDER: tuple[str, ...] = get_args(RowKind)


@dataclass(frozen=True)
class Row:
    """One fact of an option."""

    kind: RowKind
    #: It ends in a colon, unless the value reads on from it.
    label: str
    value: Phrase = field(default_factory=list)
    #: A short list under the value, or in its place.
    items: list[Phrase] = field(default_factory=list)

    def as_phrase(self) -> Phrase:
        """The whole row on one line."""
        parts = [part for part in (self.value, *self.items) if part]
        if not parts:
            return [self.label]
        return [f"{self.label} ", *join(parts, "; ")]
