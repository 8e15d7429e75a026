"""Hold what a page says of each option against the target itself. Nothing else in the package runs a target."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ..loaders.dump_file import is_dump
from ..model.entry import Entry, EnvVar, TargetInfo
from ..model.file_kinds import PYTHON, file_kind
from ..model.problems import Code, ConfigDocError, Problem, refuse
from ..model.settings import Settings
from .runner import ImportFailure, Observation, Runs, Trial

_LONGEST_TEXT = 200
_TELL_NOTHING = ("True", "False", "None")
_MISSING_MODULE = re.compile(r"No module named '[\w.]+'")
#: Gives what a trial showed of the claim's option.
Look = Callable[[Trial], Observation]
#: A word that no code singles out.
_ODD_TEXT = "zq"
_OTHER_TEXTS = (_ODD_TEXT, "1", "0")
#: For each way to parse: its wording, and texts with what it makes of them. An option may accept only some.
_PARSED = {
    "integer": ("an integer", {"07": "7", "-03": "-3", "01000003": "1000003"}),
    "number": ("a number", {"2.50": "2.5", "0.0030": "0.003", "01000003": "1000003.0"}),
    "list": ("a comma-separated list", {"zq,qz": "['zq', 'qz']", "7,3": "[7, 3]"}),
    "json": ("JSON", {'["zq"]': "['zq']", "[7]": "[7]", '{"zq": 7}': "{'zq': 7}", '{"zq": "qz"}': "{'zq': 'qz'}"}),
}
#: Of the texts that a variable singles out, this many stand for all in a claim about them all.
_SAMPLES = 2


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
    hides = bool(settings.hide_values or given or any(entry.is_secret for entry in reading.entries))
    if failure := runs.failure():
        raise _failed_import(reading, failure, hides)
    judged = [(claim, _judge(claim, runs, given)) for claim in claims]
    mismatches = [_finding(claim, outcome, hides) for claim, outcome in judged if isinstance(outcome, Mismatch)]
    unchecked = sum(not outcome for _, outcome in judged)
    return Verification(mismatches, len(claims) - unchecked, unchecked)


def _plan(claims: Sequence[Claim]) -> dict[Trial, list[Entry]]:
    """Return the options to look at in each trial whose variables can be set."""
    plan: dict[Trial, list[Entry]] = {Trial(): []}
    for claim in claims:
        for trial in (Trial(), *claim.trials):
            if all(name and "=" not in name and "\0" not in name + text for name, text in trial.variables):
                plan.setdefault(trial, []).append(claim.entry)
    return plan


def _judge(claim: Claim, runs: Runs, given: Mapping[str, str]) -> Outcome:
    """Test a claim. Runs that share an import can bear it out, but only lone ones refute it."""
    if any(variable.name in given and variable.name != claim.variable for variable in claim.entry.option.env):
        return False  # another given variable bears on the option, or replaces the default that is claimed
    look = partial(runs.look, claim.entry.option.name)
    outcome = claim.judge(claim.trials, partial(look, may_share=True))
    return claim.judge(claim.trials, partial(look, may_share=False)) if isinstance(outcome, Mismatch) else outcome


def _finding(claim: Claim, mismatch: Mismatch, hides: bool) -> Problem:
    entry = claim.entry
    real = _shortened(mismatch.real)
    if entry.is_secret or (hides and real not in _TELL_NOTHING):
        real = "another value, which is withheld as it may hold a hidden one"
    message = f"{entry.option.name} {mismatch.stated}, but a run gives {real}"
    subject = f"{entry.full_name} {claim.variable}".rstrip()
    return Problem(Code.MISMATCH, message, entry.path, entry.option.line, subject)


def _failed_import(reading: TargetInfo, failure: ImportFailure, hides: bool) -> ConfigDocError:
    """Return the error for a target that cannot be imported, at its last line in the files that were read."""
    places = [place for place in failure["places"] if place[0] in {reading.path, *reading.inputs.files}]
    path, line = places[-1] if places else (None, None)
    cause = _cause(reading, failure["kind"], failure["message"], hides)
    return refuse(Code.TARGET, f"cannot import {reading.module}: {cause}", path, line)


def _cause(reading: TargetInfo, kind: str | None, message: str, hides: bool) -> str:
    if kind is None:
        return message
    variables = {repr(variable.name) for entry in reading.entries for variable in entry.option.env}
    if kind == "KeyError" and message in variables:
        return f"KeyError: {message}; it needs that variable, and the environment is empty but for --env"
    if hides and not _MISSING_MODULE.fullmatch(message):
        return f"{kind}, whose message is withheld as it may hold a hidden value"
    return f"{kind}: {_shortened(message)}".removesuffix(": ")


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}..."


@dataclass(frozen=True)
class Mismatch:
    """A run that refutes a claim."""

    #: What the page says, as the words that follow the option's name.
    stated: str
    #: The literal that the run gave.
    real: str


#: True if a claim holds, and False if it cannot be checked.
Outcome = Mismatch | bool
Judge = Callable[[Sequence[Trial], Look], Outcome]


@dataclass(frozen=True)
class Claim:
    """One statement about an option, and the trials that test it."""

    entry: Entry
    #: The variable that it is about; empty for the default.
    variable: str
    trials: Sequence[Trial]
    judge: Judge


def _gives(values: Sequence[str], trials: Sequence[Trial], look: Look) -> Outcome:
    """Test that each trial gives the value at its own place in `values`."""
    holds = False
    for trial, value in zip(trials, values, strict=True):
        observed = look(trial)
        if observed.shows(value):
            holds = True
        elif observed.is_sure:
            stated = f"is said to be {value} with {trial}" if trial.variables else f"is said to default to {value}"
            return Mismatch(stated, observed.literals[0])
    return holds


def _prevails(trials: Sequence[Trial], look: Look) -> Outcome:
    """Test pairs of trials: the variable alone, and with a rival that is to make no difference."""
    holds = False
    for alone, contested in zip(trials[::2], trials[1::2], strict=True):
        wanted, observed = look(alone), look(contested)
        if wanted.is_sure and observed.is_sure:
            if not observed.shows(wanted.literals[0]):
                rival = "a value set in code" if contested.assigns else Trial(contested.variables[1:])
                return Mismatch(f"is said to follow {alone} rather than {rival}", observed.literals[0])
            holds = True
    return holds


def _refuses(trials: Sequence[Trial], look: Look) -> Outcome:
    """Test that the one trial's text is an error."""
    observed = look(trials[0])
    if observed.is_sure:
        return Mismatch(f"is said to refuse {trials[0]}", observed.literals[0])
    return _is_refused(trials[0], look)


