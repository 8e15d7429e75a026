"""Draw text as nodes: prose from source in the markup that applies to it, and the extension's own phrases.

Prose is parsed into the page, whichever parser made that. A dead link in it never warns.
"""

import re
from collections.abc import Callable, Sequence
from logging import getLogger
from pathlib import Path
from typing import cast

from docutils import nodes
from docutils.statemachine import StringList
from docutils.utils import Reporter
from pygments.lexers import find_lexer_class_by_name
from pygments.util import ClassNotFound
from sphinx import addnodes
from sphinx.environment import BuildEnvironment
from sphinx.util.logging import NAMESPACE, suppress_logging
from sphinx.util.nodes import extract_messages

from sphinx_configdoc.content import plain_text
from sphinx_configdoc.content.phrases import InlineCode, OptionName, Phrase, SourcePlace, Span, VariableName, spans
from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.model.problems import Code, Problem

from .. import compat
from ..links.references import forgive_references, to_object, to_option, to_source
from ..nodes import new_holder
from ..object_types import VARIABLE
from ..store import Store

#: Without a version, Sphinx would take the first word of the explanation for one.
_UNVERSIONED = re.compile(r"^( *)\.\. deprecated::[ \t]*$", re.MULTILINE)
_SIMPLE_FORMULA = re.compile(r"[\w\s+\-*/^=(),.<>]+")
#: Roles that do more than link or style their text.
_ACTIVE_ROLES = ("download", "raw", "math", "index")
_LINK_WARNING = re.compile(r"\b[xi]ref_(?:missing|ambiguous)\b")
_VERSION_NOTE = re.compile(r"(?m)^\.\. (?:versionadded|versionchanged|deprecated):: +\S.*(?:\n+ .*)*")
_NAMED = (nodes.reference, nodes.substitution_reference, nodes.footnote_reference)


