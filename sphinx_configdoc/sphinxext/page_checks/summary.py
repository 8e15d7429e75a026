"""Sum up for the command line what a project's pages document, and what is wrong in them."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sphinx_configdoc.checks.without_build import Pages
from sphinx_configdoc.model.problems import Code
from sphinx_configdoc.project import Project

from .requirements import described_by_pages, unmatched_types
from .survey import survey

#: All other problems that a page records are the source's, and are found without it.
_OF_PAGES = (Code.STALE, Code.TARGET)


def parse_pages(folder: Path, conf: Mapping[str, Any], project: Project, named: list[str]) -> Pages:
    """Return what the pages in the folder say. `named` are the targets that a search of their text has found."""
    project.usage.readers(project.names_to_scan(named))
    records = survey(folder.absolute(), conf, project)
    read: set[str] = set()
    known: set[str] = set()
    tally = records.tally()
    tally.described = described_by_pages(records)
    tally.problems = unmatched_types(project.settings, tally, folder)
    for _docname, page in records.pages_in_order():
        read |= page.targets
        known |= page.known.keys()
        tally.problems += [problem for problem in page.problems if problem.code in _OF_PAGES]
    documented = [target for target in sorted(read) if any(e.full_name in known for e in project.read(target).entries)]
    return Pages(
        targets=list(dict.fromkeys([*named, *documented])),
        targets_read=[*named, *sorted(read)],
        tally=tally,
    )
