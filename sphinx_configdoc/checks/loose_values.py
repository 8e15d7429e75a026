"""Read and compare values as writers type them: `1,000`, `yes`, `60 * 60`, `a, b`."""

import ast
import math
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from ..source.files import parse_expression
from ..source.literals import NO_LITERAL, are_equal

COLLECTIONS = (list, tuple, set, frozenset)
#: Python's constants, with their spellings in JSON, TOML and YAML.
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
SWITCHES |= {"enabled": True, "disabled": False}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: math.pow,
    ast.LShift: lambda number, bits: number * math.pow(2, bits),
}
_CONSTRUCTORS: dict[str, Callable[..., Any]] = {
    **{kind.__name__: kind for kind in (*COLLECTIONS, dict, float, timedelta)},
    **dict.fromkeys(("Path", "PosixPath", "_"), str),
}
_GROUPED_DIGITS = re.compile(r"-?\d{1,3}(,\d{3})+")


def loose_value(text: str) -> Any:
    """Return the value of a literal, of plain arithmetic or of a standard constructor; else `NO_LITERAL`."""
    if _GROUPED_DIGITS.fullmatch(text):
        return int(text.replace(",", ""))
    node = parse_expression(text) if text.strip() else None
    try:
        return ast.literal_eval(_Calculator().visit(node)) if node else NO_LITERAL
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        return NO_LITERAL


class _Calculator(ast.NodeTransformer):
    """Puts its value in the place of each part that `ast.literal_eval` would refuse, from the inside out."""

    def visit(self, node: ast.AST) -> ast.AST:
        match self.generic_visit(node):
            case ast.Constant(value=value) if value is ...:
                raise ValueError("a part is left out")
            case ast.Name(id=name) if name.lower() in _CONSTANTS:
                return ast.Constant(_CONSTANTS[name.lower()])
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
                operands = ast.literal_eval(left), ast.literal_eval(right)
                return ast.Constant(_ARITHMETIC[type(op)](*operands)) if all(map(is_number, operands)) else node
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) as call if name in _CONSTRUCTORS:
                keywords = {word.arg or "": ast.literal_eval(word.value) for word in call.keywords}
                return ast.Constant(_CONSTRUCTORS[name](*map(ast.literal_eval, call.args), **keywords))
        return node


def is_number(value: object) -> bool:
    """Return whether the value is an integer or a float, and no boolean."""
    return type(value) in (int, float)


def are_alike(one: Any, other: Any) -> bool:
    """Return whether the values are equal, or one is how a writer may type the other: `1` for `True`, `"5"` for `5`."""
    if NO_LITERAL in (one, other):
        return False
    if are_equal(one, other):
        return True
    if isinstance(one, dict) and isinstance(other, dict):  # JSON and TOML have only texts for keys
        first, second = ({str(key): value for key, value in table.items()} for table in (one, other))
        return first.keys() == second.keys() and all(are_alike(first[key], second[key]) for key in first)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(are_alike, one, other))
    if isinstance(one, COLLECTIONS) and isinstance(other, COLLECTIONS):
        return not items_beyond(one, other) and not items_beyond(other, one)
    if is_number(one) and is_number(other):
        with suppress(OverflowError):
            return float in (type(one), type(other)) and math.isclose(one, other)
    return _spells(one, other) or _spells(other, one)


def items_beyond(collection: Any, other: Any) -> list[Any]:
    """Return the items of a collection that the other lacks, in an order that is the same in each run."""
    items = sorted(collection, key=repr) if isinstance(collection, set | frozenset) else collection
    return [item for item in items if not any(are_alike(item, candidate) for candidate in other)]


def _spells(spelling: Any, value: Any) -> bool:
    """Return whether a text, or a lone item, is a usual way to give the value."""
    if isinstance(value, COLLECTIONS):
        words = re.findall(r"[^\s,]+", spelling) if isinstance(spelling, str) else NO_LITERAL
        return not value if spelling == {} else are_alike(words, value) or are_alike([spelling], value)
    if not isinstance(spelling, str):
        return isinstance(value, bool) and spelling == value
    if isinstance(value, str):
        return " ".join(spelling.split()) == value  # a long text is wrapped in the page
    if isinstance(value, bytes):
        return spelling.encode(errors="replace") == value
    if isinstance(value, bool) and spelling.lower() in SWITCHES:
        return SWITCHES[spelling.lower()] is value
    return value is not None and bool(loose_value(spelling) == value)
