"""Read any description as paragraphs, lists, examples and notices. Nothing is an error.

Docutils reads valid reST on a page. This reads all else, and every description for the exports, which run without
Sphinx. So it knows the few directives and tables of reST that writers put in plain comments.
"""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise, takewhile

from ..model.limits import TEXT_NESTING

_BULLET = re.compile(r"[-*+•] +(?=\S)")
_NUMBER = re.compile(r"(\d{1,3})[.)] +(?=\S)")
_ROW = re.compile(
    r"""(?:["'`][^"'`]{0,40}["'`]|[\w.<>=+-]+)(?: \([^)]*\))?(?::| +(?:-{1,2}|=|->|=>|–|—)) +\S|\S+ {2,}\S"""
)
_ASIDE = re.compile(r"(?:NOTE|Note|NB|WARNING|Warning|Examples?|Default|See also)\b ?[:-]")
_OPENS_SENTENCE = re.compile(r"(?:If|When|This|These|The|Set|Use|See|By|It|For|Only|Can|Valid|Possible|Defaults?)\b")
_HANGING = re.compile(r" +[\w(`][^=\[\]{}]*")
_VERSION_LABELS = {
    "versionadded": "Added in version {}",
    "versionchanged": "Changed in version {}",
    "versionremoved": "Removed in version {}",
    "deprecated": "Deprecated since version {}",
}
ADMONITIONS = ("attention", "caution", "danger", "error", "hint", "important", "note", "seealso", "tip", "warning")
_CODE_DIRECTIVES = ("code", "code-block", "sourcecode")
_NAMES = "|".join((*_VERSION_LABELS, *ADMONITIONS, *_CODE_DIRECTIVES))
#: Directives that only lay text out. Any other might read a file, or change the page around it.
_HARMLESS = rf"(?:{_NAMES}|admonition|list-table|rubric|table)::"
_AFTER_SENTENCE = re.compile(rf"(?<=[\w)`][.!?]) +(?=\.\. (?:{_NAMES})::)")
_AFTER_LINE = re.compile(rf"(?<=[^\n])\n(?= *\.\. (?:{_NAMES})::)")
_VERSION = re.compile(r"v?\d\S*|[A-Za-z]\S*\d\S*|next\b")
_DIRECTIVE_OPTIONS = re.compile(r"\A(?::[\w-]+:.*\n)+")
_SIMPLE_BORDER = r"={2,}(?: +={2,})+"
_GRID_BORDER = r"\+(?:[-=]+\+)+"
_TABLE = "|".join(rf"{border}\n(?:.*\n)*?{border}(?=\n$|\Z)" for border in (_SIMPLE_BORDER, _GRID_BORDER))
#: The lines after the current one, as long as they are indented or empty.
_INDENTED = r"(?:\n(?: .*|$))*"
#: An empty line, or the whole of a block whose own marks say where it ends.
_SET_OFF = re.compile(
    r"(?m)[^\S\n]*$"
    rf"|(?:\.\. +(?P<rst>{_NAMES})::|(?P<fence>`{{3,}}|:{{3,}})\{{(?P<myst>{_NAMES})\}})(?P<argument>.*)"
    rf"(?:(?(fence)(?P<fenced>(?:\n.*)*?)\n(?P=fence)$|(?!))|(?P<content>{_INDENTED}))"
    rf"|(?P<verbatim>{_TABLE}|>>>.*(?:\n.*\S.*)*)"
    r"|```(?:python)?\n(?P<code>(?s:.*?))\n```$"
    rf"|(?P<indented> .*{_INDENTED})"
)
_RST_BLOCK = re.compile(rf"(?m)^ *(?:\.\. {_HARMLESS}|{_SIMPLE_BORDER}$|{_GRID_BORDER}$)|::\n\n +\S")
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

_CODE = r"``.+?``|`[^`]+`"
#: The first two kinds of match only keep their full stops from being taken for the last.
_END = re.compile(
    rf"{_CODE}"
    r"|\b(?:(?i:approx|avg|ca|cf|esp|etc|ex|excl|incl|resp|viz|vs)\.|(?:[A-Za-z]\.){2,}"
    r"|(?i:max|min|no|nr|fig|sec|ver)\.(?= +[\d(]))"
    r"|(?P<end>[.!?][)\"']?)(?=\s+[^a-z\s]|$)"
)
_MARKUP = re.compile(
    rf"{_CODE}"
    r"|(?<![\w*/.])(?P<stars>\*{1,3})(?P<stressed>[\w\[(](?:[^*]*[^*\s])?)(?P=stars)(?![\w*/])"
    r"|\[(?P<linked>[^\[\]]+)\]\((?:https?:|#|[\w./-]+\.md)[^()\s]*\)"
)
#: A field such as `:type: int`, a directive, or a rule: none is a sentence.
_NO_PROSE = re.compile(r":[\w -]+:(?: |$)|\.\. |\W+$")
_HEADING_MARKS = re.compile(r"^#+ | [=~^-]{3,}$")
#: The name of a warning's class, by which a project finds the code that it is going to remove.
_REMOVAL_MARK = re.compile(r"[A-Z]\w+Warning(?:[.:]|$)")


