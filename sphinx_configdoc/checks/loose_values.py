"""Read values as writers type them, and tell whether two could be the same to a reader."""

from __future__ import annotations

import ast
import math
import operator
import re
import types
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from ..source.files import parse_expression
from ..source.literals import NO_LITERAL, are_equal
from ..source.syntax import last_part

COLLECTIONS = (list, tuple, set, frozenset)

#: Python's constants, with their spellings in JSON, TOML and YAML.
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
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
    "Path": str,
    "PosixPath": str,
}
_GROUPED_DIGITS = re.compile(r"-?\d{1,3}(,\d{3})+")


def loose_value(text: str) -> Any:
    """The value of a literal, of plain arithmetic or of a standard constructor; else `NO_LITERAL`."""
    if _GROUPED_DIGITS.fullmatch(text):
        return int(text.replace(",", ""))
    node = parse_expression(text) if text.strip() else None
    if node is None:
        return NO_LITERAL
    try:
        return _evaluated(node)
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        return NO_LITERAL


def _evaluated(node: ast.expr | None) -> Any:
    match node:
        case ast.Name(id=name) if name.lower() in _CONSTANTS:
            return _CONSTANTS[name.lower()]
        case ast.List(elts=items):
            return list(map(_evaluated, items))
        case ast.Tuple(elts=items):
            return tuple(map(_evaluated, items))
        case ast.Set(elts=items):
            return set(map(_evaluated, items))
        case ast.Dict(keys=keys, values=values):
            return dict(zip(map(_evaluated, keys), map(_evaluated, values), strict=True))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            return _ARITHMETIC[type(op)](_number(left), _number(right))
        case ast.Call():
            return _constructed(node)
        case None | ast.Constant(value=types.EllipsisType()):
            raise ValueError("a part is left out")
    return ast.literal_eval(node)


def _number(node: ast.expr) -> Any:
    value = _evaluated(node)
    if not is_number(value):
        raise ValueError("not a number")
    return value


def _constructed(call: ast.Call) -> Any:
    name = last_part(ast.unparse(call.func))
    if name not in _CONSTRUCTORS:
        raise ValueError("not a standard constructor")
    keywords = {keyword.arg or "": _evaluated(keyword.value) for keyword in call.keywords}
    return _CONSTRUCTORS[name](*map(_evaluated, call.args), **keywords)


def is_number(value: object) -> bool:
    """Whether the value is an integer or a float, and no boolean."""
    return type(value) in (int, float)


def are_alike(one: Any, other: Any) -> bool:
    """Return whether the values are equal, or one is how a writer may type the other: `1` for `True`, `"5"` for `5`."""
    if NO_LITERAL in (one, other):
        return False
    if are_equal(one, other):
        return True
    if isinstance(one, dict) and isinstance(other, dict):
        return _are_alike_dicts(one, other)
    if isinstance(one, COLLECTIONS) and isinstance(other, COLLECTIONS):
        return _are_alike_collections(one, other)
    if is_number(one) and is_number(other):
        return _are_close(one, other)
    return _spells(one, other) or _spells(other, one)


def _are_close(one: float, other: float) -> bool:
    if isinstance(one, int) and isinstance(other, int):
        return one == other
    try:
        return math.isclose(one, other)
    except OverflowError:
        return False


def _are_alike_dicts(one: dict[Any, Any], other: dict[Any, Any]) -> bool:
    # JSON and TOML have only texts for keys.
    first = {str(key): value for key, value in one.items()}
    second = {str(key): value for key, value in other.items()}
    return first.keys() == second.keys() and all(are_alike(first[key], second[key]) for key in first)


def _are_alike_collections(one: Any, other: Any) -> bool:
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(are_alike, one, other))
    return not items_beyond(one, other) and not items_beyond(other, one)


def items_beyond(collection: Any, other: Any) -> list[Any]:
    """The items of a collection that the other lacks, in an order that is the same in each run."""
    items = sorted(collection, key=repr) if isinstance(collection, set | frozenset) else collection
    return [item for item in items if not any(are_alike(item, candidate) for candidate in other)]


def _spells(spelling: Any, value: Any) -> bool:
    """Whether a text, or a lone item, is a usual way to give the value."""
    if isinstance(value, COLLECTIONS):
        return _spells_collection(spelling, value)
    if not isinstance(spelling, str):
        return isinstance(value, bool) and spelling == value
    if isinstance(value, str):
        return " ".join(spelling.split()) == value  # a long text is wrapped in the page
    if isinstance(value, bytes):
        return spelling.encode(errors="replace") == value
    if isinstance(value, bool) and spelling.lower() in _SWITCHES:
        return _SWITCHES[spelling.lower()] is value
    return value is not None and bool(loose_value(spelling) == value)


def _spells_collection(spelling: Any, collection: Any) -> bool:
    if spelling == {}:
        return not collection
    if isinstance(spelling, str) and are_alike(re.findall(r"[^\s,]+", spelling), collection):
        return True
    return are_alike([spelling], collection)
