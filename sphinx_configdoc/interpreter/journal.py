"""The record of what a trial has written, by which it is taken back."""

from __future__ import annotations

from dataclasses import dataclass, field

from .values.objects import clock
from .values.terms import Value


@dataclass(slots=True)
class Write:
    """A changed name of a scope, or (without a name) the changed contents of a container or term."""

    holder: Value
    name: str | None
    before: Value
    after: Value = None


@dataclass
class Journal:
    """What one trial has written, by the holder's id and the name."""

    began: int = field(default_factory=clock.__next__)
    writes: dict[tuple[int, str | None], Write] = field(default_factory=dict)
    #: The times at which other modules ran. What they made outlives the trial.
    imports: list[range] = field(default_factory=list)

    def covers(self, born: int) -> bool:
        """Whether something that was made at this time exists outside the trial too."""
        return born < self.began or any(born in span for span in self.imports)
