"""Parse reST and MyST from source files into the page, whichever parser made that. A dead link in them never warns."""

from __future__ import annotations

import re
from logging import LogRecord, getLogger
from pathlib import Path

from docutils import nodes
from docutils.statemachine import StringList
from docutils.utils import Reporter
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.util.logging import NAMESPACE, suppress_logging

from sphinx_configdoc.content import plain_text
from sphinx_configdoc.model.entry import Text

from .. import compat
from ..nodes import new_holder
from ..store import Store

_LINK_WARNING = re.compile(r"\b[xi]ref_(?:missing|ambiguous)\b")
_VERSION_NOTE = re.compile(r"(?m)^\.\. (?:versionadded|versionchanged|deprecated):: +\S.*(?:\n+ .*)*")
#: Lines that open with a word, and hold nothing that reST would read as markup.
_PLAIN = re.compile(r"(?:[^\W\d_]\w*[ ,'-](?:[^\W_]|_(?=[^\W_])|[ ,.;!?'\"()/%=+-])*(?:\n|$))+")
_MARKED = re.compile(
    r"(?<= )(?:``(?P<literal>[^`\s\\]+(?: [^`\s\\]+)*)``"
    r"|\*\*(?P<strong>\w+(?: \w+)*)\*\*|\*(?P<emphasis>\w+(?: \w+)*)\*)"
    r"(?=[ \n,.;!?)]|$)"
)
_NODES = {"literal": nodes.literal, "strong": nodes.strong, "emphasis": nodes.emphasis}
_NAMED = (nodes.reference, nodes.substitution_reference, nodes.footnote_reference)


def parse_rst(document: nodes.document, text: Text) -> tuple[list[nodes.Node], list[nodes.system_message]]:
    """Return the nodes, and the warnings and errors among the parser's messages."""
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
    """Return the children with each heading as a rubric. A description has no place in the page's outline."""
    if any(isinstance(child, nodes.section) for child in holder.children):
        for section in reversed(list(holder.findall(nodes.section))):
            title, *content = section.children
            section.replace_self([nodes.rubric("", "", *title.children), *content])
    return [child for child in holder.children if not isinstance(child, nodes.transition)]


def forgive_dangling_names(document: nodes.document) -> None:
    """Show an undefined `name_` or `|name|` in text from source as code, and not as an error."""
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


def parse_myst(document: nodes.document, env: BuildEnvironment, text: Text) -> list[nodes.Node] | None:
    """Return the nodes of the text, or None if myst-parser is not installed."""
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
    """Return the text with each version directive of reST in an `eval-rst` block."""
    if "eval-rst" in text or not _VERSION_NOTE.search(apart := plain_text.set_apart(text)):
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


def simple_paragraph(text: str) -> nodes.paragraph | None:
    """Return what the parser would, but sooner, if the text is one paragraph with only code and stressed words."""
    if not _PLAIN.fullmatch(_MARKED.sub("word", text)):
        return None
    paragraph = nodes.paragraph(text)
    done = 0
    for match in _MARKED.finditer(text):
        kind = match.lastgroup or ""
        paragraph += [nodes.Text(text[done : match.start()]), _NODES[kind](match[0], match[kind])]
        done = match.end()
    if done < len(text):
        paragraph += nodes.Text(text[done:])
    return paragraph
