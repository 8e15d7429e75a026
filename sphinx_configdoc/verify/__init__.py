"""Hold what was read from a target's source against the target itself. Nothing else in the package runs a target."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..model.entry import Entry, TargetInfo
from ..model.problems import Problem
from ..model.settings import Settings
from .claims import Claim, Mismatch, Verdict
from .listing import claims_of
from .messages import Teller
from .running import Runner
from .trials import Failure, Result, Sight, Trial


@dataclass(frozen=True)
class Verification:
    """How one target's claims fared."""

    mismatches: list[Problem]
    #: The claims that held, and those that did not.
    checked: int
    unchecked: int


def verify(reading: TargetInfo, settings: Settings, python: str, private: bool) -> Verification:
    """Import the target with `python`, and test its claims. Raises `ConfigDocError` if it cannot be imported."""
    entries = reading.listed(private)
    if reading.path.endswith(".json"):  # a dump does not say how code reaches an option
        entries = [replace(entry, kind="field") for entry in entries]
    claims = [claim for entry in entries for claim in claims_of(entry)]
    teller = Teller(reading, settings)
    runs = _Runs(Runner(reading, settings.search_paths, python), claims)
    if failure := runs.failure():
        raise teller.failed_import(failure)
    mismatches, unchecked = [], 0
    for claim in claims:
        verdict = runs.judge(claim)
        if isinstance(verdict, Mismatch):
            mismatches.append(teller.finding(claim, verdict))
        elif verdict is Verdict.UNCHECKED:
            unchecked += 1
    return Verification(mismatches, len(claims) - unchecked, unchecked)


class _Runs:
    """The result of each trial. Runs that share an import can bear a claim out, but only lone ones refute it."""

    def __init__(self, runner: Runner, claims: Sequence[Claim]) -> None:
        self._runner = runner
        self._plan: dict[Trial, list[Entry]] = {Trial(): []}
        for claim in claims:
            for trial in filter(_can_be_set, (Trial(), *claim.trials)):
                self._plan.setdefault(trial, []).append(claim.entry)
        self._shared = runner.run_together(self._plan)
        self._lone: dict[Trial, Result] = {}

    def failure(self) -> Failure | None:
        """Why the target cannot be imported with no variable set."""
        failure = self._shared[Trial()].failure
        if failure and failure.kind:  # the trials may have caused it, say by making a folder first
            self._shared = {Trial(): self._alone(Trial())}
        return self._shared[Trial()].failure

    def judge(self, claim: Claim) -> Verdict | Mismatch:
        """Whether the claim holds."""
        verdict = claim.judge(partial(self._look, claim, True))
        if isinstance(verdict, Mismatch):
            return claim.judge(partial(self._look, claim, False))
        return verdict

    def _look(self, claim: Claim, may_share: bool, trial: Trial) -> Sight:
        name = claim.entry.option.name
        if trial not in self._plan:
            return Sight()
        if may_share and trial in self._shared:
            return self._shared[trial].sight_of(name)
        if self._shared[Trial()].sight_of(name) == Sight():
            return Sight()  # the option cannot be found, so another import would be in vain
        return self._alone(trial).sight_of(name)

    def _alone(self, trial: Trial) -> Result:
        if trial not in self._lone:
            self._lone[trial] = self._runner.run_alone(trial, self._plan[trial])
        return self._lone[trial]


def _can_be_set(trial: Trial) -> bool:
    return all(name and "=" not in name and "\0" not in name + text for name, text in trial.variables)
