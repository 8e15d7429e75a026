"""Write the HTML of the extension's nodes, and provide the style sheet, the script and a clean search index."""

from __future__ import annotations

import json
import re
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from sphinx_configdoc.model.entry import COMPONENT, CROSS_CUTTING

from ..nodes import EntryBlock, FactRow, Facts, FilterBar, Folded, Listing, SignatureValue
from ..store import Store
from ..words import _

if TYPE_CHECKING:
    from sphinx.builders import Builder
    from sphinx.writers.html5 import HTML5Translator

_STATIC = Path(__file__).with_name("static")
#: Each is served as one file, and kept as a file for each job.
_STYLES = ("entries.css", "controls.css", "lists.css")
_SCRIPTS = ("filter.js", "copying.js", "highlighting.js")
_STYLE_SHEET = "configdoc.css"
_SCRIPT = "configdoc.js"
#: The attributes of an entry that the script reads.
_ENTRY_DATA = ("reference", "scope", "deprecated", "python", "file", "path", "shell", "declared")
#: As Sphinx writes it on a signature.
_EQUALS = '<span class="w"> </span><span class="p"><span class="pre">=</span></span><span class="w"> </span>'
#: A word of code, as Sphinx writes it, that may be too long for a narrow column.
_LONG_WORD = re.compile(r'<span class="pre">[^<]{13,}</span>')
_JOINT = re.compile(r"(?<=[^\W_]_)(?=[^\W_])|(?<=[\w)\]][./])(?=[^\W\d])|(?<=\w\()(?!\))")


def add_nodes(app: Sphinx) -> None:
    """Tell Sphinx how to write the nodes."""
    app.add_node(Facts, html=(_open_facts, _close))
    app.add_node(FactRow, html=(_write_row, None))
    app.add_node(EntryBlock, html=(_open_entry, _close_with_breaks))
    app.add_node(SignatureValue, html=(_write_value, None))
    app.add_node(Listing, html=(_open_listing, _close_with_breaks))
    app.add_node(FilterBar, html=(_open_filter, _close))
    app.add_node(Folded, html=(_open_folded, _close))


def _open_entry(self: HTML5Translator, node: EntryBlock) -> None:
    tag = self.starttag(node, "div", "").removesuffix(">")
    if _is_interactive(self.builder):
        # Quoted here, because docutils would fold the white space in a line that is meant for copying.
        for key in _ENTRY_DATA:
            if node.get(key):
                tag += f' data-{key}="{escape(str(node[key]))}"'
    self.body.append(f"{tag}>\n")
    # At the top, a link to a variable shows its option. Sphinx's search quotes an anchor's text, and needs one.
    for anchor, text in node.attributes.get("variable_anchors", {}).items():
        node.signature["ids"].remove(anchor)
        quoted = escape(f"{node['name']}: {text}")
        self.body.append(f'<span id="{escape(anchor)}"><span hidden>{quoted}</span></span>')
    node["html_start"] = len(self.body)


def _write_value(self: HTML5Translator, node: SignatureValue) -> None:
    self.visit_desc_annotation(node)
    self.body.append(_EQUALS)
    nodes.Text(node.astext().removeprefix(node.SIGN)).walkabout(self)
    self.depart_desc_annotation(node)
    raise nodes.SkipNode


def _open_listing(self: HTML5Translator, node: Listing) -> None:
    """Open a table or list, with the column titles by which the style sheet labels each cell on a phone."""
    titles: dict[str, str] = node.get("labels") or {}
    style = "; ".join(f"--configdoc-{key}: {json.dumps(title, ensure_ascii=False)}" for key, title in titles.items())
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


def _close(self: HTML5Translator, node: nodes.Element) -> None:
    self.body.append("</details>\n" if isinstance(node, Folded) else "</div>\n")


def _open_filter(self: HTML5Translator, node: FilterBar) -> None:
    self.body.append(self.starttag(node, "div", CLASS="configdoc-filter-place"))
    if not _is_interactive(self.builder):
        return
    number = node["reference"]
    label = escape(_("Filter options")) + (f" ({number})" if number > 1 else "")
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
        boxes += [(CROSS_CUTTING, " checked", _("Cross-cutting")), (COMPONENT, " checked", _("Component"))]
    if node["deprecated"]:
        boxes.append(("hide-deprecated", "", _("Hide deprecated")))
    template = '<label><input type="checkbox" name="{}"{}> {}</label>\n'
    return "".join(template.format(name, state, escape(label)) for name, state, label in boxes)


def _open_folded(self: HTML5Translator, node: Folded) -> None:
    self.body.append(self.starttag(node, "details") + f"<summary>{escape(node['label'])}</summary>\n")


def _is_interactive(builder: Builder) -> bool:
    """Tell whether the builder's pages run scripts. Those of e-books and help viewers do not."""
    return not getattr(builder, "embedded", False)


def copy_assets(app: Sphinx, env: BuildEnvironment) -> None:
    """Write the style sheet and the script. `html_static_path` would put this machine's path into `.buildinfo`."""
    if app.builder.format != "html" or not Store.of(env).records.pages:
        return
    folder = Path(app.outdir, "_static")
    folder.mkdir(parents=True, exist_ok=True)
    assets = {_STYLE_SHEET: _STYLES, _SCRIPT: _SCRIPTS} if _is_interactive(app.builder) else {_STYLE_SHEET: _STYLES}
    for name, parts in assets.items():
        (folder / name).write_bytes(b"\n".join((_STATIC / part).read_bytes() for part in parts))


def link_assets(app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: nodes.Node | None) -> None:
    """Load the style sheet and the script on those pages that need them."""
    body = "" if doctree is None else context.get("body", "")
    if 'class="configdoc-' in body:
        app.add_css_file(_STYLE_SHEET)
    if ('class="configdoc-entry' in body or "configdoc-listing" in body) and _is_interactive(app.builder):
        words = {
            "python": _("Copy the Python line that sets {name}"),
            "file": _("Copy the lines of a config file that set {name}"),
            "shell": _("Copy the shell line that sets {name}"),
            "copied": _("Copied: {line}"),
            "failed": _("Copy this line:"),
        }
        app.add_js_file(_SCRIPT, loading_method="defer", **{"data-words": json.dumps(words)})  # type: ignore[arg-type]


def drop_unused_terms(app: Sphinx, error: Exception | None) -> None:
    """Remove words that no page has from the search index. An incremental build keeps them, even secrets."""
    path = Path(app.outdir, "searchindex.js")
    if error or app.builder.format != "html" or not Store.of(app.env).is_used or not path.is_file():
        return
    from sphinx.search import js_index

    index = js_index.loads(path.read_text(encoding="utf-8"))
    used = {term: pages for term, pages in index["terms"].items() if pages != []}
    if len(used) < len(index["terms"]):
        path.write_text(js_index.dumps({**index, "terms": used}), encoding="utf-8")
