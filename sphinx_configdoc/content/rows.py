"""The labelled rows under an option's description. To show a new fact, write its function and add that to `ROWS`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, repeat
from typing import NamedTuple

from ..model.entry import Branch, Entry, Option
from ..source.files import one_line
from ..source.literals import is_literal, same_value, value_of
from ..source.type_text import lists_values, type_names
from . import env_effects, phrases, versions
from .file_syntax import shown_data, spelled, typed
from .phrases import InlineCode, OptionName, Phrase, Translate, fill, join, join_code, with_code

_COLLECTIONS = {"list", "tuple", "set", "frozenset", "Sequence"}
_MOST_PLACES = 5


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


def rows_of(entry: Entry, _: Translate = str) -> list[Row]:
    """Return the rows of all the facts that the option has, in order."""
    return [row._replace(kind=kind) for kind, make_rows in ROWS.items() for row in make_rows(entry, _)]


def with_aliases(rows: list[Row], entry: Entry, aliases: Iterable[str], _: Translate) -> list[Row]:
    """Return an entry's rows, with more aliases beside those that its source gives."""
    if names := sorted({*entry.option.aliases, *aliases}):
        rows = [*(row for row in rows if row.kind != "names"), _also_called(names, _)._replace(kind="names")]
        rows.sort(key=lambda row: list(ROWS).index(row.kind))
    return rows


def shown_value(entry: Entry) -> str | None:
    """Return what follows the `=`: the source's own text, or the default where that text would mislead."""
    option = entry.option
    if entry.syntax:
        return typed(shown_data(entry), entry.syntax)
    if entry.signature:
        return entry.signature
    if entry.is_one_of_several:
        return None
    if option.default is None or option.expression in (None, option.default):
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
    values = [_choice(entry, choice, _) for choice in option.choices]
    is_in_signature = values and lists_values(option.type) and not entry.syntax
    if values and any(option.choice_descriptions):
        items = [
            fill(_("{value}: {meaning}"), value=value, meaning=with_code(meaning)) if meaning else value
            for value, meaning in zip(values, chain(option.choice_descriptions, repeat("")), strict=False)
        ]
        yield Row(choices_label(option, _), items=items)
    elif values and not is_in_signature:
        yield Row(choices_label(option, _), join(values))


def choices_label(option: Option, _: Translate = str) -> str:
    """Return "Any of" if the option's value is a collection of its choices, and else "One of"."""
    are_items = not any(isinstance(choice, list | tuple) for choice in option.choices)
    return _("Any of") if are_items and type_names(option.type) & _COLLECTIONS else _("One of")


def _choice(entry: Entry, choice: object, _: Translate) -> Phrase:
    """Return a choice as users give it. In code, the member of a plain enum stands for its value."""
    value = spelled(entry, repr(choice), _)
    member = entry.members.get(repr(choice))
    if member is None or entry.syntax or entry.option.flags:
        return value
    name = InlineCode(".".join(member.split(".")[-2:]))
    return [name, " (", *value, ")"] if entry.option.env else [name]


def _limits(entry: Entry, _: Translate) -> Iterator[Row]:
    if entry.option.constraints and (phrase := limits(entry.option, _)):
        yield Row(_("Allowed:"), phrase)


def limits(option: Option, _: Translate) -> Phrase:
    """Return the option's bounds, length and pattern: "From 1 to 64"."""
    constraints = option.constraints
    clauses = [_bounds(constraints, _), _length(option, _)]
    if "multiple_of" in constraints:
        clauses.append(fill(_("a multiple of {number}"), number=str(constraints["multiple_of"])))
    if "pattern" in constraints:
        clauses.append(fill(_("matches {pattern}"), pattern=InlineCode(str(constraints["pattern"]))))
    phrase = join([clause for clause in clauses if clause], "; ")
    if phrase and isinstance(phrase[0], str):
        phrase[0] = phrase[0][0].upper() + phrase[0][1:]
    return phrase


def _bounds(constraints: Mapping[str, int | float | str], _: Translate) -> Phrase:
    templates = {
        "minimum": _("at least {number}"),
        "exclusive_minimum": _("more than {number}"),
        "maximum": _("at most {number}"),
        "exclusive_maximum": _("less than {number}"),
    }
    bounds = {key: str(constraints[key]) for key in templates if key in constraints}
    if bounds.keys() == {"minimum", "maximum"}:
        return _span(bounds["minimum"], bounds["maximum"], _)
    return join([fill(templates[key], number=number) for key, number in bounds.items()], _(" and "))


def _span(least: str, most: str, _: Translate) -> Phrase:
    if least == most:
        return fill(_("exactly {number}"), number=least)
    return fill(_("from {least} to {most}"), least=least, most=most)


def _length(option: Option, _: Translate) -> Phrase:
    least = option.constraints.get("min_length")
    most = option.constraints.get("max_length")
    if most is None:
        if not least:
            return []
        if least == 1:
            return [_("not empty")]
        amount = fill(_("at least {number}"), number=str(least))
    elif least:
        amount = _span(str(least), str(most), _)
    else:
        amount = fill(_("at most {number}"), number=str(most))
    return fill(_length_template(option, is_one=most == 1, _=_), amount=amount)


def _length_template(option: Option, is_one: bool, _: Translate) -> str:
    """Name what is counted, where the default or the type tells."""
    default = value_of(option.default)
    names = type_names(option.type)
    if isinstance(default, list | tuple | set | dict) or (names and names <= {*_COLLECTIONS, "dict"}):
        return _("{amount} item") if is_one else _("{amount} items")
    if names in ({"str"}, {"SecretStr"}) or isinstance(default, str):
        return _("{amount} character") if is_one else _("{amount} characters")
    return _("length: {amount}")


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
    for variable in entry.option.env:
        name = phrases.VariableName(variable.name)
        label = _("Depends on") if variable.name in entry.depends_on else _("Set by")
        effect = [] if entry.option.alias_of else env_effects.effect_on(entry, variable, _)
        yield Row(label, fill(_("{name}: {effect}"), name=name, effect=effect) if effect else [name])


def _alias_of(entry: Entry, _: Translate) -> Iterator[Row]:
    if entry.option.alias_of:
        yield Row(_("Alias of"), [OptionName(entry.option.alias_of)])


def _other_names(entry: Entry, _: Translate) -> Iterator[Row]:
    if entry.option.aliases:
        yield _also_called(entry.option.aliases, _)


def _also_called(names: Iterable[str], _: Translate) -> Row:
    return Row(_("Also called"), join([OptionName(name) for name in names]))


def _readers(entry: Entry, _: Translate) -> Iterator[Row]:
    components = join(entry.option.read_by)
    if components and entry.option.scope_reason == "usage":
        yield Row(_("Scope:"), fill(_("Cross-cutting because it is read by {components}"), components=components))
    elif components:
        yield Row(_("Read by"), components)


def _places(entry: Entry, _: Translate) -> Iterator[Row]:
    places = entry.option.read_at
    named = join([phrases.SourcePlace(place) for place in places[:_MOST_PLACES]])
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
