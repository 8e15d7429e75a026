"""Link each entry to its line of source."""

from __future__ import annotations

from urllib.parse import quote

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.locale import _ as sphinx_words

from .anchors import description_of
from .nodes import EntryBlock
from .store import Store


def add_source_links(app: Sphinx, doctree: nodes.document) -> None:
    store = Store.of(app.env)
    if app.env.docname not in store.pages:
        return
    resolve, template = getattr(app.config, "linkcode_resolve", None), store.project.settings.source_url
    for block in doctree.findall(EntryBlock) if resolve or template else ():
        entry = store.page.shown[block["number"]].entry
        url = None
        if callable(resolve):
            try:
                url = resolve("py", {"module": entry.module, "fullname": entry.qualname})
            except (AttributeError, ImportError, OSError, TypeError):
                url = None  # resolvers usually inspect an imported object, which fails for plain data
        if not url and template:
            url = template.replace("{path}", quote(entry.option.file)).replace("{line}", str(entry.option.line))
        if url:
            label = nodes.inline("", str(sphinx_words("[source]")), classes=["viewcode-link"])
            signature = description_of(block).children[0]
            assert isinstance(signature, nodes.Element)
            signature += addnodes.only("", nodes.reference("", "", label, internal=False, refuri=url), expr="html")
