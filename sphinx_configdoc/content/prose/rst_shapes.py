"""Recognise the directives and tables of reST in a text, without a parser."""

from __future__ import annotations

import re
import textwrap
from typing import NamedTuple

_VERSION_LABELS = {
    "versionadded": "Added in version {}",
    "versionchanged": "Changed in version {}",
    "versionremoved": "Removed in version {}",
    "deprecated": "Deprecated since version {}",
}
ADMONITIONS = ("attention", "caution", "danger", "error", "hint", "important", "note", "seealso", "tip", "warning")
CODE_DIRECTIVES = ("code", "code-block", "sourcecode")
_NAMES = "|".join((*_VERSION_LABELS, *ADMONITIONS, *CODE_DIRECTIVES))
#: Directives that only lay text out. Any other might read a file, or change the page around it.
_HARMLESS = rf"(?:{_NAMES}|admonition|list-table|rubric|table)::"

_DIRECTIVE = re.compile(
    rf"(?:\.\. +(?P<rst>{_NAMES})::|(?P<fence>`{{3,}}|:{{3,}})\{{(?P<myst>{_NAMES})\}})(?P<rest>.*)"
)
_AFTER_SENTENCE = re.compile(rf"(?<=[\w)`][.!?]) +(?=\.\. (?:{_NAMES})::)")
_AFTER_LINE = re.compile(rf"(?<=[^\n])\n(?= *\.\. (?:{_NAMES})::)")
_VERSION = re.compile(r"v?\d\S*|[A-Za-z]\S*\d\S*|next\b")
_DIRECTIVE_OPTIONS = re.compile(r"\A(?::[\w-]+:.*\n)+")
_SIMPLE_BORDER = re.compile(r"={2,}(?: +={2,})+")
_GRID_BORDER = re.compile(r"\+(?:[-=]+\+)+")
_RST_BLOCK = re.compile(rf"(?m)^ *(?:\.\. {_HARMLESS}|{_SIMPLE_BORDER.pattern}$|{_GRID_BORDER.pattern}$)|::\n\n +\S")
_RST_INLINE = re.compile(r"(?<!`)``[^`]+``(?!`)|:\w+:`")
_EMPHASIS = re.compile(r"(?<!\S)(\*\*?)\w[^*`]*(?<=\S)\1(?![\w*])")
#: Other directives, labels and citations; and the roles and options that act on the build or can warn.
_NOT_INERT = re.compile(
    rf"(?<!\.)\.\.\s+(?!{_HARMLESS}|_[^:\n]+: +https?:)|\]_|```|(?<!\S)__ "
    r"|(?i::(?:download|raw|math|index|numref|eq|name|dedent|emphasize-lines):)"
)
#: reST would drop the backslash of `C:\new`, and take the first word of an explanation for the version.
_MISREAD = re.compile(rf"\\\w|(?:{'|'.join(_VERSION_LABELS)}):: +(?!{_VERSION.pattern})\S")
_FENCED = re.compile(r"(?ms)^(?P<margin> *)```(?P<language>\w*)\n(?P<code>.+?)\n(?P=margin)```$")


class Directive(NamedTuple):
    """A directive in a text."""

    name: str
    version: str
    body: str
    #: The index of the line after it.
    end: int


def is_plainly_rst(text: str) -> bool:
    """Whether a text that nobody declared to be reST was written as that, and is harmless when read so."""
    has_rst_emphasis = _RST_INLINE.search(text) and _EMPHASIS.search(text)
    if not _RST_BLOCK.search(text) and not has_rst_emphasis:
        return False
    return not _NOT_INERT.search(without_fences(text)) and not _MISREAD.search(_RST_INLINE.sub("", text))


def without_fences(text: str) -> str:
    """The text with a code block of reST for each one of Markdown, as writers do mix the two."""
    return _FENCED.sub(_as_code_block, text)


def _as_code_block(fenced: re.Match[str]) -> str:
    code = textwrap.indent(fenced["code"], "   ")
    return f"{fenced['margin']}.. code-block:: {fenced['language'] or 'none'}\n\n{code}\n"


def set_apart(text: str) -> str:
    """Put an empty line before each directive that lacks one, or it would pass for part of a paragraph."""
    if ".. " not in text:
        return text
    return _AFTER_LINE.sub("\n\n", _AFTER_SENTENCE.sub("\n", text))


def directive_at(lines: list[str], start: int) -> Directive | None:
    """The version note, admonition or code block that begins at a line, in the spelling of reST or MyST."""
    head = _DIRECTIVE.fullmatch(lines[start])
    if head is None:
        return None
    name = head["rst"] or head["myst"]
    content, end = _content(lines, start + 1, head["fence"])
    rest = head["rest"].strip()
    if name in CODE_DIRECTIVES:
        return Directive(name, "", _DIRECTIVE_OPTIONS.sub("", content).strip("\n"), end)
    version = ""
    if name in _VERSION_LABELS and (found := _VERSION.match(rest)):
        version = found[0]
    return Directive(name, version, f"{rest.removeprefix(version).strip()}\n{content}".strip("\n"), end)


def plain_label(directive: Directive) -> str:
    """The words with which a directive opens, for outputs that Sphinx does not write."""
    if directive.version:
        return _VERSION_LABELS[directive.name].format(directive.version)
    return directive.name.removeprefix("version").replace("seealso", "see also").capitalize()


def table_end(lines: list[str], start: int) -> int | None:
    """The index of the line after the table that begins at a line, if one does."""
    for border in (_SIMPLE_BORDER, _GRID_BORDER):
        if border.fullmatch(lines[start]):
            ends = (end for end in range(start + 2, len(lines) + 1) if border.fullmatch(lines[end - 1]))
            return next((end for end in ends if end == len(lines) or not lines[end]), None)
    return None


def _content(lines: list[str], start: int, fence: str | None) -> tuple[str, int]:
    if fence and fence in lines[start:]:
        closing = lines.index(fence, start)
        return "\n".join(lines[start:closing]), closing + 1
    end = start
    while end < len(lines) and lines[end][:1] in ("", " "):
        end += 1
    return textwrap.dedent("\n".join(lines[start:end])), end
