"""An option's facts in plain words, for pages and exports alike."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ..model import Entry, EnvVar, Option
from ..source.files import one_line
from .literals import NO_LITERAL, same_value, value_of

_USUAL_SWITCH = {"1": "True", "true": "True", "0": "False", "false": "False"}


@dataclass(frozen=True)
class InlineCode:
    text: str


@dataclass(frozen=True)
class OptionName(InlineCode):
    """The full name of an option, which a page links."""


@dataclass(frozen=True)
class VariableName(InlineCode):
    #: This mention is where the variable is explained.
    defines: bool = False


Phrase = list[str | InlineCode]


def fill(template: str, **parts: str | InlineCode | Phrase) -> Phrase:
    phrase: Phrase = []
    for index, piece in enumerate(re.split(r"\{(\w+)\}", template)):
        part = parts.get(piece, piece) if index % 2 else piece
        phrase += part if isinstance(part, list) else [part] if part else []
    return phrase


def join(items: Sequence[str | InlineCode | Phrase], separator: str = ", ") -> Phrase:
    phrase: Phrase = []
    for item in items:
        phrase += [*([separator] if phrase else []), *(item if isinstance(item, list) else [item])]
    return phrase


def as_text(phrase: Phrase) -> str:
    return "".join(part if isinstance(part, str) else part.text for part in phrase)


def shown_value(entry: Entry) -> str | None:
    """What follows the `=`: the source's own text, unless that would mislead."""
    option = entry.option
    if option.expression is None or option.default is None:
        return option.expression or option.default
    is_doubtful = entry.conditional or value_of(option.expression) is not NO_LITERAL
    return option.default if is_doubtful and not same_value(option.expression, option.default) else option.expression


def python_line(entry: Entry) -> str | None:
    if entry.setter is None:
        return None
    return f"{entry.setter[0]}{entry.option.default or '...'}{entry.setter[1]}"


def _holds_text(option: Option) -> bool:
    return "str" in (option.type or "") and "bool" not in (option.type or "")


def _flipping_text(option: Option, variable: EnvVar) -> str | None:
    """A text that is known to give another value than the default."""
    if _holds_text(option) and variable.other_text == "text":
        return None
    texts = [text for text, value in variable.values.items() if value != option.default]
    if variable.otherwise not in (None, option.default):
        usual = ("0", "1") if variable.otherwise == "False" else ("1", "0")
        texts += [text for text in usual if text not in variable.values]
    return texts[0] if texts else None


def is_shell_name(name: str) -> bool:
    return name.isascii() and name.isidentifier()


def shell_line(entry: Entry) -> str | None:
    option = entry.option
    if entry.flag:
        default = value_of(option.default)
        return shlex.quote(entry.flag + (str(default) if isinstance(default, str | int | float) else ""))
    if not option.env:
        return None
    name = option.env[0].name
    text = _flipping_text(option, option.env[0]) or entry.default_texts.get(name, "")
    return f"export {name}={shlex.quote(text)}" if is_shell_name(name) else f"env {shlex.quote(f'{name}={text}')}"


