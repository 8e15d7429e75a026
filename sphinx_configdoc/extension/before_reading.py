"""Before pages are read: which of them are out of date, and who reads their options."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.display import status_iterator

from ..problems import Code, Problem, did_you_mean
from ..settings import NAMES, PREFIX, objection
from ..source.pages import targets_in
from . import ownership
from .store import Store, warn
from .words import _

if TYPE_CHECKING:
    from ..source.locate import Location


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
    outdated = {name for name, page in pages.items() if not store.project.source_cache.holds(page.inputs)}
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
