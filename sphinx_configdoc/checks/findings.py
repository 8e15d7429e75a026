"""The findings that a build and `check` share: what options lack, what needs no entry, and the tally of a check."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..model.entry import Entry
from ..model.problems import Code, ConfigDocError, Problem
from ..source.syntax import last_part

if TYPE_CHECKING:  # every build loads `Tally`, and an idle one must load no reader
    from ..project import Project

_STORES = ("env", "flask", "django")


@dataclass
class Tally:
    """The result of checking one page or many."""

    problems: list[Problem] = field(default_factory=list)
    #: The entries that no target declares, which are findings only on request.
    undeclared: list[Problem] = field(default_factory=list)
    #: Each stated default that was not compared, with the reason.
    not_compared: list[Problem] = field(default_factory=list)
    compared: int = 0
    #: The entries that are an option's: the object type or "", the file, and the option's full name.
    matched: set[tuple[str, str, str]] = field(default_factory=set)
    #: The full names of the options whose entry has a description.
    described: set[str] = field(default_factory=set)
    #: The role `configdoc-default` is used, for which `configdoc_hand_written` is of use without any entry.
    has_roles: bool = False

    def add(self, other: Tally) -> None:
        """Take in the result of other pages."""
        self.problems += other.problems
        self.undeclared += other.undeclared
        self.not_compared += other.not_compared
        self.compared += other.compared
        self.matched |= other.matched
        self.described |= other.described
        self.has_roles |= other.has_roles

    @property
    def documented(self) -> set[str]:
        """Return the full names of the options that have an entry."""
        return {name for _kind, _path, name in self.matched}


def finding(entry: Entry, code: Code, message: str) -> Problem:
    """Return a finding at the option's line. The message follows its name."""
    return Problem(code, f"{entry.option.name} {message}", entry.path, entry.option.line, entry.full_name)


def lacking(entry: Entry, wanted: Iterable[str]) -> Iterator[Problem]:
    """Yield the description, group or declared scope that an option lacks."""
    option = entry.option
    if Code.DESCRIPTION in wanted and not option.description:
        yield finding(entry, Code.DESCRIPTION, "has no description")
    if Code.GROUP in wanted and not option.group:
        yield finding(entry, Code.GROUP, "has no group")
    if Code.SCOPE in wanted and option.scope_reason in ("default", "usage"):
        yield finding(entry, Code.SCOPE, "has no declared scope")


def lacks_entry(entry: Entry) -> Problem:
    """Return the finding that no page documents an option."""
    return finding(entry, Code.ENTRY, "has no entry on any page")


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
