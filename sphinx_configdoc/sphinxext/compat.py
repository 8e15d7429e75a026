"""Every use of a private name or an undocumented layout of Sphinx, docutils or MyST.

When a new release of one of them breaks the extension, look here first.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, cast
from urllib.parse import unquote

from docutils import nodes
from docutils.parsers.rst import languages, states
from docutils.statemachine import StringList
from docutils.utils import Reporter
from sphinx.config import Config
from sphinx.domains import python as python_domain
from sphinx.domains import std as standard_domain
from sphinx.environment import BuildEnvironment
from sphinx.util.nodes import make_id


class DomainTable(NamedTuple):
    """One of the dicts in which a domain of Sphinx keeps its objects."""

    domain: str
    name: str

    def rows(self, env: BuildEnvironment) -> dict[Any, Any]:
        """Return the dict itself, to read or to change."""
        rows: dict[Any, Any] = env.get_domain(self.domain).data.setdefault(self.name, {})
        return rows

    def new_row(self, docname: str, anchor: str, object_type: str) -> object:
        """Return a row for a table of objects or modules. It begins with the page and the anchor."""
        if self == PYTHON_OBJECTS:
            return python_domain.ObjectEntry(docname, anchor, object_type, False)
        if self == PYTHON_MODULES:
            return python_domain.ModuleEntry(docname, anchor, "", "", False)
        return docname, anchor


#: By dotted name.
PYTHON_OBJECTS = DomainTable("py", "objects")
PYTHON_MODULES = DomainTable("py", "modules")
#: By type and name.
STANDARD_OBJECTS = DomainTable("std", "objects")
#: By label. A row is the page, the anchor and the title; in the second, only the page and the anchor.
TITLED_LABELS = DomainTable("std", "labels")
ALL_LABELS = DomainTable("std", "anonlabels")
#: By page. A row is a list of index lines.
INDEX_LINES = DomainTable("index", "entries")


def standard_directive(env: BuildEnvironment, name: str) -> tuple[str, str, bool] | None:
    """Return the prefix of ids and the index template of a standard type, and whether it only marks sections."""
    directive: Any = env.get_domain("std").directives.get(name)
    if not isinstance(directive, type):
        return None
    if issubclass(directive, standard_domain.Target):
        return f"std:{name}", str(directive.indextemplate), True
    if issubclass(directive, standard_domain.GenericObject):
        return name, str(directive.indextemplate), False
    if template := getattr(directive, "index_template", None):  # `confval`, from Sphinx 7.4 on
        return name, f"pair: {template}", False
    return None


def signature_parser(env: BuildEnvironment, name: str) -> Callable[..., str] | None:
    """Return the `parse_node` that a project has given to `add_object_type`."""
    return getattr(env.get_domain("std").directives.get(name), "parse_node", None)


def values_in_conf_file(config: Config) -> dict[str, Any]:
    """Return all that conf.py binds. Call it first in `setup`, since Sphinx 7.2 then writes `-D` over those values."""
    values: dict[str, Any] = vars(config).setdefault("_configdoc_written", dict(config._raw_config))
    return values


def builder(env: BuildEnvironment) -> Any:
    """Return the builder or its class, which have its `name` and the `format` that it writes."""
    return getattr(env, "_builder_cls", None) or env.app.builder  # Sphinx 9 deprecates `app`


def preferred_id(env: BuildEnvironment, prefix: str, name: str) -> str:
    """Return the id that Sphinx gives a name when nothing on the page is in its way."""
    blank_page = SimpleNamespace(ids={}, settings=SimpleNamespace(id_prefix=""))
    return make_id(env, cast(nodes.document, blank_page), prefix, name)


def saved_page(env: BuildEnvironment, docname: str) -> bytes:
    """Return the pickle of a page as it was read."""
    # Not env.get_doctree: it keeps a copy of each, which Sphinx 7.2 saves and serves stale in the next build.
    return Path(env.doctreedir, f"{docname}.doctree").read_bytes()


def parse_annotation(text: str, env: BuildEnvironment) -> list[nodes.Node]:
    """Return a type with its links, as the Python domain shows it."""
    return python_domain._parse_annotation(text, env)  # type: ignore[attr-defined,unused-ignore]


def list_in_contents(signature: nodes.Element, path: Sequence[str], label: str) -> None:
    """Give an object a line in the page's table of contents."""
    signature["_toc_parts"] = tuple(path)
    signature["_toc_name"] = label


