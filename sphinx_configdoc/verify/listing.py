"""List the claims that an option's entry makes, and choose the texts with which to try them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..model.entry import Entry, EnvVar
from .claims import Claim, Feeds, Gives, Parses, Prevails, Refuses
from .trials import Trial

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


def claims_of(entry: Entry) -> Iterator[Claim]:
    """The option's default, and each thing that is said of each of its variables."""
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
    """A few non-empty texts that are likely to give different values."""
    one_for_each_value = {value: text for text, value in variable.values.items() if text}
    texts = dict.fromkeys([*one_for_each_value.values(), "3", "50"])
    return list(texts)[:_SAMPLES]
