"""After pages are read: choose the link targets, report what was found, and name the pages that must change."""

from __future__ import annotations

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..problems import Code, Problem
from ..reports.findings import lacking, lacks_entry
from . import mentions, ownership
from .store import Store, warn


def finish_reading(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Choose the link targets, and return the pages that must be written again although they were not read."""
    store = Store.of(env)
    read = [store.pages[name] for name in sorted(store.being_read & store.pages.keys())]
    for problem in dict.fromkeys(problem for page in read for problem in page.problems):
        warn(problem)
    store.project.forget_sources()
    moved = ownership.install(store)
    if not store.has_changes:
        # Sphinx saves the environment, and with it the scan, only if some page is written.
        return [app.config.root_doc] if store.scan_changed else []
    _enforce_requirements(store)
    stale = {name for name, page in store.pages.items() if page.has_listing}
    if moved:
        stale |= {name for name in env.all_docs.keys() - store.being_read if mentions.refers_to(store, name, moved)}
    mentions.prepare_index(store)
    return sorted(stale)


def _enforce_requirements(store: Store) -> None:
    if not (required := store.project.settings.require):
        return
    pages = [store.pages[name] for name in sorted(store.pages)]
    shown: dict[str, list[set[Problem]]] = {}
    for item in (item for page in pages for item in page.shown):
        shown.setdefault(item.entry.full_name, []).append(set(lacking(item.entry, required)))
    documented = store.env.get_domain("py").data["objects"]
    for name, entry in {name: entry for page in pages for name, entry in page.known.items()}.items():
        for problem in lacking(entry, required):
            if all(problem in lacks for lacks in shown.get(name, ())):  # else some page supplies it
                warn(problem)
        if Code.ENTRY in required and name not in shown and name not in documented:
            warn(lacks_entry(entry))
