"""What stands under an entry's signature, and what the browser is told of the entry."""

from __future__ import annotations

import re

from docutils import nodes
from sphinx import addnodes

from ...model import Entry, Text
from ...reports.phrases import python_line, shell_line
from ..build.store import Store
from ..words import _
from .descriptions import describe, inline, mark_as_prose
from .facts import facts_of
from .links import soften
from .style import Style
from .values import DisplayedValue, value_block


def entry_content(
    document: nodes.document, store: Store, entry: Entry, style: Style, value: DisplayedValue
) -> addnodes.desc_content:
    """The description, the writer's addition, a long value and the facts."""
    content = addnodes.desc_content("", *_description(document, store, entry), *style.addition)
    if value.in_block:
        content += value_block(value.in_block)
    content += facts_of(entry, style)
    return content


def browser_data(entry: Entry) -> dict[str, object]:
    """What the filter and the copy buttons need to know."""
    return {
        "scope": entry.option.scope,
        "deprecated": entry.option.deprecated is not None,
        "python": python_line(entry),
        "shell": shell_line(entry),
    }


def _description(document: nodes.document, store: Store, entry: Entry) -> list[nodes.Node]:
    """The source's text, and a notice if the option is deprecated. Neither repeats the other."""
    prose = describe(document, store, entry.prose)
    message = entry.option.deprecated
    if message is None or _has_deprecation(prose):
        return prose
    flat_text = " ".join(entry.prose.text.split())
    says_nothing_else = re.fullmatch(rf"(?i)\W*deprecated\W*{re.escape(message)}", flat_text)
    if says_nothing_else:
        return [_deprecation(document, message, entry.prose)]
    if message in flat_text:
        message = ""
    return [*prose, _deprecation(document, message, entry.prose)]


def _has_deprecation(prose: list[nodes.Node]) -> bool:
    notices = (notice for part in prose for notice in part.findall(addnodes.versionmodified))
    return any(notice["type"] == "deprecated" for notice in notices)


def _deprecation(document: nodes.document, message: str, origin: Text) -> nodes.Node:
    opening = _("Deprecated: ") if message else _("Deprecated.")
    label = nodes.inline("", opening, classes=["versionmodified", "deprecated"])
    paragraph = nodes.paragraph("", "", label, *inline(document, message, origin), translatable=False)
    soften(paragraph)
    notice = addnodes.versionmodified("", "", paragraph, type="deprecated", version="")
    mark_as_prose(notice)
    return notice