def forget_reference(document: nodes.document, reference: nodes.Element) -> None:
    """Take a reference off the lists of those that docutils is going to resolve."""
    name = reference.get("refname")
    waiting: Any
    for waiting in (document.refnames.get(name, []), document.footnote_refs.get(name, []), document.autofootnote_refs):
        if reference in waiting:
            waiting.remove(reference)


class RstParser:
    """Parses pieces of reST into a document, whichever parser made that."""

    def __init__(self, document: nodes.document) -> None:
        self._inliner = states.Inliner()
        self._inliner.init_customizations(document.settings)
        self._machine: Any = states.NestedStateMachine(state_classes=states.state_classes, initial_state="Body")

    def parse(self, content: StringList, path: str, holder: nodes.Element) -> list[nodes.system_message]:
        """Add the content's nodes to `holder`, and return the parser's messages instead of printing them."""
        document = holder.document
        assert document is not None
        with _collecting_messages(document, path) as messages:
            document.reporter.get_source_and_line = self._machine.get_source_and_line
            memo = SimpleNamespace(
                document=document,
                reporter=document.reporter,
                language=languages.get_language("en"),
                title_styles=[],
                section_level=0,
                section_bubble_up_kludge=False,
                inliner=self._inliner,
            )
            self._machine.run(content, 0, memo, holder, match_titles=True)
        return messages


@contextmanager
def _collecting_messages(document: nodes.document, path: str) -> Iterator[list[nodes.system_message]]:
    messages: list[nodes.system_message] = []
    host_reporter = document.reporter
    position = document.current_source, document.current_line
    never = Reporter.SEVERE_LEVEL + 1
    document.reporter = Reporter(path, report_level=never, halt_level=never)
    document.reporter.attach_observer(messages.append)
    try:
        yield messages
    finally:
        document.reporter = host_reporter
        document.current_source, document.current_line = position


def note_myst_heading(env: BuildEnvironment, section: nodes.Element, title: str) -> str | None:
    """Let Markdown links reach a section by its slug, if `myst_heading_anchors` gives a written heading one."""
    slugs = getattr(section.document, "myst_slugs", None)
    config: Any = getattr(env, "myst_config", None)
    if slugs is None or not config.heading_anchors:
        return None
    from myst_parser.mdit_to_docutils.base import default_slugify

    slugify = config.heading_slug_func or default_slugify
    slug = str(slugify(title))
    slugs.setdefault(slug, (section.line, section["ids"][0], title))
    env.metadata[env.docname]["myst_slugs"] = slugs
    return slug


def parse_myst(env: BuildEnvironment, text: str, first_line: int, holder: nodes.Element) -> bool:
    """Add the nodes of Markdown text to `holder`. False if myst-parser is not installed."""
    try:
        from myst_parser.config.main import MdParserConfig
        from myst_parser.mdit_to_docutils.sphinx_ import SphinxRenderer
        from myst_parser.parsers.mdit import create_md_parser
    except ImportError:
        return False

    class Renderer(SphinxRenderer):
        def render_link_inventory(self, token: Any) -> None:
            """Keep the text of a link that no inventory has, which MyST drops."""
            super().render_link_inventory(token)
            last = self.current_node.children[-1:]
            if last and isinstance(last[0], nodes.reference) and last[0].attributes.pop("inv_match", None):
                return
            if token.children and token.info != "auto":
                self.render_children(token)
            else:
                name = unquote(token.attrGet("href").partition("#")[2])
                self.current_node.append(nodes.literal(name, name))

    config = getattr(env, "myst_config", None) or MdParserConfig()
    parser = create_md_parser(config, Renderer)
    renderer: Any = parser.renderer
    renderer.setup_render({**parser.options, "document": holder.document, "current_node": holder}, {})
    renderer.nested_render_text(text, first_line - 1)
    return True
