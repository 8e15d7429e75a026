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
from .claims import Claim, Mismatch, Outcome, claims_of
from .runner import ImportFailure, Runs, Trial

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
    runs = Runs(reading, settings.search_paths, python, given, _plan(claims))
    # A run may carry a hidden value where reading saw none go. So if any is hidden, no text from a run is shown.
    hides = bool(settings.hide_values or given or any(map(_is_secret, reading.entries)))
    if failure := runs.failure():
        raise _failed_import(reading, failure, hides)
    judged = [(claim, not _is_disturbed(claim, given) and _judge(claim, runs)) for claim in claims]
    mismatches = [_finding(claim, outcome, hides) for claim, outcome in judged if isinstance(outcome, Mismatch)]
    unchecked = sum(not outcome for _, outcome in judged)
    return Verification(mismatches, len(claims) - unchecked, unchecked)


def _is_disturbed(claim: Claim, given: Mapping[str, str]) -> bool:
    """Tell whether another given variable bears on the option, or the claim is about the default that one replaces."""
    return any(variable.name in given and variable.name != claim.variable for variable in claim.entry.option.env)


def _plan(claims: Sequence[Claim]) -> dict[Trial, list[Entry]]:
    """Return the options to look at in each trial whose variables can be set."""
    plan: dict[Trial, list[Entry]] = {Trial(): []}
    for claim in claims:
        for trial in (Trial(), *claim.trials):
            if all(name and "=" not in name and "\0" not in name + text for name, text in trial.variables):
                plan.setdefault(trial, []).append(claim.entry)
    return plan


def _judge(claim: Claim, runs: Runs) -> Outcome:
    """Test a claim. Runs that share an import can bear it out, but only lone ones refute it."""
    look = partial(runs.look, claim.entry.option.name)
    outcome = claim.judge(claim.trials, partial(look, may_share=True))
    return claim.judge(claim.trials, partial(look, may_share=False)) if isinstance(outcome, Mismatch) else outcome


def _is_secret(entry: Entry) -> bool:
    return entry.option.hidden or entry.from_hidden


def _finding(claim: Claim, mismatch: Mismatch, hides: bool) -> Problem:
    entry = claim.entry
    real = _shortened(mismatch.real)
    if _is_secret(entry) or (hides and real not in _TELL_NOTHING):
        real = "another value, which is withheld as it may hold a hidden one"
    message = f"{entry.option.name} {mismatch.stated}, but a run gives {real}"
    subject = f"{entry.full_name} {claim.variable}".rstrip()
    return Problem(Code.MISMATCH, message, entry.path, entry.option.line, subject)


def _failed_import(reading: TargetInfo, failure: ImportFailure, hides: bool) -> ConfigDocError:
    """Return the error for a target that cannot be imported, at its last line in the files that were read."""
    places = [place for place in failure.places if place[0] in {reading.path, *reading.inputs.files}]
    path, line = places[-1] if places else (None, None)
    return refuse(Code.TARGET, f"cannot import {reading.module}: {_cause(reading, failure, hides)}", path, line)


def _cause(reading: TargetInfo, failure: ImportFailure, hides: bool) -> str:
    if failure.kind is None:
        return failure.message
    variables = {repr(variable.name) for entry in reading.entries for variable in entry.option.env}
    if failure.kind == "KeyError" and failure.message in variables:
        return f"KeyError: {failure.message}; it needs that variable, and the environment is empty but for --env"
    if hides and not _MISSING_MODULE.fullmatch(failure.message):
        return f"{failure.kind}, whose message is withheld as it may hold a hidden value"
    return f"{failure.kind}: {_shortened(failure.message)}".removesuffix(": ")


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
