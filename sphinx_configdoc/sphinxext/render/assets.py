"""The style sheet and the script."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from ..store.store import Store
from ..words import _

if TYPE_CHECKING:
    from sphinx.builders import Builder

_STATIC = Path(__file__).with_name("static")
#: Each is served as one file, and kept as a file for each job.
_STYLES = ("entries.css", "controls.css", "lists.css")
_SCRIPTS = ("filter.js", "copying.js")
_STYLE_SHEET = "configdoc.css"
_SCRIPT = "configdoc.js"


def is_interactive(builder: Builder) -> bool:
    """Whether the builder's pages run scripts. Those of e-books and help viewers do not."""
    return not getattr(builder, "embedded", False)


def copy_assets(app: Sphinx, env: BuildEnvironment) -> None:
    """Copied by hand: a folder in `html_static_path` would put this machine's path into `.buildinfo`."""
    if app.builder.format != "html" or not Store.of(env).records.pages:
        return
    folder = Path(app.outdir, "_static")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _STYLE_SHEET).write_bytes(_joined(_STYLES))
    if is_interactive(app.builder):
        (folder / _SCRIPT).write_bytes(_joined(_SCRIPTS))


def _joined(names: tuple[str, ...]) -> bytes:
    return b"\n".join((_STATIC / name).read_bytes() for name in names)


def link_assets(app: Sphinx, pagename: str, template: str, context: dict[str, Any], doctree: nodes.Node | None) -> None:
    """Load the style sheet and the script on those pages that need them."""
    if doctree is None:
        return
    body = context.get("body", "")
    if 'class="configdoc-' in body:
        app.add_css_file(_STYLE_SHEET)
    if 'class="configdoc-entry' in body and is_interactive(app.builder):
        words = {
            "python": _("Copy the Python line that sets {name}"),
            "shell": _("Copy the shell line that sets {name}"),
            "copied": _("Copied: {line}"),
            "failed": _("Copy this line:"),
        }
        app.add_js_file(_SCRIPT, loading_method="defer", **{"data-words": json.dumps(words)})  # type: ignore[arg-type]