@dataclass(frozen=True)
class Paragraph:
    """Running text."""

    #: More than one where the writer's line breaks mean something.
    lines: list[str]


@dataclass(frozen=True)
class Notice(Paragraph):
    """A directive such as `versionadded` or `note`. Its `lines` say the same in plain words."""

    directive: str
    version: str
    #: The lines of its first paragraph. Any more of its content follows it.
    said: list[str]


@dataclass(frozen=True)
class Example:
    """Text that is shown as it stands."""

    text: str


@dataclass(frozen=True)
class Listing:
    """A bulleted or numbered list."""

    items: list[list[Block]]
    #: The first number of a numbered list.
    start: int | None = None


Block = Paragraph | Example | Listing


def blocks(text: str, depth: int = 0) -> list[Block]:
    """Return the blocks of a text. `depth` counts the lists and indented parts around it."""
    if depth > TEXT_NESTING:
        return [Example(text)]
    text = set_apart(textwrap.dedent(text))
    lines = text.split("\n")
    offsets = [0, *accumulate(len(line) + 1 for line in lines)]
    found: list[Block] = []
    start = 0
    while start < len(lines):
        if match := _SET_OFF.match(text, offsets[start]):
            found += _set_off(match, depth)
            start += match[0].count("\n") + 1
        else:
            block, start = _listing(lines, start, depth) if _starts_list(lines, start) else _paragraph(lines, start)
            found.append(block)
    return found


def first_sentence(text: str) -> str:
    """Return the first sentence that says something of the option. Of its markup, only code and roles are left."""
    paragraphs = [block for block in blocks(text) if type(block) is Paragraph]
    lines = [line for paragraph in paragraphs for line in paragraph.lines]
    rows = list(takewhile(_explains_value, lines))
    if len(rows) > 1:  # one of them alone would pass for the description of the option
        return _opening(lines[len(rows) :]) or "; ".join(_opening([row]).rstrip(".,;") for row in rows)
    return _opening(lines)


def _opening(lines: Iterable[str]) -> str:
    """Return the first sentence of some lines. A lone word such as "Experimental." keeps the next one with it."""
    found: list[str] = []
    for sentence in _sentences(lines):
        if _REMOVAL_MARK.match(sentence):
            continue
        if found and found[0][-1].isalnum():
            found[0] += "."
        found.append(sentence)
        if " " in sentence or len(found) > 1:
            break
    return re.sub(r" ?::$", ".", " ".join(found))


def _sentences(lines: Iterable[str]) -> Iterator[str]:
    for line in lines:
        if _NO_PROSE.match(line):
            continue
        plain = _HEADING_MARKS.sub("", line)
        plain = _MARKUP.sub(lambda match: match["stressed"] or match["linked"] or match[0], plain)
        start = 0
        for match in _END.finditer(plain):
            if match["end"]:
                yield plain[start : match.end()].strip()
                start = match.end()
        if rest := plain[start:].strip():
            yield rest


def _explains_value(line: str) -> bool:
    """Tell whether it is a row such as "1: smallest files", and no remark such as "Note: slow"."""
    return bool(_ROW.match(line)) and (not line.split()[0].istitle() or line.startswith(("True", "False", "None")))


def _set_off(match: re.Match[str], depth: int) -> list[Block]:
    """Return the blocks of a directive, a table, an example or an indented part. That may be a list."""
    if name := match["rst"] or match["myst"]:
        content = match["fenced"] or textwrap.dedent(match["content"] or "")
        return _directive(name, match["argument"].strip(), content.removeprefix("\n"), depth)
    if match["indented"]:
        text = textwrap.dedent(match["indented"]).strip("\n")
        return blocks(text, depth + 1) if _starts_list(text.split("\n"), 0) else [Example(text)]
    return [Example(match["verbatim"] or match["code"])] if match[0].strip() else []


def _directive(name: str, argument: str, content: str, depth: int) -> list[Block]:
    """Return the blocks of a version note, an admonition or a code block."""
    if name in _CODE_DIRECTIVES:
        return [Example(_DIRECTIVE_OPTIONS.sub("", content).strip("\n"))]
    version = ""
    label = name.removeprefix("version").replace("seealso", "see also").capitalize()
    if name in _VERSION_LABELS and (found := _VERSION.match(argument)):
        version = found[0]
        label = _VERSION_LABELS[name].format(version)
    body = blocks(f"{argument.removeprefix(version).strip()}\n{content}".strip("\n"), depth + 1)
    if not body or type(body[0]) is not Paragraph:
        return [Notice([f"{label}."], name, version, []), *body]
    opening, *others = body[0].lines
    return [Notice([f"{label}: {opening}", *others], name, version, body[0].lines), *body[1:]]


