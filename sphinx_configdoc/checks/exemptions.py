"""Tell which options need no entry, and which entries need no declaration."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Sequence

from ..model.entry import Entry
from ..model.problems import ConfigDocError, Problem
from ..project import Project
from ..source.syntax import last_part

_STORES = ("env", "flask", "django")


def can_have_entry(entry: Entry, object_type: str) -> bool:
    """Tell whether an entry of the type could be about the option: a flag has no `confval`."""
    option = entry.option
    kind = object_type.removeprefix("std:")
    if kind == "envvar":
        return bool(option.env)
    if kind == "cmdoption":
        return bool(option.flags)
    return kind == "label" or not entry.shown_name.startswith("-")


def without_looked_up(
    project: Project, targets: Iterable[str], undeclared: Sequence[Problem], stores: Sequence[str] = _STORES
) -> list[Problem]:
    """Return those `declaration` findings whose names the targets' packages look up nowhere."""
    if not undeclared:  # the scan reads whole packages
        return []
    packages = {project.read_alone(target).module.partition(".")[0] for target in readable(project, targets)}
    lookups = [f"{package}:@{store}" for package in sorted(packages) for store in stores]
    names = {entry.option.name for target in readable(project, lookups) for entry in project.read_alone(target).entries}
    return [problem for problem in undeclared if last_part(problem.subject) not in names]


def readable(project: Project, targets: Iterable[str]) -> list[str]:
    """Return those of the targets that can be read. Whoever named the others reports them."""
    found = []
    for target in targets:
        with contextlib.suppress(ConfigDocError):
            found += [name for name in project.expand([target]) if project.read_alone(name)]
    return found
