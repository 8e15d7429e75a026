"""Separate what a comment says about an option from its pragmas, dead code and notes to self."""

import ast
import re
import textwrap
from collections.abc import Sequence

from ..files import parse_if_valid

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_PRAGMA = (
    r"(?:(?i:noqa)\b|nosec\b|NOSONAR\b|type: ?ignore\b|pragma:|pyre-(?:ignore|fixme|strict|unsafe)"
    r"|(?:pylint|pyright|pyrefly|pytype|mypy|ruff|flake8|isort|fmt|yapf|ty|codespell|cspell): ?"
    r"(?:disable|enable|ignore|noqa|skip|on\b|off\b|allow-|strict|basic)|noinspection [A-Z])"
)
_PRAGMA_LINE = re.compile(rf"\s*{_PRAGMA}")
_PRAGMA_TAIL = re.compile(rf"(?<!\s)\s+#\s*{_PRAGMA}.*")
_NOTE_TO_SELF = re.compile(r"\s*(?:TODO|FIXME|XXX)\b|\s*(?i:todo|fixme)\s*[:(]")
_NOTE_TAIL = re.compile(r"(?:(?<!\s)\s+#\s*|(?<=[.!?;])\s+)(?:TODO|FIXME|XXX)\b.*")
_ASSIGNS = re.compile(r" ?([A-Za-z_]\w*)(?:: [^=]+)? = ")
_UNCOMMENT = re.compile(r"\bun-?comment", re.IGNORECASE)
_INTRODUCES_CODE = re.compile(r":\s*$|\b(?:example|e\.g|such as|like|usage)", re.IGNORECASE)


def comment_prose(lines: Sequence[str], name: str) -> str:
    """Return the prose of a comment on the option `name`."""
    kept: list[str] = []
    note: str | None = None  # the previous line, while inside a note to self
    for line in lines:
        continues_note = note is not None and _continues(note, line)
        if continues_note or _NOTE_TO_SELF.match(line):
            note = line
            continue
        note = line if _NOTE_TAIL.search(line) else None
        if not _PRAGMA_LINE.match(line):
            kept.append(_NOTE_TAIL.sub("", _PRAGMA_TAIL.sub("", line)))
    return tidy(_without_dead_code(kept, name))


def tidy(lines: Sequence[str]) -> str:
    """Return the lines as one printable text, without a margin or empty lines around it."""
    text = "\n".join(printable(line.expandtabs().rstrip()) for line in lines)
    return textwrap.dedent(text).strip("\n")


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
    lines = lines[_end_of_other_setting(lines, name) :]
    for start in range(1, len(lines)):
        if _INTRODUCES_CODE.search(lines[start - 1]):
            break
        if _looks_dead(lines, start, name) and _is_code(lines[start:]):
            return lines[:start]
    return lines


def _end_of_other_setting(lines: list[str], name: str) -> int:
    """Return where another setting ends that is commented out. It takes the prose above it along."""
    end = 0
    for start, line in enumerate(lines):
        assigned = _ASSIGNS.match(line)
        if start < end or assigned is None or assigned[1] == name:
            continue
        before = lines[end:start]
        is_offered = any(map(_UNCOMMENT.search, before))
        if not is_offered and any(map(_INTRODUCES_CODE.search, before)):
            break
        if is_offered or (assigned[1].isupper() and name.isupper()):
            end = _end_of_statement(lines, start) or end
    return end


def _end_of_statement(lines: list[str], start: int) -> int | None:
    depth = 0
    for index in range(start, len(lines)):
        depth += len(re.findall(r"[(\[{]", lines[index])) - len(re.findall(r"[)\]}]", lines[index]))
        if depth <= 0:
            return index + 1 if _is_code(lines[start : index + 1]) else None
    return None


def _looks_dead(lines: list[str], start: int, name: str) -> bool:
    """Return whether the line assigns the option itself, or is a last assignment that is no row of a table."""
    line = lines[start]
    if re.match(rf" ?{re.escape(name)}\s*[:=]", line):
        return True
    is_last = start == len(lines) - 1
    return is_last and bool(re.match(r" ?\w+ = ", line)) and " = " not in lines[start - 1]


def _is_code(lines: Sequence[str]) -> bool:
    body = getattr(parse_if_valid(tidy(lines)), "body", [])
    return bool(body) and all(map(_is_statement, body))


def _is_statement(node: ast.stmt) -> bool:
    """Return whether a line is code, as `retries = 3` is. `auto = detect` and `default = 3` are prose."""
    match node:
        case ast.Assign(targets=[ast.Name(id="default" | "Default")]):
            return False
        case ast.Assign(value=value) | ast.AugAssign(value=value):
            is_number = isinstance(getattr(value, "operand", None), ast.Constant)
            return is_number or not isinstance(value, ast.Name | ast.Compare | ast.BoolOp | ast.UnaryOp)
        case ast.AnnAssign(target=ast.Name(id=target), value=value):
            return value is not None and not target.istitle()
    return isinstance(node, ast.Import | ast.ImportFrom | ast.If | ast.Try)
