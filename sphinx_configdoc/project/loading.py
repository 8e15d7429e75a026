"""Read one target by itself, with the loader that fits it, and apply the hints that hold for a target of any kind."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from ..libraries import LIBRARIES
from ..loaders.files import load_data_file
from ..loaders.python import load_python
from ..loaders.records import Loaded, Loader, Request
from ..model.entry import Entry, EnvVar, TargetInfo, name_of
from ..model.file_kinds import PYTHON, file_kind
from ..model.hints import Hints, fitting
from ..model.problems import Code, Problem, did_you_mean
from ..secrets.redact import redacted
from ..secrets.stored import without_derived


def read_target(request: Request) -> TargetInfo:
    """Return the target's entries as its hints describe them, without hidden values."""
    loaded, secrets = next(filter(None, (load(request) for load in LOADERS)))
    hints = request.settings.hints_of(loaded.target, request.text, loaded.located)
    reading = redacted(_with_hints(loaded, hints), request.settings, secrets)
    if file_kind(loaded.path) == PYTHON:
        return reading
    return replace(reading, entries=tuple(without_derived(reading.entries)))


def _load_lookups(request: Request) -> Loaded | None:
    if ":@" not in request.text:
        return None
    from ..lookups import load_lookups  # other targets start faster without it

    return load_lookups(request, read_target)


def _load_dump(request: Request) -> Loaded | None:
    if file_kind(request.text) != "json":
        return None
    from ..loaders.dump_file import load_dump

    return load_dump(request)


#: The first that takes a target reads it.
LOADERS: tuple[Loader, ...] = (_load_lookups, _load_dump, load_data_file, partial(load_python, libraries=LIBRARIES))


def _with_hints(reading: TargetInfo, hints: Hints) -> TargetInfo:
    """Return the target as its hints describe it, with a warning for each name in them that fits nothing."""
    kept = [entry for entry in reading.entries if not fitting(entry.option.name, hints.exclude)]
    entries = [_in_file(_hinted(entry, hints), hints) for entry in kept]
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
    return entry if option is entry.option else replace(entry, option=option)


def _in_file(entry: Entry, hints: Hints) -> Entry:
    """Return the entry with its place in a config file."""
    path = name_of(entry.keys)
    is_alias = entry.option.key and path.endswith(f".{entry.option.key}")  # it lacks the name of its class
    keys = entry.keys if path == entry.shown_name or is_alias or entry.syntax else ()
    keys = _keys(entry) if not keys or hints.key_prefix or hints.separator != "." else keys
    section = tuple(filter(None, hints.section.split(".")))
    if entry.syntax and keys[:-1][: len(section)] == section:  # a data file that has the section itself
        keys = keys[len(section) :]
    return replace(entry, keys=keys, section=section, syntax=hints.syntax or entry.syntax)


def _keys(entry: Entry) -> tuple[Any, ...]:
    """Return the parts of the name. A dot in a dict's key parts nothing, and a subcommand is a table."""
    name = entry.option.name if entry.option.name.endswith(f".{entry.shown_name}") else entry.shown_name
    dotted = re.search(r"""\[["']([^"']+\.[^"']+)["']\] = $""", entry.setter[0] if entry.setter else "")
    parts = name.replace("[]", ".[]").split(".", name.count(".") - dotted[1].count(".") if dotted else -1)
    return tuple(... if part == "[]" else part.lstrip("-") for part in parts)


def _unused(reading: TargetInfo, hints: Hints) -> list[Problem]:
    names = {verdict.name for verdict in reading.verdicts} | {entry.option.name for entry in reading.entries}
    problems = []
    for hint, patterns in (("include", hints.include), ("exclude", hints.exclude), ("expand", hints.expand)):
        used = {pattern for name in names for pattern in fitting(name, patterns)}
        for pattern in (pattern for pattern in patterns if pattern not in used and "*" not in pattern):
            message = f"the hint {hint} has {pattern!r}, which {reading.target} lacks{did_you_mean(pattern, names)}"
            problems.append(Problem(Code.SETTING, message, reading.path, subject=reading.target))
    return problems
