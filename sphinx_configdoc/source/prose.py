"""Separate what a comment says about an option from its markers, tags, pragmas and notes to self."""

from __future__ import annotations

import ast
import re
import shlex
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..model import SCOPES
from ..problems import did_you_mean

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_MARKER = re.compile(r"\s*configdoc\s*:(.*)")
_TAG = re.compile(r"\[@([A-Za-z_][^\[\]]*)\] ?")
_LOOSE_TAG = re.compile(r"\s*@(\w+)\[([^\[\]]+)\]\s*")
_META = re.compile(r"\s*:meta ([\w-]+):\s*")
_PRAGMA = (
    r"(?:(?i:noqa)\b|nosec\b|NOSONAR\b|type: ?ignore\b|pragma:|pyre-(?:ignore|fixme|strict|unsafe)"
    r"|(?:pylint|pyright|pyrefly|pytype|mypy|ruff|flake8|isort|fmt|yapf|ty|codespell|cspell): ?"
    r"(?:disable|enable|ignore|noqa|skip|on\b|off\b|allow-|strict|basic)|noinspection [A-Z])"
)
_PRAGMA_LINE = re.compile(rf"\s*{_PRAGMA}")
_PRAGMA_TAIL = re.compile(rf"\s+#\s*{_PRAGMA}.*")
_NOTE_TO_SELF = re.compile(r"\s*(?:TODO|FIXME|XXX)\b|\s*(?i:todo|fixme)\s*[:(]")
_NOTE_TAIL = re.compile(r"(?:\s+#\s*|(?<=[.!?;])\s+)(?:TODO|FIXME|XXX)\b.*")
_INTRODUCES_CODE = re.compile(r":\s*$|\b(?:example|e\.g|such as|like|usage)", re.IGNORECASE)


@dataclass
class Marker:
    scope: str | None = None
    group: str | None = None
    ignore: bool = False

    def over(self, weaker: Marker) -> Marker:
        return Marker(self.scope or weaker.scope, self.group or weaker.group, self.ignore or weaker.ignore)


@dataclass
class Labels:
    """All that a comment holds beside prose."""

    marker: Marker = field(default_factory=Marker)
    tags: list[str] = field(default_factory=list)
    meta: set[str] = field(default_factory=set)


def is_marker(text: str) -> bool:
    return bool(_MARKER.match(text))


def read_marker(text: str, complain: Callable[[str], None]) -> Marker:
    marker = Marker()
    try:
        words = shlex.split(text.partition(":")[2], comments=True)
    except ValueError:
        complain("the marker has an unclosed quote")
        return marker
    for word in words:
        key, _, value = word.partition("=")
        if word == "ignore":
            marker.ignore = True
        elif key == "group" and value:
            marker.group = value
        elif key == "scope" and value in SCOPES:
            marker.scope = value
        elif key == "scope":
            complain(f"the scope must be cross-cutting or component, not {value!r}{did_you_mean(value, SCOPES)}")
        else:
            known = ("ignore", "group=", "scope=", *(f"scope={scope}" for scope in SCOPES))
            complain(f"a marker takes scope=, group= and ignore, not {word!r}{did_you_mean(key, known)}")
    return marker


def without_labels(lines: Sequence[str], labels: Labels) -> list[str]:
    """Move tags and `:meta:` fields from the lines into `labels`."""
    kept = []
    for line in lines:
        if meta := _META.fullmatch(line):
            labels.meta.add(meta[1])
        elif loose := _LOOSE_TAG.fullmatch(line):
            labels.tags.append(f"{loose[1]}: {loose[2]}")
        elif "[@" in line and (tags := _TAG.findall(line)):
            labels.tags += [tag.strip() for tag in tags]
            if rest := _TAG.sub("", line).rstrip():
                kept.append(rest)
        else:
            kept.append(line)
    return kept


def comment_prose(lines: Sequence[str], name: str) -> str:
    """The prose of a comment on the option `name`."""
    kept: list[str] = []
    note: str | None = None  # the previous line, while inside a note to self
    for line in lines:
        if (note is not None and _continues(note, line)) or _NOTE_TO_SELF.match(line):
            note = line
        else:
            note = line if _NOTE_TAIL.search(line) else None
            if not _PRAGMA_LINE.match(line):
                kept.append(_NOTE_TAIL.sub("", _PRAGMA_TAIL.sub("", line)))
    return tidy(_without_dead_code(kept, name))


