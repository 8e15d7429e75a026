"""Give the entries that autodoc makes for `configdoc_autodoc_modules` their descriptions, and hide their secrets."""

import ast
import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any, cast

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.problems import Code, ConfigDocError, Problem
from sphinx_configdoc.secrets.expressions import constants_in
from sphinx_configdoc.source.files import parse_expression
from sphinx_configdoc.source.literals import annotation_objection
from sphinx_configdoc.source.pages import FileLine, line_of_option, text_of

from ..links.references import in_module
from ..object_types import PYTHON_DATA
from ..render.prose import Prose
from ..store import Store
from ..store.targets import peek_at, read_targets


def connect(app: Sphinx) -> None:
    """Listen to autodoc."""
    repair = _Repair()
    app.connect("autodoc-process-docstring", repair.drop_docstring, priority=900)
    app.connect("object-description-transform", repair.add_description)
    app.connect("object-description-transform", _censor_signatures)


class _Repair:
    def __init__(self) -> None:
        #: The options whose entries autodoc has written and Sphinx is about to parse, with any typed annotation.
        self._pending: dict[str, tuple[Entry, str | None]] = {}
        #: The options that have been read, by page and module.
        self._options: dict[tuple[str, str], dict[str, Entry]] = {}

    def drop_docstring(self, app: Sphinx, what: str, name: str, obj: Any, options: Any, lines: list[str]) -> None:
        """Discard the text that autodoc found for an option, which is often that of its value's type."""
        entry = self._find_option(Store.of(app.env), name) if what in ("data", "attribute") else None
        if entry is None:
            return
        lines.clear()
        annotation = getattr(options, "annotation", None)
        if not isinstance(annotation, str) or entry.is_secret:  # a warning would repeat the value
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
            content[0:0] = Prose(description.document, entry.prose).describe()
        if annotation and (objection := annotation_objection(entry.option, annotation)):
            lines = _annotation_lines(str(app.env.doc2path(app.env.docname)), entry, annotation)
            store.page.problems += [Problem(Code.ANNOTATION, objection, *where) for where in lines]

    def _find_option(self, store: Store, name: str) -> Entry | None:
        for module in _modules_around(store, name):
            key = store.env.docname, module
            if key not in self._options or not store.is_used_on_page:
                self._options[key] = {}
                for reading in read_targets(store, [module], store.line_of_setting("autodoc_modules")):
                    store.page.note_options(reading)
                    self._options[key] = {entry.full_name: entry for entry in reading.entries}
            if entry := self._options[key].get(name):
                return entry
        return None


def _modules_around(store: Store, name: str) -> list[str]:
    return [module for module in store.project.settings.autodoc_modules if name.startswith(f"{module}.")]


def _annotation_lines(path: str, entry: Entry, annotation: str) -> list[FileLine]:
    """Return the lines of a page that give the option this annotation. Autodoc's nodes point at a docstring instead."""
    lines = text_of(path).split("\n")
    found = []
    for number, line in enumerate(lines, 1):
        directive = re.search(r"auto(?:data|attribute)\W+([\w.]+)\s*$", line)
        if directive and f".{entry.full_name}".endswith(f".{directive[1]}"):
            found.append(line_of_option(FileLine(path, number), "annotation"))
    return [where for where in found if annotation.split("\n")[0] in lines[where.line - 1]] or [FileLine(path, 1)]


def _censor_signatures(app: Sphinx, domain: str, objtype: str, content: addnodes.desc_content) -> None:
    """Keep a hidden value out of any object's signature: its own, a field's, or one that it is made from."""
    description = cast(addnodes.desc, content.parent)
    name = PYTHON_DATA.described_name(description) or ""
    store = Store.of(app.env)
    secret = [entry for target in _targets_around(store, name, objtype) for entry in _secret_options(store, target)]
    within = [entry for entry in secret if f"{entry.full_name}.".startswith(f"{name}.")]
    fields = {field for entry in within for field in (entry.option.name, entry.shown_name)}
    texts = _live_texts(secret)
    for signature in description.children[:-1]:
        if within:
            _remove_value(signature)
        _remove_secrets(signature, fields, texts)


def _live_texts(secret: list[Entry]) -> set[str]:
    """Return the texts in the real hidden values. Autodoc has imported their modules, so they are at hand."""
    texts: set[str] = set()
    for entry in secret:
        if entry.option.hidden:
            live = constants_in([repr(_live_value(entry.module, entry.qualname))])
            texts |= live - constants_in([entry.option.expression])
    return texts


def _secret_options(store: Store, target: str) -> list[Entry]:
    """Return a target's options whose values are hidden, or none if it cannot be read."""
    try:
        reading = peek_at(store, target)
    except ConfigDocError:
        return []
    store.page.hidden_by |= reading.hidden_by
    return [entry for entry in reading.entries if entry.is_secret]


def _targets_around(store: Store, name: str, objtype: str) -> Iterator[str]:
    """Yield an object's module, and the class or dict that it is or is in."""
    for module in _modules_around(store, name):
        yield module
        inner = name.removeprefix(f"{module}.")
        if objtype not in ("class", "data"):
            inner = inner.rpartition(".")[0]
        if inner and isinstance(_live_value(module, inner), type | Mapping):
            yield f"{module}:{inner}"


def _live_value(module: str, qualname: str) -> Any:
    value: Any = sys.modules.get(module)
    for part in qualname.split("."):
        value = value.get(part) if isinstance(value, Mapping) else inspect.getattr_static(value, part, None)
    return value


def _remove_value(signature: nodes.Node) -> None:
    """Remove all that spells a value after the name. An annotation in words stays."""
    for part in list(signature.findall(addnodes.desc_annotation)):
        before, equals, value = part.astext().strip().partition("=")
        is_value = bool(equals) and (not before or before.startswith(":"))
        if (is_value and value.strip() not in ("...", "…", "<hidden>")) or _has_constant(before.lstrip(":")):
            part.parent.remove(part)


def _has_constant(text: str) -> bool:
    tree = parse_expression(text)
    constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)) if tree else ()
    return any(value not in (None, ...) for value in constants)


def _remove_secrets(signature: nodes.Node, hidden_parameters: set[str], secrets: set[str]) -> None:
    """Remove any other object's value that holds a secret, and blank such defaults of parameters."""
    for part in list(signature.findall(addnodes.desc_annotation)):
        if _holds(part, secrets):
            part.parent.remove(part)
    for parameter in signature.findall(addnodes.desc_parameter):
        name = parameter.astext().partition("=")[0].partition(":")[0].strip()
        if "=" in parameter.astext() and (name in hidden_parameters or _holds(parameter, secrets)):
            parameter[:] = [addnodes.desc_sig_name(name, name), addnodes.desc_sig_operator("=", "="), nodes.Text("...")]


def _holds(node: nodes.Node, secrets: set[str]) -> bool:
    text = node.astext().lower()
    return any(secret.lower() in text for secret in secrets)
