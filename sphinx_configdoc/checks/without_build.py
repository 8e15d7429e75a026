"""Check targets and the pages that name them, without a build."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..model.problems import Code, Problem
from ..model.settings import HIDE_VALUES, Settings
from ..project import Project
from ..settings.conf_py import hidden_by_docs
from ..settings.merge import place_of_setting
from ..source.pages import hand_written_targets, pages_in, targets_in, text_of
from . import findings
from .exemptions import readable
from .tally import Tally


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
    return bool(settings.hand_written) or any(
        "configdoc-option" in text or "configdoc-default" in text for text in texts
    )


def usual_codes(settings: Settings) -> list[Code]:
    """Return the codes that are reported unless others are selected."""
    return [code for code in findings.CHECKED if code not in findings.ON_REQUEST or code in settings.require]


def in_source(project: Project, targets: Sequence[str], described: set[str], private: bool) -> list[Problem]:
    """Return the findings in the targets themselves. `described` are the options that a page describes."""
    project.usage.readers(project.names_to_scan(targets))  # one scan serves all the targets
    found = []
    for target in targets:
        reading = project.read(target)
        for problem in findings.findings(project, reading, private):
            if problem.code != Code.DESCRIPTION or problem.subject not in described:
                found.append(replace(problem, subject=problem.subject or reading.target))
    return found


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
    return [findings.lacks_entry(entry) for entry in entries if entry.full_name not in documented]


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
