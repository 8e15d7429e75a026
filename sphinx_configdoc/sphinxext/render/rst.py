"""Parse reST from source files into the host document, whichever parser made that."""

from __future__ import annotations

from docutils import nodes
from docutils.statemachine import StringList
from docutils.utils import Reporter

from sphinx_configdoc.model.entry import Text

from .. import compat
from ..nodes import new_holder
from ..store.store import Store

_NAMED = (nodes.reference, nodes.substitution_reference, nodes.footnote_reference)


def parse_rst(document: nodes.document, text: Text) -> tuple[list[nodes.Node], list[nodes.system_message]]:
    """The nodes, and the warnings and errors among the parser's messages."""
    store = Store.of(document.settings.env)
    holder = new_holder(document)
    idle_parsers = store.build.idle_parsers
    parser = idle_parsers.pop() if idle_parsers else compat.RstParser(document)
    messages = parser.parse(_numbered_lines(text), text.path, holder)
    idle_parsers.append(parser)
    for node in list(holder.findall(nodes.Element)):
        if isinstance(node, nodes.system_message):
            node.parent.remove(node)
        elif isinstance(node, _NAMED):
            node["from_source"] = True
            store.page.has_names_from_source = True
    complaints = [message for message in messages if message["level"] >= Reporter.WARNING_LEVEL]
    return flatten_sections(holder), complaints


def _numbered_lines(text: Text) -> StringList:
    lines = text.text.split("\n")
    origins = [(text.path, text.line - 1 + index) for index in range(len(lines))]
    return StringList(lines, items=origins)


def flatten_sections(holder: nodes.Element) -> list[nodes.Node]:
    """A description has no place in the page's outline, so its headings become rubrics."""
    if any(isinstance(child, nodes.section) for child in holder.children):
        for section in reversed(list(holder.findall(nodes.section))):
            title, *content = section.children
            section.replace_self([nodes.rubric("", "", *title.children), *content])
    return [child for child in holder.children if not isinstance(child, nodes.transition)]


def forgive_dangling_names(document: nodes.document) -> None:
    """In text from source, `name_` and `|name|` with no definition are code, not errors."""
    for node in list(document.findall(nodes.Element)):
        if isinstance(node, _NAMED) and node.get("from_source") and _dangles(document, node):
            compat.forget_reference(document, node)
            node.parent.replace(node, nodes.literal(node.rawsource, node.rawsource or node.astext()))


def _dangles(document: nodes.document, reference: nodes.Element) -> bool:
    if reference.get("anonymous") and not _has_anonymous_target(reference):
        return True
    name = reference.get("refname")
    if not name:
        return False
    if isinstance(reference, nodes.substitution_reference):
        return name not in document.substitution_defs
    return name not in document.nameids


def _has_anonymous_target(reference: nodes.Element) -> bool:
    part = reference
    while not part.get("is_prose"):
        part = part.parent
    return any(target.get("anonymous") for target in part.parent.findall(nodes.target))
