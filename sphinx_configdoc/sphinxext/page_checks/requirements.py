"""Warn of what conf.py asks for and no page supplies."""

from __future__ import annotations

from sphinx_configdoc.checks.findings import lacking, lacks_entry
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.problems import Code, ConfigDocError
from sphinx_configdoc.secrets.names import unmatched
from sphinx_configdoc.source.pages import hand_written_targets

from ..object_types import PYTHON_DATA
from ..store import Store
from ..store.records import Records
from ..store.reporting import placed_in_conf, warn


def check_project(store: Store) -> None:
    """Warn of what the settings ask for and no page supplies, once all pages are read."""
    settings = store.project.settings
    if settings.require:
        _check_requirements(store)
    if Code.DECLARATION in settings.require:
        for _docname, page in store.records.pages_in_order():
            for problem in page.undeclared:
                warn(problem)
    if settings.hide_values:
        _check_hiding(store)


def _check_requirements(store: Store) -> None:
    """Check each option of each target that a page has read, against `configdoc_require`."""
    known = _hand_written_options(store)
    shown: dict[str, list[Entry]] = {}
    written: set[str] = set()
    for _docname, page in store.records.pages_in_order():
        known |= page.known
        written |= page.hand_written.keys()
        for item in page.shown:
            shown.setdefault(item.entry.full_name, []).append(item.entry)
    described = described_by_pages(store.records)
    for name, entry in known.items():
        required = set(store.project.settings.require)
        if name in described:
            required.discard(Code.DESCRIPTION)
        if name in written:
            required.discard(Code.ENTRY)
        _check_option(store, entry, shown.get(name, []), required)


def described_by_pages(records: Records) -> set[str]:
    """Return the full names of the options whose entry has a description, be it the writer's."""
    names: set[str] = set()
    for page in records.pages.values():
        names.update(name for name, has_text in page.hand_written.items() if has_text)
        names.update(shown.entry.full_name for shown in page.shown if shown.entry.option.description)
    return names


def _hand_written_options(store: Store) -> dict[str, Entry]:
    options: dict[str, Entry] = {}
    for target in hand_written_targets(store.project.settings.hand_written, store.build.conf_folder):
        if any(target in page.targets for page in store.records.pages.values()):
            options |= {entry.full_name: entry for entry in store.project.read(target).listed()}
    return options


def _check_option(store: Store, entry: Entry, as_shown: list[Entry], required: set[str]) -> None:
    for problem in lacking(entry, required):
        is_supplied_by_page = any(problem not in lacking(shown, required) for shown in as_shown)
        if not is_supplied_by_page:
            warn(problem)
    has_entry = bool(as_shown) or PYTHON_DATA.is_registered(store.env, PYTHON_DATA.name_of(entry))
    if Code.ENTRY in required and not has_entry:
        warn(lacks_entry(entry))


def _check_hiding(store: Store) -> None:
    """Warn of each name in `configdoc_hide_values` that has hidden nothing."""
    patterns = store.project.settings.hide_values
    matched: set[str] = set()
    names: list[str] = []
    for page in store.records.pages.values():
        if any(problem.code in (Code.TARGET, Code.SOURCE) for problem in page.problems):
            return  # the name may well be in what could not be read
        matched |= page.hidden_by
        names += [entry.option.name for entry in page.known.values()]
    try:
        readings = [store.project.read_alone(target) for target in _targets_in_conf(store)]
    except ConfigDocError:
        return
    for reading in readings:
        matched |= reading.hidden_by
        names += [entry.option.name for entry in reading.entries]
    for problem in unmatched(patterns, matched, names):
        warn(placed_in_conf(store, problem))


def _targets_in_conf(store: Store) -> list[str]:
    settings = store.project.settings
    targets = [*hand_written_targets(settings.hand_written, store.build.conf_folder), *settings.autodoc_modules]
    return [*targets, settings.namespace] if settings.namespace else targets
