"""The only real Python that touches the documented data, and which operator or standard name means which."""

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
from collections.abc import Callable, Sequence
from typing import Any

from sphinx_configdoc.model import limits

from .objects import Stream
from .queries import same, walk
from .terms import CONTAINERS, LimitError, NotModelledError, Value

_CODECS = ("utf-8", "utf8", "ascii", "latin-1", "latin1", "strict", "ignore", "replace")
_PADDING_METHODS = ("ljust", "rjust", "center", "zfill", "to_bytes")
_CONVERSIONS: dict[int, Callable[[Any], str]] = {ord("r"): repr, ord("s"): str, ord("a"): ascii}
#: The builtin types of plain data, by dotted name.
TYPES: dict[str, type] = {
    f"builtins.{kind.__name__}": kind for kind in (bool, int, float, str, bytes, list, tuple, set, frozenset, dict)
}
UNARY: dict[type[ast.unaryop], Callable[[Any], Any]] = {
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Invert: operator.invert,
    ast.Not: operator.not_,
}
_BUILTINS = "abs all any ascii bin chr divmod hex len max min oct ord range repr sorted".split()  # noqa: SIM905
CONSTANTS: dict[str, Value] = {
    "logging.NOTSET": 0,
    "logging.DEBUG": 10,
    "logging.INFO": 20,
    "logging.WARNING": 30,
    "logging.WARN": 30,
    "logging.ERROR": 40,
    "logging.CRITICAL": 50,
    "logging.FATAL": 50,
    **{f"math.{name}": getattr(math, name) for name in ("pi", "e", "tau", "inf")},
    **{f"string.{name}": getattr(string, name) for name in ("ascii_letters", "ascii_lowercase", "digits")},
    "typing.TYPE_CHECKING": False,
}
#: Texts that serve as markers, and are known by name.
MARKERS = {"argparse.SUPPRESS": "==SUPPRESS==", "optparse.SUPPRESS_HELP": "SUPPRESSHELP"}
#: The standard modules that are harmless to import, in order to learn what a star import of them binds.
STAR_MODULES = frozenset(
    "abc collections collections.abc copy dataclasses datetime decimal enum errno fractions functools itertools json "  # noqa: SIM905
    "logging math operator os os.path pathlib random re socket stat string sys time types typing".split()
)
#: Methods that change their receiver.
MUTATORS = frozenset(
    "append extend insert remove pop clear sort reverse update setdefault popitem add discard difference_update "  # noqa: SIM905
    "intersection_update symmetric_difference_update __setitem__ __delitem__ __iadd__ __ior__ __iand__ __isub__ "
    "__ixor__ __imul__".split()
)
VIEWS = ("keys", "values", "items")


def check_size(size: float) -> None:
    """Raise LimitError if a value of this size would be too large."""
    if size > limits.VALUE_SIZE:
        raise LimitError


def _check_widths(template: str, arguments: Value = ()) -> None:
    widths = sum(int(digits[:12]) for digits in re.findall(r"\d+", template))
    fields = template.count("%") + template.count("{")
    text_size = sum(len(item) for item in walk(arguments) if isinstance(item, str | bytes))
    check_size(widths + fields * text_size)


def multiply(left: Value, right: Value) -> Value:
    """Return `left * right`."""
    for sequence, count in ((left, right), (right, left)):
        if isinstance(count, int) and isinstance(sequence, str | bytes | list | tuple):
            check_size(len(sequence) * count)
    return left * right


def power(base: Value, exp: Value) -> Value:
    """Return `base ** exp`."""
    if isinstance(base, int) and isinstance(exp, int) and base.bit_length() * exp > 2 * limits.INTEGER_BITS:
        raise LimitError
    return base**exp


def shift_left(left: Value, right: Value) -> Value:
    """Return `left << right`."""
    if isinstance(right, int) and right > limits.INTEGER_BITS:
        raise LimitError
    return left << right


def remainder(left: Value, right: Value) -> Value:
    """Return `left % right`, for numbers and for templates."""
    if isinstance(left, str | bytes):
        text = left if isinstance(left, str) else left.decode("latin-1")
        specifiers = "".join(re.findall(r"%(?:\([^)]*\))?[-#0 +*\d.]*", text))
        if "*" in specifiers:  # the width is among the arguments
            raise NotModelledError
        _check_widths(specifiers, right)
    return left % right


