"""Phrases and links as nodes."""

from __future__ import annotations

from collections.abc import Sequence

from docutils import nodes
from sphinx import addnodes

from ..reports.phrases import InlineCode, OptionName, Phrase, VariableName


def _reference(domain: str, role: str, target: str, content: nodes.Element, **more: str) -> nodes.Element:
    return addnodes.pending_xref(
        "", content, refdomain=domain, reftype=role, reftarget=target, refexplicit=True, forgiving=True, **more
    )


def to_option(full_name: str, label: str | None = None) -> nodes.Element:
    label = label or full_name
    return _reference("py", "data", full_name, nodes.literal(label, label, classes=["xref", "py", "py-data"]))


def to_variable(name: str) -> nodes.Element:
    return _reference("std", "envvar", name, nodes.literal(name, name, classes=["xref", "std", "std-envvar"]))


def to_place(docname: str, anchor: str, content: nodes.Element) -> nodes.Element:
    return _reference("configdoc", "place", anchor, content, page=docname)


def separated(links: Sequence[nodes.Node], separator: str = ", ") -> list[nodes.Node]:
    return [node for link in links for node in (nodes.Text(separator), link)][1:]


def phrase_nodes(phrase: Phrase, module: str = "") -> list[nodes.Node]:
    """Options of `module` are shown by their short names."""
    result: list[nodes.Node] = []
    for part in phrase:
        if isinstance(part, OptionName):
            result.append(to_option(part.text, part.text.removeprefix(f"{module}.")))
        elif isinstance(part, VariableName):
            link = to_variable(part.text)
            result.append(nodes.inline("", "", link, variable=part.text) if part.defines else link)
        else:
            result.append(nodes.literal(part.text, part.text) if isinstance(part, InlineCode) else nodes.Text(part))
    return result