class Phrases:
    def __init__(self, translate: Callable[[str], str] = str) -> None:
        self.translate = translate

    def either(self, items: Sequence[str | InlineCode]) -> Phrase:
        _ = self.translate
        return list(items) if len(items) < 2 else fill(_("{some} or {last}"), some=join(items[:-1]), last=items[-1])

    def facts(self, entry: Entry, shows_value: bool = True) -> list[Phrase]:
        """The quiet line under a description. It does not repeat the signature."""
        _, option = self.translate, entry.option
        facts = [self.default(entry)] if shows_value else []
        if option.choices and "Literal[" not in (option.type or ""):
            facts.append(
                fill(_("One of {values}"), values=join([InlineCode(repr(choice)) for choice in option.choices]))
            )
        if option.alias_of:
            facts.append(fill(_("Alias of {name}"), name=OptionName(option.alias_of)))
        for variable in option.env:
            name = VariableName(variable.name, defines=not option.alias_of)
            effect = [] if option.alias_of else self.effect(option, variable)
            facts.append(fill(_("Set by {name}: {effect}") if effect else _("Set by {name}"), name=name, effect=effect))
        if option.read_by:
            because = _("Cross-cutting because it is read by {components}")
            template = because if option.scope_reason == "usage" else _("Read by {components}")
            facts.append(fill(template, components=join(option.read_by)))
        return [fact for fact in facts if fact]

    def other_names(self, names: Sequence[str]) -> Phrase:
        _ = self.translate
        return fill(_("Also called {names}"), names=join([OptionName(name) for name in names])) if names else []

    def default(self, entry: Entry) -> Phrase:
        _, option = self.translate, entry.option
        if option.required:
            return [_("Required")]
        if option.hidden:
            return [_("Value hidden")]
        if option.default is not None:
            is_shown = same_value(shown_value(entry) or "", option.default)
            return [] if is_shown else fill(_("Default: {value}"), value=InlineCode(option.default))
        cases = []
        for branch in entry.branches:
            value = InlineCode(branch.value) if branch.value else _("computed at run time")
            template = _("{value} if {condition}") if branch.condition else _("otherwise {value}")
            cases.append(fill(template, value=value, condition=InlineCode(branch.condition or "")))
        if cases or entry.computed:
            return fill(_("Default: {value}"), value=join(cases) or _("computed at run time"))
        return []

    def effect(self, option: Option, variable: EnvVar) -> Phrase:
        """What to set the variable to."""
        _ = self.translate
        by_value: dict[str, list[str]] = {}
        for text, value in variable.values.items():
            if text.lower() not in map(str.lower, by_value.setdefault(value, [])):
                by_value[value].append(text)
        clauses = []
        is_switch = len(variable.values) > 6 and variable.otherwise is None and len(by_value) == 2
        if is_switch and _USUAL_SWITCH.items() <= variable.values.items():
            clauses.append(
                fill(_("a yes-or-no word, such as {texts}"), texts=self.either([*map(InlineCode, _USUAL_SWITCH)]))
            )
            variable = replace(variable, other_text=None, text_any_case=False)
        elif by_value and all(texts == [value_of(value)] for value, texts in by_value.items()):
            clauses.append(self.either([InlineCode(text) for text in variable.values]))
        else:
            for value, texts in by_value.items():
                if value != variable.otherwise or len(by_value) == 1:
                    clauses.append(self._gives(option, self.either([InlineCode(text) for text in texts]), value))
        if clauses and variable.text_any_case:
            clauses[-1] = fill(_("{clause} (letter case is ignored)"), clause=clauses[-1])
        clauses.append(self._other_texts(option, variable))
        if variable.forces:
            clauses.append([_("overrides a value set in code")])
        if variable.wins_over:
            clauses.append(fill(_("wins over {names}"), names=join([VariableName(n) for n in variable.wins_over])))
        return join([clause for clause in clauses if clause], "; ")

    def _other_texts(self, option: Option, variable: EnvVar) -> Phrase:
        _ = self.translate
        if variable.otherwise is not None:
            subject = _("anything else") if variable.values else _("any non-empty text")
            clause = self._gives(option, [subject], variable.otherwise)
            traps = {"True": ("0", "false"), "False": ("true", "1")}.get(variable.otherwise, ())
            trap = next((text for text in traps if text not in variable.values), None)
            is_surprising = trap and variable.otherwise != option.default
            return (
                fill(_("{clause}, even {text}"), clause=clause, text=InlineCode(trap or ""))
                if is_surprising
                else clause
            )
        kinds = {
            "text": (_("text, used as it is"), _("any other text is used as it is")),
            "integer": (_("an integer"), _("any other text must be an integer")),
            "number": (_("a number"), _("any other text must be a number")),
            "list": (_("a comma-separated list"), _("any other text is a comma-separated list")),
            "json": (_("JSON"), _("any other text must be JSON")),
            "error": ("", _("anything else is an error")),
        }
        return fill(kinds[variable.other_text][bool(variable.values)]) if variable.other_text in kinds else []

    def _gives(self, option: Option, subject: Phrase, value: str) -> Phrase:
        _ = self.translate
        templates = {
            ("True", False): _("{text} turns it on"),
            ("True", True): _("{text} leaves it on"),
            ("False", False): _("{text} turns it off"),
            ("False", True): _("{text} leaves it off"),
        }
        template = _("{text} gives {value}")
        if not _holds_text(option):
            template = templates.get((value, value == option.default), template)
        if len(value) > 80:
            template = _("{text} keeps the default") if value == option.default else _("{text} changes it")
        return fill(template, text=subject, value=InlineCode(one_line(value)))
