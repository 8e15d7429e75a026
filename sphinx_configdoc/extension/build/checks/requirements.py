"""Warn of what `configdoc_require` demands and no page supplies."""

from __future__ import annotations

from ....model import Entry
from ....problems import Code
from ....reports.findings import lacking, lacks_entry
from ...object_types import PYTHON_DATA
from ..reporting import warn
from ..store import Store


def enforce_requirements(store: Store) -> None:
    """Check each option of each target that a page has read."""
    known: dict[str, Entry] = {}
    shown: dict[str, list[Entry]] = {}
    for _docname, page in store.records.pages_in_order():
        known |= page.known
        for item in page.shown:
            shown.setdefault(item.entry.full_name, []).append(item.entry)
    for name, entry in known.items():
        _check_option(store, entry, shown.get(name, []))


def _check_option(store: Store, entry: Entry, as_shown: list[Entry]) -> None:
    required = store.project.settings.require
    for problem in lacking(entry, required):
        is_supplied_by_page = any(problem not in lacking(shown, required) for shown in as_shown)
        if not is_supplied_by_page:
            warn(problem)
    has_entry = bool(as_shown) or PYTHON_DATA.is_documented(store.env, entry)
    if Code.ENTRY in required and not has_entry:
        warn(lacks_entry(entry))
