"""Take hidden values out of the signatures that autodoc has made from the running code."""

from __future__ import annotations

import ast
import inspect
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from docutils import nodes
from sphinx import addnodes

from ....model import Entry
from ....source.files import parse_expression
from ....source.telling import telling_texts


def is_secret(entry: Entry) -> bool:
    """Whether the option's value may not be told."""
    return entry.option.hidden or entry.from_hidden


def secret_texts(entries: Iterable[Entry]) -> set[str]:
    """The texts that would give the hidden options away, from the modules that autodoc has imported."""
    return telling_texts(repr(_live_value(entry)) for entry in entries if entry.option.hidden)


def _live_value(entry: Entry) -> Any:
    value: Any = sys.modules.get(entry.module)
    for part in entry.qualname.split("."):
        value = value.get(part) if isinstance(value, Mapping) else inspect.getattr_static(value, part, None)
    return value


def remove_value(signature: nodes.Element) -> None:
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


def remove_secrets(signature: nodes.Element, hidden_parameters: set[str], secrets: set[str]) -> None:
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
