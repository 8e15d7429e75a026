"""Take hidden values out of the signatures that autodoc has made from the running code."""

from __future__ import annotations

import ast
import inspect
import sys
from collections.abc import Iterator, Mapping
from typing import Any, cast

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.problems import ConfigDocError
from sphinx_configdoc.secrets.expressions import constants_in
from sphinx_configdoc.source.files import parse_expression

from ..object_types import PYTHON_DATA
from ..store.store import Store


def is_secret(entry: Entry) -> bool:
    """Whether the option's value may not be told."""
    return entry.option.hidden or entry.from_hidden


def censor_signatures(app: Sphinx, domain: str, objtype: str, content: addnodes.desc_content) -> None:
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
    """What would give the hidden values away. Autodoc has imported their modules, so they are at hand."""
    texts: set[str] = set()
    for entry in secret:
        if entry.option.hidden:
            live = constants_in([repr(_live_value(entry.module, entry.qualname))])
            texts |= live - constants_in([entry.option.expression])
    return texts


def _secret_options(store: Store, target: str) -> list[Entry]:
    """Problems are not reported here: nobody has asked for a class as a target."""
    try:
        reading = store.project.read_alone(target)
    except ConfigDocError:
        return []
    store.page.inputs |= reading.inputs
    store.page.hidden_by |= reading.hidden_by
    return list(filter(is_secret, reading.entries))


def _targets_around(store: Store, name: str, objtype: str) -> Iterator[str]:
    """An object's module, and the class or dict that it is or is in."""
    for module in store.project.settings.autodoc_modules:
        if not name.startswith(f"{module}."):
            continue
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
