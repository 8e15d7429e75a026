"""The record that comparing makes and writing reads."""

from __future__ import annotations

from dataclasses import dataclass

from ..phrases import Phrase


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
