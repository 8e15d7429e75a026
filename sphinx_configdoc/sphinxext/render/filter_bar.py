"""The filter above a long reference."""

from __future__ import annotations

from collections.abc import Sequence

from docutils import nodes

from sphinx_configdoc.model.entry import Entry

from ..nodes import FilterBar

_FEWEST_ENTRIES = 15


def filter_bar(reference: int, entries: Sequence[Entry], has_both_scopes: bool) -> list[nodes.Node]:
    """The bar for one of the page's references, if that has enough entries to need one."""
    if len(entries) < _FEWEST_ENTRIES:
        return []
    has_deprecated = any(entry.option.deprecated is not None for entry in entries)
    return [FilterBar(reference=reference, size=len(entries), scopes=has_both_scopes, deprecated=has_deprecated)]
