"""Repair the entries that autodoc makes for the modules in `configdoc_autodoc_modules`."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any, cast

from sphinx import addnodes
from sphinx.application import Sphinx

from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem
from sphinx_configdoc.source.literals import annotation_objection
from sphinx_configdoc.source.pages import text_of

from ..object_types import PYTHON_DATA
from ..render.descriptions import describe
from ..render.links import in_module
from ..store.reporting import FileLine, line_of_option, line_of_setting, warn
from ..store.store import Store
from ..store.targets import read_target, report_failure
from .autodoc_hiding import censor_signatures, is_secret


def connect(app: Sphinx) -> None:
    """Listen to autodoc."""
    repair = _Repair()
    app.connect("autodoc-process-docstring", repair.drop_docstring, priority=900)
    app.connect("object-description-transform", repair.add_description)
    app.connect("object-description-transform", censor_signatures)


class _Repair:
    def __init__(self) -> None:
        #: The options whose entries autodoc has written and Sphinx is about to parse, with any typed annotation.
        self._pending: dict[str, tuple[Entry, str | None]] = {}
        #: The options that have been read, by page and module.
        self._options: dict[tuple[str, str], dict[str, Entry]] = {}
        #: How often a wrong annotation has been reported, by page and option.
        self._reported: Counter[tuple[str, str]] = Counter()

    def drop_docstring(self, app: Sphinx, what: str, name: str, obj: Any, options: Any, lines: list[str]) -> None:
        """Discard the text that autodoc found for an option, which is often that of its value's type."""
        if what not in ("data", "attribute"):
            return
        entry = self._find_option(Store.of(app.env), name)
        if entry is None:
            return
        lines.clear()
        annotation = getattr(options, "annotation", None)
        if not isinstance(annotation, str) or is_secret(entry):  # a warning would repeat the value
            annotation = None
        self._pending[name] = entry, annotation

    def add_description(self, app: Sphinx, domain: str, objtype: str, content: addnodes.desc_content) -> None:
        """Put the source's description in its place, and check what the signature shows."""
        description = cast(addnodes.desc, content.parent)
        name = PYTHON_DATA.described_name(description)
        if name is None or name not in self._pending:
            return
        entry, annotation = self._pending.pop(name)
        store = Store.of(app.env)
        assert description.document
        with in_module(app.env, entry.module):
            content[0:0] = describe(description.document, store, entry.prose)
        if annotation and (objection := annotation_objection(entry.option, annotation)):
            warn(Problem(Code.ANNOTATION, objection, *self._find_annotation(store, entry, annotation)))

    def _find_option(self, store: Store, name: str) -> Entry | None:
        for module in store.project.settings.autodoc_modules:
            if not name.startswith(f"{module}."):
                continue
            key = store.env.docname, module
            if key not in self._options or not store.is_used_on_page:
                self._options[key] = _read_options(store, module)
            if entry := self._options[key].get(name):
                return entry
        return None

    def _find_annotation(self, store: Store, entry: Entry, annotation: str) -> FileLine:
        """Autodoc's nodes point at a docstring, so look for the directive in the page."""
        path = str(store.env.doc2path(store.env.docname))
        candidates = _annotation_lines(path, entry, annotation) or [FileLine(path, 1)]
        turn = self._reported[path, entry.full_name]
        self._reported[path, entry.full_name] += 1
        return candidates[turn % len(candidates)]


def _annotation_lines(path: str, entry: Entry, annotation: str) -> list[FileLine]:
    """The lines of a page that give the option this annotation."""
    short_name = re.escape(entry.option.name.rpartition(".")[2])
    directive = re.compile(rf"auto(?:data|attribute)\W+(?:[\w.]+\.)?{short_name}\s*$")
    opening = annotation.split("\n")[0]
    lines = text_of(path).split("\n")
    found = []
    for number, line in enumerate(lines, 1):
        if directive.search(line):
            where = line_of_option(FileLine(path, number), "annotation")
            if opening in lines[where.line - 1]:
                found.append(where)
    return found


def _read_options(store: Store, module: str) -> dict[str, Entry]:
    where = line_of_setting(store, "configdoc_autodoc_modules")
    try:
        reading = read_target(store, module, where)
    except ConfigDocError as error:
        report_failure(store, error, where)
        return {}
    store.page.note_options(reading)
    return {entry.full_name: entry for entry in reading.entries}
