"""The wording of which values an option allows."""

from __future__ import annotations

from collections.abc import Mapping

from ..model.entry import Entry, Option
from ..source.literals import value_of
from ..source.type_text import type_names
from .file_syntax import spelled
from .phrases import InlineCode, Phrase, Translate, fill, join, with_code

Constraints = Mapping[str, int | float | str]

_COLLECTIONS = {"list", "tuple", "set", "frozenset", "Sequence"}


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


def described_choices(entry: Entry, _: Translate) -> list[Phrase]:
    """Return each choice with what it means, or nothing if none has a description."""
    option = entry.option
    if not any(option.choice_descriptions):
        return []
    descriptions = dict(enumerate(option.choice_descriptions))
    items: list[Phrase] = []
    for index, choice in enumerate(option.choices):
        value = choice_text(entry, choice, _)
        if meaning := descriptions.get(index):
            items.append(fill(_("{value}: {meaning}"), value=value, meaning=with_code(meaning)))
        else:
            items.append(value)
    return items


def choice_text(entry: Entry, choice: object, _: Translate) -> Phrase:
    """Return a choice as users give it. In code, the member of a plain enum stands for its value."""
    value = spelled(entry, repr(choice), _)
    member = entry.members.get(repr(choice))
    if member is None or entry.syntax or entry.option.flags:
        return value
    name = InlineCode(".".join(member.split(".")[-2:]))
    return [name, " (", *value, ")"] if entry.option.env else [name]


def _bounds(constraints: Constraints, _: Translate) -> Phrase:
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


def choices_label(option: Option, _: Translate = str) -> str:
    """Return "Any of" if the option's value is a collection of its choices, and else "One of"."""
    are_items = not any(isinstance(choice, list | tuple) for choice in option.choices)
    return _("Any of") if are_items and type_names(option.type) & _COLLECTIONS else _("One of")
