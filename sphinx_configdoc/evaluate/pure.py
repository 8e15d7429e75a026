"""The real Python operations that the interpreter may use on plain data, each behind a size check."""

from __future__ import annotations

import ast
import builtins
import inspect
import json
import math
import operator
import re
import shlex
import string
import textwrap
import typing
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .. import limits
from .objects import External, Member, Stream
from .terms import (
    CONTAINERS,
    MUTABLE,
    SCALARS,
    Apply,
    Choice,
    Failure,
    LimitError,
    Symbol,
    Unknown,
    Value,
    children,
    same,
    walk,
)


def _check(size: float) -> None:
    if size > limits.VALUE_SIZE:
        raise LimitError


def _check_widths(template: str | bytes, arguments: Value = ()) -> None:
    text = template if isinstance(template, str) else template.decode("latin-1")
    widths = sum(int(digits[:12]) for digits in re.findall(r"\d+", text))
    fields = text.count("%") + text.count("{")
    _check(widths + fields * sum(len(item) for item in walk(arguments) if isinstance(item, str | bytes)))


def multiply(left: Value, right: Value) -> Value:
    for sequence, count in ((left, right), (right, left)):
        if isinstance(count, int) and isinstance(sequence, str | bytes | list | tuple):
            _check(len(sequence) * count)
    return left * right


def power(base: Value, exp: Value) -> Value:
    if isinstance(base, int) and isinstance(exp, int) and base.bit_length() * exp > 2 * limits.INTEGER_BITS:
        raise LimitError
    return base**exp


def shift_left(left: Value, right: Value) -> Value:
    if isinstance(right, int) and right > limits.INTEGER_BITS:
        raise LimitError
    return left << right


def remainder(left: Value, right: Value) -> Value:
    if isinstance(left, str | bytes):
        text = left if isinstance(left, str) else left.decode("latin-1")
        specifiers = "".join(re.findall(r"%(?:\([^)]*\))?[-#0 +*\d.]*", text))
        if "*" in specifiers:
            raise LimitError
        _check_widths(specifiers, right)
    return left % right


def format_value(value: Value, spec: str = "", conversion: int = -1) -> str:
    _check_widths(spec)
    convert: dict[int, Callable[[Any], str]] = {ord("r"): repr, ord("s"): str, ord("a"): ascii}
    return format(convert[conversion](value) if conversion in convert else value, spec)


def concatenate(*pieces: str) -> str:
    return "".join(pieces)


def as_stream(items: list[Value]) -> Stream:
    return Stream(items)


def contains(item: Value, container: Value) -> bool:
    return item in container


def is_same(left: Value, right: Value) -> bool:
    return same(left, right)


def is_instance(value: Value, kinds: tuple[str, ...]) -> bool:
    return isinstance(value, tuple(TYPES[f"builtins.{kind}"] for kind in kinds))


