"""Which operation each operator and standard name means, and what is known of each."""

from __future__ import annotations

import ast
import builtins
import inspect
import json
import math
import operator
import shlex
import string
import textwrap
from collections.abc import Callable
from typing import Any

from ..values.terms import Value
from . import operations

BINARY: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operations.multiply,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operations.remainder,
    ast.Pow: operations.power,
    ast.LShift: operations.shift_left,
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
    ast.In: (operations.contains, False),
    ast.NotIn: (operations.contains, True),
}
_BUILTINS = "abs all any ascii bin chr divmod hex len max min oct ord range repr sorted".split()  # noqa: SIM905
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: kind for name, kind in operations.TYPES.items() if kind is not bytes},
    **{f"builtins.{name}": getattr(builtins, name) for name in _BUILTINS},
    **{f"math.{name}": getattr(math, name) for name in ("ceil", "floor", "trunc", "sqrt")},
    "builtins.format": operations.format_value,
    "builtins.round": operations.rounded,
    "builtins.sum": operations.total,
    "inspect.cleandoc": inspect.cleandoc,
    "json.loads": json.loads,
    "shlex.split": shlex.split,
    "textwrap.dedent": textwrap.dedent,
}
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
#: Operations whose operands are a receiver, the name of its method, and the method's arguments.
METHOD_CALLS = (operations.call_method, operations.after_method, operations.result_of_method)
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
        operations.contains,
        operations.is_instance,
        operations.is_same,
        operations.format_value,
        operations.concatenate,
    }
    | {operator.eq, operator.is_, operator.not_, operator.lt, operator.le, operator.gt, operator.ge}
)


def is_method(name: str) -> bool:
    """Whether a method of this name may be run on plain data."""
    return name in MUTATORS or (not name.startswith("_") and name not in ("format_map", "expandtabs", "translate"))
