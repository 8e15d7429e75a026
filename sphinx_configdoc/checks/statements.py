"""Find where a writer's nodes state a default. Sphinx's own nodes are known by their names.

Inline nodes are searched as *marked text*: one string, in which marks stand around each piece of code.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from docutils import nodes
from docutils.utils import get_source_line

from ..source.pages import FileLine, line_of_option, text_of

PartKind = Literal["text", "code", "link", "block"]
#: The marks that open inline code, a link and a code block, and the one that closes them. No page holds these.
CODE, LINK, _BLOCK, _END = "\ufdd0\ufdd1\ufdd2\ufdd3"
_KINDS: dict[str, PartKind] = {CODE: "code", LINK: "link", _BLOCK: "block"}
_OPEN = "".join(_KINDS)
_MARKED = rf"[{_OPEN}][^{_END}]*{_END}"

_LABEL = re.compile(r"\s*Defaults?(?: [vV]alue)?\s*::?\s*")
#: Within a sentence, and outside code: "The port (default: 80)", "The port. It defaults to 80."
_PHRASE = re.compile(
    rf"(?i)(?:^|(?<={_END})|[(\[]|[.,;:|–—-]\s)\s*(?:(?:the|it|this) )?"
    rf"default(?:s\s+to\b:?|(?:\s+value)?(?:\s+is\b:?|\s*[:=])|\s+(?=$|[\d{_OPEN}]))\s*(?![^{_OPEN}]*{_END})"
)
#: Up to the end of a sentence, or of the brackets around it.
_SENTENCE = re.compile(rf"(?>{_MARKED}|\((?>{_MARKED}|[^)])*\)|\[[^]]*\]|[^)\].;]|[.;](?=\S))*")
_OTHER_LABEL = re.compile(r"\s*[A-Z][\w ]{0,20}:(\s|$)")
_FACT = re.compile(r"(Default|Type)\b[\w ]{0,8}:")
_UNKNOWN_ROLE = re.compile(r":[\w:.+-]+:`(.*)`", re.DOTALL)
_CODE_NODES = ("literal", "title_reference", "literal_emphasis", "literal_strong")


class StatementPart(NamedTuple):
    """A stretch of a statement: plain text, inline code, the code of a link, or a code block."""

    kind: PartKind
    text: str
    #: Of the value with which a statement opens: the unit that follows it.
    unit: str = ""


class Statement(NamedTuple):
    """What follows a label that says "Default"."""

    spans: list[StatementPart]
    where: FileLine
    #: A field or a directive's option is surely about its entry. One of several lines may be about a part of it.
    is_field: bool = False


def place_of(node: nodes.Node) -> FileLine:
    """Return the line at which a node begins."""
    placed = next((inner for inner in node.findall(nodes.Element) if inner.line), node)  # a cell has no line
    source, line = get_source_line(placed)
    if isinstance(node, nodes.title) and "level" not in node and line:  # docutils gives the line that underlines it
        line -= 1
    return FileLine(str(source), line or 1)


def flow(holder: nodes.Element) -> Iterator[nodes.Node]:
    """Yield titles and blocks in reading order. A marker above a heading is the last node of the section before."""
    for child in holder.children:
        if isinstance(child, nodes.section):
            yield from flow(child)
        else:
            yield child


def in_entry(blocks: Sequence[nodes.Node], entry: FileLine, label: str = "Default") -> list[Statement]:
    """Return an entry's labelled statements, or else those within its sentences. `label` is Sphinx's word for one."""
    labels = ("default", "default value", label.lower())
    return list(_labelled(blocks, entry, labels)) or list(_in_sentences(blocks))


def as_statement(body: Sequence[nodes.Node], where: FileLine, is_field: bool = False) -> Statement:
    """Return the statement that a cell or a field makes."""
    if body and isinstance(body[0], nodes.paragraph):
        body = body[0].children
    text = marked_text(body).lstrip()
    if is_field and text.isidentifier() and _is_quoted(text, where):
        text = _marked(CODE, text)
    return Statement(_parts(text), where, is_field)


def _is_quoted(word: str, where: FileLine) -> bool:
    """Return whether the page has a word in quotes. MyST reads options as YAML, which drops them."""
    line = "".join(text_of(where.path).split("\n")[where.line - 1 : where.line])
    return line.rstrip().endswith((f'"{word}"', f"'{word}'"))


def rows_of(table: nodes.table) -> list[list[nodes.Node]]:
    """Return the cells of each row, without the rows of a table within it."""
    inner = {id(row) for cell in table.findall(nodes.entry) for row in cell.findall(nodes.row)}
    return [row.children for row in table.findall(nodes.row) if id(row) not in inner]


def _labelled(blocks: Sequence[nodes.Node], entry: FileLine, labels: Sequence[str]) -> Iterator[Statement]:
    """Yield the statements at the top level of an entry's text. Those that stand deeper are about something else."""
    for index, block in enumerate(blocks):
        match block:
            case nodes.rubric():
                return
            case nodes.paragraph() | nodes.term():
                yield from _in_lines(block, blocks[index + 1 : index + 2])
            case nodes.field_list() | nodes.definition_list():
                yield from _in_fields(block, entry, labels)
            case nodes.table():
                yield from _in_facts(rows_of(block))
            case nodes.bullet_list() if index == 0 or not blocks[index - 1].astext().rstrip().endswith(":"):
                yield from _in_bullets(block)
            case nodes.line_block():
                for line in block.findall(nodes.line):
                    yield from _in_lines(line, [])
            case nodes.block_quote() if index == 0:
                yield from _labelled(block.children, entry, labels)


