"""The extension's own phrases as nodes."""

from __future__ import annotations

from collections.abc import Sequence

from docutils import nodes

from sphinx_configdoc.content.phrases import InlineCode, OptionName, Phrase, VariableName

from .links import to_option, to_variable


def notice(message: str) -> nodes.Node:
    """A remark to the reader, where something is missing or empty."""
    return nodes.paragraph("", "", nodes.emphasis(message, message), classes=["configdoc-notice"], translatable=False)


def separated(items: Sequence[nodes.Node], separator: str = ", ") -> list[nodes.Node]:
    """The items, with the separator between each two."""
    result: list[nodes.Node] = []
    for item in items:
        if result:
            result.append(nodes.Text(separator))
        result.append(item)
    return result


def phrase_nodes(phrase: Phrase, module: str = "") -> list[nodes.Node]:
    """A phrase with its links. Options of `module` are shown by their short names."""
    return [_part_node(part, module) for part in phrase]


def _part_node(part: str | InlineCode, module: str) -> nodes.Node:
    if isinstance(part, OptionName):
        return to_option(part.text, part.text.removeprefix(f"{module}."))
    if isinstance(part, VariableName):
        link = to_variable(part.text)
        if part.defines:
            return nodes.inline("", "", link, variable=part.text)
        return link
    if isinstance(part, InlineCode):
        return nodes.literal(part.text, part.text)
    return nodes.Text(part)
