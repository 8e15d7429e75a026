"""Recognise the comments that head a part of a file, and keep track of those that are in force."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.entry import COMPONENT, CROSS_CUTTING

from ..files import Comment, SourceFile
from .labels import Marker

_RULE_CHARACTERS = "-=#*~_+/─━═"
_THREE_ALIKE = re.compile(rf"([{_RULE_CHARACTERS}])\1\1")
_RULED_TITLE = re.compile(r"#\s*([-=#*~─━═])\1+\s*(\w.*?)\s*\1{2,}[\s#]*|#\s*(\w.*?)\s+([-=#─━═])\4{3,}\s*")
_OPEN_RULED_TITLE = re.compile(r"#\s*([-=─━═])\1{2,}\s+(\w.*?)\s*")
_CROSS_CUTTING = re.compile(r"(?:the |these are )?cross[- ]cutting\b", re.IGNORECASE)
_SPECIFIC = re.compile(r"(?:(?!(?:this|these|is|are|not|non)\b)[\w.]+ )?(?!non-)[\w.]+-specific\b", re.IGNORECASE)
_NOT_A_TOPIC = re.compile(
    r"(?:enables?|disables?|uses?|used|whether|if|when|set|sets|allows?|turns?|controls?|see|only|do|don't|how|"
    r"number|max|maximum|min|minimum|deprecated|note|todo|fixme|xxx|must|should|this|the|a|an|add|keep|skip|"
    r"show|print|make|force|run|path to|name of|list of|same|true|false|none)\b(?!-)",
    re.IGNORECASE,
)
_UNPUNCTUATED = re.compile(r"[\w &/,'+-]*\w(?: \([\w ]+\))?")
_UNIT_OR_VERB = re.compile(r"\b(?:in|per) (?:\w*seconds|ms|minutes|\w*bytes|[KMG]i?B|pixels)\b|\b(?:is|are|to)\b")
_COLLECTIVE = r"(?:settings|options|configs?|configurations?|parameters|flags|knobs|constants|defaults)"
_NAMES_SEVERAL = re.compile(
    rf"(?:[\w/&'-]+ ){{1,3}}{_COLLECTIVE}[.:]?|{_COLLECTIVE} (?:for|related to|of) (?:[\w/&'-]+ ?){{1,5}}[.:]?",
    re.IGNORECASE,
)
_NAMES_SETTINGS = re.compile(r"\bsettings\b", re.IGNORECASE)
_DESCRIBES_ALONE = re.compile(
    r"\w*seconds|minutes|hours|days|\w*bytes|pixels|percent|bool(?:ean)?|int(?:eger)?|float|str(?:ing)?"
    r"|\w+ed|optional|mandatory|experimental|internal|private|obsolete|legacy|default",
    re.IGNORECASE,
)
_LICENCE = re.compile(r"copyright\b|spdx-|licen[sc]ed (?:under|to)\b|all rights reserved|\(c\) \d|©", re.IGNORECASE)
_FILE_HEADER = re.compile(r"#!|#.*\bcoding[:=]|#\s*(?:vim?|-\*-)[: ]")


@dataclass(frozen=True)
class Heading:
    """The group and the scope that a heading gives the options under it."""

    group: str | None
    scope: str | None = None

    @classmethod
    def titled(cls, title: str) -> Heading:
        """Return the heading that a title makes. Some titles name a scope."""
        if _CROSS_CUTTING.match(title):
            return cls(None, CROSS_CUTTING)
        return cls(title, COMPONENT if _SPECIFIC.match(title) else None)


def is_rule(comment: str) -> bool:
    """Return whether the comment is only a line of dashes or the like."""
    has_words = comment.strip(f"{_RULE_CHARACTERS}| \t\f")
    return not has_words and len(comment.strip()) > 3 and bool(_THREE_ALIKE.search(comment))


def is_licence(comments: Sequence[str]) -> bool:
    """Return whether any of the comments mentions a copyright or a licence."""
    return any(_LICENCE.search(comment) for comment in comments)


def is_file_header(comment: str, line: int) -> bool:
    """Return whether the comment is a shebang, a coding line or an editor's mode line."""
    return line <= 2 and bool(_FILE_HEADER.match(comment))


def ruled(comments: Sequence[str]) -> tuple[Heading | None, int]:
    """Return the ruled or boxed heading that opens a block of comments, and how many lines it takes."""
    first = comments[0]
    if is_rule(first):
        return _boxed(comments)
    if title := _title_between_rules(first):
        return Heading.titled(title), 1
    is_underlined = len(comments) > 1 and is_rule(comments[1])
    if is_underlined and _is_title(_title(first)):
        return Heading.titled(_title(first)), 2
    return None, 0


def _title_between_rules(comment: str) -> str | None:
    line = " ".join(comment.split())  # the patterns would try each start in a run of spaces
    if len(line) > limits.RULED_HEADING_LENGTH:
        return None
    if match := _RULED_TITLE.fullmatch(line):
        return match[2] or match[3]
    if (match := _OPEN_RULED_TITLE.fullmatch(line)) and _is_title(match[2]):
        return match[2]
    return None


def last_heading_within(comments: Sequence[str]) -> int:
    """Return where the last boxed heading begins that follows other comments in a block; 0 if there is none."""
    rules = [index for index, comment in enumerate(comments) if is_rule(comment)]
    if len(rules) < 2 or len(rules) % 2:  # a table has three rules
        return 0
    opening, closing = rules[-2:]
    has_columns = len(comments[opening].strip("# ").split()) > 1
    if closing - opening != 2 or has_columns or not _is_title(_title(comments[opening + 1])):
        return 0
    return opening


