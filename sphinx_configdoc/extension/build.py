"""The steps around reading: which pages are out of date before it, and which links change after it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from functools import partial
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.display import status_iterator

from ..problems import Code, Problem, did_you_mean
from ..reports.findings import lacking, lacks_entry
from ..settings import NAMES, PREFIX, objection
from ..source.locate import Location
from ..source.pages import targets_in
from . import mentions, ownership
from .store import Store, warn
from .words import _


def find_outdated(
    app: Sphinx, env: BuildEnvironment, added: Set[str], changed: Set[str], removed: Set[str]
) -> list[str]:
    store = Store.of(app.env)  # old versions of Sphinx pass the builder as `env`
    store.begin_build(Path(app.confdir))
    _check_settings(app, store)
    ownership.withdraw(store)
    store.has_changes = bool(removed)
    pages = {name: page for name, page in store.pages.items() if name not in changed and name not in removed}
    if not pages:
        return []
    outdated = {name for name, page in pages.items() if not store.project.library.holds(page.inputs)}
    asked = {name for page in pages.values() for name in page.asked}
    readers = store.project.usage.readers(asked, partial(_progress, app))
    for name, page in pages.items():
        if page.readers != {option: readers[option] for option in page.asked & readers.keys()}:
            outdated.add(name)
    return sorted(outdated)


def _check_settings(app: Sphinx, store: Store) -> None:
    for name in NAMES:
        if complaint := objection(name, app.config[PREFIX + name]):
            warn(store.located(Problem(Code.SETTING, f"{complaint}; it is ignored", subject=PREFIX + name)))
    known = [PREFIX + name for name in NAMES]
    for name in getattr(app.config, "_raw_config", ()):
        if name.startswith(PREFIX) and name not in known and (hint := did_you_mean(name, known)):
            warn(store.located(Problem(Code.SETTING, f"there is no setting {name!r}{hint}", subject=name)))


def _progress(app: Sphinx, files: Sequence[Location]) -> Iterable[Location]:
    Store.of(app.env).scan_changed = True
    summary = _("scanning for readers of options... ")
    return status_iterator(files, summary, "darkgreen", len(files), app.verbosity, lambda file: file.name)


def scan_readers(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Scan once for all pages, and before any parallel reader starts."""
    store = Store.of(env)
    store.being_read = set(docnames)
    store.has_changes |= bool(docnames)
    if docnames and len(app.config.configdoc_components) and store.project.usage.is_active:
        targets = targets_in((Path(env.doc2path(docname)) for docname in docnames), Path(env.srcdir))
        store.project.usage.readers(store.project.names_to_scan(targets), partial(_progress, app))


def finish_reading(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Choose the link targets, and return the pages that must be written again although they were not read."""
    store = Store.of(env)
    if not store.pages and not store.data["links"]:
        return []
    read = [store.pages[name] for name in sorted(store.being_read & store.pages.keys())]
    for problem in dict.fromkeys(problem for page in read for problem in page.problems):
        warn(problem)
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