def format_value(value: Value, spec: str = "", conversion: int = -1) -> str:
    """Return one field of an f-string."""
    _check_widths(spec)
    if conversion in _CONVERSIONS:
        value = _CONVERSIONS[conversion](value)
    return format(value, spec)


def concatenate(*pieces: str) -> str:
    """Return the pieces of an f-string as one text."""
    return "".join(pieces)


def as_stream(items: list[Value]) -> Stream:
    """Return an iterator over the items."""
    return Stream(items)


def contains(item: Value, container: Value) -> bool:
    """Return `item in container`."""
    return item in container


def is_same(left: Value, right: Value) -> bool:
    """Tell whether the two are equal and of the same types throughout."""
    return same(left, right)


def is_instance(value: Value, kinds: tuple[str, ...]) -> bool:
    """Return `isinstance`, with builtin types given by name so that they are plain data."""
    return isinstance(value, tuple(TYPES[f"builtins.{kind}"] for kind in kinds))


def rounded(number: Value, ndigits: Value = None) -> Value:
    """Return the builtin `round`."""
    check_size(abs(ndigits or 0) * 1000)
    return round(number, ndigits)


def total(items: Value, /, start: Value = 0) -> Value:
    """Return the builtin `sum`."""
    if isinstance(start, list | tuple):  # quadratic
        check_size(len(items) * 100)
    return sum(items, start)


def call_method(receiver: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """Return the result of a method that leaves its receiver as it is."""
    given = (*args, *kwargs.values())
    if name == "format" and isinstance(receiver, str):
        _check_template(receiver, (args, kwargs))
    elif name in ("encode", "decode"):
        _check_codecs(given)
    elif name in _PADDING_METHODS:
        check_size(sum(value for value in given if isinstance(value, int)))
    else:
        check_size(_growth(receiver, name, args))
    return getattr(receiver, name)(*args, **kwargs)


def _check_template(template: str, arguments: Value) -> None:
    specs = ""
    for _, name, spec, _ in list(string.Formatter().parse(template)):
        if name is None:
            continue
        spec = spec or ""
        if "." in name or "{" in spec:  # attributes lead out of plain data
            raise NotModelledError
        specs += "{" + spec
    _check_widths(specs, arguments)


def _check_codecs(arguments: Sequence[Value]) -> None:
    if any(str(argument).lower() not in _CODECS for argument in arguments):
        raise NotModelledError


def _growth(receiver: Value, name: str, args: Sequence[Value]) -> int:
    """Return how much text a method adds by repeating one of its operands."""
    if name == "replace" and len(args) > 1:
        return int(receiver.count(args[0])) * len(args[1])
    if name == "join" and args and isinstance(args[0], (*CONTAINERS, str)):
        return len(receiver) * len(args[0])
    return 0


def after_method(receiver: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """Return a copy of the receiver, after a method that changes it."""
    if name == "__imul__":
        return multiply(receiver, *args)
    changed = receiver.copy()
    getattr(changed, name)(*args, **kwargs)
    return changed


def result_of_method(receiver: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """Return what a method that changes its receiver returns, leaving the receiver alone."""
    if name == "__imul__":
        return multiply(receiver, *args)
    return getattr(receiver.copy(), name)(*args, **kwargs)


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
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: kind for name, kind in TYPES.items() if kind is not bytes},
    **{f"builtins.{name}": getattr(builtins, name) for name in _BUILTINS},
    **{f"math.{name}": getattr(math, name) for name in ("ceil", "floor", "trunc", "sqrt")},
    "builtins.format": format_value,
    "builtins.round": rounded,
    "builtins.sum": total,
    "inspect.cleandoc": inspect.cleandoc,
    "json.loads": json.loads,
    "shlex.split": shlex.split,
    "textwrap.dedent": textwrap.dedent,
}
#: Operations whose operands are a receiver, the name of its method, and the method's arguments.
METHOD_CALLS = (call_method, after_method, result_of_method)
#: Functions whose result is a scalar, whatever their operands.
SCALAR_RESULT = frozenset(
    {
        bool,
        int,
        float,
        str,
        len,
        repr,
        any,
        all,
        contains,
        is_instance,
        is_same,
        format_value,
        concatenate,
    }
    | {operator.eq, operator.is_, operator.not_, operator.lt, operator.le, operator.gt, operator.ge}
)


def is_method(name: str) -> bool:
    """Tell whether a method of this name may be run on plain data."""
    return name in MUTATORS or (not name.startswith("_") and name not in ("format_map", "expandtabs", "translate"))
