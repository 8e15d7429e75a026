"""Recognise the comments that head a part of a file, and keep track of those that are in force."""

import ast
import re
from functools import reduce
from typing import NamedTuple

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.entry import COMPONENT, CROSS_CUTTING

from ..files import Comment, SourceFile
from .labels import Marker, is_marker

_RULE_CHARACTERS = "-=#*~_+/─━═"
_THREE_ALIKE = re.compile(rf"([{_RULE_CHARACTERS}])\1\1")
_RULED_TITLE = re.compile(r"#\s*([-=#*~─━═])\1+\s*(\w.*?)\s*\1{2,}[\s#]*|#\s*(\w.*?)\s+([-=#─━═])\4{3,}\s*")
_OPEN_RULED_TITLE = re.compile(r"#\s*([-=─━═])\1{2,}\s+(\w.*?)\s*")
_CROSS_CUTTING = re.compile(r"(?:the |these are )?cross[- ]cutting\b", re.IGNORECASE)
_SPECIFIC = re.compile(r"(?:(?!(?:this|these|is|are|not|non)\b)[\w.]+ )?(?!non-)[\w.]+-specific\b", re.IGNORECASE)
#: The opening words, units and verbs with which a description tells what an option does.
_DESCRIBES = re.compile(
    r"^(?i:enables?|disables?|uses?|used|whether|if|when|set|sets|allows?|turns?|controls?|see|only|do|don't|how|"
    r"number|max|maximum|min|minimum|deprecated|note|todo|fixme|xxx|must|should|this|the|a|an|add|keep|skip|"
    r"show|print|make|force|run|path to|name of|list of|same|true|false|none)\b(?!-)"
    r"|\b(?:in|per) (?:\w*seconds|ms|minutes|\w*bytes|[KMG]i?B|pixels)\b|\b(?:is|are|to)\b"
)
_UNPUNCTUATED = re.compile(r"[\w &/,'+-]*\w(?: \([\w ]+\))?")
_WORD = re.compile(r"[^\W_]+")
_COLLECTIVE = r"(?:settings|options|configs?|configurations?|parameters|flags|knobs|constants|defaults)"
_NAMES_SEVERAL = re.compile(
    rf"(?:[\w/&'-]+ ){{1,3}}{_COLLECTIVE}[.:]?|{_COLLECTIVE} (?:for|related to|of) (?:[\w/&'-]+ ?){{1,5}}[.:]?",
    re.IGNORECASE,
)
#: One word such as "Pagination" is a topic, unless it is a unit, a type or a status.
_DESCRIBES_ALONE = re.compile(
    r"\w*seconds|minutes|hours|days|\w*bytes|pixels|percent|bool(?:ean)?|int(?:eger)?|float|str(?:ing)?"
    r"|\w+ed|optional|mandatory|experimental|internal|private|obsolete|legacy|default",
    re.IGNORECASE,
)


class _Section(NamedTuple):
    """A heading or a detached marker, while it lasts."""

    line: int
    indent: int
    says: Marker
    is_marker: bool = False
    #: A mere phrase: it yields to the heading above once a separate, described option follows.
    weak: bool = False


class Outline:
    """The sections that are open at the line being read, outermost first."""

    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._sections: list[_Section] = []
        #: The next heading ends the sections that began above this line, since they have an option.
        self.last_option_line = 0

    def close(self, line: int, phrases: bool = False) -> None:
        """Close the sections that are indented further than this line of code, and on request the weak ones."""
        indent = self._source.indent(line)
        kept = [section for section in self._sections if section.indent <= indent]
        self._sections = [section for section in kept if not (phrases and section.weak and section.indent == indent)]

    def open_heading(self, comment: Comment, title: str, weak: bool = False) -> None:
        """Begin a section at `comment`, and close those that it replaces. Some titles name a scope."""
        says = Marker(COMPONENT if _SPECIFIC.match(title) else None, title)
        if _CROSS_CUTTING.match(title):
            says = Marker(CROSS_CUTTING)
        opened = _Section(comment.line, self._source.indent(comment.line), says, weak=weak)
        self._sections = [section for section in self._sections if self._survives(section, opened)]
        self._sections.append(opened)

    def _survives(self, section: _Section, opened: _Section) -> bool:
        if section.indent != opened.indent:
            return section.indent < opened.indent
        if section.line > self.last_option_line:  # no option has followed it yet, so it is the parent
            return True
        return opened.weak and not section.weak and not section.is_marker

    def open_marker(self, comment: Comment, marker: Marker) -> None:
        """Put a detached marker in force, in place of the last one at its level."""
        indent = self._source.indent(comment.line)
        self._sections = [section for section in self._sections if not section.is_marker or section.indent < indent]
        self._sections.append(_Section(comment.line, indent, marker, is_marker=True))

    def take_ruled(self, block: list[Comment]) -> list[Comment]:
        """Open the ruled headings of a block of comments, and return what follows them."""
        if start := _last_box(block):
            self.take_ruled(block[:start])
            block = block[start:]
        while block and not block[0].is_doc:
            title, length = _ruled([comment.text for comment in block])
            if not length:
                break
            if title:
                self.open_heading(block[0], title)
            elif length > 1:  # a boxed sentence is prose
                return [comment for comment in block if not _is_rule(comment.text)]
            block = block[length:]
        return block

    def marker(self) -> Marker:
        """Return what the markers in force say together. An inner one wins."""
        return reduce(Marker.over, (each.says for each in reversed(self._sections) if each.is_marker), Marker())

    def heading(self, floor: int) -> Marker:
        """Return the innermost heading's scope, and the innermost group that begins below the line `floor`."""
        headings = [section for section in reversed(self._sections) if not section.is_marker]
        said = [each.says if each.line > floor else each.says._replace(group=None) for each in headings]
        return reduce(Marker.over, said, Marker())


