"""Keep hidden values out of everything that is published.

The loader has already kept them out of all that code computes. What is left is text that spells one out.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace

from ..model import Entry, Option, Reading, Text, without_values
from ..problems import Code, Problem, did_you_mean
from ..source.telling import telling_texts

#: A secret of only letters, shorter than this, may well be an ordinary word.
_LONGER_THAN_A_WORD = 12


def hide(entry: Entry) -> Entry:
    """The entry without anything that tells its value."""
    option = entry.option
    if option.default in [repr(choice) for choice in option.choices]:
        option = _without_choices(option)
    env = tuple(map(without_values, option.env))
    option = replace(option, hidden=True, expression=None, default=None, env=env)
    return replace(entry, option=option, branches=(), computed=False, default_texts={}, flag_texts={})


def withheld(reading: Reading, patterns: Sequence[str], secrets: Set[str]) -> Reading:
    """The reading without its hidden values, or any text that holds one of them or of the `secrets`."""
    hidden = {entry.full_name for entry in reading.entries if entry.option.hidden or entry.matches(patterns)}
    if not hidden and not secrets:
        return reading
    values = [entry.option.default for entry in reading.entries if entry.full_name in hidden]
    censor = _Censor(secrets | telling_texts(values))
    entries = [hide(entry) if entry.full_name in hidden else entry for entry in reading.entries]
    matched = {pattern for pattern in patterns if any(entry.matches([pattern]) for entry in reading.entries)}
    return replace(
        reading,
        entries=tuple(map(censor.entry, entries)),
        introduction=censor.text(reading.introduction),
        group_prose={group: censor.text(text) for group, text in reading.group_prose.items()},
        problems=tuple(replace(problem, message=censor.prose(problem.message)) for problem in reading.problems),
        hidden_by=reading.hidden_by | matched,
    )


def unmatched(patterns: Sequence[str], matched: Set[str], names: Iterable[str]) -> list[Problem]:
    """A problem for each name without wildcards that hides nothing. `names` are the options that there are."""
    known = set(names)
    problems = []
    for name in patterns:
        if name not in matched and not re.search(r"[*?]|\[.+\]", name):
            message = f"configdoc_hide_values has {name!r}, which matches no option{did_you_mean(name, known)}"
            problems.append(Problem(Code.SETTING, message, subject="configdoc_hide_values"))
    return problems


class _Censor:
    """Takes the secrets out of whatever spells them."""

    def __init__(self, secrets: Set[str]) -> None:
        self._secrets = [secret.lower() for secret in secrets]
        longest_first = sorted(secrets, key=lambda secret: (-len(secret), secret))
        self._in_prose = re.compile("|".join(map(_prose_pattern, longest_first)) or "(?!)", re.IGNORECASE)

    def prose(self, text: str) -> str:
        return self._in_prose.sub("…", text)

    def text(self, text: Text) -> Text:
        return replace(text, text=self.prose(text.text))

    def entry(self, entry: Entry) -> Entry:
        conditions = [branch.condition for branch in entry.branches]
        expression = entry.option.expression or ""
        if self._tells([expression, *entry.value_texts]) or self._in_prose.search(expression):
            entry = hide(entry)
        elif self._spells(conditions):
            entry = replace(entry, branches=())
        if entry.setter and self._tells([_completed(entry.setter)]):
            entry = replace(entry, setter=None)
        return replace(entry, option=self._option(entry.option), prose=self.text(entry.prose))

    def _option(self, option: Option) -> Option:
        if self._tells([repr(option.choices)]) or self._tells([_literal_arguments(option.type)]):
            option = _without_choices(option)
        return replace(
            option,
            type=option.type and self.prose(option.type),
            description=self.prose(option.description),
            deprecated=option.deprecated and self.prose(option.deprecated),
            tags=tuple(map(self.prose, option.tags)),
            constraints={key: bound for key, bound in option.constraints.items() if not self._tells([repr(bound)])},
            examples=tuple(example for example in option.examples if not self._tells([example])),
            choice_descriptions=tuple(map(self.prose, option.choice_descriptions)),
        )

    def _tells(self, expressions: Iterable[str | None]) -> bool:
        """Whether a secret is among the values that the expressions spell."""
        return self._spells(telling_texts(expressions))

    def _spells(self, texts: Iterable[str | None]) -> bool:
        return any(secret in text.lower() for text in texts if text for secret in self._secrets)


def _prose_pattern(secret: str) -> str:
    """Blanking every "admin" would garble the prose, and give the secret away. A word counts only in quotes."""
    if secret.isalpha() and len(secret) < _LONGER_THAN_A_WORD:
        return rf"""(?<=['"`]){re.escape(secret)}(?=['"`])"""
    return re.escape(secret)


def _without_choices(option: Option) -> Option:
    kind = None if "Literal[" in (option.type or "") else option.type
    return replace(option, type=kind, choices=(), choice_descriptions=())


def _literal_arguments(kind: str | None) -> str | None:
    return kind.replace("Literal[", "[") if kind and "Literal[" in kind else None


def _completed(setter: tuple[str, str]) -> str:
    """The arguments of a setter, as an expression."""
    before, after = setter
    return re.sub(r"<\w+>", "None", f"{before.rpartition(' = ')[2]}None{after}")
