"""The lines of Python and shell that a reader copies to set an option. Both set the same value."""

import shlex

from ..model.entry import Entry, EnvVar
from ..source.literals import same_value, value_of
from ..source.type_text import type_names

#: Left as it is, this is a syntax error both in Python and in a shell.
PLACEHOLDER = "<value>"
_PLAIN_TYPES = {"str", "int", "float", "Literal"}
_BUILT_IN_TYPES = {"str", "int", "float", "bool", "bytes", "list", "dict"}
#: A line that sets one of these shows a reader nothing.
_EMPTY = ("None", "''")
_OPPOSITES = {"True": "False", "False": "True"}
_USUAL_TEXTS = {"True": ("1", "true"), "False": ("0", "false")}


def python_line(entry: Entry, shows_value: bool = True) -> str | None:
    """Return the statement that sets the option, if code can set it."""
    if entry.setter is None or entry.syntax or (entry.repeats and not shows_value):
        return None
    before, after = entry.setter
    value = (copied_value(entry) or _member(entry)) if shows_value else None
    return f"{before}{value or PLACEHOLDER}{after}"


def _member(entry: Entry) -> str | None:
    """Return the member of a plain enum that is the default, where no shell line would set another value."""
    if entry.kind != "attribute" or _with_placeholder(entry) or entry.conditional:
        return None
    return next((name for name in entry.members.values() if name == f"{entry.module}.{entry.option.expression}"), None)


def shell_line(entry: Entry, shows_value: bool = True) -> str | None:
    """Return the flag or the variable that sets the option, if it has one."""
    if entry.companions is None or (entry.companions and not shows_value):
        return None
    line = _known_shell_line(entry) if shows_value else None
    line = line or _with_placeholder(entry)
    if line is None:
        return None
    for companion in entry.companions:
        text = PLACEHOLDER if companion.text is None else shlex.quote(companion.text)
        line += f" {shlex.quote(companion.variable)}={text}"
    return line


def _known_shell_line(entry: Entry) -> str | None:
    if value := copied_value(entry):
        return _shell_line_for(entry, value)
    if entry.option.default is None:  # an enum's member or a path has a text, though no literal
        for variable, text in entry.default_texts.items():
            return _assignment(variable, shlex.quote(text))
    return None


def copied_value(entry: Entry) -> str | None:
    """Return the literal that the lines set: a switch is flipped, and anything else gets its default or an example."""
    candidates = _candidates(entry)
    if _with_placeholder(entry) is None and not entry.flag_texts:
        return next(iter(candidates), None)
    return next((value for value in candidates if _shell_line_for(entry, value)), None)


def is_shell_name(name: str) -> bool:
    """Tell whether a shell can assign a variable of this name."""
    return name.isascii() and name.isidentifier()


def _candidates(entry: Entry) -> list[str]:
    option = entry.option
    if option.hidden:
        return []
    if option.default in (None, *_EMPTY):
        return _named_values(entry)
    values = [_OPPOSITES.get(option.default or ""), option.default, *option.examples, *entry.flag_texts]
    return [value for value in values if value]


def _named_values(entry: Entry) -> list[str]:
    """Return the values that the source names for an option, with True first."""
    option = entry.option
    named = [*option.examples, *entry.flag_texts]
    if type_names(option.type or "str") & _PLAIN_TYPES:  # an enum's choices are not its members
        named += map(repr, option.choices)
    for variable in option.env:
        named += variable.values.values()
    suitable = [value for value in named if value not in _EMPTY and _suits(value, option.type)]
    return sorted(suitable, key=lambda value: value != "True")


def _suits(value: str, type_text: str | None) -> bool:
    """Tell whether the literal can be of the type. A variable may give `True` for `1`, though the option is text."""
    names = type_names(type_text)
    kind = type(value_of(value)).__name__
    if not names or not names <= _BUILT_IN_TYPES:
        return True
    return kind in names or (kind == "int" and "float" in names)


def _shell_line_for(entry: Entry, value: str) -> str | None:
    """Return a line that is known to give the value."""
    for literal, argument in entry.flag_texts.items():
        if same_value(literal, value):
            return shlex.quote(argument)
    if entry.flag or entry.flag_texts:
        return None
    for variable in entry.option.env:
        text = text_for(entry, variable, value)
        if text is not None:
            return _assignment(variable.name, shlex.quote(text))
    return None


def text_for(entry: Entry, variable: EnvVar, value: str) -> str | None:
    """Return a text of the variable that is known to give the value with this literal."""
    usual = _USUAL_TEXTS.get(value, ())
    singled_out = [text for text, result in variable.values.items() if same_value(result, value)]
    if singled_out:
        return min(singled_out, key=lambda text: text not in usual)
    if value == entry.option.default and variable.name in entry.default_texts:
        return entry.default_texts[variable.name]
    if variable.otherwise and same_value(variable.otherwise, value):
        return next((text for text in (*usual, "1", "0") if text not in variable.values), None)
    return _as_its_own_text(variable, value)


def _as_its_own_text(variable: EnvVar, value: str) -> str | None:
    """Return the value if it is a text that the variable passes on as it is. A number may be scaled once read."""
    text = value_of(value)
    if not isinstance(text, str) or variable.other_text != "text":
        return None
    is_plain = text and text == text.strip() and text.lower() not in map(str.lower, variable.values)
    return text if is_plain else None


def _with_placeholder(entry: Entry) -> str | None:
    if entry.flag:
        return entry.flag + PLACEHOLDER
    names = [variable.name for variable in entry.option.env if variable.name not in entry.depends_on]
    if names and not entry.flag_texts:
        return _assignment(names[0], PLACEHOLDER)
    return None


def _assignment(name: str, quoted: str) -> str:
    if is_shell_name(name):
        return f"export {name}={quoted}"
    return f"env {shlex.quote(name)}={quoted}"
