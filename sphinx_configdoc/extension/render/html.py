"""The HTML of the extension's nodes, and its style sheet and script."""

from __future__ import annotations

import json
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ...model import COMPONENT, CROSS_CUTTING
from ..build.store import Store
from ..nodes import EntryBlock, Facts, FilterBar, Folded
from ..words import _

if TYPE_CHECKING:
    from sphinx.builders import Builder
    from sphinx.writers.html5 import HTML5Translator

_STATIC = Path(__file__).with_name("static")
_STYLES = "configdoc.css"
_SCRIPT = "configdoc.js"
#: The attributes of an entry that the script reads.
_ENTRY_DATA = ("reference", "scope", "deprecated", "python", "shell")


def add_nodes(app: Sphinx) -> None:
    """Tell Sphinx how to write the nodes."""
    app.add_node(Facts)
    app.add_node(EntryBlock, html=(_open_entry, _close_division))
    app.add_node(FilterBar, html=(_open_filter, _close_division))
    app.add_node(Folded, html=(_open_folded, _close_folded))


def _is_interactive(builder: Builder) -> bool:
    return not getattr(builder, "embedded", False)  # e-books and help viewers run no script


def _open_entry(self: HTML5Translator, node: EntryBlock) -> None:
    tag = self.starttag(node, "div", "").removesuffix(">")
    if _is_interactive(self.builder):
        # Quoted here, because docutils would fold the white space in a line that is meant for copying.
        for key in _ENTRY_DATA:
            if node[key]:
                tag += f' data-{key}="{escape(str(node[key]))}"'
    self.body.append(f"{tag}>\n")


def _close_division(self: HTML5Translator, node: nodes.Element) -> None:
    self.body.append("</div>\n")


def _open_filter(self: HTML5Translator, node: FilterBar) -> None:
    self.body.append(self.starttag(node, "div", CLASS="configdoc-filter-place"))
    if not _is_interactive(self.builder):
        return
    number = node["reference"]
    label = escape(_("Filter options"))
    if number > 1:
        label += f" ({number})"
    hint = escape(_("Filter by name, variable or description"))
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


def copy_assets(app: Sphinx, env: BuildEnvironment) -> None:
    """Copied by hand: a folder in `html_static_path` would put this machine's path into `.buildinfo`."""
    if app.builder.format != "html" or not Store.of(env).records.pages:
        return
    names = [_STYLES]
    if _is_interactive(app.builder):
        names.append(_SCRIPT)
    folder = Path(app.outdir, "_static")
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        (folder / name).write_bytes((_STATIC / name).read_bytes())


def link_assets(app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: nodes.Node | None) -> None:
    """Load the style sheet and the script on those pages that need them."""
    if doctree is None:
        return
    body = context.get("body", "")
    if 'class="configdoc-' in body:
        app.add_css_file(_STYLES)
    if 'class="configdoc-entry' in body and _is_interactive(app.builder):
        words = {
            "python": _("Copy the Python line that sets {name}"),
            "shell": _("Copy the shell line that sets {name}"),
            "copied": _("Copied: {line}"),
            "failed": _("Copy this line:"),
        }
        app.add_js_file(_SCRIPT, loading_method="defer", **{"data-words": json.dumps(words)})  # type: ignore[arg-type]
