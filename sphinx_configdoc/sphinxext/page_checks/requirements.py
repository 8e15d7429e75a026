"""Warn of what conf.py asks for and no page supplies."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from sphinx_configdoc.checks.exemptions import can_have_entry, readable, without_looked_up
from sphinx_configdoc.checks.findings import lacking, lacks_entry
from sphinx_configdoc.checks.tally import Tally
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem
from sphinx_configdoc.model.settings import PREFIX, Settings
from sphinx_configdoc.secrets.names import unmatched
from sphinx_configdoc.settings.merge import place_of_setting
from sphinx_configdoc.source.pages import hand_written_targets

from ..object_types import PYTHON_DATA
from ..store import Store
from ..store.records import Records
from ..store.reporting import line_of_setting, placed_at, placed_in_conf, warn
from .hand_written import with_domain


def check_project(store: Store) -> None:
    """Check the files of `configdoc_pages`, and warn of what the settings ask for and no page supplies."""
    settings = store.project.settings
    tally = store.records.tally()
    tally.problems = []
    reported = {problem for page in store.records.pages.values() for problem in page.problems}  # with their pages
    documented = sorted({target for page in store.records.pages.values() for target in page.targets})
    checked = _check_files(store, documented, tally) if settings.pages else []
    if all(problem.code not in (Code.TARGET, Code.SOURCE, Code.SETTING) for problem in reported):
        tally.problems += unmatched_types(settings, tally, store.build.conf_folder)
    if settings.require:
        _check_requirements(store, tally, checked)
    if Code.DECLARATION in settings.require:
        tally.problems += without_looked_up(store.project, [*documented, *checked], tally.undeclared)
    for problem in dict.fromkeys(tally.problems):
        if problem not in reported:
            warn(problem)
    if settings.hide_values:
        _check_hiding(store, checked)


def _check_files(store: Store, documented: list[str], tally: Tally) -> list[str]:
    """Check the files of `configdoc_pages`, and return the targets that they were held against."""
    from sphinx_configdoc.checks.any_page import check_pages

    project = store.project
    try:
        targets = project.hinted_targets() or documented
        tally.add(check_pages(project, targets, project.settings.pages))
    except ConfigDocError as error:
        problem = error.problem
        warn(problem if problem.path else placed_at(problem, line_of_setting(store, f"{PREFIX}pages")))
        return []
    unread = [project.read(target) for target in targets if target not in documented]  # by any page
    tally.problems += [problem for reading in unread for problem in reading.problems]
    return targets


def unmatched_types(settings: Settings, tally: Tally, conf_folder: Path) -> list[Problem]:
    """Return a finding for each type in `configdoc_hand_written` of which no entry is an option's."""
    matched = {kind for kind, _path, _name in tally.matched}
    where = place_of_setting(conf_folder, f"{PREFIX}hand_written")
    return [
        Problem(Code.UNMATCHED, f"no entry of the type {kind!r} names an option of its targets", *where, kind)
        for kind in settings.hand_written
        if kind not in matched and not tally.has_roles
    ]


def _check_requirements(store: Store, tally: Tally, checked: list[str]) -> None:
    """Check each option of each target that a page has read, against `configdoc_require`."""
    known, expected = _hand_written_options(store)
    others = {entry.full_name: entry for entry in _options_of(store, checked)}
    shown: dict[str, list[Entry]] = {}
    for _docname, page in store.records.pages_in_order():
        others |= page.known
        for item in page.shown:
            shown.setdefault(item.entry.full_name, []).append(item.entry)
    described = described_by_pages(store.records) | tally.described
    lacking_entry = (expected | others.keys()) - tally.documented
    for name, entry in (known | others).items():
        required = set(store.project.settings.require)
        if name in described:
            required.discard(Code.DESCRIPTION)
        if name not in lacking_entry:
            required.discard(Code.ENTRY)
        _check_option(store, entry, shown.get(name, []), required)


def described_by_pages(records: Records) -> set[str]:
    """Return the full names of the options whose entry has a description, be it the writer's."""
    names: set[str] = set()
    for page in records.pages.values():
        names |= page.tally.described
        names.update(shown.entry.full_name for shown in page.shown if shown.entry.option.description)
    return names


def _hand_written_options(store: Store) -> tuple[dict[str, Entry], set[str]]:
    """Return the options of `configdoc_hand_written`, and the names of those that can have an entry of their type."""
    options: dict[str, Entry] = {}
    expected: set[str] = set()
    for kind, targets in store.project.settings.hand_written.items():
        entries = _options_of(store, hand_written_targets({kind: targets}, store.build.conf_folder))
        if with_domain(store, kind):
            options |= {entry.full_name: entry for entry in entries}
            expected |= {entry.full_name for entry in entries if can_have_entry(entry, kind)}
    return options, expected


def _options_of(store: Store, targets: Iterable[str]) -> list[Entry]:
    return [entry for target in readable(store.project, targets) for entry in store.project.read(target).listed()]


def _check_option(store: Store, entry: Entry, as_shown: list[Entry], required: set[str]) -> None:
    for problem in lacking(entry, required):
        is_supplied_by_page = any(problem not in lacking(shown, required) for shown in as_shown)
        if not is_supplied_by_page:
            warn(problem)
    has_entry = bool(as_shown) or PYTHON_DATA.is_registered(store.env, PYTHON_DATA.name_of(entry))
    if Code.ENTRY in required and not has_entry:
        warn(lacks_entry(entry))


def _check_hiding(store: Store, checked: list[str]) -> None:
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
        targets = store.project.expand([*_targets_in_conf(store), *checked])
        readings = list(map(store.project.read_alone, targets))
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