def _starts_list(lines: list[str], start: int) -> bool:
    """Tell whether a list begins here. A number counts only if the next one follows soon."""
    if first := _NUMBER.match(lines[start]):
        second = next(filter(None, map(_NUMBER.match, lines[start + 1 : start + 12])), None)
        return second is not None and int(second[1]) == int(first[1]) + 1
    if not _BULLET.match(lines[start]):
        return False
    # A lone dash inside a sentence is punctuation that happened to wrap.
    follows_break = start == 0 or not lines[start - 1].strip() or lines[start - 1].endswith((":", "."))
    return follows_break or any(_BULLET.match(line) for line in lines[start + 1 : start + 8])


def _listing(lines: list[str], start: int, depth: int) -> tuple[Block, int]:
    """Return the list that begins at a line, and the index of the line after it."""
    numbered = _NUMBER.match(lines[start])
    first_number = int(numbered[1]) if numbered else None
    pattern = _NUMBER if numbered else _BULLET
    items: list[list[str]] = []
    end = start
    while end < len(lines):
        line = lines[end]
        if marker := pattern.match(line):
            if first_number is not None and int(marker[1]) != first_number + len(items):
                break
            items.append([line[marker.end() :]])
        elif line[:1] in ("", " ") or _is_wrapped(lines[end - 1], line):
            items[-1].append(line)
        else:
            break
        end += 1
    return Listing([_item(item, depth) for item in items], first_number), end


def _item(lines: list[str], depth: int) -> list[Block]:
    rest = textwrap.dedent("\n".join(lines[1:]))
    return blocks(f"{lines[0]}\n{rest}", depth + 1)


def _is_wrapped(previous: str, line: str) -> bool:
    return len(previous) > 55 and not previous.endswith((".", ":")) and not _ASIDE.match(line) and not _ROW.match(line)


def _paragraph(lines: list[str], start: int) -> tuple[Block, int]:
    """Return the paragraph that begins at a line, and the index of the line after it."""
    end = next((index for index in range(start + 1, len(lines)) if _ends_paragraph(lines, index)), len(lines))
    return Paragraph(_joined(lines[start:end])), end


def _ends_paragraph(lines: list[str], index: int) -> bool:
    line = lines[index]
    if not line.strip() or line.startswith((">>>", "```")) or _starts_list(lines, index):
        return True
    return line.startswith(" ") and not _hangs_from(lines[index - 1], line)


def _hangs_from(previous: str, line: str) -> bool:
    """Tell whether an indented line carries on a sentence, rather than beginning an example."""
    text = line.lstrip()
    is_prose = _HANGING.fullmatch(line) and not _ROW.match(text) and " " in line.strip()
    return bool(is_prose) and (previous.startswith(" ") or _is_wrapped(previous, text))


def _joined(lines: list[str]) -> list[str]:
    """Undo the wrapping, but keep the breaks between rows and before what starts afresh."""
    rows = [line for line in lines if _ROW.match(line)]
    is_table = len(rows) > 1
    width = max(map(len, lines))
    joined = [lines[0]]
    for previous, line in pairwise(lines):
        if _starts_afresh(previous, line) or (is_table and _borders_row(previous, line, width)):
            joined.append(line)
        else:
            joined[-1] += f" {line.lstrip()}"
    return joined


def _starts_afresh(previous: str, line: str) -> bool:
    if _ASIDE.match(line) or _NUMBER.match(line):
        return True
    # Without a full stop, the break is all that parts the two sentences.
    return bool(_OPENS_SENTENCE.match(line)) and not previous.endswith((".", ",", "!", "?"))


def _borders_row(previous: str, line: str, width: int) -> bool:
    """Tell whether a row of a table begins or ends between the two lines."""
    if _ROW.match(line):
        return True
    had_room = len(previous) + len(line.split()[0]) < width - 10
    return bool(_ROW.match(previous)) and had_room and line[0].isupper()


def is_plainly_rst(text: str) -> bool:
    """Tell whether a plain comment was clearly written as reST, and can do no harm when parsed as that."""
    has_rst_emphasis = _RST_INLINE.search(text) and _EMPHASIS.search(text)
    if not _RST_BLOCK.search(text) and not has_rst_emphasis:
        return False
    return not _NOT_INERT.search(without_fences(text)) and not _MISREAD.search(_RST_INLINE.sub("", text))


def without_fences(text: str) -> str:
    """Return the text with each fenced code block of Markdown turned into one of reST. Writers mix the two."""
    return _FENCED.sub(_as_code_block, text)


def _as_code_block(fenced: re.Match[str]) -> str:
    code = textwrap.indent(fenced["code"], "   ")
    return f"{fenced['margin']}.. code-block:: {fenced['language'] or 'none'}\n\n{code}\n"


def set_apart(text: str) -> str:
    """Put an empty line before each directive that lacks one, or it would pass for part of a paragraph."""
    if ".. " not in text:
        return text
    return _AFTER_LINE.sub("\n\n", _AFTER_SENTENCE.sub("\n", text))
