"""Repair the entries that autodoc makes for the modules in `configdoc_autodoc_modules`."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any, cast

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from ....model import Entry
from ....problems import Code, ConfigDocError, Problem
from ....reports.literals import annotation_objection
from ....source.pages import text_of
from ...object_types import PYTHON_DATA
from ...render.descriptions import describe
from ...render.links import in_module
from ..reporting import FileLine, line_of_option, line_of_setting, warn
from ..store import Store
from ..targets import read_target, report_failure
from .autodoc_hiding import is_secret, remove_secrets, remove_value, secret_texts


def connect(app: Sphinx) -> None:
    """Listen to autodoc."""
    repair = _Repair()
    app.connect("autodoc-process-docstring", repair.drop_docstring, priority=900)
    app.connect("object-description-transform", repair.add_description)
    app.connect("object-description-transform", repair.hide_values)


class _Repair:
    def __init__(self) -> None:
        #: The options whose entries autodoc has written and Sphinx is about to parse, with any typed annotation.
        self._pending: dict[str, tuple[Entry, str | None]] = {}
        #: The options that have been read, by page and target.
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
        if not isinstance(annotation, str):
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
        if annotation and not is_secret(entry) and (objection := annotation_objection(entry.option, annotation)):
            warn(Problem(Code.ANNOTATION, objection, *self._find_annotation(store, entry, annotation)))

    def hide_values(self, app: Sphinx, domain: str, objtype: str, content: addnodes.desc_content) -> None:
        """Keep hidden values out of any object's signature: its own, a field's, or one that it is made from."""
        description = cast(addnodes.desc, content.parent)
        name = PYTHON_DATA.described_name(description)
        if name is None:
            return
        options = self._options_around(Store.of(app.env), name, objtype)
        hidden = {full_name: entry for full_name, entry in options.items() if is_secret(entry)}
        if not hidden:
            return
        fields = {full_name.removeprefix(f"{name}.") for full_name in hidden if full_name.startswith(f"{name}.")}
        for signature in description.children[:-1]:
            assert isinstance(signature, nodes.Element)
            if name in hidden or (fields and objtype != "class"):
                remove_value(signature)
            remove_secrets(signature, fields, secret_texts(hidden.values()))

    def _options_around(self, store: Store, name: str, objtype: str) -> dict[str, Entry]:
        """The options of an object's module, and those of the class or dict that it is, or is in."""
        options: dict[str, Entry] = {}
        for module in _modules_of(store, name):
            options |= self._options_of(store, module)
            parts = name.removeprefix(f"{module}.").split(".")
            if objtype not in ("class", "data"):
                parts.pop()
            if parts and _may_have_options(objtype, options.get(name)):
                options |= self._options_of(store, f"{module}:{'.'.join(parts)}")
        return options

    def _find_option(self, store: Store, name: str) -> Entry | None:
        for module in _modules_of(store, name):
            if entry := self._options_of(store, module).get(name):
                return entry
        return None

    def _options_of(self, store: Store, target: str) -> dict[str, Entry]:
        key = store.env.docname, target
        if key not in self._options or not store.is_used_on_page:
            read = _read_inner_options if ":" in target else _read_options
            self._options[key] = read(store, target)
        return self._options[key]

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


def _modules_of(store: Store, name: str) -> list[str]:
    return [module for module in store.project.settings.autodoc_modules if name.startswith(f"{module}.")]


def _may_have_options(objtype: str, option: Entry | None) -> bool:
    """Reading a target takes time, which a module's many plain values are not worth."""
    if objtype != "data" or option is None:
        return True
    return (option.option.default or "{").startswith("{")


def _read_inner_options(store: Store, target: str) -> dict[str, Entry]:
    """Nobody has asked for this target, so its problems are not reported."""
    try:
        reading = store.project.read_alone(target)
    except ConfigDocError:
        return {}
    store.page.inputs |= reading.inputs
    store.page.hidden_by |= reading.hidden_by
    return {entry.full_name: entry for entry in reading.entries}


def _read_options(store: Store, module: str) -> dict[str, Entry]:
    where = line_of_setting(store, "configdoc_autodoc_modules")
    try:
        reading = read_target(store, module, where)
    except ConfigDocError as error:
        report_failure(store, error, where)
        return {}
    store.page.note_options(reading)
    return {entry.full_name: entry for entry in reading.entries}
