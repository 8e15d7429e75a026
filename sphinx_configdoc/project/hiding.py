"""Keep hidden values out of everything that is published."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import replace

from ..model import Entry, Reading
from ..source.files import parse_expression

#: A shorter text occurs in other values by chance.
_TELLING_LENGTH = 4


def assignments(hidden: Sequence[Entry]) -> set[tuple[str, str]]:
    return {(entry.path, entry.option.name.rpartition(".")[2]) for entry in hidden if entry.kind != "named"}


def hide(entry: Entry) -> Entry:
    env = tuple(replace(variable, values={}, otherwise=None) for variable in entry.option.env)
    option = replace(entry.option, hidden=True, expression=None, default=None, env=env)
    return replace(entry, option=option, branches=(), computed=False, default_texts={})


def withheld(reading: Reading, hidden: Sequence[Entry]) -> Reading:
    """`hidden` comes from a run that concealed nothing, so it has the true types and values."""
    plain = {entry.option.name: entry for entry in hidden}
    secrets = {text for entry in hidden for text in _texts(entry)}
    entries = []
    for entry in reading.entries:
        if entry.option.name in plain:
            entry = hide(plain[entry.option.name])
        elif any(secret in text for text in _texts(entry, everywhere=True) for secret in secrets):
            entry = hide(entry)
        entries.append(entry)
    return replace(reading, entries=tuple(entries))


def _texts(entry: Entry, everywhere: bool = False) -> set[str]:
    """The strings in an option's value."""
    option = entry.option
    literals = [option.default, *(branch.value for branch in entry.branches)]
    if everywhere:
        literals += [option.expression, *(text for env in option.env for text in (*env.values.values(), env.otherwise))]
    trees = [tree for text in literals if text and (tree := parse_expression(text))]
    keys = {id(key) for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Dict) for key in node.keys}
    constants = (
        node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant) and id(node) not in keys
    )
    return {node.value for node in constants if isinstance(node.value, str) and len(node.value) >= _TELLING_LENGTH}
