"""After pages are read: report what was found, choose the link targets, and name the pages that must change."""

from __future__ import annotations

from . import mentions, ownership
from .reporting import warn
from .store import Store


def finish_reading(store: Store) -> list[str]:
    """Choose the link targets, and return the pages that must be written again although they were not read."""
    _report_problems(store)
    store.project.forget_sources()
    moved = ownership.install(store)
    if not store.build.has_changes:
        # Sphinx saves the environment, and with it the scan, only if some page is written.
        return [store.env.config.root_doc] if store.build.scan_changed else []
    stale = {docname for docname, page in store.records.pages.items() if page.has_list}
    if moved:
        unread = store.env.all_docs.keys() - store.build.being_read
        stale |= {docname for docname in unread if mentions.refers_to(store, docname, moved)}
    mentions.prepare_index(store)
    return sorted(stale)


def _report_problems(store: Store) -> None:
    """Warn once of each problem that the pages of this build have met."""
    problems = []
    for docname, page in store.records.pages_in_order():
        if docname in store.build.being_read:
            problems += page.problems
    for problem in dict.fromkeys(problems):
        warn(problem)
