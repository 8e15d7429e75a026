"""Whether a term could turn out to be something that changes in place."""

from __future__ import annotations

import json
import operator
import shlex
from collections.abc import Iterable

from ..values.objects import Stream
from ..values.queries import children
from ..values.terms import MUTABLE, Apply, Choice, Value
from . import tables

_MAKES_MUTABLE = (list, dict, set, sorted, json.loads, shlex.split)


def may_be_mutable(value: Value) -> bool:
    """Whether the value may be, or hold, a list, dict or set in some environment."""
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
    return term.args[1] if term.function in tables.METHOD_CALLS else ""


def _makes_mutable(term: Apply) -> bool:
    return term.function in _MAKES_MUTABLE or "split" in _method_name(term)


def _passed_on(value: Value) -> Iterable[Value]:
    """The values that this one could be, or hold."""
    if isinstance(value, Choice):
        return value.then, value.otherwise
    if isinstance(value, Apply):
        return _operands_passed_on(value)
    if isinstance(value, Stream):
        return value.items
    return value if isinstance(value, tuple) else ()


def _operands_passed_on(term: Apply) -> Iterable[Value]:
    if term.function in tables.SCALAR_RESULT:
        return ()
    method = _method_name(term)
    if hasattr(str, method) and not hasattr(list, method):
        return ()
    if term.function is operator.getitem and isinstance(term.args[0], MUTABLE):
        return children(term.args[0])
    return term.args
