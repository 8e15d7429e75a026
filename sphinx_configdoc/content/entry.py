"""What an entry says, free of markup. Sphinx and the exports each draw it in their own way.

To show a new fact, add its row to `_rows_by_kind`.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import NamedTuple

from ..model.entry import Branch, Entry, EnvVar, Event, Option
from ..source.comments import notices
from ..source.files import one_line
from ..source.literals import is_literal, same_value, value_of
from ..source.type_text import lists_values, parse_type, plain_type, type_names
from . import env_effects, phrases
from .file_syntax import shown_data, spelled, typed
from .phrases import InlineCode, OptionName, Phrase, Translate, fill, join, join_code, with_code

#: A longer value does not stand on the line of its name or label.
LONGEST_IN_LINE = 100
_COLLECTIONS = {"list", "tuple", "set", "frozenset", "Sequence"}
_MOST_PLACES = 5
_DIRECTIVE = re.compile(r"(?:\.\. |[`:]{3}\{)(version-?added|version-?changed|(?:version-)?deprecated)(?:::|\}) +(\S+)")
_NAMES_VERSION = re.compile(r"(?i)(?:deprecated )?(?:since|as of|in) (?:version )?v?\d")
#: What reads on from the word "Deprecated", whether or not the message has that word itself.
_READS_ON = re.compile(r"(?:(?i:deprecated) (?=[a-z(])|(?=(?:because|since|as of|in favou?r of) ))(?P<rest>.+)")
#: The name and the version of a `versionadded`, `versionchanged` or `deprecated` directive that the reader sees anyway.
StatedVersion = tuple[str, str]
#: A notice in two parts, such as "Deprecated since 2.0: " and "Use `port`.".
Deprecation = tuple[str, str]


class Row(NamedTuple):
    """One fact of an option, such as "Allowed: From 1 to 64"."""

    #: It ends in a colon, unless the value reads on from it.
    label: str
    value: Phrase = []
    #: A short list under the value, or in its place.
    items: list[Phrase] = []
    #: Its key in `_rows_by_kind`, which `rows_of` fills in.
    kind: str = ""

    def as_phrase(self) -> Phrase:
        """Return the whole row on one line."""
        text = join([self.value, *self.items], "; ")
        return [f"{self.label} ", *text] if text else [self.label]


class EntryContent(NamedTuple):
    """The parts of an entry beside its name and description. One that is empty is not shown."""

    type: str
    #: What follows the `=`, on one line if it fits there.
    value: str
    deprecation: Deprecation | None
    rows: list[Row]

    @property
    def has_long_value(self) -> bool:
        """Tell whether the value needs lines of its own."""
        return len(self.value) > LONGEST_IN_LINE or "\n" in self.value


def entry_content(
    entry: Entry,
    _: Translate = str,
    *,
    shows_value: bool = True,
    stated: Sequence[StatedVersion] | None = None,
) -> EntryContent:
    """Return the content of an option's entry.

    Its history does not repeat the `stated` versions, which by default are those that the description states.
    """
    option = entry.option
    unstated = _without_stated(entry, stated)
    if shows_value:
        rows = rows_of(unstated, _)
    else:
        rows = [row for row in rows_of(_without_values(unstated), _) if row.kind != "default"]
    value = (shown_value(entry) or "") if shows_value else ""
    joined = value if entry.syntax else one_line(value)
    return EntryContent(
        type=shown_type(entry),
        value=joined if len(joined) <= LONGEST_IN_LINE else value,
        deprecation=None if option.deprecated is None else deprecation(entry, option.deprecated, _),
        rows=rows,
    )


def shown_type(entry: Entry) -> str:
    """Return the type. Beside another syntax, it names none of Python's values."""
    return plain_type(parse_type(entry.option.type)) if entry.syntax else entry.option.type or ""


def _without_values(entry: Entry) -> Entry:
    """Return the entry without what its variables give, and without its earlier defaults."""
    names_only = tuple(EnvVar(name=variable.name) for variable in entry.option.env)
    history = tuple(replace(event, before=None) if event.kind == "changed" else event for event in entry.history)
    return replace(entry, option=replace(entry.option, env=names_only), history=history)


def rows_of(entry: Entry, _: Translate = str) -> list[Row]:
    """Return the rows of all the facts that the option has, in order. Only "Required" stands without a value."""
    rows = [row._replace(kind=kind) for kind, rows in _rows_by_kind(entry, _).items() for row in rows]
    return [row for row in rows if row.value or row.items or (row.kind == "default" and entry.option.required)]


