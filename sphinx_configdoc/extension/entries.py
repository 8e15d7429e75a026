"""One option as the nodes that `autodata` would give it, plus its facts."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from docutils import nodes
from sphinx import addnodes
from sphinx.domains.python import _parse_annotation  # type: ignore[attr-defined,unused-ignore]
from sphinx.environment import BuildEnvironment

from ..model import Entry, Text
from ..reports.phrases import Phrase, Phrases, python_line, shell_line, shown_value
from ..source.files import one_line
from .descriptions import describe, inline, soften
from .nodes import EntryBlock, Facts, Folded
from .phrasing import phrase_nodes
from .store import Shown, Store
from .words import _

_LONGEST_ON_SIGNATURE = 100
_MOST_LINES_UNFOLDED = 8


@dataclass
class Style:
    """What a directive asks of its entries."""

    no_index: bool = False
    no_index_entry: bool = False
    no_value: bool = False
    in_contents: bool = False
    annotation: str | None = None
    addition: Sequence[nodes.Node] = field(default_factory=list)


@contextmanager
def in_module(env: BuildEnvironment, module: str, owner: str | None = None) -> Iterator[None]:
    """Let short references resolve within the module, and leave `currentmodule` as it was."""
    outer = dict(env.ref_context)
    env.ref_context.update({"py:module": module, "py:class": owner or None})
    try:
        yield
    finally:
        env.ref_context.clear()
        env.ref_context.update(outer)


class EntryMaker:
    def __init__(self, document: nodes.document, store: Store, where: tuple[str, int], reference: int = 0) -> None:
        self.document, self.store, self.where = document, store, where
        #: Which of the page's references the entries belong to; 0 for one that stands alone.
        self.reference = reference
        self.phrases = Phrases(_)

    def make(self, entry: Entry, style: Style) -> EntryBlock:
        option = entry.option
        flags = {
            "no-index": style.no_index,
            "no-index-entry": style.no_index_entry,
            "no-contents-entry": not style.in_contents,
        }
        flags |= {name.replace("-", ""): flag for name, flag in flags.items()} | {"no-typesetting": False}
        node = addnodes.desc(domain="py", objtype="data", desctype="data", classes=["py", "data"])
        node.attributes.update(flags)
        value = None if style.no_value or style.annotation is not None else shown_value(entry)
        short = one_line(value) if value else ""
        is_long = len(short) > _LONGEST_ON_SIGNATURE or "\n" in short
        with in_module(self.store.env, entry.module, entry.qualname.rpartition(".")[0]):
            node += self._signature(entry, style, _abridged(short) if is_long else short)
            content = addnodes.desc_content("", *self._prose(entry), *style.addition)
        if value and is_long:
            content += _value_block(value, _("Show the value"))
        content += self._facts(entry, style)
        node += content
        page = self.store.page
        block = EntryBlock("", addnodes.index(entries=[]), node, classes=["configdoc-entry"])
        block.attributes.update(
            name=option.name,
            full_name=entry.full_name,
            number=len(page.shown),
            docname=self.store.env.docname,
            reference=self.reference,
            scope=option.scope,
            deprecated=option.deprecated is not None,
            python=python_line(entry),
            shell=shell_line(entry),
        )
        block.source, block.line = node.source, node.line = self.where
        page.shown.append(Shown(entry, alone=not self.reference))
        return block

    def _signature(self, entry: Entry, style: Style, value: str) -> addnodes.desc_signature:
        option, config = entry.option, self.store.env.config
        owner = entry.qualname.removesuffix(option.name)
        signature = addnodes.desc_signature(entry.qualname, "", module=entry.module, fullname=entry.qualname)
        signature["class"] = owner.rstrip(".")
        signature.source, signature.line = self.where
        if style.in_contents:
            signature.attributes.update(_toc_parts=(entry.module, *entry.qualname.split(".")), _toc_name=option.name)
        # A registered name is no attribute of its module, so the module in front of it would mislead.
        prefix = "" if entry.kind == "named" else owner or f"{entry.module}." * config.add_module_names
        if prefix:
            signature += addnodes.desc_addname(prefix, prefix)
        signature += addnodes.desc_name(option.name, option.name)
        space, punctuation = addnodes.desc_sig_space, addnodes.desc_sig_punctuation
        if style.annotation:
            signature += addnodes.desc_annotation(f" {style.annotation}", "", space(), nodes.Text(style.annotation))
        if option.type and entry.type_declared and style.annotation is None:
            kind = addnodes.desc_annotation(option.type, "", punctuation("", ":"), space(), *self._type(option.type))
            soften(kind)
            signature += kind
        if value:
            signature += addnodes.desc_annotation(value, "", space(), punctuation("", "="), space(), nodes.Text(value))
        return signature

    def _type(self, text: str) -> list[nodes.Node]:
        try:
            return _parse_annotation(text, self.store.env)
        except (
            AttributeError,
            IndexError,
            TypeError,
            ValueError,
            RecursionError,
        ):  # any expression may be an annotation
            return [nodes.Text(text)]

    def _prose(self, entry: Entry) -> list[nodes.Node]:
        message, text = entry.option.deprecated, entry.prose
        prose = describe(self.document, self.store, text)
        if message is None or any(any(part.findall(_is_deprecation)) for part in prose):
            return prose
        flat = " ".join(text.text.split())
        if re.fullmatch(rf"(?i)\W*deprecated\W*{re.escape(message)}", flat):  # the description says nothing else
            return [self._deprecation(message, text)]
        return [*prose, self._deprecation("" if message in flat else message, text)]

    def _deprecation(self, message: str, origin: Text) -> nodes.Node:
        label = nodes.inline(
            "", _("Deprecated: ") if message else _("Deprecated."), classes=["versionmodified", "deprecated"]
        )
        paragraph = nodes.paragraph("", "", label, *inline(self.document, message, origin), translatable=False)
        soften(paragraph)
        notice = addnodes.versionmodified("", "", paragraph, type="deprecated", version="")
        notice.attributes.update(is_prose=True, support_smartquotes=False)
        return notice

    def _facts(self, entry: Entry, style: Style) -> list[nodes.Node]:
        option = entry.option
        facts = self.phrases.facts(entry, shows_value=not style.no_value and style.annotation != "")
        blocks: list[nodes.Node] = []
        if (
            facts
            and option.default
            and len(option.default) > _LONGEST_ON_SIGNATURE
            and facts[0] == self.phrases.default(entry)
        ):
            del facts[0]
            blocks.append(_value_block(option.default, _("Show the default"), always_folded=True))
        if not facts and not option.tags:
            return blocks
        line = facts_line(facts, entry.module)
        for tag in option.tags:
            line += [nodes.Text(" "), nodes.inline(tag, tag, classes=["configdoc-tag"])]
        return [*blocks, line]


def facts_line(facts: Sequence[Phrase], module: str) -> Facts:
    line = Facts(classes=["configdoc-facts"], translatable=False, support_smartquotes=False)
    for fact in facts:
        add_fact(line, phrase_nodes(fact, module))
    return line


def add_fact(line: Facts, fact: list[nodes.Node]) -> None:
    """Add to the line, ahead of its tags."""
    tags = [child for child in line.children if isinstance(child, nodes.inline) and "configdoc-tag" in child["classes"]]
    position = len(line) - 2 * len(tags)
    line[position:position] = [*([nodes.Text(" · ")] if position else []), *fact]


def _is_deprecation(node: nodes.Node) -> bool:
    return isinstance(node, addnodes.versionmodified) and node["type"] == "deprecated"


def _abridged(value: str) -> str:
    brackets = value[0] + value[-1]
    return f"{value[0]}…{value[-1]}" if brackets in ("[]", "{}", "()") else "…"


def _value_block(value: str, label: str, always_folded: bool = False) -> nodes.Node:
    block = nodes.literal_block(value, value, language="python", force=True, generated=True)
    if not always_folded and value.count("\n") < _MOST_LINES_UNFOLDED and len(value) < 600:
        return block
    caption = (
        [nodes.paragraph("", _("Default:"), translatable=False, classes=["configdoc-caption"])] if always_folded else []
    )
    return Folded("", *caption, block, label=label, classes=["configdoc-folded"])
