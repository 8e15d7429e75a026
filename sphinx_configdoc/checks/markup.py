"""Parse a Markdown or reST file into docutils nodes, without Sphinx and without running any of its directives.

A directive becomes a `container` whose `directive` and `argument` say what it was. Its options become a field list.
"""

import re
from collections.abc import Callable
from html.parser import HTMLParser
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers import rst
from docutils.parsers.rst import directives, roles
from docutils.parsers.rst.directives import tables
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins import admon, colon_fence, deflist, field_list, front_matter, myst_blocks, myst_role

_VERBATIM = ("code", "code-block", "sourcecode", "parsed-literal", "raw", "math", "doctest", "testcode", "code-cell")
_CODE_ROLES = ("code", "literal", "samp", "file")
_MYST_DIRECTIVE = re.compile(r"\{([\w:.-]+)\}\s*(.*)")
_ELEMENTS: dict[str, type[nodes.Element]] = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6", "summary"), nodes.title),
    **dict.fromkeys(("code", "tt", "kbd"), nodes.literal),
    **dict.fromkeys(("strong", "b"), nodes.strong),
    **dict.fromkeys(("ul", "ol"), nodes.bullet_list),
    **dict.fromkeys(("td", "th"), nodes.entry),
    **dict.fromkeys(("script", "style", "s", "del"), nodes.comment),
    "p": nodes.paragraph,
    "pre": nodes.literal_block,
    "blockquote": nodes.block_quote,
    "sup": nodes.superscript,
    "table": nodes.table,
    "tr": nodes.row,
    "li": nodes.list_item,
    "aside": nodes.container,
    "dl": nodes.definition_list,
    "dt": nodes.term,
    "dd": nodes.definition,
}


def parse_rst(text: str, path: str, first_line: int = 1) -> nodes.Element:
    """Return the nodes of reST. Faulty markup is passed over, as it is for the page's own build to report."""
    settings = frontend.get_default_settings(rst.Parser)
    settings.report_level = settings.halt_level = utils.Reporter.SEVERE_LEVEL + 1
    settings.file_insertion_enabled = False
    settings.line_length_limit = len(text)
    document = utils.new_document(path, settings)
    # Answer for every directive and role, so that what a build has registered makes no difference.
    usual = directives.directive, roles.role
    directives.directive = lambda name, *_: (_TABLES.get(name, _AnyDirective), [])
    roles.role = lambda *_: (_any_role, [])  # type: ignore[assignment]
    try:
        rst.Parser().parse("\n" * (first_line - 1) + text, document)
    finally:
        directives.directive, roles.role = usual
    return document


def _any_role(name: str, raw: str, text: str, *_: Any) -> tuple[list[nodes.Node], list[nodes.system_message]]:
    if name in ("sup", "superscript"):
        return [nodes.superscript(raw, text)], []
    shown = utils.unescape(text, restore_backslashes=True)
    if name and name not in _CODE_ROLES:
        return [nodes.literal(raw, re.sub(r"(?s)^[~!]|\s+<.*>$", "", shown), classes=["xref"])], []
    return [nodes.literal(raw, shown)], []


class AnyOptions(dict[str, Callable[[str], Any]]):
    """The `option_spec` of a directive that takes every option."""

    def __bool__(self) -> bool:
        return True

    def __missing__(self, name: str) -> Callable[[str], Any]:
        return directives.unchanged


class _AnyDirective(rst.Directive):
    optional_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec = AnyOptions()

    def run(self) -> list[nodes.Node]:
        if self.name in _VERBATIM:
            return [nodes.literal_block("", "\n".join(self.content))]
        node = nodes.container(directive=self.name, argument="".join(self.arguments))
        node.source, node.line = self.state_machine.get_source_and_line(self.lineno)
        for name, value in self.options.items():
            body = nodes.field_body("", *self.state.inline_text(value, self.lineno)[0])
            node += nodes.field_list("", nodes.field("", nodes.field_name("", name), body))
        self.state.nested_parse(self.content, self.content_offset, node, match_titles=True)
        return [node]


class _CSVTable(tables.CSVTable):
    def run(self) -> Any:
        """Give the cells the directive's line, since docutils keeps none of their own."""
        result = super().run()
        for paragraph in result[0].findall(nodes.paragraph):
            paragraph.line = self.lineno
        return result


_TABLES = {"table": tables.RSTTable, "list-table": tables.ListTable, "csv-table": _CSVTable}


def parse_markdown(text: str, path: str, first_line: int = 1) -> nodes.Element:
    """Return the nodes of Markdown as GitHub, MkDocs or MyST reads it."""
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(front_matter.front_matter_plugin).use(deflist.deflist_plugin).use(admon.admon_plugin)
    parser.use(colon_fence.colon_fence_plugin).use(field_list.fieldlist_plugin)
    parser.use(myst_role.myst_role_plugin).use(myst_blocks.myst_block_plugin)
    builder = _NodeBuilder(path)
    line = first_line
    for token in parser.parse(text):
        if token.map:
            line = first_line + token.map[0]
        builder.line = line
        token.hidden = False  # the paragraphs of a tight list
        if token.type.startswith("admonition_") and token.tag == "div":
            token.tag = "aside"
        directive = _MYST_DIRECTIVE.fullmatch(token.info.strip())
        if directive and directive[1] not in _VERBATIM:
            builder.add(_myst_directive(directive[1], directive[2], token, path, line))
        elif token.type != "front_matter":
            builder.feed(parser.renderer.render([token], parser.options, {}))
    builder.close()
    return builder.root


def _myst_directive(name: str, argument: str, fence: Token, path: str, line: int) -> nodes.Element:
    parse = parse_rst if name == "eval-rst" else parse_markdown
    node = nodes.container("", *parse(fence.content, path, line + 1).children, directive=name, argument=argument)
    node.source, node.line = path, line
    if name == "list-table":
        rows = [item.next_node(nodes.bullet_list) for part in node.children for item in part.children]
        return nodes.table("", *(nodes.row("", *row.children) for row in rows if row))
    return node


class _NodeBuilder(HTMLParser):
    """Makes nodes of HTML, so that Markdown and the HTML within it are read alike."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.root = nodes.container()
        self.root.source = self._path = path
        self.line = 1
        self._open: list[tuple[str, nodes.Element]] = [("", self.root)]

    def add(self, node: nodes.Node) -> None:
        self._open[-1][1].append(node)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self.add(nodes.Text("\n"))
        if tag not in _ELEMENTS:
            return
        if tag == "dt" and self._open[-1][0] == "item":
            self._open.pop()
        if tag == "dt" or (tag == "dd" and self._open[-1][0] == "dl"):
            self._enter("item", nodes.definition_list_item())  # docutils has it around a term and its definitions
        self._enter(tag, _ELEMENTS[tag](level=tag))

    def _enter(self, tag: str, node: nodes.Element) -> None:
        node.source, node.line = self._path, self.line
        self.add(node)
        self._open.append((tag, node))

    def handle_endtag(self, tag: str) -> None:
        depths = [depth for depth, (opened, _node) in enumerate(self._open) if opened == tag]
        if depths:
            del self._open[depths[-1] :]

    def handle_data(self, data: str) -> None:
        holder = self._open[-1][1]
        if data.strip() or (holder.children and isinstance(holder, nodes.TextElement | nodes.entry)):
            self.add(nodes.Text(data))
        self.line += data.count("\n")