def _parses(way: str, trials: Sequence[Trial], look: Look) -> Outcome:
    """Test that texts are parsed, though the code may go on to compute with them. The last one does not fit."""
    wording, parsed = _PARSED[way]
    if any(look(trial).shows(value) for trial, value in zip(trials, parsed.values(), strict=False)):
        return True
    observed = look(trials[0])
    if not observed.is_sure:
        return False
    is_unparsed = observed.shows(repr(trials[0].variables[0][1]))
    # Every text is a list, so code that only looks for certain items may ignore every trial's.
    if is_unparsed or (way != "list" and all(look(trial).shows(observed.literals[0]) for trial in (*trials, Trial()))):
        return Mismatch(f"is said to read {trials[0]} as {wording}", observed.literals[0])
    return _is_refused(trials[-1], look)


def _feeds(trials: Sequence[Trial], look: Look) -> Outcome:
    """Test that the variable has some effect. No number of trials could refute that."""
    observations = [observed for observed in map(look, (Trial(), *trials)) if observed.is_sure]
    return any(not observed.shows(observations[-1].literals[0]) for observed in observations)


def _is_refused(trial: Trial, look: Look) -> bool:
    return look(trial).raised is not None and look(Trial()).raised is None


def claims_of(entry: Entry) -> Iterator[Claim]:
    """Yield the option's default, and each thing that is said of each of its variables."""
    if entry.option.default is not None:
        yield Claim(entry, "", [Trial()], partial(_gives, [entry.option.default]))
    for variable in entry.option.env:
        about_texts = [*_listed_texts(variable), *_other_texts(variable, entry.option.hidden)]
        for texts, judge in about_texts or [(_OTHER_TEXTS, _feeds)]:
            yield Claim(entry, variable.name, _trials(variable, texts), judge)
        yield from _precedence(entry, variable)


def _trials(variable: EnvVar, texts: Iterable[str]) -> list[Trial]:
    return [Trial(((variable.name, text),)) for text in texts]


def _listed_texts(variable: EnvVar) -> list[tuple[Iterable[str], Judge]]:
    respelled = {text.upper(): value for text, value in variable.values.items() if text.upper() != text}
    padded = {f" {text} ": value for text, value in variable.values.items()}
    if variable.other_text == "text":
        padded[f" {_ODD_TEXT} "] = repr(_ODD_TEXT)
    tables = [{text: value} for text, value in variable.values.items()]
    tables += [respelled if variable.text_any_case else {}, padded if variable.text_trimmed else {}]
    return [(table, partial(_gives, list(table.values()))) for table in tables if table]


def _other_texts(variable: EnvVar, is_hidden: bool) -> Iterator[tuple[Iterable[str], Judge]]:
    # The texts that a hidden option singles out are withheld, so a usual one might be among them.
    unlisted = [text for text in ((_ODD_TEXT,) if is_hidden else _OTHER_TEXTS) if text not in variable.values]
    if variable.otherwise is not None or variable.other_text == "text":
        yield unlisted, partial(_gives, [variable.otherwise or repr(text) for text in unlisted])
    elif variable.other_text == "error":
        yield [_ODD_TEXT], _refuses
    elif variable.other_text in _PARSED:
        yield [*_PARSED[variable.other_text][1], _ODD_TEXT], partial(_parses, variable.other_text)


def _precedence(entry: Entry, variable: EnvVar) -> Iterator[Claim]:
    own = _trials(variable, _accepted_texts(variable))
    others = {other.name: other for other in entry.option.env}
    for name in variable.wins_over:
        rival_texts = _accepted_texts(others.get(name, EnvVar(name=name)))
        pairs = [(alone, Trial((*alone.variables, (name, text)))) for alone in own for text in rival_texts]
        yield Claim(entry, variable.name, [trial for pair in pairs for trial in pair], _prevails)
    if variable.forces:
        yield Claim(entry, variable.name, [own[0], Trial(own[0].variables, assigns=True)], _prevails)


def _accepted_texts(variable: EnvVar) -> list[str]:
    """Return a few non-empty texts that are likely to give different values."""
    one_for_each_value = {value: text for text, value in variable.values.items() if text}
    texts = dict.fromkeys([*one_for_each_value.values(), "3", "50"])
    return list(texts)[:_SAMPLES]
