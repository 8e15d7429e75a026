"""What a user says of a target in `configdoc_targets`, where no rule fits it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from fnmatch import fnmatchcase
from typing import Any

from .file_kinds import SYNTAXES
from .problems import did_you_mean


@dataclass(frozen=True, kw_only=True)
class Hints:
    """The hints of one target. docs/hints.md describes each."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    expand: Sequence[str] = ()
    undeclared: Sequence[str] = ()
    key_prefix: str = ""
    separator: str = "."
    env_prefix: str | None = None
    syntax: str | None = None
    section: str = ""


_DEFAULTS = {item.name: item.default for item in fields(Hints)}


def fits(name: str, pattern: str) -> bool:
    """Return whether the name fits a name or a glob of the user's."""
    return name == pattern or fnmatchcase(name, pattern)


def fitting(name: str, patterns: Sequence[str]) -> list[str]:
    """Return the patterns that fit an option, or a group that it is in: `db` fits `db.port`."""
    names = [name, *(name[: dot.start()] for dot in re.finditer(r"[.\[]", name))] if patterns else []
    return [pattern for pattern in patterns if any(fits(part, pattern) for part in names)]


def objection_to(table: Any) -> str | None:
    """Return what is wrong with the value of `configdoc_targets`, if anything."""
    if not isinstance(table, Mapping) or not all(isinstance(row, Mapping) for row in table.values()):
        return 'must be a dict from targets to their hints, such as {"shop.config": {"exclude": ["VERSION"]}}'
    for target, row in table.items():
        for hint, value in row.items():
            if hint not in _DEFAULTS:
                advice = did_you_mean(str(hint), _DEFAULTS) or f"; the hints are {', '.join(_DEFAULTS)}"
                return f"gives {target} the unknown hint {hint!r}{advice}"
            is_list = isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)
            if _DEFAULTS[hint] == () and not is_list:
                return f"must give {hint} of {target} as a list of names or globs"
            if _DEFAULTS[hint] != () and not isinstance(value, str):
                return f"must give {hint} of {target} as a text"
            if hint == "syntax" and value not in SYNTAXES:
                return f"must give syntax of {target} as one of {', '.join(SYNTAXES)}"
    return None


def to_paste(target: str, hint: str, value: object) -> str:
    """Return the end of a message that shows a hint as it is written in conf.py."""
    row = {target: {hint: value}}
    return f"add configdoc_targets = {row!r}".replace("'", '"')
