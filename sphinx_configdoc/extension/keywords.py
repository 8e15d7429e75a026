"""The keyword index: each name of the project's configuration, and the sections that mention it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from docutils import nodes

from . import mentions
from .phrasing import separated, to_option, to_place, to_variable
from .store import Store
from .words import _

#: Undeclared names count only if they look like variables or constants; lower-case ones are mostly other code.
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")


@dataclass
class _Keyword:
    #: The full names of the options that it names.
    options: dict[str, None] = field(default_factory=dict)
    is_variable: bool = False
    #: The anchor of each mention, by page, with its title.
    places: dict[tuple[str, str], str] = field(default_factory=dict)


def _declared(store: Store) -> dict[str, _Keyword]:
    keywords: dict[str, _Keyword] = {}
    for docname, page in sorted(store.pages.items()):
        for shown in page.shown:
            option = shown.entry.option
            keywords.setdefault(option.name, _Keyword()).options[shown.entry.full_name] = None
            for alias in option.aliases:
                if alias not in store.data["links"]:
                    keywords.setdefault(alias.rpartition(".")[2], _Keyword()).options[shown.entry.full_name] = None
            for variable in option.env:
                keywords.setdefault(variable.name, _Keyword()).is_variable = True
            for tag in option.tags if shown.anchor else ():
                keywords.setdefault(tag, _Keyword()).places[docname, shown.anchor or ""] = option.name
    for kind, name in store.env.get_domain("std").data["objects"]:
        if kind == "envvar":
            keywords.setdefault(name, _Keyword()).is_variable = True
    return keywords


def _meant_by(word: str, keywords: dict[str, _Keyword]) -> str | None:
    """The keyword that a word stands for: `config.verbose` may mean `verbose`, but `self.verbose` does not."""
    if word in keywords:
        return word
    parts = word.split(".")
    for start in range(1, len(parts)):
        if keyword := keywords.get(name := ".".join(parts[start:])):
            if mentions.is_distinctive(name) or any(f".{full}".endswith(f".{word}") for full in keyword.options):
                return name
    return next((part for part in reversed(re.split("[.-]", word)) if _CONSTANT.fullmatch(part)), None)


def _collect(store: Store, added: Sequence[str]) -> dict[str, _Keyword]:
    keywords = _declared(store)
    for word in added:
        keywords.setdefault(word, _Keyword())
    meanings: dict[str, str | None] = {}
    declared = dict(keywords)
    for docname in sorted(store.env.all_docs):
        for word, spots in mentions.of_page(store, docname).spots.items():
            if word not in meanings:
                meanings[word] = _meant_by(word, declared)
            if name := meanings[word]:
                keywords.setdefault(name, _Keyword()).places.update(
                    ((docname, anchor), title) for anchor, title in spots
                )
    return keywords


def keyword_index(store: Store, added: Sequence[str], excluded: Sequence[str], prefix: str) -> list[nodes.Node]:
    keywords = _collect(store, added)
    names = [name for name in keywords if not any(name == glob or fnmatchcase(name, glob) for glob in excluded)]
    by_letter: dict[str, nodes.definition_list] = {}
    for name in sorted(names, key=lambda name: (_letter(name), name.lstrip("_").lower(), name)):
        if _letter(name) not in by_letter:
            by_letter[_letter(name)] = nodes.definition_list(classes=["configdoc-keywords"])
        by_letter[_letter(name)] += _item(store, name, keywords[name])
    jumps = nodes.paragraph(classes=["configdoc-letters"])
    result: list[nodes.Node] = [jumps]
    for letter, items in by_letter.items():
        anchor = f"{prefix}-{letter if letter.isalpha() else 'other'}"
        jumps += [nodes.reference("", letter, refid=anchor, internal=True), nodes.Text(" ")]
        result += [nodes.container("", nodes.rubric(letter, letter), items, ids=[anchor])]
    return result if by_letter else []


def _letter(name: str) -> str:
    first = name.lstrip("_")[:1].upper()
    return first if first.isalpha() else "#"


def _item(store: Store, name: str, keyword: _Keyword) -> nodes.definition_list_item:
    options = list(keyword.options)
    head: nodes.Node = nodes.literal(name, name)
    if len(options) == 1:
        head = to_option(options.pop(), name)
    elif keyword.is_variable and not options:
        head = to_variable(name)
    own = {store.data["links"].get(full_name) for full_name in keyword.options}
    links = [to_option(full_name) for full_name in options]
    for (docname, anchor), title in keyword.places.items():
        if (docname, anchor) not in own:
            page = store.env.titles[docname].astext()
            label = page if title in ("", page) else f"{page} › {title}"
            links.append(to_place(docname, anchor, nodes.inline(label, label)))
    if not links and isinstance(head, nodes.literal):
        links.append(nodes.emphasis("", _("not mentioned")))
    listed = separated(links, " · ")
    return nodes.definition_list_item(
        "", nodes.term("", "", head), nodes.definition("", nodes.paragraph("", "", *listed))
    )
