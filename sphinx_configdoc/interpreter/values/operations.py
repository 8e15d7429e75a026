"""Apply operations to plain data. This is the only real Python that touches the documented values."""

import ast
import builtins
import inspect
import json
import logging
import math
import operator
import re
import shlex
import string
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sphinx_configdoc.model import limits

from .objects import External, Member, Stream
from .queries import children, is_same, reachable, walk
from .terms import CONTAINERS, MUTABLE, SCALARS, Apply, Choice, Failure, GaveUpError, Symbol, Unknown, Value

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
_LEVELS = ("NOTSET", "DEBUG", "INFO", "WARNING", "WARN", "ERROR", "CRITICAL", "FATAL")
CONSTANTS: dict[str, Value] = {
    **{f"logging.{name}": getattr(logging, name) for name in _LEVELS},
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
    """Raise GaveUpError if a value of this size would be too large."""
    if size > limits.VALUE_SIZE:
        raise GaveUpError


def _check_widths(template: str, arguments: Value = ()) -> None:
    widths = sum(int(digits[:12]) for digits in re.findall(r"\d+", template))
    fields = template.count("%") + template.count("{")
    text_size = sum(len(item) for item in walk(arguments) if isinstance(item, str | bytes))
    check_size(widths + fields * text_size)


def mul(left: Value, right: Value) -> Value:
    """Return `left * right`."""
    for sequence, count in ((left, right), (right, left)):
        if isinstance(count, int) and isinstance(sequence, str | bytes | list | tuple):
            check_size(len(sequence) * count)
    return left * right


def pow_(base: Value, exp: Value, mod: Value = None) -> Value:
    """Return `base ** exp`, or the builtin `pow`."""
    if isinstance(base, int) and isinstance(exp, int) and base.bit_length() * exp > 2 * limits.INTEGER_BITS:
        raise GaveUpError
    return pow(base, exp, mod)


def lshift(left: Value, right: Value) -> Value:
    """Return `left << right`."""
    if isinstance(right, int) and right > limits.INTEGER_BITS:
        raise GaveUpError
    return left << right


def mod(left: Value, right: Value) -> Value:
    """Return `left % right`, for numbers and for templates."""
    if isinstance(left, str | bytes):
        text = left if isinstance(left, str) else left.decode("latin-1")
        specifiers = "".join(re.findall(r"%(?:\([^)]*\))?[-#0 +*\d.]*", text))
        if "*" in specifiers:  # the width is among the arguments
            raise GaveUpError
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


def contains(item: Value, container: Value) -> bool:
    """Return `item in container`."""
    return item in container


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
    """Return the result of a method, unless that would be too large."""
    given = (*args, *kwargs.values())
    if name == "format" and isinstance(receiver, str):
        _check_template(receiver, (args, kwargs))
    elif name in ("encode", "decode"):
        if any(str(argument).lower() not in _CODECS for argument in given):
            raise GaveUpError
    elif name in _PADDING_METHODS:
        check_size(sum(value for value in given if isinstance(value, int)))
    elif name == "replace" and len(args) > 1:  # this and `join` add text by repeating an operand
        check_size(receiver.count(args[0]) * len(args[1]))
    elif name == "join" and args and isinstance(args[0], (*CONTAINERS, str)):
        check_size(len(receiver) * len(args[0]))
    elif name == "__imul__":
        mul(receiver, *args)  # which checks the size
    return getattr(receiver, name)(*args, **kwargs)


def _check_template(template: str, arguments: Value) -> None:
    specs = ""
    for _, name, spec, _ in list(string.Formatter().parse(template)):
        if name is None:
            continue
        spec = spec or ""
        if "." in name or "{" in spec:  # attributes lead out of plain data
            raise GaveUpError
        specs += "{" + spec
    _check_widths(specs, arguments)


def after_method(receiver: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """Return a copy of the receiver, after a method that changes it."""
    changed = receiver.copy()
    call_method(changed, name, *args, **kwargs)
    return changed


def result_of_method(receiver: Value, name: str, /, *args: Value, **kwargs: Value) -> Value:
    """Return what a method that changes its receiver returns, leaving the receiver alone."""
    return call_method(receiver.copy(), name, *args, **kwargs)


#: Each function is named as the special method of its operator is.
BINARY: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: mod,
    ast.Pow: pow_,
    ast.LShift: lshift,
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
    "builtins.pow": pow_,
    "builtins.round": rounded,
    "builtins.sum": total,
    "inspect.cleandoc": inspect.cleandoc,
    "json.loads": json.loads,
    "shlex.split": shlex.split,
    "textwrap.dedent": textwrap.dedent,
}
#: Operations whose operands are a receiver, the name of its method, and the method's arguments.
METHOD_CALLS = (call_method, after_method, result_of_method)
#: Functions whose result is a bool.
TESTS = frozenset({operator.not_, *(function for function, _ in COMPARISONS.values())})
#: Functions whose result is a scalar, whatever their operands.
SCALAR_RESULT = TESTS | {bool, int, float, str, len, repr, any, all, is_instance, is_same, format_value, concatenate}
_SET_OPERATORS = {operator.add, operator.sub, operator.or_, operator.and_, operator.xor}
_SET_METHODS = frozenset(
    "union intersection difference symmetric_difference issubset issuperset isdisjoint add discard remove update "  # noqa: SIM905
    "copy clear difference_update intersection_update __ior__ __iand__ __isub__ __ixor__".split()
)
#: Methods that give the same result whatever the order of a set inside their operands.
_STORING_METHODS = frozenset({"append", "insert", "get", "setdefault", "copy", "__setitem__", *VIEWS})
#: Functions that give the same result whatever the order of a set among their operands.
_ORDER_BLIND = TESTS | _SET_OPERATORS | {len, set, frozenset, bool, any, all, is_same, is_instance, operator.getitem}
#: Functions and methods that use up an iterator at once.
_CONSUMERS = frozenset({list, tuple, set, frozenset, dict, sorted, min, max, any, all, total, contains})
_CONSUMING_METHODS = frozenset({"join", "extend", "update", "__iadd__", "union", "intersection", "difference"})
_DICT_VIEWS: tuple[type[Any], ...] = (type({}.keys()), type({}.values()), type({}.items()))
_MAKES_MUTABLE = (list, dict, set, sorted, json.loads, shlex.split)


def compute(function: Callable[..., Any], args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """Apply a function to operands that hold no terms. The result may be a `Failure` or `Unknown`."""
    if function is operator.is_ or (function is operator.eq and all(isinstance(item, Member) for item in args)):
        return _identity(*args)
    if function in _CONSUMERS or (function in METHOD_CALLS and args[1] in _CONSUMING_METHODS):
        args = [argument.items if isinstance(argument, Stream) else argument for argument in args]
    try:
        if not _can_compute(function, args, kwargs):
            return Unknown()
        if function is operator.invert and isinstance(args[0], bool):  # newer Pythons warn of that
            return ~int(args[0])
        return _checked(function(*args, **kwargs))
    except (GaveUpError, RecursionError, MemoryError, OverflowError):
        return Unknown()
    except Exception as error:
        return Failure(type(error))


def _identity(left: Value, right: Value) -> Value:
    if isinstance(left, External) or isinstance(right, External):  # it could be anything, None included
        return Unknown()
    if isinstance(left, bool | None) or isinstance(right, bool | None):
        return left is right
    if isinstance(left, Member) and isinstance(right, Member) and left.owner is right.owner:
        return compute(operator.eq, (left.value, right.value), {})
    if left is right and isinstance(left, Symbol):
        return True
    return Unknown()


def _can_compute(function: Callable[..., Any], args: Sequence[Value], kwargs: Mapping[str, Value]) -> bool:
    """Tell whether the operands are plain data, and the result will not depend on the hash seed."""
    for given in (*args, *kwargs.values()):
        items = (given,) if type(given) in SCALARS else walk(given)
        for item in items:
            if isinstance(item, Symbol):
                return False
            if isinstance(item, range):
                check_size(len(item))
            elif isinstance(item, set | frozenset) and len(item) > 1 and not _is_order_blind(function, args):
                return False
    return True


def _is_order_blind(function: Callable[..., Any], args: Sequence[Value]) -> bool:
    if function in METHOD_CALLS:
        receiver, name = args[:2]
        blind_methods = _SET_METHODS if isinstance(receiver, set | frozenset) else _STORING_METHODS
        return name in blind_methods
    if function in (sorted, min, max) and len(args) == 1:
        _, *inside = walk(args[0])
        return not any(isinstance(item, set | frozenset) for item in inside)
    return function in _ORDER_BLIND


def _checked(result: Value) -> Value:
    if result is None or type(result) is bool or type(result) is Stream:
        return result
    if isinstance(result, _DICT_VIEWS):
        return Stream(list(result))
    for item in walk(result):
        if type(item) not in SCALARS and type(item) not in CONTAINERS:
            return Unknown()
        if isinstance(item, int) and item.bit_length() > limits.INTEGER_BITS:
            return Unknown()
    return result


def may_be_mutable(value: Value) -> bool:
    """Tell whether the value may be, or hold, a list, dict or set in some environment."""
    return any(isinstance(item, MUTABLE) for item in reachable([value], _passed_on))


def _passed_on(value: Value) -> Iterable[Value]:
    """Return the values that this one could be, or hold. An empty list stands for any new container."""
    if isinstance(value, Choice):
        return value.then, value.otherwise
    if isinstance(value, Stream):
        return value.items
    if not isinstance(value, Apply):
        return value if isinstance(value, tuple) else ()
    method = value.args[1] if value.function in METHOD_CALLS else ""
    if value.function in _MAKES_MUTABLE or "split" in method:
        return [[]]
    if value.function in SCALAR_RESULT or (hasattr(str, method) and not hasattr(list, method)):
        return ()
    is_item = value.function is operator.getitem and type(value.args[0]) in MUTABLE
    return children(value.args[0]) if is_item else value.args
