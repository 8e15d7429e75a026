"""Apply an operation to plain data, where its result is the same in every run of Python."""

from __future__ import annotations

import operator
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sphinx_configdoc.model import limits

from ..errors import GaveUpError
from ..values.objects import External, Member, Stream
from ..values.queries import walk
from ..values.terms import CONTAINERS, SCALARS, Failure, Symbol, Unknown, Value
from . import operations, tables

_SET_METHODS = frozenset(
    "union intersection difference symmetric_difference issubset issuperset isdisjoint add discard remove update "  # noqa: SIM905
    "copy clear difference_update intersection_update __ior__ __iand__ __isub__ __ixor__".split()
)
#: Methods that give the same result whatever the order of a set inside their operands.
_STORING_METHODS = frozenset({"append", "insert", "get", "setdefault", "copy", "__setitem__", *tables.VIEWS})
_ORDER_BLIND = frozenset(
    {
        len,
        set,
        frozenset,
        bool,
        any,
        all,
        operations.contains,
        operations.is_same,
        operations.is_instance,
        operator.getitem,
        operator.not_,
    }
    | {operator.eq, operator.is_, operator.le, operator.ge, operator.lt, operator.gt}
    | {operator.add, operator.sub, operator.or_, operator.and_, operator.xor}
)
#: Functions and methods that use up an iterator at once.
_CONSUMERS = frozenset(
    {list, tuple, set, frozenset, dict, sorted, min, max, any, all, operations.total, operations.contains}
)
_CONSUMING_METHODS = frozenset({"join", "extend", "update", "__iadd__", "union", "intersection", "difference"})
_DICT_VIEWS: tuple[type[Any], ...] = (type({}.keys()), type({}.values()), type({}.items()))


def compute(function: Callable[..., Any], args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    """Apply a function to operands that hold no terms. The result may be a `Failure` or `Unknown`."""
    if _compares_identity(function, args):
        return _identity(*args)
    args = _with_streams_consumed(function, args)
    try:
        if not _can_compute(function, args, kwargs):
            return Unknown()
        if function is operator.invert and isinstance(args[0], bool):
            with warnings.catch_warnings(action="ignore"):
                return ~args[0]
        return _checked(function(*args, **kwargs))
    except (GaveUpError, RecursionError, MemoryError, OverflowError):
        return Unknown()
    except Exception as error:
        return Failure(type(error))


def _compares_identity(function: Callable[..., Any], args: Sequence[Value]) -> bool:
    if function is operator.eq:
        return all(isinstance(argument, Member) for argument in args)
    return function is operator.is_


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


def _with_streams_consumed(function: Callable[..., Any], args: Sequence[Value]) -> Sequence[Value]:
    if function in _CONSUMERS or (function in tables.METHOD_CALLS and args[1] in _CONSUMING_METHODS):
        return [argument.items if isinstance(argument, Stream) else argument for argument in args]
    return args


def _can_compute(function: Callable[..., Any], args: Sequence[Value], kwargs: Mapping[str, Value]) -> bool:
    """Whether the operands are plain data, and the result will not depend on the hash seed."""
    for given in (*args, *kwargs.values()):
        items = (given,) if type(given) in SCALARS else walk(given)
        for item in items:
            if isinstance(item, Symbol):
                return False
            if isinstance(item, range):
                operations.check_size(len(item))
            elif isinstance(item, set | frozenset) and len(item) > 1 and not _is_order_blind(function, args):
                return False
    return True


def _is_order_blind(function: Callable[..., Any], args: Sequence[Value]) -> bool:
    if function in tables.METHOD_CALLS:
        receiver, name = args[:2]
        blind_methods = _SET_METHODS if isinstance(receiver, set | frozenset) else _STORING_METHODS
        return name in blind_methods
    if function in (sorted, min, max):
        if len(args) != 1:
            return False
        _, *inside = walk(args[0])
        return not any(isinstance(item, set | frozenset) for item in inside)
    return function in _ORDER_BLIND


def _checked(result: Value) -> Value:
    if isinstance(result, Stream):
        return result
    if isinstance(result, _DICT_VIEWS):
        return Stream(list(result))
    if type(result) is bool or result is None:
        return result
    for item in walk(result):
        if type(item) not in SCALARS and type(item) not in CONTAINERS:
            return Unknown()
        if isinstance(item, int) and item.bit_length() > limits.INTEGER_BITS:
            return Unknown()
    return result