def _boxed(comments: Sequence[str]) -> tuple[Heading | None, int]:
    """Return the heading under an opening rule. Without a closing rule, only a phrase makes one."""
    closing = next((index for index in range(1, len(comments)) if is_rule(comments[index])), None)
    titles = map(_title, comments[1:closing])
    title = next(filter(None, titles), None)
    if title is None:
        return None, 1
    if closing is not None:
        length = closing + 1
    elif is_phrase(title):
        length = 2
    else:
        return None, 1
    if not _is_title(title):
        return None, length
    return Heading.titled(title), length


def names_scope(text: str) -> Heading | None:
    """Return the heading that `text` makes, if it says "cross-cutting" or "…-specific"."""
    if _CROSS_CUTTING.match(text) or _SPECIFIC.match(text):
        return Heading.titled(text.rstrip(".:"))
    return None


def names_topic(text: str, name: str, value: ast.expr | None, opens_run: bool) -> bool:
    """Return whether a line of comment that touches the option `name` heads a group, and does not describe it.

    `opens_run` says that another option follows directly, and that neither has any other description.
    """
    if _restates(text, name):
        return False
    if text.isupper() and _NAMES_SEVERAL.fullmatch(text):
        return True
    if not _names_several(text, name, value):
        return is_phrase(text) and (opens_run or _is_one_topic_word(text))
    return opens_run or (isinstance(value, ast.Constant) and bool(_NAMES_SETTINGS.search(text)))


def _is_one_topic_word(text: str) -> bool:
    """Return whether the text is like "Pagination". One word describes only if it is a unit, a type or a status."""
    return text.isalpha() and text.istitle() and not _DESCRIBES_ALONE.fullmatch(text)


def _names_several(text: str, name: str, value: ast.expr | None) -> bool:
    """Return whether the text is like "Settings for the fan.", over a value that is not itself several settings."""
    if not _NAMES_SEVERAL.fullmatch(text) or not _may_name_topic(text):
        return False
    holds_several = isinstance(value, ast.Dict | ast.List | ast.Tuple | ast.Set)
    return not holds_several and not re.search(_COLLECTIVE, name, re.IGNORECASE)


def is_phrase(text: str) -> bool:
    """Return whether `text` is short, capitalised and unpunctuated, and names a topic rather than saying something."""
    if not text[:1].isupper() or len(text.split()) > 5 or not _UNPUNCTUATED.fullmatch(text):
        return False
    return _may_name_topic(text)


def _may_name_topic(text: str) -> bool:
    """Return whether `text` lacks the verbs and units with which a description tells what an option does."""
    return not _NOT_A_TOPIC.match(text) and not _UNIT_OR_VERB.search(text)


def _restates(phrase: str, name: str) -> bool:
    """Return whether the phrase is just the option's name in words, as in "Cache size" above `cache_size`."""
    return set(re.findall(r"[^\W_]+", phrase.lower())) == set(re.findall(r"[^\W_]+", name.lower()))


def _title(comment: str) -> str:
    return comment.strip("#|*=-~ \t")


def _is_title(text: str) -> bool:
    return 0 < len(text) <= 80 and (len(text.split()) <= 6 or not text.endswith("."))


@dataclass
class _Section:
    """A heading or a detached marker, while it lasts."""

    line: int
    indent: int
    heading: Heading | None = None
    marker: Marker | None = None
    #: A mere phrase: it yields to the heading above once a separate, described option follows.
    weak: bool = False


class Outline:
    """The sections that are open at the line being read, outermost first."""

    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._sections: list[_Section] = []
        self._last_option_line = 0

    def pass_code(self, line: int) -> None:
        """Close the sections that are indented further than this line of code."""
        indent = self._source.indent(line)
        self._sections = [section for section in self._sections if section.indent <= indent]

    def pass_option(self, line: int) -> None:
        """Note that the open sections have an option, so the next heading ends them."""
        self._last_option_line = line

    def open_heading(self, comment: Comment, heading: Heading, weak: bool = False) -> None:
        """Begin a section at `comment`, and close those that it replaces."""
        opened = _Section(comment.line, self._source.indent(comment.line), heading, weak=weak)
        self._sections = [section for section in self._sections if self._survives(section, opened)]
        self._sections.append(opened)

    def open_marker(self, comment: Comment, marker: Marker) -> None:
        """Put a detached marker in force, in place of the last one at its level."""
        indent = self._source.indent(comment.line)
        self._sections = [section for section in self._sections if section.marker is None or section.indent < indent]
        self._sections.append(_Section(comment.line, indent, marker=marker))

    def close_phrases(self, line: int) -> None:
        """Close the sections that a mere phrase has opened at the level of `line`."""
        indent = self._source.indent(line)
        self._sections = [section for section in self._sections if not section.weak or section.indent < indent]

    def marker(self) -> Marker:
        """Return what the markers in force say together. An inner one wins."""
        marker = Marker()
        for section in reversed(self._sections):
            if section.marker:
                marker = marker.over(section.marker)
        return marker

    def heading(self, floor: int) -> Heading:
        """Return the innermost scope, and the innermost group that begins below the line `floor`."""
        group = scope = None
        for section in reversed(self._sections):
            if section.heading is None:
                continue
            scope = scope or section.heading.scope
            if not group:
                group = section.heading.group if section.line > floor else None
        return Heading(group, scope)

    def _survives(self, section: _Section, opened: _Section) -> bool:
        if section.indent != opened.indent:
            return section.indent < opened.indent
        if section.line > self._last_option_line:  # no option has followed it yet, so it is the parent
            return True
        return opened.weak and not section.weak and section.marker is None
