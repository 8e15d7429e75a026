"""Apply an operation to plain data, and tell whether a term could turn out to be mutable."""

from __future__ import annotations

import json
import operator
import shlex
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sphinx_configdoc.model import limits

from . import operations
from .objects import External, Member, Stream
from .queries import children, walk
from .terms import CONTAINERS, MUTABLE, SCALARS, Apply, Choice, Failure, GaveUpError, Symbol, Unknown, Value

_SET_METHODS = frozenset(
    "union intersection difference symmetric_difference issubset issuperset isdisjoint add discard remove update "  # noqa: SIM905
    "copy clear difference_update intersection_update __ior__ __iand__ __isub__ __ixor__".split()
)
#: Methods that give the same result whatever the order of a set inside their operands.
_STORING_METHODS = frozenset({"append", "insert", "get", "setdefault", "copy", "__setitem__", *operations.VIEWS})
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
_MAKES_MUTABLE = (list, dict, set, sorted, json.loads, shlex.split)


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
    if function in _CONSUMERS or (function in operations.METHOD_CALLS and args[1] in _CONSUMING_METHODS):
        return [argument.items if isinstance(argument, Stream) else argument for argument in args]
    return args


def _can_compute(function: Callable[..., Any], args: Sequence[Value], kwargs: Mapping[str, Value]) -> bool:
    """Tell whether the operands are plain data, and the result will not depend on the hash seed."""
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
    if function in operations.METHOD_CALLS:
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


def may_be_mutable(value: Value) -> bool:
    """Tell whether the value may be, or hold, a list, dict or set in some environment."""
    seen = set()
    pending = [value]
    while pending:
        item = pending.pop()
        if id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, MUTABLE):
            return True
        if isinstance(item, Apply) and _makes_mutable(item):
            return True
        pending += _passed_on(item)
    return False


def _method_name(term: Apply) -> Value:
    return term.args[1] if term.function in operations.METHOD_CALLS else ""


def _makes_mutable(term: Apply) -> bool:
    return term.function in _MAKES_MUTABLE or "split" in _method_name(term)


def _passed_on(value: Value) -> Iterable[Value]:
    """Return the values that this one could be, or hold."""
    if isinstance(value, Choice):
        return value.then, value.otherwise
    if isinstance(value, Apply):
        return _operands_passed_on(value)
    if isinstance(value, Stream):
        return value.items
    return value if isinstance(value, tuple) else ()


def _operands_passed_on(term: Apply) -> Iterable[Value]:
    if term.function in operations.SCALAR_RESULT:
        return ()
    method = _method_name(term)
    if hasattr(str, method) and not hasattr(list, method):
        return ()
    if term.function is operator.getitem and isinstance(term.args[0], MUTABLE):
        return children(term.args[0])
    return term.args