class Prose:
    """Draws one comment, docstring or help text."""

    def __init__(self, document: nodes.document, text: Text) -> None:
        self._document = document
        self._store = Store.of(document.settings.env)
        self._text = text

    def describe(self) -> list[nodes.Node]:
        """Return the nodes of the text. What is not valid markup is read as plain text."""
        text = self._text.text
        if not text:
            return []
        parsed = self._as_markup(text, is_like_rst=plain_text.is_plainly_rst)
        children = self._blocks(plain_text.blocks(text)) if parsed is None else parsed
        for child in cast(list[nodes.Element], children):
            if child.source is None:
                self._placed(child)
            if self._store.catalog:
                self._translate(child, is_markup=parsed is not None)
            mark_as_prose(child)
        return children

    def _placed(self, node: nodes.Element) -> nodes.Element:
        """Give a node the text's place. gettext extracts only what has one, and Sphinx is slow to look for one."""
        node.source, node.line = self._text.path, self._text.line
        return node

    def _translate(self, prose: nodes.Element, is_markup: bool) -> None:
        """Put in the page's translations, read as the original was. Sphinx would read them in the page's markup."""
        assert self._store.catalog
        for node, message in list(extract_messages(prose)):
            translation = self._store.catalog.gettext(message)
            if translation == message or isinstance(node, nodes.FixedTextElement | nodes.image):
                continue
            line = re.sub(r"\s*::$", ":", translation) if is_markup else translation
            match is_markup and self._as_markup(line, is_like_rst=bool):
                case [nodes.paragraph() as parsed]:
                    node[:] = list(parsed.children)
                case _:
                    node[:] = self.inline(line)
            node.attributes.update(translatable=False, translated=True)

    def _as_markup(self, text: str, is_like_rst: Callable[[str], bool]) -> list[nodes.Node] | None:
        markup = self._store.project.settings.markup
        if markup == "myst":
            return self._as_myst(text)
        if markup == "rst" or (markup == "auto" and self._text.is_doc):
            return self._as_rst(text)
        return self._as_guessed_rst(text) if markup == "auto" and is_like_rst(text) else None

    def _as_rst(self, text: str) -> list[nodes.Node] | None:
        children, fault = self._parse_rst(_mended(text))
        if fault:
            complaint = fault.children[0].astext().split("\n")[0]
            message = f"this is not valid reST, so it is shown as plain text: {complaint}"
            line = fault.get("line") or self._text.line
            self._store.page.problems.append(Problem(Code.MARKUP, message, self._text.path, line))
            return None
        for fields in (child for child in children if isinstance(child, nodes.field_list)):
            for name in fields.findall(nodes.field_name):
                label = name.astext()
                name[:] = [nodes.Text(label[:1].upper() + label[1:])]  # as Sphinx does in an object's description
        return children

    def _as_guessed_rst(self, text: str) -> list[nodes.Node] | None:
        """Return the nodes of a text that only looks like reST, or None if it is not. Nothing in it may warn."""
        children, fault = self._parse_rst(_mended(plain_text.without_fences(text)))
        for child in children:
            for title in list(child.findall(nodes.title_reference)):  # single backticks are meant as code
                title.parent.replace(title, nodes.literal(title.rawsource, title.astext()))
            for example in child.findall(nodes.literal_block):
                example["force"] = True
                try:
                    find_lexer_class_by_name(example.get("language", "text"))
                except ClassNotFound:
                    example["language"] = "none"
        return None if fault else children

    def _parse_rst(self, text: str) -> tuple[list[nodes.Node], nodes.system_message | None]:
        """Return the nodes, and the parser's first warning or error."""
        holder, idle_parsers = new_holder(self._document), self._store.build.idle_parsers
        lines = text.split("\n")
        origins = [(self._text.path, self._text.line - 1 + index) for index in range(len(lines))]
        parser = idle_parsers.pop() if idle_parsers else compat.RstParser(self._document)
        messages = parser.parse(StringList(lines, items=origins), self._text.path, holder)
        idle_parsers.append(parser)
        for node in list(holder.findall(nodes.Element)):
            if isinstance(node, nodes.system_message):
                node.parent.remove(node)
            elif isinstance(node, _NAMED):
                node["from_source"] = True
            elif isinstance(node, nodes.field_name):
                self._placed(node)
        faults = (message for message in messages if message["level"] >= Reporter.WARNING_LEVEL)
        return flatten_sections(holder), next(faults, None)

    def _as_myst(self, text: str) -> list[nodes.Node] | None:
        store, holder = self._store, new_holder(self._document)
        if "eval-rst" not in text and _VERSION_NOTE.search(apart := plain_text.set_apart(text)):
            text = _VERSION_NOTE.sub("````{eval-rst}\n\\g<0>\n````", apart)
        with suppress_logging() as held_back:
            is_parsed = compat.parse_myst(store.env, text, self._text.line, holder)
        for record in held_back.clear():
            if not _LINK_WARNING.search(f"{getattr(record, 'subtype', '')} {record.getMessage()}"):
                getLogger(NAMESPACE).handle(record)
        if not is_parsed:
            store.page.problems.append(store.setting_problem("markup", 'configdoc_markup = "myst" needs myst-parser'))
            return None
        for node in list(holder.findall(nodes.Element)):
            _defuse(store.env, node)
        return flatten_sections(holder)

    def _blocks(self, blocks: Sequence[plain_text.Block]) -> list[nodes.Node]:
        return [self._placed(self._block(block)) for block in blocks]

    def _block(self, block: plain_text.Block) -> nodes.Element:
        if isinstance(block, plain_text.Example):
            return nodes.literal_block(block.text, block.text, language="none")
        if isinstance(block, plain_text.Listing):
            items = [nodes.list_item("", *self._blocks(item)) for item in block.items]
            if block.start is None:
                return nodes.bullet_list("", *items, bullet="-")
            return nodes.enumerated_list("", *items, enumtype="arabic", prefix="", suffix=".", start=block.start)
        if isinstance(block, plain_text.Notice) and (admonition := self._admonition(block)):
            return admonition
        if len(block.lines) == 1:
            return nodes.paragraph(block.lines[0], "", *self.inline(block.lines[0]))
        return nodes.line_block("", *(self._placed(nodes.line(line, "", *self.inline(line))) for line in block.lines))

    def _admonition(self, block: plain_text.Notice) -> nodes.Element | None:
        """Return the node that the directive itself makes, filled with plain text."""
        if not block.version and block.directive not in plain_text.ADMONITIONS:
            return None
        said = " ".join(block.said)
        escaped = re.sub(r"[^\w ]|_", r"\\\g<0>", said)
        children, fault = self._parse_rst(f".. {block.directive}:: {block.version}\n\n   {escaped}".rstrip())
        if fault:
            return None
        if said:
            first = next(children[0].findall(nodes.paragraph))
            label = first.children[:1] if block.version else []
            first[:] = [*label, *self.inline(said)]
        return cast(nodes.Element, children[0])

    def inline(self, line: str) -> list[nodes.Node]:
        """Return one line of plain text, with its code, addresses and roles."""
        return [node for span in spans(line) for node in self._span(span)]

    def _span(self, span: Span) -> list[nodes.Node]:
        if span.kind == "text":
            return [nodes.Text(span.text)]
        if span.kind == "url":
            return [nodes.reference(span.text, span.text, refuri=span.target)]
        if span.kind == "code":
            return [nodes.literal(span.text, span.text)]
        return self._role(span) or [nodes.literal(span.raw, span.raw)]

    def _role(self, span: Span) -> list[nodes.Node] | None:
        """Return the nodes of a role, if it exists and only links or styles."""
        if span.target == "math" and _SIMPLE_FORMULA.fullmatch(span.text):
            return [nodes.math(span.text, span.text)]
        if span.target in _ACTIVE_ROLES or "\\" in span.text:
            return None
        match self._parse_rst(f"\\ :{span.target}:`{span.text}`"):
            case [nodes.paragraph() as parsed], None if not any(parsed.findall(nodes.raw)):
                return parsed.children
        return None


