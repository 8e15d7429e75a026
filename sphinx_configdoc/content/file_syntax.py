"""Keys and values as they are typed in a TOML, YAML, INI or JSON file."""

import json
import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..model.entry import Entry
from ..source.literals import NO_LITERAL, value_of
from .copied_lines import PLACEHOLDER, copied_value
from .phrases import InlineCode, Phrase, Translate, fill, join_code

Keys = tuple[Any, ...]
#: YAML would take the usual placeholder for a text. No value may begin with "@".
_PLACEHOLDERS = {"yaml": "@value"}


def default_value(entry: Entry) -> Any:
    """Return the default as a config file would hold it, or `NO_LITERAL`."""
    return entry.data[0] if entry.data else value_of(entry.option.default)


def shown_data(entry: Entry) -> Any:
    """Return the default, or as much of a hidden one as may be shown."""
    return value_of(entry.option.expression) if entry.option.is_partly_hidden else default_value(entry)


def typed(value: Any, syntax: str | None) -> str | None:
    """Return the text of a value, or None if the syntax lacks it."""
    try:
        text = {"toml": _toml, "yaml": _yaml, "ini": _ini, "json": _json}[syntax or ""](_plain(value))
    except (TypeError, ValueError):
        return None
    # These would end a comment, or could not be saved.
    return re.sub("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", text)


def spelled(entry: Entry, literal: str, _: Translate = str) -> Phrase:
    """Return a Python literal as users of the option type it, or in words if they cannot."""
    value = value_of(literal) if entry.syntax else NO_LITERAL
    if value is NO_LITERAL:
        return [InlineCode(literal)]
    if text := typed(value, entry.syntax):
        return [InlineCode(text)]
    if value in (None, "", [], (), {}):
        return [_("not set") if value is None else _("empty")]
    if isinstance(value, list | tuple) and all(texts := [typed(item, entry.syntax) or "" for item in value]):
        return fill(_("a list of {values}"), values=join_code(texts))
    return fill(_("Python's {value}"), value=InlineCode(literal))


def snippet(entry: Entry, value: Any = NO_LITERAL) -> str:
    """Return the lines that give the option a value or a placeholder, with the header of its table."""
    keys, syntax = entry.section + entry.keys, entry.syntax or ""
    is_open = typed(value, syntax) is None
    value = PLACEHOLDER if is_open else value
    while keys and (... in keys or syntax == "json"):
        keys, value = keys[:-1], [value] if keys[-1] is ... else {keys[-1]: value}
    text = json_text(value) if syntax == "json" else typed(value, syntax)
    if text is None:
        return ""
    text = with_placeholders(text, syntax) if is_open else text
    return "\n".join([*header(keys[:-1], (), syntax), setting(keys, text, syntax)]) if keys else text


def copied_snippet(entry: Entry, shows_value: bool = True) -> str | None:
    """Return the snippet behind the copy button, with the value that the shell line has too."""
    if not entry.syntax:
        return None
    literal = copied_value(entry)
    value = value_of(literal) if literal and not entry.data else default_value(entry)
    return snippet(entry, value if shows_value and value is not None else NO_LITERAL)


def untyped(entry: Entry, text: str) -> Any:
    """Return the value that a snippet gives the option, or that a bare value stands for; else `NO_LITERAL`."""
    import yaml

    loads: dict[Any, Callable[[str], Any]] = {"toml": tomllib.loads, "yaml": yaml.safe_load, "json": json.loads}
    if entry.syntax not in loads or re.search(r"(?<!\S)&\w", text):  # an anchor's aliases may multiply
        return NO_LITERAL
    for lines in (text, setting(entry.keys[-1:], text, entry.syntax or "")):
        with suppress(ValueError, RecursionError, yaml.YAMLError):
            value, is_set = loads[entry.syntax](lines), False
            for key in entry.section + entry.keys:
                is_set = isinstance(value, dict) and key in value
                value = value[key] if is_set else value
            if is_set:
                return value
    return NO_LITERAL


def with_placeholders(text: str, syntax: str) -> str:
    """Return the text of a value in which `PLACEHOLDER` is no longer quoted, so that it does not load."""
    return text.replace(typed(PLACEHOLDER, syntax) or "", _PLACEHOLDERS.get(syntax, PLACEHOLDER))


def header(table: Keys, previous: Keys | None, syntax: str) -> list[str]:
    """Return the lines that open a table after the `previous` one."""
    if syntax == "yaml":
        sizes = [size for size in range(1, len(table) + 1) if table[:size] != (previous or ())[:size]]
        return [setting(table[:size], "", syntax) for size in sizes]
    if syntax == "ini":
        return [f"[{'.'.join(map(str, table)) or 'DEFAULT'}]"]
    return [f"[{'.'.join(map(_toml_key, table))}]"] if table else []


def setting(keys: Keys, text: str, syntax: str) -> str:
    """Return the line that gives the last key a value's text."""
    if syntax == "yaml":
        return f"{'  ' * (len(keys) - 1)}{typed(keys[-1], syntax)}: {text}".rstrip(" ")
    key = _toml_key(keys[-1]) if syntax == "toml" else keys[-1]
    return f"{key} = {text}".replace("\n", "\n    ").rstrip(" ")


def json_text(value: Any) -> str:
    """Return a whole JSON file."""
    return json.dumps(_plain(value), indent=2, ensure_ascii=False)


def _plain(value: Any) -> Any:
    """Return the value with a list for each tuple and set."""
    if value is NO_LITERAL or isinstance(value, complex) or value is ...:
        raise TypeError
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set):
        return list(map(_plain, sorted(value, key=repr) if isinstance(value, set) else value))
    return value


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _toml(value: Any) -> str:
    import tomli_w  # it has no way to keep a list or a table on one line

    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml_key(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    return _json(value) if isinstance(value, str) else tomli_w.dumps({"key": value}).removeprefix("key = ").strip()


def _toml_key(key: Any) -> str:
    return str(key) if re.fullmatch(r"[A-Za-z0-9_-]+", str(key)) else typed(str(key), "toml") or ""


def _yaml(value: Any) -> str:
    import yaml

    class Dumper(yaml.SafeDumper):
        def choose_scalar_style(self) -> Any:
            style = super().choose_scalar_style()
            return '"' if style == "'" else style  # only these quotes keep any text on one line

    options: dict[str, Any] = {"default_flow_style": True, "width": float("inf"), "sort_keys": False}
    return str(yaml.dump([value], Dumper=Dumper, allow_unicode=True, **options))[1:-2]


def _ini(value: Any) -> str:
    if isinstance(value, int | float):
        return str(value).lower()
    # configparser strips each line, and drops one that looks like a comment.
    if not isinstance(value, str) or re.search(r"(?m)^[^\S\n]|[^\S\n]$|\n[#;]|\n\Z", value):
        raise TypeError
    if not value.replace("\n", "").replace("\t", "").isprintable():
        raise TypeError
    return value
