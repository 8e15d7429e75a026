"""Parse MyST from source files into the host document. A link in it that leads nowhere never warns."""

from __future__ import annotations

import re
from logging import LogRecord, getLogger
from pathlib import Path

from docutils import nodes
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.util.logging import NAMESPACE, suppress_logging

from sphinx_configdoc.content.prose import rst_shapes
from sphinx_configdoc.model.entry import Text

from .. import compat
from ..nodes import new_holder
from .rst import flatten_sections

_LINK_WARNING = re.compile(r"\b[xi]ref_(?:missing|ambiguous)\b")
_VERSION_NOTE = re.compile(r"(?m)^\.\. (?:versionadded|versionchanged|deprecated):: +\S.*(?:\n+ .*)*")


def parse_myst(document: nodes.document, env: BuildEnvironment, text: Text) -> list[nodes.Node] | None:
    """The nodes of the text, or None if myst-parser is not installed."""
    holder = new_holder(document)
    with suppress_logging() as held_back:
        is_parsed = compat.parse_myst(env, _with_version_notes_fenced(text.text), text.line, holder)
    for record in held_back.clear():
        if not _is_about_link(record):
            getLogger(NAMESPACE).handle(record)
    if not is_parsed:
        return None
    for node in list(holder.findall(nodes.Element)):
        _defuse(env, node)
    return flatten_sections(holder)


def _with_version_notes_fenced(text: str) -> str:
    """Markdown would show a version directive of reST as it stands."""
    if "eval-rst" in text or not _VERSION_NOTE.search(apart := rst_shapes.set_apart(text)):
        return text
    return _VERSION_NOTE.sub("````{eval-rst}\n\\g<0>\n````", apart)


def _is_about_link(record: LogRecord) -> bool:
    return bool(_LINK_WARNING.search(f"{getattr(record, 'subtype', '')} {record.getMessage()}"))


def _defuse(env: BuildEnvironment, node: nodes.Element) -> None:
    """Replace a link that a later step of the build would warn of."""
    if isinstance(node, nodes.system_message):
        node.parent.remove(node)
    elif isinstance(node, nodes.reference) and node.get("id_link"):
        node.parent.replace(node, _to_anything(node, node["refuri"].removeprefix("#")))
    elif _leads_to_no_file(env, node):
        label = node.get("alt") or node.astext() or node.get("uri") or node.get("reftarget", "")
        node.parent.replace(node, nodes.Text(label))


def _to_anything(link: nodes.Element, target: str) -> nodes.Element:
    label = nodes.inline("", "", *(link.children or [nodes.Text(target)]))
    has_label = bool(link.children)
    return addnodes.pending_xref("", label, refdomain="", reftype="any", reftarget=target, refexplicit=has_label)


def _leads_to_no_file(env: BuildEnvironment, node: nodes.Element) -> bool:
    if not isinstance(node, nodes.image | addnodes.download_reference):
        return str(node.get("refuri")).startswith("project:")
    address = node.get("uri") or node.get("reftarget", "")
    is_local = "://" not in address and not address.startswith("data:") and not address.endswith(".*")
    return is_local and not Path(env.relfn2path(address)[1]).is_file()
