"""The places in a file that give a name to a value."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .syntax import FunctionNode, default_nodes, dotted, flatten, last_part, names_in, string_of, targets_of

_LOOKS_UP = re.compile(r"(?i)env|conf|setting|(?<![a-z])(?:get|getattr|pop|setdefault)$")
_FIELD = re.compile(r"\{\w*\}|%s")
_URL_PASSWORD = re.compile(rf"://[^\s/:]*:(?P<field>{_FIELD.pattern})@")
_FLAG = re.compile(r"--?[a-z][\w-]*(?:=.*)?")
_HEADER = re.compile(r"[A-Z][A-Za-z]*(?:-[A-Z][A-Za-z]*)+|Authorization|Accept|Cookie|Origin")
_SWITCH = re.compile(r"(?i)\d?|true|false|yes|no|on|off|none|auto|(?:en|dis)abled?")
_BY_KEY = ("get", "getenv", "getattr", "pop", "setdefault")


class Slot(NamedTuple):
    """An assignment, a key of a dict, a keyword, a parameter with a default, or what a function returns."""

    #: With the classes, functions, dicts or callee around it: `Settings.password`, `DATABASES.default.PASSWORD`.
    path: str
    value: ast.expr
    #: Where its name is written.
    start: ast.stmt | ast.expr | ast.keyword

    @property
    def name(self) -> str:
        """Return the last part of the path."""
        return last_part(self.path)


def slots_in(body: Sequence[ast.stmt], prefix: str = "", wanted: Callable[[ast.stmt], bool] = bool) -> Iterator[Slot]:
    """Yield every slot in the `wanted` statements of a body, each before those inside it."""
    for statement in filter(wanted, flatten(body)):
        if isinstance(statement, ast.ClassDef):
            yield from slots_in(statement.body, f"{prefix}{statement.name}.", wanted)
        elif isinstance(statement, FunctionNode):
            yield from _of_function(statement, prefix, wanted)
        elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign) and statement.value:
            for name in _assigned_names(statement):
                yield Slot(prefix + name, statement.value, statement)
                yield from slots_inside(statement.value, f"{prefix}{name}.")
        elif isinstance(statement, ast.Expr | ast.Return) and statement.value:
            yield from slots_inside(statement.value, prefix)


def _of_function(function: FunctionNode, prefix: str, wanted: Callable[[ast.stmt], bool]) -> Iterator[Slot]:
    path = prefix + function.name
    for statement in flatten(function.body):
        if isinstance(statement, ast.Return) and statement.value:
            yield Slot(path, statement.value, function)
    # A constructor's parameters and attributes are the class's.
    inner = prefix if function.name == "__init__" else f"{path}."
    for name, default in default_nodes(function).items():
        yield Slot(inner + name, default, default)
    yield from slots_in(function.body, inner, wanted)


def _assigned_names(statement: ast.stmt) -> Iterator[str]:
    for target in targets_of(statement):
        if isinstance(target, ast.Attribute | ast.Subscript):
            yield path_of(target).removeprefix("self.")
        else:
            yield from names_in(target)


def path_of(node: ast.expr) -> str:
    """Return `a.b.c` for `a.b["c"]`; empty for what is no chain of names and keys."""
    if isinstance(node, ast.Subscript):
        return f"{path_of(node.value)}.{string_of(node.slice) or ''}"
    return dotted(node) or ""


def slots_inside(node: ast.expr, prefix: str) -> Iterator[Slot]:
    """Yield the slots within an expression."""
    if isinstance(node, ast.Constant | ast.Name):  # most nodes are
        return
    named = list(_named_parts(node, prefix))
    yield from named
    paths = {slot.value: f"{slot.path}." for slot in named}
    for child in ast.iter_child_nodes(node):
        part = child.value if isinstance(child, ast.keyword) else child
        if isinstance(part, ast.expr):
            yield from slots_inside(part, paths.get(part, prefix))


def _named_parts(node: ast.expr, prefix: str) -> Iterator[Slot]:
    if isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if key and (name := string_of(key)):
                yield Slot(prefix + name, value, key)
    elif isinstance(node, ast.Call):
        yield from _arguments(node, prefix)
    elif isinstance(node, ast.List | ast.Tuple):
        yield from _after_flags_and_headers(node.elts, prefix)
    elif isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq | ast.NotEq):
        yield from _compared(node, prefix)
    template, fillers = _template_of(node)
    if url := _URL_PASSWORD.search(template):
        position = len(_FIELD.findall(template, 0, url.start("field")))
        name = url["field"].strip("{}")
        if filler := fillers.get(name if name in fillers else str(position)):
            yield Slot(f"{prefix}password", filler, node)


def _after_flags_and_headers(items: list[ast.expr], prefix: str) -> Iterator[Slot]:
    """Yield the value in `["--token", "x"]` or `("X-Api-Key", "x")`. A list of only flags or headers has none."""
    for key, value in pairwise(items):
        name = string_of(key) or ""
        is_key = _FLAG.fullmatch(name) or (len(items) == 2 and _HEADER.fullmatch(name))
        if is_key and not any(kind.fullmatch(string_of(value) or "") for kind in (_FLAG, _HEADER)):
            yield Slot(prefix + name, value, key)


def _compared(test: ast.Compare, prefix: str) -> Iterator[Slot]:
    """Yield the text in `os.getenv("TOKEN") == "x"`, unless it is a word or a digit that switches something."""
    match test:
        case ast.Compare(left=ast.Call(args=[key, *_]) | ast.Subscript(slice=key), comparators=[value]):
            if (name := string_of(key)) and not _SWITCH.fullmatch(string_of(value) or ""):
                yield Slot(prefix + name, value, test)


def _template_of(node: ast.expr) -> tuple[str, dict[str, ast.expr]]:
    """Return the text that the node fills in, and what goes into each field, by its name or position."""
    named: dict[str, ast.expr] = {}
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Constant(value=str(text)), attr="format"), args=parts):
            named = {keyword.arg or "": keyword.value for keyword in node.keywords}
        case ast.BinOp(left=ast.Constant(value=str(text)), op=ast.Mod(), right=right):
            parts = getattr(right, "elts", [right])
        case ast.JoinedStr(values=values):
            text = "".join(string_of(value) or "{}" for value in values)
            parts = [value.value for value in values if isinstance(value, ast.FormattedValue)]
        case _:
            return "", {}
    return text, named | {str(position): part for position, part in enumerate(parts)}


def _arguments(call: ast.Call, prefix: str) -> Iterator[Slot]:
    callee = dotted(call.func) or ""
    receiver, _, verb = callee.rpartition(".")
    if verb in ("update", "setdefault"):
        prefix = f"{receiver}."
    elif verb != "dict":
        prefix = f"{verb}."
    if is_lookup(call):
        yield from _fallback(call, prefix)
    elif verb.lower().endswith("dict"):
        yield from _pairs(call, prefix)
    given = {keyword.arg: keyword for keyword in call.keywords if keyword.arg}
    if "default" in given and "dest" in given and (name := string_of(given["dest"].value)):
        yield Slot(prefix + name, given["default"].value, call)  # argparse's name for what a flag sets
    for name, keyword in given.items():
        yield Slot(prefix + name, keyword.value, keyword)


def is_lookup(call: ast.Call) -> bool:
    """Return whether a call seems to look a value up by its name, as `os.getenv("PORT", "80")` does."""
    callee = dotted(call.func) or getattr(call.func, "attr", "")
    return bool(_LOOKS_UP.search(callee))


def _fallback(call: ast.Call, prefix: str) -> Iterator[Slot]:
    match call.args[-2:]:
        case [ast.Constant(value=str(key)), value] if key.isupper() or last_part(dotted(call.func)) in _BY_KEY:
            yield Slot(prefix + key, value, call)
        case [ast.Constant(value=str(key))]:
            yield from (Slot(prefix + key, given.value, call) for given in call.keywords if given.arg == "default")


def _pairs(call: ast.Call, prefix: str) -> Iterator[Slot]:
    for pair in getattr(call.args[0], "elts", ()) if call.args else ():
        match pair:
            case ast.Tuple(elts=[ast.Constant(value=str(key)), value]):
                yield Slot(prefix + key, value, pair)
