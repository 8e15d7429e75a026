"""The wording of an option's facts: a labelled row for each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sphinx_configdoc.model.entry import Branch, Entry, EnvVar, Option
from sphinx_configdoc.source.literals import is_literal, same_value

from . import limits, variables, versions
from .parts import InlineCode, OptionName, Phrase, Translate, VariableName, fill, join, join_code
from .rows import Row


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

    def rows(
        self, entry: Entry, shows_value: bool = True, stated: Iterable[versions.StatedVersion] | None = None
    ) -> list[Row]:
        """The facts under a description, in order. They repeat neither the signature nor the `stated` versions.

        Unless they are given, those are the versions that the description states.
        """
        option = entry.option
        if stated is None:
            stated = versions.versions_stated_in(option.description)
        rows = [
            self._default(entry) if shows_value else None,
            self._choices(option),
            self._limits(option),
            self._examples(option),
            self._flags(entry),
            *(self._set_by(option, variable if shows_value else EnvVar(name=variable.name)) for variable in option.env),
            self._alias_of(option),
            self._read_by(option),
            self._history(entry, stated, shows_value),
        ]
        return [row for row in rows if row]

    def limits(self, option: Option) -> Phrase:
        """The option's bounds, length and pattern."""
        return limits.limits(option, self.translate)

    def names_row(self, names: Sequence[str]) -> Row:
        """The aliases of an option."""
        _ = self.translate
        return Row("names", _("Also called"), join([OptionName(name) for name in names]))

    def effect(self, option: Option, variable: EnvVar) -> Phrase:
        """What to set the variable to, if that is known."""
        return variables.effect(option, variable, self.translate)

    def what_to_set(self, entry: Entry, variable: EnvVar) -> Phrase:
        """All that a list of variables has to say of one, where the entry is not at hand. It is never empty."""
        return variables.what_to_set(entry, variable, self.translate)

    def deprecation(self, entry: Entry, message: str) -> tuple[str, str]:
        """The opening of a deprecation notice, and the rest. Together they are whole sentences."""
        return versions.deprecation(entry, message, self.translate)

    def _default(self, entry: Entry) -> Row | None:
        _ = self.translate
        option = entry.option
        if option.required:
            return Row("default", _("Required"))
        if option.hidden:
            return Row("default", _("Value"), [_("partly hidden") if option.is_partly_hidden else _("hidden")])
        if option.default is not None:
            if same_value(shown_value(entry) or "", option.default):
                return None
            return Row("default", _("Default:"), [InlineCode(option.default)])
        if entry.from_hidden:
            return Row("default", _("Default:"), [_("computed from a hidden value")])
        if entry.branches:
            return Row("default", _("Default:"), join([self._branch(branch) for branch in entry.branches]))
        if entry.computed:
            return Row("default", _("Default:"), [_("computed at run time")])
        return None

    def _branch(self, branch: Branch) -> Phrase:
        _ = self.translate
        value = InlineCode(branch.value) if branch.value else _("computed at run time")
        if branch.condition:
            return fill(_("{value} if {condition}"), value=value, condition=InlineCode(branch.condition))
        return fill(_("otherwise {value}"), value=value)

    def _choices(self, option: Option) -> Row | None:
        _ = self.translate
        label = _("Any of") if limits.takes_several(option) else _("One of")
        if described := limits.described_choices(option, _):
            return Row("choices", label, items=described)
        is_in_signature = "Literal[" in (option.type or "")
        if not option.choices or is_in_signature:
            return None
        return Row("choices", label, join_code(map(repr, option.choices)))

    def _limits(self, option: Option) -> Row | None:
        _ = self.translate
        if option.constraints and (phrase := self.limits(option)):
            return Row("limits", _("Allowed:"), phrase)
        return None

    def _examples(self, option: Option) -> Row | None:
        _ = self.translate
        if not option.examples:
            return None
        label = _("Example:") if len(option.examples) == 1 else _("Examples:")
        return Row("examples", label, join_code(option.examples))

    def _flags(self, entry: Entry) -> Row | None:
        _ = self.translate
        flags = entry.option.flags
        if flags in ((), (entry.shown_name,)):
            return None
        label = _("Flag:") if len(flags) == 1 else _("Flags:")
        return Row("flags", label, join_code(flags))

    def _set_by(self, option: Option, variable: EnvVar) -> Row:
        _ = self.translate
        is_explained_here = not option.alias_of
        name = VariableName(variable.name, defines=is_explained_here)
        if is_explained_here and (effect := self.effect(option, variable)):
            return Row("variable", _("Set by"), fill(_("{name}: {effect}"), name=name, effect=effect))
        return Row("variable", _("Set by"), [name])

    def _alias_of(self, option: Option) -> Row | None:
        _ = self.translate
        if not option.alias_of:
            return None
        return Row("alias", _("Alias of"), [OptionName(option.alias_of)])

    def _read_by(self, option: Option) -> Row | None:
        _ = self.translate
        if not option.read_by:
            return None
        components = join(option.read_by)
        if option.scope_reason == "usage":
            reason = fill(_("Cross-cutting because it is read by {components}"), components=components)
            return Row("readers", _("Scope:"), reason)
        return Row("readers", _("Read by"), components)

    def _history(self, entry: Entry, stated: Iterable[versions.StatedVersion], shows_value: bool) -> Row | None:
        _ = self.translate
        events = versions.history(entry, stated, shows_value, _)
        if not events:
            return None
        if len(events) == 1:
            return Row("history", _("History:"), events[0])
        return Row("history", _("History:"), items=events)
