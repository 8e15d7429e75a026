"""The HTML of the extension's nodes."""

from __future__ import annotations

import json
import re
from html import escape
from typing import TYPE_CHECKING

from docutils import nodes
from sphinx.application import Sphinx

from sphinx_configdoc.model.entry import COMPONENT, CROSS_CUTTING

from ..nodes import EntryBlock, FactRow, Facts, FilterBar, Folded, Listing, SignatureValue
from ..words import _
from .assets import is_interactive

if TYPE_CHECKING:
    from sphinx.writers.html5 import HTML5Translator

#: The attributes of an entry that the script reads.
_ENTRY_DATA = ("reference", "scope", "deprecated", "python", "shell", "declared")
#: As Sphinx writes it on a signature.
_EQUALS = '<span class="w"> </span><span class="p"><span class="pre">=</span></span><span class="w"> </span>'
#: A word of code, as Sphinx writes it, that may be too long for a narrow column.
_LONG_WORD = re.compile(r'<span class="pre">[^<]{13,}</span>')
_JOINT = re.compile(r"(?<=[^\W_]_)(?=[^\W_])|(?<=[\w)\]][./])(?=[^\W\d])|(?<=\w\()(?!\))")


def add_nodes(app: Sphinx) -> None:
    """Tell Sphinx how to write the nodes."""
    app.add_node(Facts, html=(_open_facts, _close_division))
    app.add_node(FactRow, html=(_write_row, None))
    app.add_node(EntryBlock, html=(_open_entry, _close_with_breaks))
    app.add_node(SignatureValue, html=(_write_value, None))
    app.add_node(Listing, html=(_open_listing, _close_with_breaks))
    app.add_node(FilterBar, html=(_open_filter, _close_division))
    app.add_node(Folded, html=(_open_folded, _close_folded))


def _open_entry(self: HTML5Translator, node: EntryBlock) -> None:
    tag = self.starttag(node, "div", "").removesuffix(">")
    if is_interactive(self.builder):
        # Quoted here, because docutils would fold the white space in a line that is meant for copying.
        for key in _ENTRY_DATA:
            if node.get(key):
                tag += f' data-{key}="{escape(str(node[key]))}"'
    self.body.append(f"{tag}>\n")
    for anchor in _take_variable_anchors(node):
        self.body.append(f'<span id="{escape(anchor)}"></span>')
    node["html_start"] = len(self.body)


def _take_variable_anchors(block: EntryBlock) -> list[str]:
    """They move to the top of the entry, so that a link to a variable shows its option's name."""
    anchors: list[str] = []
    for part in block.description.children[-1].children:
        if isinstance(part, Facts):
            for mention in part.findall(nodes.inline):
                anchors += mention["ids"]
                mention["ids"] = []
    return anchors


def _write_value(self: HTML5Translator, node: SignatureValue) -> None:
    self.visit_desc_annotation(node)
    self.body.append(_EQUALS)
    nodes.Text(node.astext().removeprefix(node.SIGN)).walkabout(self)
    self.depart_desc_annotation(node)
    raise nodes.SkipNode


def _open_listing(self: HTML5Translator, node: Listing) -> None:
    """On a phone a table has no head, so the style sheet labels each cell."""
    titles: dict[str, str] = node.get("labels") or {}
    labels = {key: json.dumps(title, ensure_ascii=False) for key, title in titles.items()}
    style = "; ".join(f"--configdoc-{key}: {label}" for key, label in labels.items())
    attributes = {"style": style} if style else {}
    self.body.append(self.starttag(node, "div", CLASS="docutils container", **attributes))  # type: ignore[arg-type]
    node["html_start"] = len(self.body)


def _close_with_breaks(self: HTML5Translator, node: nodes.Element) -> None:
    """Let long names break after `_`, `.` and `/`. Unlike a zero-width space, `<wbr>` is not copied."""
    for position in range(node["html_start"], len(self.body)):
        if _LONG_WORD.fullmatch(self.body[position]):
            self.body[position] = _JOINT.sub("<wbr/>", self.body[position])
    self.body.append("</div>\n")


def _open_facts(self: HTML5Translator, node: Facts) -> None:
    self.body.append(self.starttag(node, "div"))


def _write_row(self: HTML5Translator, node: FactRow) -> None:
    opening, *value = node.children
    self.body.append("<p>")
    if label := escape(opening.astext().rstrip()):
        if label.endswith(":"):
            label = f'{label[:-1]}<span class="configdoc-colon">:</span>'
        self.body.append(f'<span class="configdoc-label">{label}</span> ')
    if value:
        self.body.append("<span>")
        for part in value:
            part.walkabout(self)
        self.body.append("</span>")
    self.body.append("</p>\n")
    raise nodes.SkipNode


def _close_division(self: HTML5Translator, node: nodes.Element) -> None:
    self.body.append("</div>\n")


def _open_filter(self: HTML5Translator, node: FilterBar) -> None:
    self.body.append(self.starttag(node, "div", CLASS="configdoc-filter-place"))
    if not is_interactive(self.builder):
        return
    number = node["reference"]
    label = escape(_("Filter options"))
    if number > 1:
        label += f" ({number})"
    hint = escape(_("Filter by name, variable, value or text"))
    status = escape(_("{shown} of {total} options"))
    self.body.append(
        f'<div class="configdoc-filter" role="search" aria-label="{label}" data-reference="{number}"'
        f' data-size="{node["size"]}" hidden>\n'
        f'<input type="search" aria-label="{label}" placeholder="{hint}"'
        ' autocomplete="off" autocapitalize="off" spellcheck="false">\n'
        f"{_checkboxes(node)}"
        f'<span role="status" data-template="{status}"></span>\n</div>\n'
    )


def _checkboxes(node: FilterBar) -> str:
    boxes = []
    if node["scopes"]:
        boxes.append(_checkbox(CROSS_CUTTING, _("Cross-cutting"), checked=True))
        boxes.append(_checkbox(COMPONENT, _("Component"), checked=True))
    if node["deprecated"]:
        boxes.append(_checkbox("hide-deprecated", _("Hide deprecated"), checked=False))
    return "".join(boxes)


def _checkbox(name: str, label: str, checked: bool) -> str:
    state = " checked" if checked else ""
    return f'<label><input type="checkbox" name="{name}"{state}> {escape(label)}</label>\n'


def _open_folded(self: HTML5Translator, node: Folded) -> None:
    self.body.append(self.starttag(node, "details") + f"<summary>{escape(node['label'])}</summary>\n")


def _close_folded(self: HTML5Translator, node: Folded) -> None:
    self.body.append("</details>\n")
