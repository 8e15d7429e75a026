"""What stands under an entry's signature, and what the browser is told of the entry."""

from __future__ import annotations

import re
from collections.abc import Sequence

from docutils import nodes
from sphinx import addnodes

from sphinx_configdoc.content.phrases import Phrases, StatedVersion, python_line, shell_line
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.source.comments.deprecations import deprecation, whole_sentence

from ..store.store import Store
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
    prose = describe(document, store, entry.prose)
    stated = _stated_versions([*prose, *style.addition])
    is_noted = any(version.directive.endswith("deprecated") for version in stated)
    if entry.option.deprecated is not None and not is_noted:
        prose = _with_deprecation(document, entry, prose)
    content = addnodes.desc_content("", *prose, *style.addition)
    if value.in_block:
        content += value_block(value.in_block)
    content += facts_of(entry, style, stated)
    return content


def browser_data(entry: Entry, shows_value: bool = True) -> dict[str, object]:
    """What the filter and the copy buttons need to know."""
    option = entry.option
    return {
        "scope": option.scope,
        "deprecated": option.deprecated is not None,
        "python": python_line(entry, shows_value),
        "shell": shell_line(entry, shows_value),
        # The signature shows the key in its place.
        "declared": option.name if option.key else None,
    }


def _stated_versions(text: Sequence[nodes.Node]) -> list[StatedVersion]:
    """The version directives that speak of the whole option. One in a list speaks of a value."""
    notices = [part for part in text if isinstance(part, addnodes.versionmodified)]
    return [StatedVersion(notice["type"], notice["version"]) for notice in notices]


def _with_deprecation(document: nodes.document, entry: Entry, prose: list[nodes.Node]) -> list[nodes.Node]:
    """The source's text and a notice. Neither repeats the other."""
    message = entry.option.deprecated or ""
    flat_text = " ".join(entry.prose.text.split())
    said = deprecation(entry.prose.text, entry.option.name)
    is_repeated = message in flat_text or (said is not None and whole_sentence(said) == message)
    if not is_repeated:
        return [*prose, _deprecation(document, entry, message)]
    says_nothing_else = re.fullmatch(rf"(?i)\W*(?:deprecated\W*|(?=deprecated)){re.escape(said or message)}", flat_text)
    if says_nothing_else:
        return [_deprecation(document, entry, message)]
    return [*prose, _deprecation(document, entry, "")]


def _deprecation(document: nodes.document, entry: Entry, message: str) -> nodes.Node:
    opening, rest = Phrases(_).deprecation(entry, message)
    label = nodes.inline("", opening, classes=["versionmodified", "deprecated"])
    paragraph = nodes.paragraph("", "", label, *inline(document, rest, entry.prose), translatable=False)
    soften(paragraph)
    notice = addnodes.versionmodified("", "", paragraph, type="deprecated", version="")
    mark_as_prose(notice)
    return notice
