"""Apply the hints that hold for a target of any kind: `exclude`, and how users write its options."""

from __future__ import annotations

import re
from dataclasses import replace

from ..model.entry import Entry, EnvVar, TargetInfo
from ..model.hints import Hints, fitting
from ..model.problems import Code, Problem, did_you_mean


def with_hints(reading: TargetInfo, hints: Hints) -> TargetInfo:
    """Return the target as its hints describe it, with a warning for each name in them that fits nothing."""
    if hints == Hints():
        return reading
    entries = [_hinted(entry, hints) for entry in reading.entries if not fitting(entry.option.name, hints.exclude)]
    return replace(reading, entries=tuple(entries), problems=(*reading.problems, *_unused(reading, hints)))


def _hinted(entry: Entry, hints: Hints) -> Entry:
    option = entry.option
    if hints.key_prefix or hints.separator != ".":
        key = hints.key_prefix + entry.shown_name.replace(".", hints.separator)
        option = replace(option, key=key if key != option.name else None)
        entry = replace(entry, setter=None)  # it would set the name in the source, which users do not write
    if hints.env_prefix is not None and "[]" not in option.name:
        variable = hints.env_prefix + re.sub(r"[.-]", "_", option.name.lstrip("-")).upper()
        if all(known.name != variable for known in option.env):
            option = replace(option, env=(*option.env, EnvVar(name=variable)))
    return replace(entry, option=option)


def _unused(reading: TargetInfo, hints: Hints) -> list[Problem]:
    names = {verdict.name for verdict in reading.verdicts} | {entry.option.name for entry in reading.entries}
    problems = []
    for hint, patterns in (("include", hints.include), ("exclude", hints.exclude), ("expand", hints.expand)):
        used = {pattern for name in names for pattern in fitting(name, patterns)}
        for pattern in (pattern for pattern in patterns if pattern not in used and "*" not in pattern):
            message = f"the hint {hint} has {pattern!r}, which {reading.target} lacks{did_you_mean(pattern, names)}"
            problems.append(Problem(Code.SETTING, message, reading.path, subject=reading.target))
    return problems
