"""Before pages are read: which of them are out of date, and who reads their options."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from functools import partial
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.display import status_iterator

from sphinx_configdoc.model.problems import did_you_mean
from sphinx_configdoc.model.settings import NAMES, PREFIX, objection
from sphinx_configdoc.source.locate import Location
from sphinx_configdoc.source.pages import targets_in

from .. import compat
from ..words import _
from . import Store, warn


def begin_build(app: Sphinx, env: BuildEnvironment, added: Set[str], changed: Set[str], removed: Set[str]) -> list[str]:
    """Start afresh, and return the pages that must be read again although their own files are unchanged."""
    store = Store.of(app.env)  # old versions of Sphinx pass the builder as `env`
    store.begin_build(app)
    store.build.has_changes = bool(removed)
    _check_settings(app, store)
    # Sphinx does not watch pyproject.toml. Any page may hold an entry that the settings bear on.
    settings = repr(store.build.settings)
    stale = sorted(app.env.found_docs) if store.data.get("settings") != settings else []
    store.data["settings"] = settings
    _withdraw_link_targets(store)
    return stale or _outdated(app, store, store.records.pages.keys() - changed - removed)


def _withdraw_link_targets(store: Store) -> None:
    """Put Sphinx's tables back as they were before the last build chose its link targets."""
    for (table, key), row in store.records.displaced.items():
        if row is None:
            table.rows(store.env).pop(key, None)
        else:
            table.rows(store.env)[key] = row
    store.records.displaced = {}


def _outdated(app: Sphinx, store: Store, docnames: Set[str]) -> list[str]:
    if not docnames:
        return []
    pages = {docname: store.records.pages[docname] for docname in sorted(docnames)}
    asked = {name for page in pages.values() for name in page.readers}
    readers = store.project.usage.readers(asked, partial(_show_progress, app))
    return [
        docname
        for docname, page in pages.items()
        if not store.project.source_cache.holds(page.inputs)
        or any(readers.get(name) != answer for name, answer in page.readers.items())
    ]


def _check_settings(app: Sphinx, store: Store) -> None:
    for name in NAMES:
        if complaint := objection(name, app.config[PREFIX + name]):
            warn(store.setting_problem(name, f"{complaint}; it is ignored"))
    known = [PREFIX + name for name in NAMES]
    for name in compat.values_in_conf_file(app.config):
        if name.startswith(PREFIX) and name not in known and (hint := did_you_mean(name, known)):
            warn(store.setting_problem(name, f"there is no setting {name!r}{hint}"))


def _show_progress(app: Sphinx, files: Sequence[Location]) -> Iterable[Location]:
    Store.of(app.env).build.scan_changed = True
    summary = _("scanning for readers of options... ")
    return status_iterator(files, summary, "darkgreen", len(files), app.verbosity, lambda file: file.name)


def scan_readers(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Scan once for all pages, and before any parallel reader starts."""
    store = Store.of(env)
    store.build.being_read = set(docnames)
    store.build.has_changes |= bool(docnames)
    if docnames and store.build.settings.components and store.project.usage.is_active:
        paths = [Path(env.doc2path(docname)) for docname in docnames]
        names = store.project.names_to_scan(targets_in(paths, Path(env.srcdir)))
        store.project.usage.readers(names, partial(_show_progress, app))
