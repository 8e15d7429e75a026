"""Repair the entries that autodoc makes for the modules in `configdoc_autodoc_modules`."""

from __future__ import annotations

import re
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from ..model import Entry, Reading
from ..problems import Code, ConfigDocError, Problem
from ..reports.literals import annotation_objection
from ..source.pages import text_of
from .base import line_of_option
from .descriptions import describe
from .entries import in_module
from .store import Store, warn


def connect(app: Sphinx) -> None:
    repair = _Repair()
    app.connect("autodoc-process-docstring", repair.drop_docstring, priority=900)
    app.connect("object-description-transform", repair.add_description)


class _Repair:
    def __init__(self) -> None:
        #: The options whose entries autodoc has written and Sphinx is about to parse, with any typed annotation.
        self._pending: dict[str, tuple[Entry, str | None]] = {}
        self._readings: dict[tuple[str, str], dict[str, Entry]] = {}
        self._searched: dict[tuple[str, str], int] = {}

    def _entry(self, store: Store, name: str) -> Entry | None:
        for module in store.project.settings.autodoc_modules:
            if name.startswith(f"{module}."):
                key = store.env.docname, module
                if key not in self._readings or store.env.docname not in store.pages:
                    reading = _read(store, module)
                    self._readings[key] = {entry.full_name: entry for entry in reading.entries} if reading else {}
                if entry := self._readings[key].get(name):
                    return entry
        return None

    def drop_docstring(self, app: Sphinx, what: str, name: str, obj: Any, options: Any, lines: list[str]) -> None:
        if what in ("data", "attribute") and (entry := self._entry(Store.of(app.env), name)):
            lines.clear()
            annotation = getattr(options, "annotation", None)
            self._pending[name] = entry, annotation if isinstance(annotation, str) else None

    def add_description(self, app: Sphinx, domain: str, objtype: str, content: addnodes.desc_content) -> None:
        signature = content.parent.children[0]
        assert isinstance(signature, nodes.Element)
        name = f"{signature.get('module')}.{signature.get('fullname')}"
        if domain != "py" or name not in self._pending:
            return
        entry, annotation = self._pending.pop(name)
        store = Store.of(app.env)
        assert content.parent.document
        with in_module(app.env, entry.module):
            content[0:0] = describe(content.parent.document, store, entry.prose)
        if entry.option.hidden and annotation is None:
            for part in list(signature.findall(addnodes.desc_annotation)):
                if part.astext().lstrip().startswith("="):
                    signature.remove(part)
        if annotation and (objection := annotation_objection(entry.option, annotation)):
            warn(Problem(Code.ANNOTATION, objection, *self._find_annotation(store, entry, annotation)))

    def _find_annotation(self, store: Store, entry: Entry, annotation: str) -> tuple[str, int]:
        """Autodoc's nodes point at a docstring, so look for the directive in the page."""
        page = str(store.env.doc2path(store.env.docname))
        lines = text_of(page).split("\n")
        pattern = re.compile(
            rf"auto(?:data|attribute)\W+(?:[\w.]+\.)?{re.escape(entry.option.name.rpartition('.')[2])}\s*$"
        )
        places = [
            line_of_option(page, number, "annotation") for number, line in enumerate(lines, 1) if pattern.search(line)
        ]
        places = [number for number in places if annotation.split("\n")[0] in lines[number - 1]] or [1]
        seen = self._searched[page, entry.full_name] = self._searched.get((page, entry.full_name), -1) + 1
        return page, places[seen % len(places)]


def _read(store: Store, module: str) -> Reading | None:
    setting = store.located(Problem(Code.SETTING, "", subject="configdoc_autodoc_modules"))
    where = setting.path or "", setting.line
    try:
        reading = store.read(module, where)
    except ConfigDocError as error:
        store.report(error, where)
        return None
    store.page.note_options(reading)
    return reading
