"""Warn of what conf.py asks for and no page supplies."""

from collections.abc import Iterable
from pathlib import Path

from sphinx_configdoc.checks.findings import Tally, can_have_entry, lacking, lacks_entry, readable, without_looked_up
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem
from sphinx_configdoc.model.settings import PREFIX, Settings
from sphinx_configdoc.settings.merge import place_of_setting
from sphinx_configdoc.source.pages import hand_written_targets

from ..object_types import PYTHON_DATA
from ..store import Store, warn
from .hand_written import with_domain


def check_project(store: Store) -> None:
    """Check the files of `configdoc_pages`, and warn of what the settings ask for and no page supplies."""
    settings = store.project.settings
    tally = store.records.tally()
    tally.problems = []
    reported = {problem for page in store.records.pages.values() for problem in page.problems}  # with their pages
    documented = sorted({target for page in store.records.pages.values() for target in page.targets})
    checked = _check_files(store, documented, tally) if settings.pages else []
    # What seems to match nothing may well be in a target that could not be read.
    is_all_read = all(problem.code not in (Code.TARGET, Code.SOURCE) for problem in reported)
    if is_all_read and all(problem.code != Code.SETTING for problem in reported):
        tally.problems += unmatched_types(settings, tally, store.build.conf_folder)
    if settings.require:
        _check_requirements(store, tally, checked)
    if Code.DECLARATION in settings.require:
        tally.problems += without_looked_up(store.project, [*documented, *checked], tally.undeclared)
    for problem in dict.fromkeys(tally.problems):
        if problem not in reported:
            warn(problem)
    if settings.hide_values and is_all_read:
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
        warn(problem if problem.path else Problem(problem.code, problem.message, *store.line_of_setting("pages")))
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
    others = _options_of(store, checked)
    for _docname, page in store.records.pages_in_order():
        others |= page.known
    shown: dict[str, list[Entry]] = {}
    for item in store.records.entries_by_precedence():
        shown.setdefault(item.entry.full_name, []).append(item.entry)
    required = set(store.project.settings.require)
    needs_entry = (expected | others.keys()) - tally.documented - shown.keys() if Code.ENTRY in required else ()
    for name, entry in (known | others).items():
        wanted = required - {Code.DESCRIPTION} if name in tally.described else required
        for problem in lacking(entry, wanted):
            if all(problem in lacking(as_shown, wanted) for as_shown in shown.get(name, ())):  # no page supplies it
                warn(problem)
        if name in needs_entry and not PYTHON_DATA.is_registered(store.env, PYTHON_DATA.name_of(entry)):
            warn(lacks_entry(entry))


def _hand_written_options(store: Store) -> tuple[dict[str, Entry], set[str]]:
    """Return the options of `configdoc_hand_written`, and the names of those that can have an entry of their type."""
    options: dict[str, Entry] = {}
    expected: set[str] = set()
    for kind, targets in store.project.settings.hand_written.items():
        if with_domain(store, kind):
            entries = _options_of(store, hand_written_targets({kind: targets}, store.build.conf_folder))
            options |= entries
            expected |= {name for name, entry in entries.items() if can_have_entry(entry, kind)}
    return options, expected


def _options_of(store: Store, targets: Iterable[str]) -> dict[str, Entry]:
    readings = map(store.project.read, readable(store.project, targets))
    return {entry.full_name: entry for reading in readings for entry in reading.listed()}


def _check_hiding(store: Store, checked: list[str]) -> None:
    """Warn of each name in `configdoc_hide_values` that has hidden nothing."""
    settings, pages = store.project.settings, store.records.pages.values()
    in_conf = [*hand_written_targets(settings.hand_written, store.build.conf_folder), *settings.autodoc_modules]
    targets = filter(None, [*in_conf, settings.namespace, *checked])
    matched = {pattern for page in pages for pattern in page.hidden_by}
    names = [entry.option.name for page in pages for entry in page.known.values()]
    for problem in store.project.unmatched_hide_values(targets, matched, names):
        warn(store.setting_problem("hide_values", problem.message))
