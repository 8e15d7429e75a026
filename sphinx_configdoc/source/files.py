"""A parsed source file, and the text of its nodes."""

import ast
import io
import re
import sys
import tokenize
import warnings
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from ..model import limits
from ..model.problems import Code, refuse
from .locate import Location

_COMMENT_MARK = re.compile(r"#:|#+(?= |$)|#")
_BREAKS_AT_BRACKETS = re.compile(r"(?<=[(\[{])\s*\n\s*|\s*\n\s*(?=[)\]}])")
_BREAKS_AND_LAST_COMMA = re.compile(r"(?<=[(\[{])\s*\n\s*|,?\s*\n\s*(?=[)\]}])")
_OTHER_BREAKS = re.compile(r"\s*\\?\n\s*")


class Comment(NamedTuple):
    """One `#` comment, and where it begins."""

    line: int
    column: int
    text: str
    #: No code precedes it on its line.
    alone: bool

    @property
    def is_doc(self) -> bool:
        """Return whether it is a `#:` comment."""
        return self.text.startswith("#:")

    @property
    def content(self) -> str:
        """Return the text without the mark that opens it. In `##word`, the second `#` is text."""
        return _COMMENT_MARK.sub("", self.text, count=1)


def stamp(path: str | Path) -> tuple[int, int] | None:
    """Return a file's modification time and size, or None if it is not there."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def read_text(path: Path, is_python: bool = True) -> str:
    """Return the text of a Python file, decoded as Python would, or that of a data file in UTF-8."""
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise refuse(Code.SOURCE, f"the file is larger than the limit of {limits.FILE_BYTES >> 20} MiB", path)
        return decode_source(path.read_bytes()) if is_python else path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise refuse(Code.SOURCE, f"cannot read the file: {error.strerror}", path) from None
    except UnicodeDecodeError as error:
        message = f"the file is not valid {error.encoding}; save it as UTF-8"
        message += " or declare its encoding" if is_python else ""
        raise refuse(Code.SOURCE, message, path, error.object.count(b"\n", 0, error.start) + 1) from None
    except (SyntaxError, LookupError, UnicodeError):
        message = "the file is not UTF-8 and declares no usable encoding; save it as UTF-8"
        raise refuse(Code.SOURCE, message, path) from None


def parse(text: str, path: Path) -> ast.Module:
    """Return the syntax tree of the text of the file at `path`."""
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
    """Return the module that a `from` statement in the file at `location` imports from."""
    own = f"{location.name}.__init__" if location.folders else location.name
    package = own.split(".")[: -node.level]  # none for an absolute import
    return ".".join([*package, node.module] if node.module else package)


class SourceFile:
    """A module's text and syntax tree. Its comments are read on first use."""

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
        """Return the comments, by line."""
        return self._tokens[0]

    @property
    def first_code_line(self) -> int:
        """Return the line of the first statement after the docstring and `from __future__`."""
        code = (node for node in self.tree.body if not isinstance(node, ast.Expr))
        return next((node.lineno for node in code if getattr(node, "module", None) != "__future__"), 0)

    @property
    def string_lines(self) -> set[int]:
        """Return the lines that begin inside a string."""
        return self._tokens[1]

    @cached_property
    def _tokens(self) -> tuple[dict[int, Comment], set[int]]:
        comments: dict[int, Comment] = {}
        string_lines: set[int] = set()
        try:
            for token in tokenize.generate_tokens(io.StringIO(self.text).readline):
                line, column = token.start
                if token.type == tokenize.COMMENT:
                    is_alone = not self.lines[line - 1][:column].strip()
                    comments[line] = Comment(line, column, token.string.replace("\xa0", " "), is_alone)
                elif token.end[0] > line:
                    string_lines.update(range(line + 1, token.end[0] + 1))
        except (tokenize.TokenError, SyntaxError) as error:
            raise refuse(Code.SOURCE, f"cannot read the comments: {error.args[0]}", self.path) from None
        return comments, string_lines

    def indent(self, line: int) -> int:
        """Return the width of a line's indentation."""
        text = self.lines[line - 1].lstrip("\f").expandtabs()
        return len(text) - len(text.lstrip())

    def segment(self, node: ast.expr) -> str:
        """Return the node as written, without comments, and with its later lines moved left as far as its first."""
        first, last = node.lineno, node.end_lineno or node.lineno
        if first == last:
            return self.lines[first - 1].encode()[node.col_offset : node.end_col_offset].decode()
        opening = self.lines[first - 1]
        width = len(opening) - len(opening.lstrip())
        margin = re.compile(rf"[ \t]{{0,{width}}}")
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
    """Return the expression on one line, unless joining its lines would change what it means."""
    if "\n" not in expression:
        return expression
    for breaks in (_BREAKS_AND_LAST_COMMA, _BREAKS_AT_BRACKETS):  # the comma in `(1,)` has to stay
        joined = _OTHER_BREAKS.sub(" ", breaks.sub("", expression))
        if same_expression(joined, expression):
            return joined
    return expression


def parse_if_valid(text: str, mode: str = "exec") -> ast.AST | None:
    """Return the syntax tree of a piece of text, or None if that is not Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text, mode=mode)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def parse_expression(text: str) -> ast.expr | None:
    """Return the syntax tree of an expression, or None if the text is not one."""
    return getattr(parse_if_valid(f"({text}\n)", "eval"), "body", None)


def same_expression(left: str, right: str) -> bool:
    """Return whether two texts differ in layout and quoting at most."""
    one, other = parse_expression(left), parse_expression(right)
    try:
        return ast.dump(one) == ast.dump(other) if one and other else left == right
    except RecursionError:
        return left == right
