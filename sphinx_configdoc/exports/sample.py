"""A config file with every option at its default, commented out."""

from collections.abc import Iterator
from typing import Any

from ..content import file_syntax
from ..content.copied_lines import PLACEHOLDER
from ..content.entry import entry_content
from ..content.file_syntax import Keys, default_value, typed, with_placeholders
from ..content.phrases import as_text
from ..model.entry import Entry, TargetInfo
from ..model.hints import to_paste
from ..model.problems import Code, refuse
from ..source.literals import NO_LITERAL
from .dotenv import comment
from .update_file import Kind, is_signed, signed

#: JSON has no comment to hold a signature, so only the very same text is known to be ours.
SAMPLE = Kind("this target's sample", lambda old, new: old.split() == new.split() or is_signed(old, new))
_OPENING = (
    "Options of {target}, at their defaults. To set one, uncomment it and the lines that open its table. "
    "A placeholder does not load: put in your own value, or leave that line commented out."
)


def to_sample(reading: TargetInfo, private: bool) -> str:
    """Return the sample in the target's syntax. Taking off each "# " gives a file with the defaults."""
    entries = {entry.section + entry.keys: entry for entry in reading.listed(private)}
    syntax = next((entry.syntax for entry in entries.values()), "toml")
    if syntax is None:
        advice = to_paste(reading.target, "syntax", "toml")
        raise refuse(Code.SETTING, f"a sample needs to know the kind of file; {advice}")
    # An option inside another, such as a field of a list's items, is already set by that one's default.
    inner = {keys for keys in entries if ... in keys or any(keys[:size] in entries for size in range(len(keys)))}
    values = {keys: value for keys, entry in entries.items() if keys not in inner for value in _value(entry)}
    if syntax == "json":
        return with_placeholders(file_syntax.json_text(_nested(values)), syntax) + "\n"
    lines, previous = [], None
    for keys in _by_table(list(entries), inner):
        if keys in values and keys[:-1] != previous:
            lines += ["", *(f"# {line}" for line in file_syntax.header(keys[:-1], previous, syntax))]
            previous = keys[:-1]
        lines += ["", *_explanation(entries[keys], is_set=keys in values)]
        lines += _setting(keys, values[keys], syntax) if keys in values else []
    heading = "\n".join(comment(_OPENING.format(target=reading.target))) + "\n"
    return signed(heading, "\n".join(lines).replace("\n\n\n", "\n\n") + "\n", f"sample of {reading.target}")


def _value(entry: Entry) -> Iterator[Any]:
    """Yield the default or a placeholder. An option that is unset, or whose default the syntax lacks, has neither."""
    option, value = entry.option, default_value(entry)
    if typed(value, entry.syntax) is not None:
        yield value
    elif value is NO_LITERAL and any((option.required, option.hidden, option.expression, entry.computed)):
        yield PLACEHOLDER


def _nested(values: dict[Keys, Any]) -> dict[Any, Any]:
    root: dict[Any, Any] = {}
    for keys, value in values.items():
        table = root
        for key in keys[:-1]:
            table = table.setdefault(key, {})
        table[keys[-1]] = value
    return root


def _by_table(options: list[Keys], inner: set[Keys]) -> list[Keys]:
    """Return the keys with those of each table together, and before those of the tables in it."""
    first: dict[Keys, int] = {}
    ranks: dict[Keys, list[int]] = {}
    rank: list[int] = []
    for keys in options:
        if keys not in inner:
            rank = [first.setdefault(keys[:size], len(first)) for size in range(len(keys))]
        ranks[keys] = rank
    return sorted(options, key=ranks.__getitem__)


def _explanation(entry: Entry, is_set: bool) -> list[str]:
    content = entry_content(entry)
    texts = [] if is_set else [f"{entry.shown_name}:"]
    texts += entry.option.description.split("\n\n")
    texts += ["".join(content.deprecation or ()), f"Default: {content.value}" if content.value and not is_set else ""]
    texts += [as_text(row.as_phrase()) for row in content.rows if row.kind not in ("readers", "tags")]
    return comment(*texts)


def _setting(keys: Keys, value: Any, syntax: str) -> list[str]:
    text = typed(value, syntax) or ""
    line = file_syntax.setting(keys, with_placeholders(text, syntax) if value is PLACEHOLDER else text, syntax)
    if value is PLACEHOLDER and syntax == "ini":  # any value would load
        line = f"{keys[-1]} <equals sign and value>"
    return [f"# {part}" for part in line.split("\n")]