def _in_facts(rows: list[list[nodes.Node]]) -> Iterator[Statement]:
    """Yield the default from a table of an option's facts, which has two columns or two rows."""
    pairs = [(row[0], row[1]) for row in rows if len(row) == 2]
    if len(rows) == 2 and not re.search("(?i)name|key|option", "".join(cell.astext() for cell in rows[0])):
        pairs = [*zip(*rows, strict=False)] if _LABEL.match(f"{rows[0][-1].astext()}:") else pairs
    for label, value in pairs:
        if _LABEL.fullmatch(f"{label.astext().strip(': ')}:"):
            yield as_statement(value.children, place_of(value))


def _in_bullets(bullets: nodes.bullet_list) -> Iterator[Statement]:
    """Yield the statements of the items that open with "Default". Any other item is about something else."""
    for item in bullets.children:
        if item.children and isinstance(item.children[0], nodes.paragraph) and _LABEL.match(item.astext()):
            yield from _in_lines(item.children[0], item.children[1:2])


def _in_fields(fields: nodes.Element, entry: FileLine, labels: Sequence[str]) -> Iterator[Statement]:
    for field in fields.children:
        label = field.children[0].astext().strip(": ") if field.children else ""
        if label.lower() in labels or label == "value":  # the option of `py:data`
            where = place_of(field) if field.line else line_of_option(entry, f"default|{re.escape(label)}")
            yield as_statement(field.children[-1].children, where, is_field=True)


def _in_lines(paragraph: nodes.Element, following: Sequence[nodes.Node]) -> Iterator[Statement]:
    """Yield a statement for each line that opens with the label. A label that ends the text introduces a code block."""
    lines = marked_text(paragraph.children).split("\n")
    for index, line in enumerate(lines):
        if label := _LABEL.match(line):
            value = _continued(line[label.end() :], lines[index + 1 :])
            if not value and index == len(lines) - 1:
                value = "".join(map(_code_block, following))
            path, first_line = place_of(paragraph)
            yield Statement(_parts(value), FileLine(path, first_line + index))


def _continued(text: str, later_lines: list[str]) -> str:
    """Return a statement with its later lines, up to the next label or the next sentence."""
    for line in map(str.lstrip, later_lines):
        prose = re.sub(_MARKED, "", text)
        is_finished = bool(text) and prose.count("(") == prose.count(")")
        if _OTHER_LABEL.match(line) or (is_finished and line[:1].isupper()):
            break
        text = f"{text} {line}".lstrip()
    return text


def _code_block(node: nodes.Node) -> str:
    """Return the code of a block, with or without a caption."""
    is_code = isinstance(node, nodes.literal_block) or (isinstance(node, nodes.container) and node.get("literal_block"))
    return marked_text(node.findall(nodes.literal_block)) if is_code else ""


def _in_sentences(blocks: Sequence[nodes.Node]) -> Iterator[Statement]:
    for block in blocks:
        if isinstance(block, nodes.rubric):
            return
        if isinstance(block, nodes.paragraph | nodes.term | nodes.entry | nodes.title):
            text = marked_text(block.children)
            path, line = place_of(block)
            for phrase in _PHRASE.finditer(text):
                value = _SENTENCE.findall(text, phrase.end())[0]
                yield Statement(_parts(value), FileLine(path, line + text.count("\n", 0, phrase.end())))


def marked_text(inlines: Iterable[nodes.Node]) -> str:
    """Return the nodes' text. Neighbouring pieces of code become one, since quotes may stand around a link."""
    return re.sub(f"{_END}[{_OPEN}]", "", "".join(map(_text_of_node, inlines)))


def _text_of_node(node: nodes.Node) -> str:
    if not isinstance(node, nodes.Element):
        return node.astext()
    match node:
        case nodes.comment() | nodes.footnote_reference():
            return ""
        case nodes.literal_block():
            return _marked(_BLOCK, node.astext())
        case nodes.superscript():
            return f"^{node.astext()}"
        case nodes.raw():
            return "\n" if node.astext().startswith("<br") else ""  # Markdown's hard line break
        case nodes.problematic():
            return _marked(LINK, _UNKNOWN_ROLE.sub(r"\1", node.astext()))
        case nodes.paragraph() | nodes.term() | nodes.line() | nodes.entry():
            return marked_text(node.children) + "\n"
    if node.tagname == "pending_xref" or "xref" in node["classes"]:
        text, target = node.astext(), node.get("reftarget") or ""
        return _marked(LINK, target if target.endswith(f".{text}") else text)  # a tilde may have shortened the name
    if node.tagname in _CODE_NODES:  # an emphasised word in it is a placeholder
        words = [f"<{part.astext()}>" if isinstance(part, nodes.emphasis) else part.astext() for part in node.children]
        return _marked(CODE, "".join(words))
    return marked_text(node.children)


def _marked(mark: str, code: str) -> str:
    return code and mark + (code if mark == _BLOCK else code.replace("\n", " ")) + _END


def unmarked(text: str) -> str:
    """Return marked text as plain text."""
    return re.sub(f"[{_OPEN}{_END}]", "", text)


def _parts(text: str) -> list[StatementPart]:
    pieces = filter(None, re.split(f"({_MARKED})", text))
    return [StatementPart(_KINDS.get(piece[0], "text"), unmarked(piece)) for piece in pieces]


def has_prose(blocks: Iterable[nodes.Node]) -> bool:
    """Tell whether an entry says more than its labelled facts."""
    for block in blocks:
        if isinstance(block, nodes.field_list | nodes.Special | nodes.literal_block | nodes.title):
            continue
        if getattr(block, "tagname", "") == "versionmodified":
            continue
        if isinstance(block, nodes.definition_list):
            lines = [f"{item.children[0].astext()}:" for item in block.children]
        else:
            lines = unmarked(marked_text([block])).splitlines()
        if any(line.strip() and not _FACT.match(line) for line in lines):
            return True
    return False
