"""What the pages under `-c` name and say."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..model.problems import Code, Problem
from ..model.settings import Settings
from ..project import Project
from ..settings.nearby_docs import hidden_by_docs
from ..source.pages import hand_written_targets, pages_in, targets_in, text_of

if TYPE_CHECKING:
    from ..sphinxext.store.records import Records

#: All other problems that a page records are the source's, and are found without it.
_OF_PAGES = (Code.STALE, Code.DECLARATION, Code.TARGET)


@dataclass(frozen=True)
class Pages:
    """The result of reading the pages without building them."""

    #: The targets whose options the pages document.
    targets: list[str] = field(default_factory=list)
    #: Those, and any other that a page takes something from.
    targets_read: list[str] = field(default_factory=list)
    #: The full names of the options that have a description in a page.
    described: set[str] = field(default_factory=set)
    problems: list[Problem] = field(default_factory=list)


def documented_targets(folder: Path | None, settings: Settings, conf: Mapping[str, Any] | None = None) -> list[str]:
    """The targets that the settings and the directives in the folder name outright."""
    if folder is None:  # the names to hide may be meant for the targets of the project's docs
        return [target for docs in hidden_by_docs() for target in documented_targets(docs, settings)]
    named = targets_in(pages_in(folder, conf or {}), folder)
    hand_written = hand_written_targets(settings.hand_written, folder.absolute())
    return list(dict.fromkeys([*named, *settings.autodoc_modules, *hand_written]))


def read_pages(folder: Path | None, conf: Mapping[str, Any], project: Project) -> Pages:
    """Parse the pages only if a writer describes options in them: Sphinx takes longer to start than a check."""
    if folder is None:
        return Pages()
    named = documented_targets(folder, project.settings, conf)
    if not project.settings.hand_written and not any(map(_has_writers_text, pages_in(folder, conf))):
        return Pages(named, named)
    from ..sphinxext.page_checks.survey import survey

    project.usage.readers(project.names_to_scan(named))
    return _summarised(survey(folder.absolute(), conf, project), project, named)


def _has_writers_text(page: Path) -> bool:
    text = text_of(page)
    return "configdoc-option" in text or "configdoc-default" in text


def _summarised(records: Records, project: Project, named: list[str]) -> Pages:
    from ..sphinxext.page_checks.requirements import described_by_pages

    read: set[str] = set()
    known: set[str] = set()
    problems: list[Problem] = []
    for _docname, page in records.pages_in_order():
        read |= page.targets
        known |= page.known.keys()
        problems += [problem for problem in (*page.problems, *page.undeclared) if problem.code in _OF_PAGES]
    documented = [target for target in sorted(read) if any(e.full_name in known for e in project.read(target).entries)]
    return Pages(
        targets=list(dict.fromkeys([*named, *documented])),
        targets_read=[*named, *sorted(read)],
        described=described_by_pages(records),
        problems=problems,
    )
