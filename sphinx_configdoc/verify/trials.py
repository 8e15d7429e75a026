"""One run of a target, and what came of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..source.literals import same_value


@dataclass(frozen=True)
class Trial:
    """The conditions of a run."""

    variables: tuple[tuple[str, str], ...] = ()
    #: Code sets the option before it is read.
    assigns: bool = False

    def __str__(self) -> str:
        settings = [f"{name}={text!r}" for name, text in self.variables]
        return " and ".join(settings)


@dataclass(frozen=True)
class Sight:
    """What a run showed of one option."""

    #: The values that it may be taken to have. An option object can offer several.
    literals: Sequence[str] = ()
    #: A value that is none of them is wrong, and not just written in another form.
    is_sure: bool = False
    #: The class of the exception that kept the value from being had.
    raised: str | None = None

    def shows(self, literal: str) -> bool:
        """Whether the option has this value."""
        return any(same_value(literal, seen) for seen in self.literals)


@dataclass(frozen=True)
class Failure:
    """Why an import did not finish."""

    #: The class of the exception. None if there was none: the process died, or ran out of time.
    kind: str | None
    message: str
    #: The file and line of each frame, outermost first.
    places: Sequence[tuple[str, int]] = ()


@dataclass(frozen=True)
class Result:
    """What a run showed of the options that it was asked about."""

    seen: Mapping[str, Sight] = field(default_factory=dict)
    failure: Failure | None = None

    def sight_of(self, name: str) -> Sight:
        """What was seen of one option, which may be nothing."""
        if self.failure:
            return Sight(raised=self.failure.kind)
        return self.seen.get(name, Sight())
