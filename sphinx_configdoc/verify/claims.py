"""What a page says of an option, in forms that runs can bear out or refute."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum

from ..model.entry import Entry
from .trials import Sight, Trial

#: Gives what a trial showed of the claim's option.
Look = Callable[[Trial], Sight]


class Verdict(Enum):
    """The outcomes that need no explanation."""

    HOLDS = "holds"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Mismatch:
    """A run that refutes a claim."""

    #: What the page says, as the words that follow the option's name.
    stated: str
    #: The literal that the run gave.
    real: str


@dataclass(frozen=True)
class Claim:
    """One statement about an option, and the trials that test it."""

    entry: Entry
    #: The variable that it is about; empty for the default.
    variable: str
    trials: Sequence[Trial]

    def judge(self, look: Look) -> Verdict | Mismatch:
        """Whether the trials bear the claim out."""
        raise NotImplementedError


@dataclass(frozen=True)
class Gives(Claim):
    """Each trial gives the value at its own place in `values`."""

    values: Sequence[str]

    def judge(self, look: Look) -> Verdict | Mismatch:
        verdict = Verdict.UNCHECKED
        for trial, value in zip(self.trials, self.values, strict=True):
            sight = look(trial)
            if sight.shows(value):
                verdict = Verdict.HOLDS
            elif sight.is_sure:
                stated = f"is said to be {value} with {trial}" if self.variable else f"is said to default to {value}"
                return Mismatch(stated, sight.literals[0])
        return verdict


@dataclass(frozen=True)
class Prevails(Claim):
    """The trials come in pairs: the variable alone, and with a rival that is to make no difference."""

    def judge(self, look: Look) -> Verdict | Mismatch:
        verdict = Verdict.UNCHECKED
        for alone, contested in zip(self.trials[::2], self.trials[1::2], strict=True):
            wanted, sight = look(alone), look(contested)
            if not wanted.is_sure or not sight.is_sure:
                continue
            if not sight.shows(wanted.literals[0]):
                rival = "a value set in code" if contested.assigns else Trial(contested.variables[1:])
                return Mismatch(f"is said to follow {alone} rather than {rival}", sight.literals[0])
            verdict = Verdict.HOLDS
        return verdict


@dataclass(frozen=True)
class Refuses(Claim):
    """The one trial's text is an error."""

    def judge(self, look: Look) -> Verdict | Mismatch:
        sight = look(self.trials[0])
        if sight.is_sure:
            return Mismatch(f"is said to refuse {self.trials[0]}", sight.literals[0])
        return Verdict.HOLDS if _is_refused(self.trials[0], look) else Verdict.UNCHECKED


@dataclass(frozen=True)
class Parses(Claim):
    """The text is parsed, though the code may go on to compute with it. The last trial's text is of no such kind."""

    #: As in "an integer".
    kind: str
    #: What parsing makes of the other trials' texts.
    parsed: Sequence[str]
    #: Some texts cannot be parsed. If all can, code that only looks for certain items may ignore every trial's.
    is_strict: bool

    def judge(self, look: Look) -> Verdict | Mismatch:
        fitting, unfitting = self.trials[0], self.trials[-1]
        if any(look(trial).shows(value) for trial, value in zip(self.trials, self.parsed, strict=False)):
            return Verdict.HOLDS
        sight = look(fitting)
        if not sight.is_sure:
            return Verdict.UNCHECKED
        is_unparsed = sight.shows(repr(fitting.variables[0][1]))
        if is_unparsed or (self.is_strict and _make_no_difference(self.trials, look)):
            return Mismatch(f"is said to read {fitting} as {self.kind}", sight.literals[0])
        return Verdict.HOLDS if _is_refused(unfitting, look) else Verdict.UNCHECKED


@dataclass(frozen=True)
class Feeds(Claim):
    """The variable has some effect. No number of trials could refute that."""

    def judge(self, look: Look) -> Verdict | Mismatch:
        sights = [sight for sight in map(look, (Trial(), *self.trials)) if sight.is_sure]
        differ = any(not sight.shows(sights[-1].literals[0]) for sight in sights)
        return Verdict.HOLDS if differ else Verdict.UNCHECKED


def _make_no_difference(trials: Sequence[Trial], look: Look) -> bool:
    first = look(trials[0])
    return all(look(trial) == first for trial in trials) and look(Trial()).shows(first.literals[0])


def _is_refused(trial: Trial, look: Look) -> bool:
    return look(trial).raised is not None and look(Trial()).raised is None
