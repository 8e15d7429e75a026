"""List what a page says of an option, in forms that runs can bear out or refute."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from ..model.entry import Entry, EnvVar
from .runner import Observation, Trial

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


class ClaimStatus(Enum):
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

    def judge(self, look: Look) -> ClaimStatus | Mismatch:
        """Return the status, or the run that refutes the claim."""
        raise NotImplementedError


@dataclass(frozen=True)
class Gives(Claim):
    """Each trial gives the value at its own place in `values`."""

    values: Sequence[str]

    def judge(self, look: Look) -> ClaimStatus | Mismatch:
        status = ClaimStatus.UNCHECKED
        for trial, value in zip(self.trials, self.values, strict=True):
            observed = look(trial)
            if observed.shows(value):
                status = ClaimStatus.HOLDS
            elif observed.is_sure:
                stated = f"is said to be {value} with {trial}" if self.variable else f"is said to default to {value}"
                return Mismatch(stated, observed.literals[0])
        return status


@dataclass(frozen=True)
class Prevails(Claim):
    """The trials come in pairs: the variable alone, and with a rival that is to make no difference."""

    def judge(self, look: Look) -> ClaimStatus | Mismatch:
        status = ClaimStatus.UNCHECKED
        for alone, contested in zip(self.trials[::2], self.trials[1::2], strict=True):
            wanted, observed = look(alone), look(contested)
            if not wanted.is_sure or not observed.is_sure:
                continue
            if not observed.shows(wanted.literals[0]):
                rival = "a value set in code" if contested.assigns else Trial(contested.variables[1:])
                return Mismatch(f"is said to follow {alone} rather than {rival}", observed.literals[0])
            status = ClaimStatus.HOLDS
        return status


@dataclass(frozen=True)
class Refuses(Claim):
    """The one trial's text is an error."""

    def judge(self, look: Look) -> ClaimStatus | Mismatch:
        observed = look(self.trials[0])
        if observed.is_sure:
            return Mismatch(f"is said to refuse {self.trials[0]}", observed.literals[0])
        return ClaimStatus.HOLDS if _is_refused(self.trials[0], look) else ClaimStatus.UNCHECKED


@dataclass(frozen=True)
class Parses(Claim):
    """The text is parsed, though the code may go on to compute with it. The last trial's text is of no such kind."""

    #: As in "an integer".
    kind: str
    #: What parsing makes of the other trials' texts.
    parsed: Sequence[str]
    #: Some texts cannot be parsed. If all can, code that only looks for certain items may ignore every trial's.
    is_strict: bool

    def judge(self, look: Look) -> ClaimStatus | Mismatch:
        fitting, unfitting = self.trials[0], self.trials[-1]
        if any(look(trial).shows(value) for trial, value in zip(self.trials, self.parsed, strict=False)):
            return ClaimStatus.HOLDS
        observed = look(fitting)
        if not observed.is_sure:
            return ClaimStatus.UNCHECKED
        is_unparsed = observed.shows(repr(fitting.variables[0][1]))
        if is_unparsed or (self.is_strict and _make_no_difference(self.trials, look)):
            return Mismatch(f"is said to read {fitting} as {self.kind}", observed.literals[0])
        return ClaimStatus.HOLDS if _is_refused(unfitting, look) else ClaimStatus.UNCHECKED


@dataclass(frozen=True)
class Feeds(Claim):
    """The variable has some effect. No number of trials could refute that."""

    def judge(self, look: Look) -> ClaimStatus | Mismatch:
        observations = [observed for observed in map(look, (Trial(), *self.trials)) if observed.is_sure]
        differ = any(not observed.shows(observations[-1].literals[0]) for observed in observations)
        return ClaimStatus.HOLDS if differ else ClaimStatus.UNCHECKED


def _make_no_difference(trials: Sequence[Trial], look: Look) -> bool:
    first = look(trials[0])
    return all(look(trial) == first for trial in trials) and look(Trial()).shows(first.literals[0])


def _is_refused(trial: Trial, look: Look) -> bool:
    return look(trial).raised is not None and look(Trial()).raised is None


def claims_of(entry: Entry) -> Iterator[Claim]:
    """Yield the option's default, and each thing that is said of each of its variables."""
    if entry.option.default is not None:
        yield Gives(entry, "", [Trial()], [entry.option.default])
    for variable in entry.option.env:
        about_texts = [*_listed_texts(entry, variable), *_other_texts(entry, variable)]
        yield from about_texts or [Feeds(entry, variable.name, _trials(variable, _OTHER_TEXTS))]
        yield from _precedence(entry, variable)


def _trials(variable: EnvVar, texts: Sequence[str]) -> list[Trial]:
    return [Trial(((variable.name, text),)) for text in texts]


def _gives(entry: Entry, variable: EnvVar, values: dict[str, str]) -> Claim:
    return Gives(entry, variable.name, _trials(variable, list(values)), list(values.values()))


def _listed_texts(entry: Entry, variable: EnvVar) -> Iterator[Claim]:
    for text, value in variable.values.items():
        yield _gives(entry, variable, {text: value})
    respelled = {text.upper(): value for text, value in variable.values.items() if text.upper() != text}
    if variable.text_any_case and respelled:
        yield _gives(entry, variable, respelled)
    padded = {f" {text} ": value for text, value in variable.values.items()}
    if variable.other_text == "text":
        padded[f" {_ODD_TEXT} "] = repr(_ODD_TEXT)
    if variable.text_trimmed and padded:
        yield _gives(entry, variable, padded)


def _other_texts(entry: Entry, variable: EnvVar) -> Iterator[Claim]:
    # The texts that a hidden option singles out are withheld, so a usual one might be among them.
    usual = (_ODD_TEXT,) if entry.option.hidden else _OTHER_TEXTS
    unlisted = [text for text in usual if text not in variable.values]
    if variable.otherwise is not None:
        yield _gives(entry, variable, dict.fromkeys(unlisted, variable.otherwise))
    elif variable.other_text == "text":
        yield _gives(entry, variable, {text: repr(text) for text in unlisted})
    elif variable.other_text == "error":
        yield Refuses(entry, variable.name, _trials(variable, [_ODD_TEXT]))
    elif variable.other_text in _PARSED:
        kind, parsed = _PARSED[variable.other_text]
        trials = _trials(variable, [*parsed, _ODD_TEXT])
        yield Parses(entry, variable.name, trials, kind, list(parsed.values()), is_strict=variable.other_text != "list")


def _precedence(entry: Entry, variable: EnvVar) -> Iterator[Claim]:
    own = _trials(variable, _accepted_texts(variable))
    others = {other.name: other for other in entry.option.env}
    for name in variable.wins_over:
        rival_texts = _accepted_texts(others.get(name, EnvVar(name=name)))
        trials = []
        for alone in own:
            for text in rival_texts:
                trials += [alone, Trial((*alone.variables, (name, text)))]
        yield Prevails(entry, variable.name, trials)
    if variable.forces:
        yield Prevails(entry, variable.name, [own[0], Trial(own[0].variables, assigns=True)])


def _accepted_texts(variable: EnvVar) -> list[str]:
    """Return a few non-empty texts that are likely to give different values."""
    one_for_each_value = {value: text for text, value in variable.values.items() if text}
    texts = dict.fromkeys([*one_for_each_value.values(), "3", "50"])
    return list(texts)[:_SAMPLES]