def tidy(lines: Sequence[str]) -> str:
    return textwrap.dedent("\n".join(printable(line.expandtabs().rstrip()) for line in lines)).strip("\n")


def printable(text: str) -> str:
    """Spell out control characters and lone surrogates, which no output format can carry."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def _continues(previous: str, line: str) -> bool:
    text = line.strip()
    if not text:
        return False
    is_indented = len(line) - len(line.lstrip()) > 1
    is_wrapped = len(previous) > 60 and not previous.rstrip().endswith((".", "!", "?"))
    return is_indented or is_wrapped or not text[0].isupper()


def _without_dead_code(lines: list[str], name: str) -> list[str]:
    """Drop commented-out statements, but keep code that the prose introduces and tables of values."""
    if not any("=" in line or "import " in line for line in lines):
        return lines
    if _is_code(lines):
        return []
    for start in range(1, len(lines)):
        if _INTRODUCES_CODE.search(lines[start - 1]):
            break
        tail = lines[start:]
        is_own = re.match(rf" ?{re.escape(name)}\s*[:=]", tail[0])
        is_lone = len(tail) == 1 and re.match(r" ?\w+ = ", tail[0]) and " = " not in lines[start - 1]
        if (is_own or is_lone) and _is_code(tail):
            return lines[:start]
    return lines


def _is_code(lines: Sequence[str]) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(tidy(lines)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return bool(body) and all(map(_is_statement, body))


def _is_statement(node: ast.stmt) -> bool:
    """`retries = 3` is code. `auto = detect`, `default = 3` and `Default: x = 1` are prose that happens to parse."""
    match node:
        case ast.Assign(targets=[ast.Name(id="default" | "Default")]):
            return False
        case ast.Assign(value=value) | ast.AugAssign(value=value):
            return not isinstance(value, ast.Name | ast.Compare | ast.BoolOp | ast.UnaryOp) or _is_number(value)
        case ast.AnnAssign(target=ast.Name(id=target), value=value):
            return value is not None and not target.istitle()
    return isinstance(node, ast.Import | ast.ImportFrom | ast.If | ast.Try)


def _is_number(node: ast.expr) -> bool:
    return isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant)


_SUBJECT = r"(?:this(?: (?:option|setting|flag|config\w*|variable|parameter|argument|field|feature|value|trait))?|it)"
_DEPRECATION = re.compile(
    rf"""
      ^\W{{0,3}}(?:note\W+)?deprecated\b(?=\s*(?:$|[.,:;!)\]*(–—]|-\s)|\s+(?:in|since|as\ of|use|please|and|by|alias)\b)
    | [(\[]deprecated(?:[)\]:,;]|\ since\b)
    | (?:^|[.!;]\s+|\bnote\s+){_SUBJECT.replace(" ", "[ ]")}\s+(?:is|has\ been|was)\s+(?:now\s+)?deprecated\b
    | (?<=[.!]\s)deprecated(?:[.,;]|\ since\b|:\s+use\b)
    | ^\.\.\ deprecated::
    """,
    re.IGNORECASE | re.VERBOSE,
)
_OTHER_SUBJECT = re.compile(r"\W*deprecated\W+(?!this\b|it\b)(?:\S+\s+){2,8}(?:is|are)\s+deprecated", re.IGNORECASE)


def deprecation(text: str, name: str) -> str | None:
    """The sentence in which `text` plainly says that the option `name` is deprecated."""
    if "eprecated" not in text and "EPRECATED" not in text:
        return None
    by_name = re.compile(rf"(?:^|[.!]\s+)(?:the )?\W?{re.escape(name)}\W?(?: \w+)? is deprecated", re.IGNORECASE)
    # A list item or an indented line speaks of one value, not of the option.
    text = text if ".. deprecated::" in text else re.sub(r"(?m)^(?:[-*+] | ).*$", "", text)
    # A paragraph, or a line that opens with the word, is read on its own.
    for part in re.split(r"\n\s*\n|\n(?=\W{0,3}(?:Deprecated|DEPRECATED)\b)", text):
        flat = " ".join(part.split())
        if found := by_name.search(flat) or (not _OTHER_SUBJECT.match(flat) and _DEPRECATION.search(flat)):
            message = flat[found.start() :].lstrip(".!:; ")
            if message[0] in "([":
                message = re.split(r"[)\]]", message[1:])[0]
            return re.sub(r"(?i)^\W*(?:note\W+)?deprecated(?:\W*$|[.,:;!*]+\s*|\s+-\s+)", "", message)
    return None
