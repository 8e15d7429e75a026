"""Link each entry to its line of source."""

from __future__ import annotations

from collections.abc import Callable
from urllib.parse import quote

from docutils import nodes
from sphinx import addnodes
from sphinx.locale import _ as sphinx_words

from sphinx_configdoc.model.entry import Entry

from ..nodes import EntryBlock
from .store import Store

_Resolver = Callable[[str, dict[str, str]], str | None]


def add_source_links(store: Store, doctree: nodes.document) -> None:
    """Add the link that `linkcode_resolve` gives, or else the one from `configdoc_source_url`."""
    resolver = getattr(store.env.config, "linkcode_resolve", None)
    template = store.project.settings.source_url
    if not resolver and not template:
        return
    for block in doctree.findall(EntryBlock):
        shown = store.page.shown[block["number"]]
        if not shown.entry.option.file:  # a page or a dump declares it
            continue
        if url := _resolved_url(resolver, shown.entry) or _filled_url(template, shown.entry):
            block.signature.append(_source_link(url))


def _resolved_url(resolver: _Resolver | None, entry: Entry) -> str | None:
    if not callable(resolver):
        return None
    try:
        return resolver("py", {"module": entry.module, "fullname": entry.qualname})
    except (AttributeError, ImportError, OSError, TypeError):
        return None  # resolvers usually inspect an imported object, which fails for plain data


def _filled_url(template: str | None, entry: Entry) -> str | None:
    if not template:
        return None
    url = template.replace("{path}", quote(entry.option.file))
    return url.replace("{line}", str(entry.option.line))


def _source_link(url: str) -> nodes.Element:
    label = nodes.inline("", str(sphinx_words("[source]")), classes=["viewcode-link"])
    link = nodes.reference("", "", label, internal=False, refuri=url)
    return addnodes.only("", link, expr="html")
