"""Parse reST from source files into the host document, whichever parser made that."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from docutils import nodes
from docutils.parsers.rst import languages, states
from docutils.statemachine import StringList
from docutils.utils import Reporter

from ..model import Text
from .store import Store

_NAMED = (nodes.reference, nodes.substitution_reference, nodes.footnote_reference)


@contextmanager
def _collecting(document: nodes.document, source: str) -> Iterator[list[nodes.system_message]]:
    """Keep the parser's complaints, to report them as ours or not at all."""
    messages: list[nodes.system_message] = []
    host, document.reporter = document.reporter, Reporter(source, Reporter.SEVERE_LEVEL + 1, Reporter.SEVERE_LEVEL + 1)
    position = document.current_source, document.current_line
    document.reporter.attach_observer(messages.append)
    try:
        yield messages
    finally:
        document.reporter = host
        document.current_source, document.current_line = position


def _new_parser(document: nodes.document) -> tuple[Any, states.Inliner]:
    inliner = states.Inliner()
    inliner.init_customizations(document.settings)
    return states.NestedStateMachine(state_classes=states.state_classes, initial_state="Body"), inliner


def parse_rst(document: nodes.document, text: Text) -> tuple[list[nodes.Node], list[nodes.system_message]]:
    """The nodes, and the warnings and errors among the parser's messages."""
    lines = text.text.split("\n")
    content = StringList(lines, items=[(text.path, text.line - 1 + index) for index in range(len(lines))])
    holder = nodes.Element()
    holder.document = document
    # Making a parser costs five times as much as using it. One that is in use is out of the pool.
    pool = Store.of(document.settings.env).idle_parsers
    machine, inliner = pool.pop() if pool else _new_parser(document)
    with _collecting(document, text.path) as messages:
        document.reporter.get_source_and_line = machine.get_source_and_line
        memo = SimpleNamespace(
            document=document,
            reporter=document.reporter,
            language=languages.get_language("en"),
            title_styles=[],
            section_level=0,
            section_bubble_up_kludge=False,
            inliner=inliner,
        )
        machine.run(content, 0, memo, holder, match_titles=True)
    pool.append((machine, inliner))
    for node in list(holder.findall(nodes.Element)):
        if isinstance(node, nodes.system_message):
            node.parent.remove(node)
        elif isinstance(node, _NAMED):
            node["from_source"] = Store.of(document.settings.env).page.has_names_from_source = True
    return flatten_sections(holder), [message for message in messages if message["level"] >= Reporter.WARNING_LEVEL]


def flatten_sections(holder: nodes.Element) -> list[nodes.Node]:
    """A description has no place in the page's outline, so its headings become rubrics."""
    has_sections = any(isinstance(child, nodes.section) for child in holder.children)
    for section in reversed(list(holder.findall(nodes.section))) if has_sections else ():
        title = section.children[0]
        section.replace_self([nodes.rubric("", "", *title.children), *section.children[1:]])
    return [child for child in holder.children if not isinstance(child, nodes.transition)]


def forgive_dangling_names(document: nodes.document) -> None:
    """In text from source, `name_` and `|name|` with no definition are code, not errors."""
    for node in list(document.findall(lambda node: isinstance(node, _NAMED) and node.get("from_source"))):
        assert isinstance(node, nodes.Element)
        name = node.get("refname")
        known = document.substitution_defs if isinstance(node, nodes.substitution_reference) else document.nameids
        if (name and name not in known) or (node.get("anonymous") and not _has_anonymous_target(node)):
            lists: list[Any] = [document.refnames.get(name, []), document.footnote_refs.get(name, [])]
            lists.append(document.autofootnote_refs)
            for users in lists:
                if node in users:
                    users.remove(node)
            node.parent.replace(node, nodes.literal(node.rawsource, node.rawsource or node.astext()))


def _has_anonymous_target(reference: nodes.Element) -> bool:
    part = reference
    while not part.get("is_prose"):
        part = part.parent
    return any(target.get("anonymous") for target in part.parent.findall(nodes.target))
