"""A parsed source file, and the text of its nodes."""

from __future__ import annotations

import ast
import io
import re
import sys
import tokenize
import warnings
from dataclasses import dataclass
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path

from .. import limits
from ..problems import Code, refuse
from .locate import Location


@dataclass(frozen=True, slots=True)
class Comment:
    line: int
    column: int
    text: str
    #: No code precedes it on its line.
    alone: bool


def stamp(path: str | Path) -> tuple[int, int] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise refuse(Code.SOURCE, f"the file is larger than the limit of {limits.FILE_BYTES >> 20} MiB", path)
        return decode_source(path.read_bytes())
    except OSError as error:
        raise refuse(Code.SOURCE, f"cannot read the file: {error.strerror}", path) from None
    except UnicodeDecodeError as error:
        message = f"the file is not valid {error.encoding}; save it as UTF-8 or declare its encoding"
        raise refuse(Code.SOURCE, message, path, error.object.count(b"\n", 0, error.start) + 1) from None
    except (SyntaxError, LookupError, UnicodeError):
        message = "the file is not UTF-8 and declares no usable encoding; save it as UTF-8"
        raise refuse(Code.SOURCE, message, path) from None


def parse(text: str, path: Path) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):  # invalid escapes are the project's business
            return ast.parse(text)
    except SyntaxError as error:
        python = "Python {}.{}".format(*sys.version_info)
        message = f"syntax error: {error.msg} (parsed by {python}; newer syntax needs a newer Python)"
        raise refuse(Code.SOURCE, message, path, error.lineno) from None
    except ValueError as error:
        raise refuse(Code.SOURCE, f"cannot parse the file: {error}", path) from None
    except (RecursionError, MemoryError):
        raise refuse(Code.SOURCE, "the file is nested too deeply or is too dense to parse", path) from None


def absolute_module(location: Location, node: ast.ImportFrom) -> str:
    """The module that a `from` statement in the file at `location` imports from."""
    if not node.level:
        return node.module or ""
    package = location.name.split(".")[: None if location.folders else -1]
    kept = package[: max(len(package) - node.level + 1, 0)]
    return ".".join([*kept, node.module] if node.module else kept)


class SourceFile:
    def __init__(self, location: Location) -> None:
        assert location.file
        self.location = location
        self.path = location.file
        self.text = read_text(self.path)
        self.tree = parse(self.text, self.path)
        # Not splitlines(): a form feed ends no line of Python.
        self.lines = self.text.split("\n")

    @property
    def comments(self) -> dict[int, Comment]:
        return self._tokens[0]

    @property
    def string_lines(self) -> set[int]:
        """The lines that begin inside a string."""
        return self._tokens[1]

    @cached_property
    def _tokens(self) -> tuple[dict[int, Comment], set[int]]:
        comments: dict[int, Comment] = {}
        string_lines: set[int] = set()
        try:
            for token in tokenize.generate_tokens(io.StringIO(self.text).readline):
                line, column = token.start
                if token.type == tokenize.COMMENT:
                    comments[line] = Comment(
                        line, column, token.string.replace("\xa0", " "), not self.lines[line - 1][:column].strip()
                    )
                elif token.end[0] > line:
                    string_lines.update(range(line + 1, token.end[0] + 1))
        except (tokenize.TokenError, SyntaxError) as error:
            raise refuse(Code.SOURCE, f"cannot read the comments: {error.args[0]}", self.path) from None
        return comments, string_lines

    def indent(self, line: int) -> int:
        text = self.lines[line - 1].lstrip("\f").expandtabs()
        return len(text) - len(text.lstrip())

    def segment(self, node: ast.expr) -> str:
        """The node as written, without comments, and with its later lines moved left as far as its first."""
        first, last = node.lineno, node.end_lineno or node.lineno
        if first == last:
            return self.lines[first - 1].encode()[node.col_offset : node.end_col_offset].decode()
        margin = re.compile(rf"[ \t]{{0,{len(self.lines[first - 1]) - len(self.lines[first - 1].lstrip())}}}")
        kept = []
        for number in range(first, last + 1):
            text = self.lines[number - 1]
            if number == last:
                text = text.encode()[: node.end_col_offset].decode()
            elif comment := self.comments.get(number):
                if comment.alone:
                    continue
                text = text[: comment.column].rstrip()
            if number == first:
                text = text.encode()[node.col_offset :].decode()
            elif number not in self.string_lines:
                text = margin.sub("", text, count=1)
            kept.append(text)
        return "\n".join(kept)


def one_line(expression: str) -> str:
    """The expression on one line. It keeps its lines where joining them would change what it means."""
    if "\n" not in expression:
        return expression
    joined = re.sub(r"(?<=[(\[{])\s*\n\s*|\s*\n\s*(?=[)\]}])", "", expression)
    tidy = re.sub(r"(?<=[(\[{])\s*\n\s*|,?\s*\n\s*(?=[)\]}])", "", expression)
    candidates = (re.sub(r"\s*\\?\n\s*", " ", text) for text in (tidy, joined))
    return next((text for text in candidates if same_expression(text, expression)), expression)


def parse_expression(text: str) -> ast.expr | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(f"({text}\n)", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def same_expression(left: str, right: str) -> bool:
    """Whether two texts differ in layout and quoting at most."""
    one, other = parse_expression(left), parse_expression(right)
    if one is None or other is None:
        return left == right
    try:
        return ast.dump(one) == ast.dump(other)
    except RecursionError:
        return left == right
