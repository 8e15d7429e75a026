"""The lines of Python and shell that a reader copies to set an option."""

from __future__ import annotations

import shlex

from ...model import Entry, EnvVar, Option
from ..literals import value_of
from .variables import holds_text


def python_line(entry: Entry) -> str | None:
    """The statement that sets the option to its default, if code can set it."""
    if entry.setter is None:
        return None
    before, after = entry.setter
    value = entry.option.default or "..."
    return f"{before}{value}{after}"


def shell_line(entry: Entry) -> str | None:
    """The flag or the variable that sets the option, if it has one."""
    option = entry.option
    if entry.flag:
        default = value_of(option.default)
        text = str(default) if isinstance(default, str | int | float) else ""
        return shlex.quote(entry.flag + text)
    if not option.env:
        return None
    variable = option.env[0]
    text = _flipping_text(option, variable) or entry.default_texts.get(variable.name, "")
    if is_shell_name(variable.name):
        return f"export {variable.name}={shlex.quote(text)}"
    assignment = shlex.quote(f"{variable.name}={text}")
    return f"env {assignment}"


def is_shell_name(name: str) -> bool:
    """Whether a shell can assign a variable of this name."""
    return name.isascii() and name.isidentifier()


def _flipping_text(option: Option, variable: EnvVar) -> str | None:
    """A text that is known to give another value than the default."""
    if holds_text(option) and variable.other_text == "text":
        return None
    for text, value in variable.values.items():
        if value != option.default:
            return text
    if variable.otherwise in (None, option.default):
        return None
    usual = ("0", "1") if variable.otherwise == "False" else ("1", "0")
    return next((text for text in usual if text not in variable.values), None)