def _mended(text: str) -> str:
    """Return reST without the slips that writers often make in a directive."""
    return plain_text.set_apart(_UNVERSIONED.sub(r"\1.. container::\n", text))


def mark_as_prose(element: nodes.Element) -> None:
    """Mark text as the source's, in which mentions of options become links and no reference warns."""
    element["is_prose"] = True
    # Smart quotes would turn `--flag` and mode="max" into text that cannot be pasted.
    element["support_smartquotes"] = False
    forgive_references(element)


def flatten_sections(holder: nodes.Element) -> list[nodes.Node]:
    """Return the children with each heading as a rubric. A description has no place in the page's outline."""
    if any(isinstance(child, nodes.section) for child in holder.children):
        for section in reversed(list(holder.findall(nodes.section))):
            title, *content = section.children
            section.replace_self([nodes.rubric("", "", *title.children), *content])
    return [child for child in holder.children if not isinstance(child, nodes.transition)]


def _defuse(env: BuildEnvironment, node: nodes.Element) -> None:
    """Replace a link that a later step of the build would warn of."""
    if isinstance(node, nodes.system_message):
        node.parent.remove(node)
    elif isinstance(node, nodes.reference) and node.get("id_link"):
        target, has_text = node["refuri"].removeprefix("#"), bool(node.children)
        text = nodes.inline("", "", *(node.children or [nodes.Text(target)]))
        link = addnodes.pending_xref("", text, refdomain="", reftype="any", reftarget=target, refexplicit=has_text)
        node.parent.replace(node, link)
    elif _leads_to_no_file(env, node):
        label = node.get("alt") or node.astext() or node.get("uri") or node.get("reftarget", "")
        node.parent.replace(node, nodes.Text(label))


def _leads_to_no_file(env: BuildEnvironment, node: nodes.Element) -> bool:
    if not isinstance(node, nodes.image | addnodes.download_reference):
        return str(node.get("refuri")).startswith("project:")
    address = node.get("uri") or node.get("reftarget", "")
    is_local = "://" not in address and not address.startswith("data:") and not address.endswith(".*")
    return is_local and not Path(env.relfn2path(address)[1]).is_file()


def phrase_nodes(phrase: Phrase, module: str = "", source_url: str | None = None) -> list[nodes.Node]:
    """Return a phrase with its links. Options of `module` are shown by their short names."""
    return [_part_node(part, module, source_url) for part in phrase]


def _part_node(part: str | InlineCode, module: str, source_url: str | None) -> nodes.Node:
    if isinstance(part, str):
        return nodes.Text(part)
    if isinstance(part, OptionName):
        return to_option(part.text, part.text.removeprefix(f"{module}."))
    if isinstance(part, VariableName):
        return to_object(VARIABLE, part.text)
    code = nodes.literal(part.text, part.text)
    url = to_source(source_url, part.text) if isinstance(part, SourcePlace) else None
    return nodes.reference("", "", code, internal=False, refuri=url) if url else code


def paragraph(content: Sequence[nodes.Node], *classes: str) -> nodes.paragraph:
    """Return a paragraph of the extension's own words, which are not in the page's catalog."""
    return nodes.paragraph("", "", *content, classes=list(classes), translatable=False)


def notice(message: str) -> nodes.Element:
    """Return a remark to the reader, where something is missing or empty."""
    return paragraph([nodes.emphasis(message, message)], "configdoc-notice")


def separated(items: Sequence[nodes.Node], separator: str = ", ") -> list[nodes.Node]:
    """Return the items, with the separator between each two."""
    return [node for item in items for node in (nodes.Text(separator), item)][1:]
