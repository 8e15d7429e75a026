"""Keep hidden values out of everything that is published."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..model import Entry, Reading
from ..source.files import parse_expression
from ..source.syntax import string_of

#: A shorter text occurs in other values by chance.
_TELLING_LENGTH = 4


def assignments(hidden: Sequence[Entry]) -> set[tuple[str, str]]:
    """The file and the assigned name of each hidden option that has an assignment."""
    return {(entry.path, entry.option.name.rpartition(".")[2]) for entry in hidden if entry.kind != "named"}


def hide(entry: Entry) -> Entry:
    """The entry without anything that tells its value."""
    env = tuple(replace(variable, values={}, otherwise=None) for variable in entry.option.env)
    option = replace(entry.option, hidden=True, expression=None, default=None, env=env)
    return replace(entry, option=option, branches=(), computed=False, default_texts={})


def withheld(reading: Reading, hidden: Sequence[Entry]) -> Reading:
    """The reading without the hidden values, or any value that holds a part of one.

    `hidden` comes from a run that concealed nothing, so it has the true types and values.
    """
    unconcealed = {entry.option.name: entry for entry in hidden}
    secrets: set[str] = set()
    for entry in hidden:
        secrets |= _strings_in(_defaults(entry))
    entries = []
    for entry in reading.entries:
        if entry.option.name in unconcealed:
            entry = hide(unconcealed[entry.option.name])
        elif _reveals(entry, secrets):
            entry = hide(entry)
        entries.append(entry)
    return replace(reading, entries=tuple(entries))


def _defaults(entry: Entry) -> list[str | None]:
    return [entry.option.default, *(branch.value for branch in entry.branches)]


def _reveals(entry: Entry, secrets: set[str]) -> bool:
    published = [*_defaults(entry), entry.option.expression]
    for variable in entry.option.env:
        published += [*variable.values.values(), variable.otherwise]
    return any(secret in text for text in _strings_in(published) for secret in secrets)


def _strings_in(expressions: list[str | None]) -> set[str]:
    """The strings in the expressions that are long enough to tell something."""
    found: set[str] = set()
    for expression in expressions:
        if expression and (tree := parse_expression(expression)):
            found.update(text for text in _value_strings(tree) if len(text) >= _TELLING_LENGTH)
    return found


def _value_strings(tree: ast.expr) -> Iterator[str]:
    """The strings in a tree, but for the keys of dicts."""
    keys: set[ast.expr | None] = set()
    for node in ast.walk(tree):  # a dict comes before its keys
        if isinstance(node, ast.Dict):
            keys.update(node.keys)
        elif node not in keys and (text := string_of(node)):
            yield text
