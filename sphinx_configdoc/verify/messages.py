"""Word what a run has shown, without giving a hidden value away."""

from __future__ import annotations

import re

from ..model.entry import TargetInfo
from ..model.problems import Code, ConfigDocError, Problem, refuse
from ..model.settings import Settings
from .claims import Claim, Mismatch
from .trials import Failure

_LONGEST_TEXT = 200
_TELL_NOTHING = ("True", "False", "None")
_MISSING_MODULE = re.compile(r"No module named '[\w.]+'")


class Teller:
    """A run may carry a hidden value where reading saw none go. So if any is hidden, no text from a run is shown."""

    def __init__(self, reading: TargetInfo, settings: Settings) -> None:
        self._reading = reading
        self._secret = {entry.option.name for entry in reading.entries if entry.option.hidden or entry.from_hidden}
        self._hides = bool(self._secret or settings.hide_values)

    def finding(self, claim: Claim, mismatch: Mismatch) -> Problem:
        """The finding for a claim that a run has refuted."""
        entry = claim.entry
        name = entry.option.name
        real = _shortened(mismatch.real)
        if name in self._secret or (self._hides and real not in _TELL_NOTHING):
            real = "another value, which is withheld as it may hold a hidden one"
        message = f"{name} {mismatch.stated}, but a run gives {real}"
        subject = f"{entry.full_name} {claim.variable}".rstrip()
        return Problem(Code.MISMATCH, message, entry.path, entry.option.line, subject)

    def failed_import(self, failure: Failure) -> ConfigDocError:
        """The error for a target that cannot be imported, at its last line in the files that were read."""
        read = {self._reading.path, *self._reading.inputs.files}
        places = [place for place in failure.places if place[0] in read]
        path, line = places[-1] if places else (None, None)
        return refuse(Code.TARGET, f"cannot import {self._reading.module}: {self._cause(failure)}", path, line)

    def _cause(self, failure: Failure) -> str:
        if failure.kind is None:
            return failure.message
        variables = {repr(variable.name) for entry in self._reading.entries for variable in entry.option.env}
        if failure.kind == "KeyError" and failure.message in variables:
            return f"KeyError: {failure.message}; it needs that variable, and the environment is empty"
        if self._hides and not _MISSING_MODULE.fullmatch(failure.message):
            return f"{failure.kind}, whose message is withheld as it may hold a hidden value"
        return f"{failure.kind}: {_shortened(failure.message)}".removesuffix(": ")


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."
