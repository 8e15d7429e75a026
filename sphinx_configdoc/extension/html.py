"""The HTML of the extension's nodes, and its style sheet and script."""

from __future__ import annotations

import json
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..model import COMPONENT, CROSS_CUTTING
from .nodes import EntryBlock, Facts, FilterBar, Folded
from .store import Store
from .words import _

if TYPE_CHECKING:
    from sphinx.writers.html5 import HTML5Translator

_STATIC = Path(__file__).with_name("static")
_STYLES, _SCRIPT = "configdoc.css", "configdoc.js"


def add_nodes(app: Sphinx) -> None:
    app.add_node(Facts)
    app.add_node(EntryBlock, html=(_open_entry, _close_division))
    app.add_node(FilterBar, html=(_open_filter, _close_division))
    app.add_node(Folded, html=(_open_folded, _close_folded))


def _is_interactive(builder: Any) -> bool:
    return not getattr(builder, "embedded", False)  # e-books and help viewers run no script


def _open_entry(self: HTML5Translator, node: EntryBlock) -> None:
    data = {key: node[key] for key in ("reference", "scope", "deprecated", "python", "shell") if node[key]}
    # Quoted here, because docutils would fold the white space in a line that is meant for copying.
    attributes = "".join(f' data-{key}="{escape(str(value))}"' for key, value in data.items()) * _is_interactive(
        self.builder
    )
    self.body.append(self.starttag(node, "div", "").removesuffix(">") + attributes + ">\n")


def _close_division(self: HTML5Translator, node: nodes.Element) -> None:
    self.body.append("</div>\n")


def _checkbox(name: str, label: str, checked: bool) -> str:
    return f'<label><input type="checkbox" name="{name}"{" checked" * checked}> {escape(label)}</label>\n'


def _open_filter(self: HTML5Translator, node: FilterBar) -> None:
    self.body.append(self.starttag(node, "div", CLASS="configdoc-filter-place"))
    if not _is_interactive(self.builder):
        return
    number = node["reference"]
    label = escape(_("Filter options")) + (f" ({number})" if number > 1 else "")
    hint = escape(_("Filter by name, variable or description"))
    toggles = _checkbox(CROSS_CUTTING, _("Cross-cutting"), True) + _checkbox(COMPONENT, _("Component"), True)
    self.body.append(
        f'<div class="configdoc-filter" role="search" aria-label="{label}" data-reference="{number}"'
        f' data-size="{node["size"]}" hidden>\n'
        f'<input type="search" aria-label="{label}" placeholder="{hint}"'
        ' autocomplete="off" autocapitalize="off" spellcheck="false">\n'
        f"{toggles * node['scopes']}{_checkbox('hide-deprecated', _('Hide deprecated'), False) * node['deprecated']}"
        f'<span role="status" data-template="{escape(_("{shown} of {total} options"))}"></span>\n</div>\n'
    )


def _open_folded(self: HTML5Translator, node: Folded) -> None:
    self.body.append(self.starttag(node, "details") + f"<summary>{escape(node['label'])}</summary>\n")


def _close_folded(self: HTML5Translator, node: Folded) -> None:
    self.body.append("</details>\n")


def copy_assets(app: Sphinx, env: BuildEnvironment) -> None:
    """Copied by hand: a folder in `html_static_path` would put this machine's path into `.buildinfo`."""
    if app.builder.format == "html" and Store.of(env).pages:
        folder = Path(app.outdir, "_static")
        folder.mkdir(parents=True, exist_ok=True)
        for name in (_STYLES, *[_SCRIPT] * _is_interactive(app.builder)):
            (folder / name).write_bytes((_STATIC / name).read_bytes())


def link_assets(app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: nodes.Node | None) -> None:
    body = context.get("body", "") if doctree is not None else ""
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
