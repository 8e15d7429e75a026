"""Hold what was read from a target's source against the target itself. Nothing else in the package runs a target."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..loaders.dump_file import is_dump
from ..model.entry import Entry, TargetInfo
from ..model.file_kinds import PYTHON, file_kind
from ..model.problems import Code, ConfigDocError, Problem, refuse
from ..model.settings import Settings
from .claims import Claim, ClaimStatus, Mismatch, claims_of
from .runner import ImportFailure, Observation, Result, Runner, Trial

_LONGEST_TEXT = 200
_TELL_NOTHING = ("True", "False", "None")
_MISSING_MODULE = re.compile(r"No module named '[\w.]+'")


@dataclass(frozen=True)
class Verification:
    """How one target's claims fared."""

    mismatches: list[Problem]
    #: The claims that held, and those that did not.
    checked: int
    unchecked: int


def verify(
    reading: TargetInfo, settings: Settings, python: str, private: bool, given: Mapping[str, str]
) -> Verification:
    """Import the target with `python` and the `given` variables, and test its claims. Raises if the import fails."""
    entries = reading.listed(private)
    if file_kind(reading.path) != PYTHON:
        if not is_dump(Path(reading.path)):
            raise refuse(Code.TARGET, "a data file is read as it is, so there is no import to verify", reading.path)
        # A dump does not say how code reaches an option.
        entries = [replace(entry, kind="field") for entry in entries]
    claims = [claim for entry in entries for claim in claims_of(entry)]
    messages = _Messages(reading, settings, bool(given))
    runs = _Runs(Runner(reading, settings.search_paths, python, given), claims)
    if failure := runs.failure():
        raise messages.failed_import(failure)
    mismatches, unchecked = [], 0
    for claim in claims:
        status = ClaimStatus.UNCHECKED if _is_disturbed(claim, given) else runs.judge(claim)
        if isinstance(status, Mismatch):
            mismatches.append(messages.finding(claim, status))
        elif status is ClaimStatus.UNCHECKED:
            unchecked += 1
    return Verification(mismatches, len(claims) - unchecked, unchecked)


def _is_disturbed(claim: Claim, given: Mapping[str, str]) -> bool:
    """Tell whether another given variable bears on the option, or the claim is about the default that one replaces."""
    return any(variable.name in given and variable.name != claim.variable for variable in claim.entry.option.env)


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

    def failure(self) -> ImportFailure | None:
        """Return why the target cannot be imported with no variable set."""
        failure = self._shared[Trial()].failure
        if failure and failure.kind:  # the trials may have caused it, say by making a folder first
            self._shared = {Trial(): self._alone(Trial())}
        return self._shared[Trial()].failure

    def judge(self, claim: Claim) -> ClaimStatus | Mismatch:
        """Return the status, or the lone run that refutes the claim."""
        status = claim.judge(partial(self._look, claim, True))
        if isinstance(status, Mismatch):
            return claim.judge(partial(self._look, claim, False))
        return status

    def _look(self, claim: Claim, may_share: bool, trial: Trial) -> Observation:
        name = claim.entry.option.name
        if trial not in self._plan:
            return Observation()
        if may_share and trial in self._shared:
            return self._shared[trial].observation_of(name)
        if self._shared[Trial()].observation_of(name) == Observation():
            return Observation()  # the option cannot be found, so another import would be in vain
        return self._alone(trial).observation_of(name)

    def _alone(self, trial: Trial) -> Result:
        if trial not in self._lone:
            self._lone[trial] = self._runner.run_alone(trial, self._plan[trial])
        return self._lone[trial]


def _can_be_set(trial: Trial) -> bool:
    return all(name and "=" not in name and "\0" not in name + text for name, text in trial.variables)


class _Messages:
    """A run may carry a hidden value where reading saw none go. So if any is hidden, no text from a run is shown."""

    def __init__(self, reading: TargetInfo, settings: Settings, has_variables: bool) -> None:
        self._reading = reading
        self._secret = {entry.option.name for entry in reading.entries if entry.option.hidden or entry.from_hidden}
        self._hides = bool(self._secret or settings.hide_values or has_variables)  # their texts may be secrets

    def finding(self, claim: Claim, mismatch: Mismatch) -> Problem:
        """Return the finding for a claim that a run has refuted."""
        entry = claim.entry
        name = entry.option.name
        real = _shortened(mismatch.real)
        if name in self._secret or (self._hides and real not in _TELL_NOTHING):
            real = "another value, which is withheld as it may hold a hidden one"
        message = f"{name} {mismatch.stated}, but a run gives {real}"
        subject = f"{entry.full_name} {claim.variable}".rstrip()
        return Problem(Code.MISMATCH, message, entry.path, entry.option.line, subject)

    def failed_import(self, failure: ImportFailure) -> ConfigDocError:
        """Return the error for a target that cannot be imported, at its last line in the files that were read."""
        read = {self._reading.path, *self._reading.inputs.files}
        places = [place for place in failure.places if place[0] in read]
        path, line = places[-1] if places else (None, None)
        return refuse(Code.TARGET, f"cannot import {self._reading.module}: {self._cause(failure)}", path, line)

    def _cause(self, failure: ImportFailure) -> str:
        if failure.kind is None:
            return failure.message
        variables = {repr(variable.name) for entry in self._reading.entries for variable in entry.option.env}
        if failure.kind == "KeyError" and failure.message in variables:
            return f"KeyError: {failure.message}; it needs that variable, and the environment is empty but for --env"
        if self._hides and not _MISSING_MODULE.fullmatch(failure.message):
            return f"{failure.kind}, whose message is withheld as it may hold a hidden value"
        return f"{failure.kind}: {_shortened(failure.message)}".removesuffix(": ")


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