def _ruled(comments: list[str]) -> tuple[str, int]:
    """Return the title of the ruled or boxed heading that opens a block, if any, and how many lines it takes."""
    first = comments[0]
    if _is_rule(first):
        return _boxed(comments)
    line = " ".join(first.split())  # the patterns would try each start in a run of spaces
    if len(line) <= limits.RULED_HEADING_LENGTH:
        if match := _RULED_TITLE.fullmatch(line):
            return match[2] or match[3], 1
        if (match := _OPEN_RULED_TITLE.fullmatch(line)) and _is_title(match[2]):
            return match[2], 1
    is_underlined = len(comments) > 1 and _is_rule(comments[1])
    return (_title(first), 2) if is_underlined and _is_title(_title(first)) else ("", 0)


def _boxed(comments: list[str]) -> tuple[str, int]:
    """Return the title under an opening rule. Without a closing rule, only a phrase is one."""
    closing = next((index for index in range(1, len(comments)) if _is_rule(comments[index])), None)
    title = next(filter(None, map(_title, comments[1:closing])), "")
    if title and closing:
        return title if _is_title(title) else "", closing + 1
    return (title, 2) if is_phrase(title) else ("", 1)


def _last_box(block: list[Comment]) -> int:
    """Return where the last boxed heading begins that follows plain comments in a block; 0 if there is none."""
    rules = [index for index, comment in enumerate(block) if _is_rule(comment.text)]
    if len(rules) < 2 or len(rules) % 2:  # a table has three rules
        return 0
    opening, closing = rules[-2:]
    has_columns = len(block[opening].text.strip("# ").split()) > 1
    if closing - opening != 2 or has_columns or not _is_title(_title(block[opening + 1].text)):
        return 0
    return 0 if any(comment.is_doc or is_marker(comment.content) for comment in block[:opening]) else opening


def _is_rule(comment: str) -> bool:
    """Return whether the comment is only a line of dashes or the like."""
    has_words = comment.strip(f"{_RULE_CHARACTERS}| \t\f")
    return not has_words and len(comment.strip()) > 3 and bool(_THREE_ALIKE.search(comment))


def _title(comment: str) -> str:
    return comment.strip("#|*=-~ \t")


def _is_title(text: str) -> bool:
    return 0 < len(text) <= 80 and (len(text.split()) <= 6 or not text.endswith("."))


def names_scope(text: str) -> bool:
    """Return whether the text begins with "cross-cutting" or "…-specific"."""
    return bool(_CROSS_CUTTING.match(text) or _SPECIFIC.match(text))


def names_topic(text: str, name: str, value: ast.expr | None, opens_run: bool) -> bool:
    """Return whether a line of comment that touches the option `name` heads a group, and does not describe it.

    `opens_run` says that another option follows directly, and that neither has any other description.
    """
    if set(_WORD.findall(text.lower())) == set(_WORD.findall(name.lower())):  # "Cache size" above `cache_size`
        return False
    if text.isupper() and _NAMES_SEVERAL.fullmatch(text):
        return True
    is_collection = isinstance(value, ast.Dict | ast.List | ast.Tuple | ast.Set)
    holds_several = is_collection or re.search(_COLLECTIVE, name, re.IGNORECASE)
    if _NAMES_SEVERAL.fullmatch(text) and not _DESCRIBES.search(text) and not holds_several:
        return opens_run or (isinstance(value, ast.Constant) and "settings" in _WORD.findall(text.lower()))
    is_topic_word = text.isalpha() and text.istitle() and not _DESCRIBES_ALONE.fullmatch(text)
    return is_phrase(text) and (opens_run or is_topic_word)


def is_phrase(text: str) -> bool:
    """Return whether `text` is short, capitalised and unpunctuated, and names a topic rather than saying something."""
    is_short = len(text.split()) <= 5
    return text[:1].isupper() and is_short and bool(_UNPUNCTUATED.fullmatch(text)) and not _DESCRIBES.search(text)
