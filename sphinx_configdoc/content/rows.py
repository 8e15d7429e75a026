"""The labelled rows under an option's description. To show a new fact, write its function and add that to `ROWS`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..model.entry import Branch, Entry
from ..source.files import one_line
from ..source.literals import is_literal, same_value
from ..source.type_text import lists_values
from . import allowed_values, env_effects, versions
from .file_syntax import shown_data, spelled, typed
from .phrases import InlineCode, OptionName, Phrase, SourcePlace, Translate, VariableName, fill, join, join_code


class Row(NamedTuple):
    """One fact of an option, such as "Allowed: From 1 to 64"."""

    #: It ends in a colon, unless the value reads on from it.
    label: str
    value: Phrase = []
    #: A short list under the value, or in its place.
    items: list[Phrase] = []
    #: Its key in `ROWS`, which `rows_of` fills in.
    kind: str = ""

    def as_phrase(self) -> Phrase:
        """Return the whole row on one line."""
        parts = [part for part in (self.value, *self.items) if part]
        if not parts:
            return [self.label]
        return [f"{self.label} ", *join(parts, "; ")]


_MOST_PLACES = 5


def rows_of(entry: Entry, _: Translate = str) -> list[Row]:
    """Return the rows of all the facts that the option has, in order."""
    return [row._replace(kind=kind) for kind, make_rows in ROWS.items() for row in make_rows(entry, _)]


def shown_value(entry: Entry) -> str | None:
    """Return what follows the `=`: the source's own text, or the default where that text would mislead."""
    option = entry.option
    if entry.syntax:
        return typed(shown_data(entry), entry.syntax)
    if entry.signature:
        return entry.signature
    if entry.is_one_of_several:
        return None
    if option.expression is None or option.default is None:
        return option.expression or option.default
    is_doubtful = entry.conditional or is_literal(option.expression)
    if is_doubtful and not same_value(option.expression, option.default):
        return option.default
    return option.expression


def _default(entry: Entry, _: Translate) -> Iterator[Row]:
    option = entry.option
    if option.required:
        yield Row(_("Required"))
    elif option.hidden:
        yield Row(_("Value"), [_("partly hidden") if option.is_partly_hidden else _("hidden")])
    elif option.default_text:
        yield Row(_("Default:"), [option.default_text])
    elif option.default is not None:
        if not (shown_value(entry) if entry.syntax else same_value(shown_value(entry) or "", option.default)):
            yield Row(_("Default:"), spelled(entry, option.default, _))
    elif entry.from_hidden:
        yield Row(_("Default:"), [_("computed from a hidden value")])
    elif entry.branches:
        yield Row(_("Default:"), join([_branch(entry, branch, _) for branch in entry.branches]))
    elif entry.only_declared:
        yield Row(_("Default:"), [_("as declared, unless other code changes it")])
    elif entry.computed and not entry.signature:
        yield Row(_("Default:"), [_("computed at run time")])
    elif entry.syntax and option.expression and not shown_value(entry):
        yield Row(_("Default:"), fill(_("Python's {value}"), value=InlineCode(one_line(option.expression))))


def _branch(entry: Entry, branch: Branch, _: Translate) -> Phrase:
    value = spelled(entry, branch.value, _) if branch.value else _("computed at run time")
    if branch.condition:
        return fill(_("{value} if {condition}"), value=value, condition=InlineCode(branch.condition))
    return fill(_("otherwise {value}"), value=value)


def _choices(entry: Entry, _: Translate) -> Iterator[Row]:
    option = entry.option
    if not option.choices:
        return
    label = allowed_values.choices_label(option, _)
    is_in_signature = lists_values(option.type) and not entry.syntax
    if described := allowed_values.described_choices(entry, _):
        yield Row(label, items=described)
    elif not is_in_signature:
        yield Row(label, join([allowed_values.choice_text(entry, choice, _) for choice in option.choices]))


def _limits(entry: Entry, _: Translate) -> Iterator[Row]:
    if entry.option.constraints and (phrase := allowed_values.limits(entry.option, _)):
        yield Row(_("Allowed:"), phrase)


def _examples(entry: Entry, _: Translate) -> Iterator[Row]:
    if examples := entry.option.examples:
        label = _("Example:") if len(examples) == 1 else _("Examples:")
        yield Row(label, join([spelled(entry, example, _) for example in examples]))


def _flags(entry: Entry, _: Translate) -> Iterator[Row]:
    flags = entry.option.flags
    if flags not in ((), (entry.shown_name,)):
        yield Row(_("Flag:") if len(flags) == 1 else _("Flags:"), join_code(flags))


def _variables(entry: Entry, _: Translate) -> Iterator[Row]:
    if entry.is_variable:
        if effect := env_effects.effect_on(entry, entry.option.env[0], _):
            yield Row(_("Set to:"), effect)
        return
    is_explained_here = not entry.option.alias_of
    for variable in entry.option.env:
        name = VariableName(variable.name, defines=is_explained_here)
        label = _("Depends on") if variable.name in entry.depends_on else _("Set by")
        if is_explained_here and (effect := env_effects.effect_on(entry, variable, _)):
            yield Row(label, fill(_("{name}: {effect}"), name=name, effect=effect))
        else:
            yield Row(label, [name])


def _alias_of(entry: Entry, _: Translate) -> Iterator[Row]:
    if entry.option.alias_of:
        yield Row(_("Alias of"), [OptionName(entry.option.alias_of)])


def _other_names(entry: Entry, _: Translate) -> Iterator[Row]:
    if entry.option.aliases:
        yield Row(_("Also called"), join([OptionName(name) for name in entry.option.aliases]))


def _readers(entry: Entry, _: Translate) -> Iterator[Row]:
    components = join(entry.option.read_by)
    if components and entry.option.scope_reason == "usage":
        yield Row(_("Scope:"), fill(_("Cross-cutting because it is read by {components}"), components=components))
    elif components:
        yield Row(_("Read by"), components)


def _places(entry: Entry, _: Translate) -> Iterator[Row]:
    places = entry.option.read_at
    named = join([SourcePlace(place) for place in places[:_MOST_PLACES]])
    if len(places) > _MOST_PLACES:
        named = fill(_("{places} and {count} more"), places=named, count=str(len(places) - _MOST_PLACES))
    if places:
        yield Row(_("Read at"), named)


def _history(entry: Entry, _: Translate) -> Iterator[Row]:
    events = versions.history(entry, _)
    if len(events) == 1:
        yield Row(_("History:"), events[0])
    elif events:
        yield Row(_("History:"), items=events)


def _tags(entry: Entry, _: Translate) -> Iterator[Row]:
    if entry.option.tags:
        yield Row(_("Tags:"), join_code(entry.option.tags))


#: The function that words each kind of row, in the order in which the rows stand.
ROWS: dict[str, Callable[[Entry, Translate], Iterator[Row]]] = {
    "default": _default,
    "choices": _choices,
    "limits": _limits,
    "examples": _examples,
    "flags": _flags,
    "variable": _variables,
    "alias": _alias_of,
    "names": _other_names,
    "readers": _readers,
    "places": _places,
    "history": _history,
    "tags": _tags,
}
