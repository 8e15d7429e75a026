"""The quiet line under a description."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from docutils import nodes

from ...model import Entry
from ...reports.phrases import Phrases
from ..build.records import Destination
from ..nodes import Facts
from ..words import _
from .links import to_destination
from .phrasing import phrase_nodes
from .style import Style
from .values import LONGEST_IN_LINE, default_block

_TAG_CLASS = "configdoc-tag"


def facts_of(entry: Entry, style: Style) -> list[nodes.Node]:
    """The facts that the source gives, after a block for the default if that is long."""
    option = entry.option
    phrases = Phrases(_)
    shows_value = not style.no_value and style.annotation != ""
    facts = phrases.facts(entry, shows_value=shows_value)
    result: list[nodes.Node] = []
    default = option.default or ""
    if len(default) > LONGEST_IN_LINE and facts[:1] == [phrases.default(entry)]:
        del facts[0]
        result.append(default_block(default))
    if facts or option.tags:
        line = _new_line()
        for fact in facts:
            _add_fact(line, phrase_nodes(fact, entry.module))
        for tag in option.tags:
            line += [nodes.Text(" "), nodes.inline(tag, tag, classes=[_TAG_CLASS])]
        result.append(line)
    return result


def add_other_names(description: nodes.Element, aliases: Sequence[str], module: str) -> None:
    """Name an option's aliases among the facts of a finished entry."""
    _add_fact(_line_of(description), phrase_nodes(Phrases(_).other_names(aliases), module))


def add_main_entry_link(description: nodes.Element, main_entry: Destination) -> None:
    """Point from a repeat of an option to the entry that links lead to."""
    link = to_destination(main_entry, nodes.inline("", _("See the main entry")))
    _add_fact(_line_of(description), [link])


def _new_line() -> Facts:
    return Facts(classes=["configdoc-facts"], translatable=False, support_smartquotes=False)


def _line_of(description: nodes.Element) -> Facts:
    """The line that ends a description, which is added if there is none."""
    content = cast(nodes.Element, description[-1])
    if not content.children or not isinstance(content[-1], Facts):
        content += _new_line()
    return cast(Facts, content[-1])


def _add_fact(line: Facts, fact: list[nodes.Node]) -> None:
    """Add to the line, ahead of its tags."""
    tags = [child for child in line.children if isinstance(child, nodes.inline) and _TAG_CLASS in child["classes"]]
    position = len(line) - 2 * len(tags)  # a space stands before each tag
    if position:
        fact = [nodes.Text(" · "), *fact]
    line[position:position] = fact
