"""Keep a value that is no longer on any page out of the search index."""

from __future__ import annotations

from pathlib import Path

from sphinx.application import Sphinx

from ..store.store import Store


def drop_unused_terms(app: Sphinx, error: Exception | None) -> None:
    """An incremental build keeps each word that was ever indexed, with an empty list of pages."""
    if error or app.builder.format != "html" or not Store.of(app.env).is_used:
        return
    path = Path(app.outdir, "searchindex.js")
    if not path.is_file():
        return
    from sphinx.search import js_index

    index = js_index.loads(path.read_text(encoding="utf-8"))
    used = {term: pages for term, pages in index["terms"].items() if pages != []}
    if len(used) < len(index["terms"]):
        path.write_text(js_index.dumps({**index, "terms": used}), encoding="utf-8")