def call_method(receiver: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    if name in ("ljust", "rjust", "center", "zfill", "to_bytes"):
        _check(sum(value for value in (*args, *kwargs.values()) if isinstance(value, int)))
    elif name == "replace" and len(args) > 1:
        _check((receiver.count(args[0])) * len(args[1]))
    elif name == "join" and args and isinstance(args[0], (*CONTAINERS, str)):
        _check(len(receiver) * len(args[0]))
    elif name == "format" and isinstance(receiver, str):
        fields = [(field, spec or "") for _, field, spec, _ in string.Formatter().parse(receiver) if field is not None]
        if any("." in field or "{" in spec for field, spec in fields):  # attributes lead out of plain data
            raise LimitError
        _check_widths("".join("{" + spec for _, spec in fields), (args, kwargs))
    elif name in ("encode", "decode") and any(str(a).lower() not in _CODECS for a in (*args, *kwargs.values())):
        raise LimitError
    return getattr(receiver, name)(*args, **kwargs)


def after_method(receiver: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """A copy of the receiver, after a method that changes it."""
    changed = receiver.copy()
    getattr(changed, name)(*args, **kwargs)
    return changed


def result_of_method(receiver: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    return getattr(receiver.copy(), name)(*args, **kwargs)


def _round(number: Value, ndigits: Value = None) -> Value:
    _check(abs(ndigits or 0) * 1000)
    return round(number, ndigits)


def _sum(items: Value, /, start: Value = 0) -> Value:
    if isinstance(start, list | tuple):  # quadratic
        _check(len(items) * 100)
    return sum(items, start)


_CODECS = ("utf-8", "utf8", "ascii", "latin-1", "latin1", "strict", "ignore", "replace")

BINARY: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: multiply,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: remainder,
    ast.Pow: power,
    ast.LShift: shift_left,
    ast.RShift: operator.rshift,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.BitAnd: operator.and_,
    ast.MatMult: operator.matmul,
}
UNARY: dict[type[ast.unaryop], Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Not: operator.not_,
}
#: Each comparison as a function, and whether its result is then negated.
COMPARISONS: dict[type[ast.cmpop], tuple[Callable[[Any, Any], Any], bool]] = {
    ast.Eq: (operator.eq, False),
    ast.NotEq: (operator.eq, True),
    ast.Lt: (operator.lt, False),
    ast.LtE: (operator.le, False),
    ast.Gt: (operator.gt, False),
    ast.GtE: (operator.ge, False),
    ast.Is: (operator.is_, False),
    ast.IsNot: (operator.is_, True),
    ast.In: (contains, False),
    ast.NotIn: (contains, True),
}
TYPES: dict[str, type] = {
    f"builtins.{kind.__name__}": kind for kind in (bool, int, float, str, bytes, list, tuple, set, frozenset, dict)
}
_BUILTINS = "abs all any ascii bin chr divmod hex len max min oct ord range repr sorted".split()  # noqa: SIM905
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: kind for name, kind in TYPES.items() if kind is not bytes},
    **{f"builtins.{name}": getattr(builtins, name) for name in _BUILTINS},
    **{f"math.{name}": getattr(math, name) for name in ("ceil", "floor", "trunc", "sqrt")},
    "builtins.format": format_value,
    "builtins.round": _round,
    "builtins.sum": _sum,
    "inspect.cleandoc": inspect.cleandoc,
    "json.loads": json.loads,
    "shlex.split": shlex.split,
    "textwrap.dedent": textwrap.dedent,
}
CONSTANTS: dict[str, Value] = {
    **{"logging.NOTSET": 0, "logging.DEBUG": 10, "logging.INFO": 20, "logging.WARNING": 30, "logging.WARN": 30},  # noqa: PIE800
    **{"logging.ERROR": 40, "logging.CRITICAL": 50, "logging.FATAL": 50},  # noqa: PIE800
    **{f"math.{name}": getattr(math, name) for name in ("pi", "e", "tau", "inf")},
    **{f"string.{name}": getattr(string, name) for name in ("ascii_letters", "ascii_lowercase", "digits")},
    "typing.TYPE_CHECKING": False,
}
#: What a star import of these modules binds, as far as it matters here.
STAR_NAMES: dict[str, list[str]] = {
    "typing": list(typing.__all__),
    "math": [name for name in dir(math) if not name.startswith("_")],
    "os": ["environ", "getenv"],
    "dataclasses": ["dataclass", "field"],
    "enum": ["Enum", "IntEnum", "StrEnum", "Flag", "IntFlag", "auto"],
}

MUTATORS = frozenset(
    "append extend insert remove pop clear sort reverse update setdefault popitem add discard difference_update "  # noqa: SIM905
    "intersection_update symmetric_difference_update __setitem__ __delitem__ __iadd__ __ior__ __iand__ __isub__ "
    "__ixor__".split()
)
_SET_METHODS = frozenset(
    "union intersection difference symmetric_difference issubset issuperset isdisjoint add discard remove update "  # noqa: SIM905
    "copy clear difference_update intersection_update __ior__ __iand__ __isub__ __ixor__".split()
)
VIEWS = ("keys", "values", "items")
#: Methods that give the same result whatever the order of a set inside their operands.
_STORING_METHODS = frozenset({"append", "insert", "get", "setdefault", "copy", "__setitem__", *VIEWS})
_BY_NAME = (call_method, after_method, result_of_method)
_ORDER_BLIND = frozenset(
    {len, set, frozenset, bool, any, all, contains, is_same, is_instance, operator.getitem, operator.not_}
    | {operator.eq, operator.is_, operator.le, operator.ge, operator.lt, operator.gt}
    | {operator.add, operator.sub, operator.or_, operator.and_, operator.xor}
)
_CONSUMERS = frozenset({list, tuple, set, frozenset, dict, sorted, min, max, any, all, _sum, contains})
_CONSUMING_METHODS = frozenset({"join", "extend", "update", "__iadd__", "union", "intersection", "difference"})