def _rows_by_kind(entry: Entry, _: Translate) -> dict[str, list[Row]]:
    """Return every kind of row, in the order in which they stand. A row is empty if the option lacks its fact."""
    option = entry.option
    examples = [spelled(entry, example, _) for example in option.examples]
    flags = () if option.flags == (entry.shown_name,) else option.flags
    has_notice = option.deprecated is not None  # which then stands for the event
    events = [_sentence(entry, event, _) for event in _events(entry) if not (has_notice and event.kind == "deprecated")]
    return {
        "default": [_default(entry, _)],
        "choices": [_choices(entry, _)] if option.choices else [],
        "limits": [Row(_("Allowed:"), limits(option, _))] if option.constraints else [],
        "examples": [Row(_("Example:") if len(examples) == 1 else _("Examples:"), join(examples))],
        "flags": [Row(_("Flag:") if len(flags) == 1 else _("Flags:"), join_code(flags))],
        "variable": [_variable(entry, variable, _) for variable in option.env],
        "alias": [Row(_("Alias of"), [OptionName(option.alias_of)])] if option.alias_of else [],
        "names": [Row(_("Also called"), join(map(OptionName, option.aliases)))],
        "readers": [_readers(option, _)],
        "places": [Row(_("Read at"), _places(option.read_at, _))],
        "history": [Row(_("History:"), events[0]) if len(events) == 1 else Row(_("History:"), items=events)],
        "tags": [Row(_("Tags:"), join_code(option.tags))],
    }


def with_aliases(rows: list[Row], entry: Entry, aliases: Iterable[str], _: Translate) -> list[Row]:
    """Return an entry's rows, with more aliases beside those that its source gives."""
    if names := tuple(sorted({*entry.option.aliases, *aliases})):
        anew = _rows_by_kind(replace(entry, option=replace(entry.option, aliases=names)), _)
        rows = [*(row for row in rows if row.kind != "names"), anew["names"][0]._replace(kind="names")]
        rows.sort(key=lambda row: list(anew).index(row.kind))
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


def _default(entry: Entry, _: Translate) -> Row:
    if entry.option.required:
        return Row(_("Required"))
    if entry.option.hidden:
        return Row(_("Value"), [_("partly hidden") if entry.option.is_partly_hidden else _("hidden")])
    return Row(_("Default:"), _default_phrase(entry, _))


def _default_phrase(entry: Entry, _: Translate) -> Phrase:
    """Return what is known of the default, unless the shown value says it already."""
    option, shown = entry.option, shown_value(entry)
    if option.default_text:
        return [option.default_text]
    if option.default is not None:
        is_said = shown if entry.syntax else same_value(shown or "", option.default)
        return [] if is_said else spelled(entry, option.default, _)
    if entry.from_hidden:
        return [_("computed from a hidden value")]
    if entry.branches:
        return join([_branch(entry, branch, _) for branch in entry.branches])
    if entry.only_declared:
        return [_("as declared, unless other code changes it")]
    if entry.computed and not entry.signature:
        return [_("computed at run time")]
    if entry.syntax and option.expression and not shown:
        return fill(_("Python's {value}"), value=InlineCode(one_line(option.expression)))
    return []


def _branch(entry: Entry, branch: Branch, _: Translate) -> Phrase:
    value = spelled(entry, branch.value, _) if branch.value else _("computed at run time")
    if branch.condition:
        return fill(_("{value} if {condition}"), value=value, condition=InlineCode(branch.condition))
    return fill(_("otherwise {value}"), value=value)


def _choices(entry: Entry, _: Translate) -> Row:
    option = entry.option
    values = [_choice(entry, choice, _) for choice in option.choices]
    if any(option.choice_descriptions):
        items = [
            fill(_("{value}: {meaning}"), value=value, meaning=with_code(meaning)) if meaning else value
            for value, meaning in zip(values, chain(option.choice_descriptions, repeat("")), strict=False)
        ]
        return Row(choices_label(option, _), items=items)
    is_in_signature = lists_values(option.type) and not entry.syntax
    return Row(choices_label(option, _), [] if is_in_signature else join(values))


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


def limits(option: Option, _: Translate) -> Phrase:
    """Return the option's bounds, length and pattern: "From 1 to 64"."""
    constraints = option.constraints
    clauses = [_bounds(constraints, _), _length(option, _)]
    if "multiple_of" in constraints:
        clauses.append(fill(_("a multiple of {number}"), number=str(constraints["multiple_of"])))
    if "pattern" in constraints:
        clauses.append(fill(_("matches {pattern}"), pattern=InlineCode(str(constraints["pattern"]))))
    phrase = join(clauses, "; ")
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
    if bounds.keys() != {"minimum", "maximum"}:
        return join([fill(templates[key], number=number) for key, number in bounds.items()], _(" and "))
    if bounds["minimum"] == bounds["maximum"]:
        return fill(_("exactly {number}"), number=bounds["minimum"])
    return fill(_("from {least} to {most}"), least=bounds["minimum"], most=bounds["maximum"])


def _length(option: Option, _: Translate) -> Phrase:
    least = option.constraints.get("min_length") or None
    most = option.constraints.get("max_length")
    if most is None and least in (None, 1):
        return [_("not empty")] if least else []
    bounds = {key: bound for key, bound in (("minimum", least), ("maximum", most)) if bound is not None}
    return fill(_length_template(option, is_one=most == 1, _=_), amount=_bounds(bounds, _))


