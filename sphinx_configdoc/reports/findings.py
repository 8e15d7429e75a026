"""What is wrong with a target's options, as far as no page is needed to tell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..model import COMPONENT, Entry, Reading
from ..problems import Code, Problem
from ..project import Project
from ..source.syntax import last_part
from .literals import NO_LITERAL, same_value, value_of

CHECKED = (
    *(Code.DESCRIPTION, Code.GROUP, Code.SCOPE, Code.ALIAS, Code.DEFAULT, Code.UNREAD, Code.SHARED),
    *(Code.MARKER, Code.INCOMPLETE, Code.EMPTY, Code.SOURCE, Code.TARGET, Code.SETTING),
)
#: Many good modules have no groups and declare no scopes, so these are findings only on request.
ON_REQUEST = (Code.GROUP, Code.SCOPE)

_VALUE = r"""-?\d[\d_]*(?:\.\d+)?(?:e-?\d+)?|(?i:true|false)|None|"[^"\n]*"|'[^'\n]*'"""
_STATED = re.compile(
    r"(?:^|(?<=[.(,;\n]))\s*"
    r"(?i:(?:the |it |this )?default(?:s to| is| value is| value:|:| ?=)|by default,? it(?: is|'s))\s*"
    rf"`{{0,2}}({_VALUE})`{{0,2}}(?=\s*(?:$|\)|\.(?:\s|$)))"
)


def _found(entry: Entry, code: Code, message: str) -> Problem:
    return Problem(code, f"{entry.option.name} {message}", entry.path, entry.option.line, entry.full_name)


def lacking(entry: Entry, wanted: Iterable[str]) -> Iterator[Problem]:
    """The description, group or declared scope that an option lacks."""
    option = entry.option
    for code, is_lacking, what in (
        (Code.DESCRIPTION, not option.description, "description"),
        (Code.GROUP, not option.group, "group"),
        (Code.SCOPE, option.scope_reason in ("default", "usage"), "declared scope"),
    ):
        if is_lacking and code in wanted:
            yield _found(entry, code, f"has no {what}")


def lacks_entry(entry: Entry) -> Problem:
    return _found(entry, Code.ENTRY, "has no entry on any page")


def _contradiction(entry: Entry) -> str | None:
    """The default that the description states, if it is plainly another than the code's."""
    option = entry.option
    actual = value_of(option.default)
    stated = {
        text.title() if text.lower() in ("true", "false") else text for text in _STATED.findall(option.description)
    }
    # With None in the code, the prose usually tells what None leads to.
    if len(stated) != 1 or actual is None or actual is NO_LITERAL or option.alias_of:
        return None
    text = stated.pop()
    claimed = value_of(text)
    kinds = {"number" if type(value) in (int, float) else type(value).__name__ for value in (claimed, actual)}
    if claimed is NO_LITERAL or (len(kinds) > 1 and claimed is not None) or (not actual and not claimed):
        return None
    return None if same_value(text, option.default or "") or actual == "" else text


def _unread(project: Project, reading: Reading, private: bool) -> Iterator[Problem]:
    # Fields and registered options are read through objects, which the scan cannot follow.
    traceable = [entry for entry in reading.listed(private) if entry.kind == "attribute" and entry.setter]
    suspects = [e for e in traceable if not (e.option.read_by or e.option.alias_of or e.option.deprecated is not None)]
    names = {last_part(entry.option.name) for entry in suspects} - project.names_used_in(reading)
    names -= project.usage.might_read(names)
    for entry in suspects:
        if last_part(entry.option.name) in names:
            yield _found(entry, Code.UNREAD, "is read by no component")


def findings(project: Project, reading: Reading, private: bool) -> Iterator[Problem]:
    yield from reading.problems
    usage = project.usage
    owner = usage.component_of(reading.module)
    yield from _unread(project, reading, private) if usage.is_active else ()
    for entry in reading.listed(private):
        option = entry.option
        yield from lacking(entry, (Code.DESCRIPTION, *ON_REQUEST))
        if stated := _contradiction(entry):
            yield _found(entry, Code.DEFAULT, f"is described with the default {stated}, but it is {option.default}")
        others = [component for component in option.read_by if component != owner]
        if option.scope == COMPONENT and owner and others and not option.alias_of:
            yield _found(entry, Code.SHARED, f"belongs to {owner}, but is read by {', '.join(others)}")