#: Functions whose result is a scalar, whatever their operands.
SCALAR_RESULT = frozenset(
    {bool, int, float, str, len, repr, any, all, contains, is_instance, is_same, format_value, concatenate}
    | {operator.eq, operator.is_, operator.not_, operator.lt, operator.le, operator.gt, operator.ge}
)


def may_be_mutable(value: Value) -> bool:
    """Whether the value may be, or hold, a list, dict or set in some environment."""
    seen, pending = set(), [value]
    while pending:
        item = pending.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, MUTABLE):
            return True
        if isinstance(item, Choice):
            pending += [item.then, item.otherwise]
        elif isinstance(item, Apply) and item.function not in SCALAR_RESULT:
            method = item.args[1] if item.function in _BY_NAME else ""
            if item.function in (list, dict, set, sorted, json.loads, shlex.split) or "split" in method:
                return True
            is_text = hasattr(str, method) and not hasattr(list, method)
            is_lookup = item.function is operator.getitem and isinstance(item.args[0], MUTABLE)
            pending += () if is_text else children(item.args[0]) if is_lookup else item.args
        elif isinstance(item, tuple | Stream):
            pending += item.items if isinstance(item, Stream) else item
    return False


def is_method(name: str) -> bool:
    return name in MUTATORS or (not name.startswith("_") and name not in ("format_map", "expandtabs", "translate"))


def _is_order_blind(function: Callable[..., Any], args: Sequence[Value]) -> bool:
    if function in _BY_NAME:
        return args[1] in (_SET_METHODS if isinstance(args[0], set | frozenset) else _STORING_METHODS)
    if function in (sorted, min, max):
        return len(args) == 1 and not any(isinstance(item, set | frozenset) for item in list(walk(args[0]))[1:])
    return function in _ORDER_BLIND


def _identity(left: Value, right: Value) -> Value:
    if isinstance(left, External) or isinstance(right, External):  # it could be anything, None included
        return Unknown()
    if any(side is None or isinstance(side, bool) for side in (left, right)):
        return left is right
    if isinstance(left, Member) and isinstance(right, Member) and left.owner is right.owner:
        return compute(operator.eq, (left.value, right.value), {})
    return True if left is right and isinstance(left, Symbol) else Unknown()


def compute(function: Callable[..., Any], args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """Apply a function to operands that hold no terms. The result may be a `Failure` or `Unknown`."""
    if function is operator.is_ or (function is operator.eq and all(isinstance(a, Member) for a in args)):
        return _identity(*args)
    if function in _CONSUMERS or (function in _BY_NAME and args[1] in _CONSUMING_METHODS):
        args = [argument.items if isinstance(argument, Stream) else argument for argument in args]
    try:
        for operand in (*args, *kwargs.values()):
            for item in (operand,) if type(operand) in SCALARS else walk(operand):
                if isinstance(item, Symbol):
                    return Unknown()
                if isinstance(item, range):
                    _check(len(item))
                elif isinstance(item, set | frozenset) and len(item) > 1 and not _is_order_blind(function, args):
                    return Unknown()  # the result would depend on the hash seed
        if function is operator.invert and isinstance(args[0], bool):
            with warnings.catch_warnings(action="ignore"):
                return ~args[0]
        return _checked(function(*args, **kwargs))
    except (LimitError, RecursionError, MemoryError, OverflowError):
        return Unknown()
    except Exception as error:
        return Failure(type(error))


def _checked(result: Value) -> Value:
    if isinstance(result, Stream):
        return result
    if isinstance(result, type({}.keys()) | type({}.values()) | type({}.items())):
        return Stream(list(result))
    for item in walk(result):
        if type(item) not in SCALARS and type(item) not in CONTAINERS:
            return Unknown()
        if isinstance(item, int) and item.bit_length() > limits.INTEGER_BITS:
            return Unknown()
    return result