def _length_template(option: Option, is_one: bool, _: Translate) -> str:
    """Name what is counted, where the default or the type tells."""
    default = value_of(option.default)
    names = type_names(option.type)
    if isinstance(default, list | tuple | set | dict) or (names and names <= {*_COLLECTIONS, "dict"}):
        return _("{amount} item") if is_one else _("{amount} items")
    if names in ({"str"}, {"SecretStr"}) or isinstance(default, str):
        return _("{amount} character") if is_one else _("{amount} characters")
    return _("length: {amount}")


def _variable(entry: Entry, variable: EnvVar, _: Translate) -> Row:
    effect = env_effects.effect_on(entry, variable, _)
    if entry.is_variable:
        return Row(_("Set to:"), effect)
    name = phrases.VariableName(variable.name)
    label = _("Depends on") if variable.name in entry.depends_on else _("Set by")
    is_explained = effect and not entry.option.alias_of
    return Row(label, fill(_("{name}: {effect}"), name=name, effect=effect) if is_explained else [name])


def _readers(option: Option, _: Translate) -> Row:
    components = join(option.read_by)
    if components and option.scope_reason == "usage":
        return Row(_("Scope:"), fill(_("Cross-cutting because it is read by {components}"), components=components))
    return Row(_("Read by"), components)


def _places(places: tuple[str, ...], _: Translate) -> Phrase:
    named = join(map(phrases.SourcePlace, places[:_MOST_PLACES]))
    if len(places) <= _MOST_PLACES:
        return named
    return fill(_("{places} and {count} more"), places=named, count=str(len(places) - _MOST_PLACES))


def _without_stated(entry: Entry, stated: Sequence[StatedVersion] | None) -> Entry:
    """Return the entry without the events that its text states anyway: by default, those in its description."""
    if stated is None:
        stated = _DIRECTIVE.findall(entry.option.description)
    if not stated:
        return entry
    events = [event for event in _events(entry) if not any(_is_told_by(event, *version) for version in stated)]
    return replace(entry, option=replace(entry.option, added=None), history=tuple(events))


def deprecation(entry: Entry, message: str, _: Translate) -> Deprecation:
    """Return the opening of a deprecation notice, and the rest. Together they are whole sentences."""
    opening = _("Deprecated")
    versions = [event.version for event in entry.history if event.kind == "deprecated"]
    if versions and not _NAMES_VERSION.match(message):
        opening = _("Deprecated since {version}").format(version=versions[-1])
    message = notices.whole_sentence(" ".join(message.split()))
    if not message:
        return f"{opening}.", ""
    if reads_on := _READS_ON.match(message):
        return f"{opening} ", reads_on["rest"]
    return f"{opening}: ", message


def deprecation_once(entry: Entry, _: Translate) -> tuple[bool, Deprecation]:
    """Return whether a deprecated option's description says more than that, and a notice that does not repeat it."""
    message = entry.option.deprecated or ""
    text = " ".join(entry.prose.text.split())
    said = notices.deprecation(entry.prose.text, entry.option.name)
    is_repeated = message in text or (said is not None and notices.whole_sentence(said) == message)
    says_nothing_else = re.fullmatch(rf"(?i)\W*(?:deprecated\W*|(?=deprecated)){re.escape(said or message)}", text)
    if is_repeated and says_nothing_else:
        return False, deprecation(entry, message, _)
    return True, deprecation(entry, "" if is_repeated else message, _)


def _events(entry: Entry) -> list[Event]:
    """Return the option's history, oldest first. A version of addition in the source replaces the recorded one."""
    if not entry.option.added:
        return list(entry.history)
    later = [event for event in entry.history if event.kind not in ("added", "added_after")]
    return [Event("added", entry.option.added), *later]


def _is_told_by(event: Event, directive: str, version: str) -> bool:
    is_same_kind = directive.endswith(event.kind.removesuffix("_after"))
    return is_same_kind and (event.kind != "changed" or _plain(version) == _plain(event.version))


def _plain(version: str) -> str:
    """Return one spelling for `v5`, `5.0` and `5.0.0`."""
    return re.sub(r"^v|(?:\.0)+$", "", version)


def _sentence(entry: Entry, event: Event, _: Translate) -> Phrase:
    templates = {
        "added": _("Added in {version}"),
        "added_after": _("Added after {version}"),
        "changed": _("Changed in {version}: the default was different"),
        "deprecated": _("Deprecated since {version}"),
        "renamed": _("Renamed in {version}"),
    }
    before = one_line(event.before or "")
    if before:
        templates["changed"] = _("Changed in {version}: the default was {before}")
        templates["renamed"] = _("Renamed in {version}: it was called {before}")
    shown = spelled(entry, before, _) if event.kind == "changed" else InlineCode(before)
    return fill(templates[event.kind], version=event.version, before=shown)
