"""What is wrong with a target's options, as far as no page is needed to tell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..model.entry import COMPONENT, Entry, TargetInfo
from ..model.problems import Code, Problem
from ..project import Project
from ..source.literals import NO_LITERAL, value_of
from ..source.syntax import last_part

_BUILD_ONLY = (Code.MARKUP, Code.MEMBERS, Code.CLAIMED, Code.DIRECTIVE, Code.ANNOTATION)
#: The codes that `check` and `verify` can report.
CHECKED = tuple(code for code in Code if code not in _BUILD_ONLY)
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
    """Yield a finding if the description plainly states one default, of the same kind as the code's, and is wrong."""
    option = entry.option
    texts = {text.title() if text.isalpha() else text for text in _STATED.findall(option.description)}
    if option.alias_of or len(texts) != 1:
        return
    stated = texts.pop()
    claimed, actual = value_of(stated), value_of(option.default)
    if NO_LITERAL in (claimed, actual) or actual in (None, ""):  # the prose usually tells what these lead to
        return
    kinds = {float if type(value) is int else type(value) for value in (claimed, actual) if value is not None}
    if len(kinds) == 1 and (claimed or actual) and claimed != actual:
        yield _found(entry, Code.DEFAULT, f"is described with the default {stated}, but it is {option.default}")


def _shared(entry: Entry, owner: str) -> Iterator[Problem]:
    option = entry.option
    others = [component for component in option.read_by if component != owner]
    if others and option.scope == COMPONENT and not option.alias_of:
        yield _found(entry, Code.SHARED, f"belongs to {owner}, but is read by {', '.join(others)}")


def _unread(project: Project, reading: TargetInfo, private: bool) -> Iterator[Problem]:
    unread = list(filter(_lacks_reader, reading.listed(private)))
    names = {last_part(entry.option.name) for entry in unread}
    names -= project.names_used_in(reading)
    names -= project.usage.might_read(names)
    for entry in unread:
        if last_part(entry.option.name) in names:
            yield _found(entry, Code.UNREAD, "is read by no component")


def _lacks_reader(entry: Entry) -> bool:
    """Return whether the scan would find a reader, and found none. An alias or a deprecated option needs none."""
    option = entry.option
    is_traceable = entry.kind == "attribute" and entry.setter is not None  # the scan cannot follow objects
    return is_traceable and not option.read_by and not option.alias_of and option.deprecated is None
