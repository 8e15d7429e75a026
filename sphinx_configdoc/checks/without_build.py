"""Check targets and the pages that name them, without a build."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..model.entry import COMPONENT, Entry, TargetInfo
from ..model.problems import Code, Problem
from ..model.settings import HIDE_VALUES, Settings
from ..project import Project
from ..settings.conf_py import hidden_by_docs
from ..settings.merge import place_of_setting
from ..source.literals import NO_LITERAL, value_of
from ..source.pages import hand_written_targets, pages_in, targets_in, text_of
from ..source.syntax import last_part
from .findings import Tally, finding, lacking, lacks_entry, readable

_BUILD_ONLY = (Code.MARKUP, Code.MEMBERS, Code.CLAIMED, Code.DIRECTIVE, Code.ANNOTATION)
#: The codes that `check` and `verify` can report.
CHECKED = tuple(code for code in Code if code not in _BUILD_ONLY)
#: Many good projects have no groups, declare no scopes or read undeclared options, so these count only on request.
_ON_REQUEST = (Code.GROUP, Code.SCOPE, Code.DECLARATION, Code.ENTRY)

_VALUE = r"""-?\d[\d_]*(?:\.\d+)?(?:e-?\d+)?|(?i:true|false)|None|"[^"\n]*"|'[^'\n]*'"""
_STATED = re.compile(
    r"(?:^|(?<=[.(,;\n]))\s*"
    r"(?i:(?:the |it |this )?default(?:s to| is| value is| value:|:| ?=)|by default,? it(?: is|'s))\s*"
    rf"`{{0,2}}({_VALUE})`{{0,2}}(?=\s*(?:$|\)|\.(?:\s|$)))"
)


@dataclass(frozen=True)
class Pages:
    """The result of reading the pages without building them."""

    #: The targets whose options the pages document.
    targets: list[str] = field(default_factory=list)
    #: Those, and any other that a page takes something from.
    targets_read: list[str] = field(default_factory=list)
    tally: Tally = field(default_factory=Tally)


def documented_targets(folder: Path | None, settings: Settings, conf: Mapping[str, Any] | None = None) -> list[str]:
    """Return the targets that the settings and the directives in the folder name outright."""
    if folder is None:  # the names to hide may be meant for the targets of the project's docs
        return [target for docs in hidden_by_docs() for target in documented_targets(docs, settings)]
    named = targets_in(pages_in(folder, conf or {}), folder)
    hand_written = hand_written_targets(settings.hand_written, folder.absolute())
    return list(dict.fromkeys([*named, *settings.autodoc_modules, *hand_written]))


def has_writers_text(folder: Path, conf: Mapping[str, Any], settings: Settings) -> bool:
    """Return whether a writer describes options, or states their defaults, in the folder's pages."""
    texts = map(text_of, pages_in(folder, conf))
    return bool(settings.hand_written) or any(re.search("configdoc-(option|default)", text) for text in texts)


def in_source(project: Project, targets: Sequence[str], described: set[str], private: bool) -> list[Problem]:
    """Return the findings in the targets themselves. `described` are the options that a page describes."""
    project.usage.readers(project.names_to_scan(targets))  # one scan serves all the targets
    found = []
    for target in targets:
        reading = project.read(target)
        for problem in _findings(project, reading, private):
            if problem.code != Code.DESCRIPTION or problem.subject not in described:
                found.append(replace(problem, subject=problem.subject or reading.target))
    return found


def _findings(project: Project, reading: TargetInfo, private: bool) -> Iterator[Problem]:
    """Yield all that is wrong with a target, those findings included that are only shown on request."""
    yield from reading.problems
    if project.usage.is_active:
        yield from _unread(project, reading, private)
    owner = project.usage.component_of(reading.module)
    for entry in reading.listed(private):
        yield from lacking(entry, list(Code))
        yield from _misdescribed(entry)
        if entry.conflicts:
            yield finding(entry, Code.CONFLICT, f"has different fallbacks at {', '.join(entry.conflicts)}")
        others = ", ".join(component for component in entry.option.read_by if component != owner)
        if owner and others and entry.option.scope == COMPONENT and not entry.option.alias_of:
            yield finding(entry, Code.SHARED, f"belongs to {owner}, but is read by {others}")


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
        yield finding(entry, Code.DEFAULT, f"is described with the default {stated}, but it is {option.default}")


def _unread(project: Project, reading: TargetInfo, private: bool) -> Iterator[Problem]:
    unread = list(filter(_lacks_reader, reading.listed(private)))
    names = {last_part(entry.option.name) for entry in unread}
    names -= project.names_used_in(reading)
    names -= project.usage.might_read(names)
    for entry in unread:
        if last_part(entry.option.name) in names:
            yield finding(entry, Code.UNREAD, "is read by no component")


def _lacks_reader(entry: Entry) -> bool:
    """Return whether the scan would find a reader, and found none. An alias or a deprecated option needs none."""
    option = entry.option
    is_traceable = entry.kind == "attribute" and entry.setter is not None  # the scan cannot follow objects
    return is_traceable and not option.read_by and not option.alias_of and option.deprecated is None


def about(project: Project, given: Sequence[str], problems: Iterable[Problem]) -> list[Problem]:
    """Return those findings in the pages under `-c` that are about the targets that the user gave."""
    names = {entry.full_name for target in given for entry in project.read(target).entries}
    listed = readable(project, (target for targets in project.settings.hand_written.values() for target in targets))
    codes = (Code.DECLARATION, Code.UNMATCHED) if set(given) & set(listed) else ()
    return [problem for problem in problems if problem.subject in names or problem.code in codes]


def without_entry(project: Project, targets: Sequence[str], tally: Tally, private: bool) -> list[Problem]:
    """Return a finding for each option of the targets that has no entry."""
    documented = tally.documented
    entries = (entry for target in targets for entry in project.read(target).listed(private))
    return [lacks_entry(entry) for entry in entries if entry.full_name not in documented]


def unmatched_in_conf(project: Project, folder: Path, targets: list[str]) -> list[Problem]:
    """Return a finding for each name to hide that matches no option, at the line that lists it."""
    path, line = place_of_setting(folder, HIDE_VALUES)
    if project.settings.namespace:
        targets = [*targets, project.settings.namespace]
    return [replace(problem, path=path, line=line) for problem in project.unmatched_hide_values(targets)]


def in_order(problems: Iterable[Problem]) -> list[Problem]:
    """Return the findings by file and line. One that several targets share is given once."""
    found: dict[tuple[object, ...], Problem] = {}
    for problem in problems:
        found.setdefault((problem.path or "", problem.line, problem.code, problem.message), problem)
    return [found[key] for key in sorted(found)]


def usual_codes(settings: Settings) -> list[Code]:
    """Return the codes that are reported unless others are selected."""
    return [code for code in CHECKED if code not in _ON_REQUEST or code in settings.require]
