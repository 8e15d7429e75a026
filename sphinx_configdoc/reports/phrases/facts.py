"""The wording of an option's facts: its default, choices, other names and readers."""

from __future__ import annotations

from collections.abc import Sequence

from ...model import Branch, Entry, EnvVar, Option
from ..literals import is_literal, same_value
from . import variables
from .parts import InlineCode, OptionName, Phrase, Translate, VariableName, fill, join, join_code


def shown_value(entry: Entry) -> str | None:
    """What follows the `=`: the source's own text, unless that would mislead."""
    option = entry.option
    if option.expression is None or option.default is None:
        return option.expression or option.default
    is_doubtful = entry.conditional or is_literal(option.expression)
    if is_doubtful and not same_value(option.expression, option.default):
        return option.default
    return option.expression


class Phrases:
    """Words an option's facts in one language. A fact that does not apply gives an empty phrase."""

    def __init__(self, translate: Translate = str) -> None:
        self.translate = translate

    def facts(self, entry: Entry, shows_value: bool = True) -> list[Phrase]:
        """The quiet line under a description. It does not repeat the signature."""
        option = entry.option
        facts = []
        if shows_value:
            facts.append(self.default(entry))
        facts.append(self._choices(option))
        facts.append(self._alias_of(option))
        for variable in option.env:
            facts.append(self._set_by(option, variable))
        facts.append(self._read_by(option))
        return [fact for fact in facts if fact]

    def default(self, entry: Entry) -> Phrase:
        """What there is to say of the default, beyond what the signature shows."""
        _ = self.translate
        option = entry.option
        if option.required:
            return [_("Required")]
        if option.hidden:
            return [_("Value hidden")]
        if option.default is not None:
            if same_value(shown_value(entry) or "", option.default):
                return []
            return fill(_("Default: {value}"), value=InlineCode(option.default))
        if entry.branches:
            cases = [self._branch(branch) for branch in entry.branches]
            return fill(_("Default: {value}"), value=join(cases))
        if entry.computed:
            return fill(_("Default: {value}"), value=_("computed at run time"))
        return []

    def other_names(self, names: Sequence[str]) -> Phrase:
        """The aliases of an option."""
        _ = self.translate
        if not names:
            return []
        return fill(_("Also called {names}"), names=join([OptionName(name) for name in names]))

    def effect(self, option: Option, variable: EnvVar) -> Phrase:
        """What to set the variable to."""
        return variables.effect(option, variable, self.translate)

    def _branch(self, branch: Branch) -> Phrase:
        _ = self.translate
        value = InlineCode(branch.value) if branch.value else _("computed at run time")
        if branch.condition:
            return fill(_("{value} if {condition}"), value=value, condition=InlineCode(branch.condition))
        return fill(_("otherwise {value}"), value=value)

    def _choices(self, option: Option) -> Phrase:
        _ = self.translate
        is_in_signature = "Literal[" in (option.type or "")
        if not option.choices or is_in_signature:
            return []
        return fill(_("One of {values}"), values=join_code(map(repr, option.choices)))

    def _alias_of(self, option: Option) -> Phrase:
        _ = self.translate
        if not option.alias_of:
            return []
        return fill(_("Alias of {name}"), name=OptionName(option.alias_of))

    def _set_by(self, option: Option, variable: EnvVar) -> Phrase:
        _ = self.translate
        is_explained_here = not option.alias_of
        name = VariableName(variable.name, defines=is_explained_here)
        if is_explained_here and (effect := self.effect(option, variable)):
            return fill(_("Set by {name}: {effect}"), name=name, effect=effect)
        return fill(_("Set by {name}"), name=name)

    def _read_by(self, option: Option) -> Phrase:
        _ = self.translate
        if not option.read_by:
            return []
        components = join(option.read_by)
        if option.scope_reason == "usage":
            return fill(_("Cross-cutting because it is read by {components}"), components=components)
        return fill(_("Read by {components}"), components=components)
