"""What is wrong with a target's options, as far as no page is needed to tell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..model.entry import COMPONENT, Entry, Option, TargetInfo
from ..model.problems import Code, Problem
from ..project import Project
from ..source.literals import NO_LITERAL, same_value, value_of
from ..source.syntax import last_part

#: The codes that `configdoc check` can report.
CHECKED = (
    Code.DESCRIPTION,
    Code.GROUP,
    Code.SCOPE,
    Code.ALIAS,
    Code.DEFAULT,
    Code.UNREAD,
    Code.SHARED,
    Code.CONFLICT,
    Code.MARKER,
    Code.INCOMPLETE,
    Code.EMPTY,
    Code.SOURCE,
    Code.TARGET,
    Code.SETTING,
    Code.DUMP,
    Code.STALE,
    Code.DECLARATION,
    Code.ENTRY,
    Code.UNMATCHED,
)
#: Many good projects have no groups, declare no scopes or read undeclared options, so these count only on request.
ON_REQUEST = (Code.GROUP, Code.SCOPE, Code.DECLARATION, Code.ENTRY)

_VALUE = r"""-?\d[\d_]*(?:\.\d+)?(?:e-?\d+)?|(?i:true|false)|None|"[^"\n]*"|'[^'\n]*'"""
_STATED = re.compile(
    r"(?:^|(?<=[.(,;\n]))\s*"
    r"(?i:(?:the |it |this )?default(?:s to| is| value is| value:|:| ?=)|by default,? it(?: is|'s))\s*"
    rf"`{{0,2}}({_VALUE})`{{0,2}}(?=\s*(?:$|\)|\.(?:\s|$)))"
)


def _found(entry: Entry, code: Code, message: str) -> Problem:
    return Problem(code, f"{entry.option.name} {message}", entry.path, entry.option.line, entry.full_name)


def lacking(entry: Entry, wanted: Iterable[str]) -> Iterator[Problem]:
    """Yield the description, group or declared scope that an option lacks."""
    option = entry.option
    if Code.DESCRIPTION in wanted and not option.description:
        yield _found(entry, Code.DESCRIPTION, "has no description")
    if Code.GROUP in wanted and not option.group:
        yield _found(entry, Code.GROUP, "has no group")
    if Code.SCOPE in wanted and option.scope_reason in ("default", "usage"):
        yield _found(entry, Code.SCOPE, "has no declared scope")


def lacks_entry(entry: Entry) -> Problem:
    """Return the finding that no page documents an option."""
    return _found(entry, Code.ENTRY, "has no entry on any page")


def findings(project: Project, reading: TargetInfo, private: bool) -> Iterator[Problem]:
    """Yield all that is wrong with a target, those findings included that are only shown on request."""
    yield from reading.problems
    if project.usage.is_active:
        yield from _unread(project, reading, private)
    owner = project.usage.component_of(reading.module)
    for entry in reading.listed(private):
        yield from lacking(entry, (Code.DESCRIPTION, *ON_REQUEST))
        yield from _misdescribed(entry)
        if entry.conflicts:
            yield _found(entry, Code.CONFLICT, f"has different fallbacks at {', '.join(entry.conflicts)}")
        if owner:
            yield from _shared(entry, owner)


def _misdescribed(entry: Entry) -> Iterator[Problem]:
    """Yield a finding if the description plainly states another default than the code's."""
    option = entry.option
    if option.alias_of or not option.default:
        return
    stated = _stated_default(option.description)
    if stated and _contradicts(stated, option.default):
        yield _found(entry, Code.DEFAULT, f"is described with the default {stated}, but it is {option.default}")


def _stated_default(description: str) -> str | None:
    """Return the default that the description states, as Python text, if it states just one."""
    stated = set()
    for text in _STATED.findall(description):
        is_boolean = text.lower() in ("true", "false")
        stated.add(text.title() if is_boolean else text)
    return stated.pop() if len(stated) == 1 else None


def _contradicts(stated: str, default: str) -> bool:
    claimed, actual = value_of(stated), value_of(default)
    if claimed is NO_LITERAL or actual is NO_LITERAL:
        return False
    if actual is None or actual == "":  # the prose usually tells what these lead to
        return False
    if claimed is not None and _kind(claimed) is not _kind(actual):
        return False
    if not claimed and not actual:
        return False
    return not same_value(stated, default)


def _kind(value: object) -> type:
    """Return a value's type, with all numbers as one."""
    return float if type(value) is int else type(value)


def _shared(entry: Entry, owner: str) -> Iterator[Problem]:
    option = entry.option
    others = [component for component in option.read_by if component != owner]
    if others and option.scope == COMPONENT and not option.alias_of:
        yield _found(entry, Code.SHARED, f"belongs to {owner}, but is read by {', '.join(others)}")


def _unread(project: Project, reading: TargetInfo, private: bool) -> Iterator[Problem]:
    unread = [entry for entry in reading.listed(private) if _is_traceable(entry) and _lacks_reader(entry.option)]
    names = {last_part(entry.option.name) for entry in unread}
    names -= project.names_used_in(reading)
    names -= project.usage.might_read(names)
    for entry in unread:
        if last_part(entry.option.name) in names:
            yield _found(entry, Code.UNREAD, "is read by no component")


def _is_traceable(entry: Entry) -> bool:
    """Return whether the scan for readers can find the option's uses. It cannot follow objects."""
    return entry.kind == "attribute" and entry.setter is not None


def _lacks_reader(option: Option) -> bool:
    """Return whether nothing reads the option. An alias or a deprecated option needs no reader."""
    return not option.read_by and not option.alias_of and option.deprecated is None
