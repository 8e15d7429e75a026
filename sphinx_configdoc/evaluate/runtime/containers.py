"""Build and read lists, dicts and sets, which keep their identity even with terms inside."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from ... import limits
from ..errors import LimitError
from ..values.frames import Frame
from ..values.objects import Class, Stream
from ..values.queries import is_data
from ..values.terms import MUTABLE, SCALARS, Failure, Symbol, Term, Value


def items_of(frame: Frame, value: Value) -> list[Value] | None:
    """What iterating over a concrete value gives, if that and its order are known."""
    if isinstance(value, Stream):
        return value.items
    if isinstance(value, Class) and value.is_enum:
        return value.members
    if isinstance(value, range) and value[limits.VALUE_SIZE :]:
        raise LimitError
    if not _has_fixed_order(value):
        return None
    frame.machine.spend(len(value) // 8)
    return list(value)


def _has_fixed_order(value: Value) -> bool:
    if isinstance(value, set | frozenset):
        return len(value) < 2
    return isinstance(value, list | tuple | dict | str | bytes | range)


def known_items(frame: Frame, value: Value) -> list[Value] | None:
    """What iterating over the value gives, if that is the same in every environment."""
    if not frame.machine.state.is_concrete(value):
        return None
    return items_of(frame, value)


def over(frame: Frame, value: Value, act: Callable[[list[Value]], Value], give_up: Callable[[], Value]) -> Value:
    """Act on the items of an iterable."""

    def concrete(known: Value) -> Value:
        items = items_of(frame, known)
        return give_up() if items is None else act(items)

    return frame.machine.with_concrete(value, concrete, give_up)


def unknown_part(frame: Frame, whole: Value) -> Value:
    """Some element of a value, which may be changed in place like any other."""
    part = frame.machine.unknown(whole)
    frame.machine.state.relate(part, _containers_in(frame, whole))
    return part


def _containers_in(frame: Frame, whole: Value) -> list[Value]:
    return [part for part in frame.machine.state.mutables_in([whole], outermost=False) if isinstance(part, MUTABLE)]


def subscript(frame: Frame, container: Value, key: Value) -> Value:
    """`container[key]`, for data and terms."""
    machine = frame.machine
    if isinstance(container, list | tuple | dict) and machine.state.is_concrete(container) and is_key(key):
        return natively(frame, lambda: container[key])
    result = machine.apply(operator.getitem, container, key)
    if isinstance(result, Term) and not machine.state.is_concrete(container):
        machine.state.relate(result, [container])
    return result


def combine(frame: Frame, function: Callable[[Value, Value], Value], left: Value, right: Value) -> Value:
    """A binary operator. Joining two containers keeps their elements as they are."""
    state = frame.machine.state
    if _joins(function, left, right) and state.is_concrete(left) and state.is_concrete(right):
        frame.machine.spend((len(left) + len(right)) // 8)
        return function(left, right)
    return frame.machine.apply(function, left, right)


def _joins(function: Callable[[Value, Value], Value], left: Value, right: Value) -> bool:
    if type(left) is not type(right):
        return False
    if function is operator.add:
        return type(left) in (list, tuple)
    return function is operator.or_ and type(left) is dict


def is_key(key: Value) -> bool:
    """Whether the value is plain data that can index a container."""
    return type(key) in SCALARS or (not isinstance(key, (Symbol, *MUTABLE)) and is_data(key))


def natively(frame: Frame, operation: Callable[[], Value]) -> Value:
    """Let Python itself do an operation that only moves elements, with a `Failure` if it raises."""
    try:
        return operation()
    except (LookupError, TypeError, ValueError) as error:
        return frame.machine.risky(Failure(type(error)))


def build_dict(frame: Frame, pairs: Sequence[tuple[Value, Value]]) -> Value:
    """A dict of the pairs, or a term for one if a key is not known."""
    pairs = [(frame.machine.state.resolved(key), value) for key, value in pairs]
    if all(is_key(key) for key, _ in pairs):
        return natively(frame, lambda: dict(pairs))
    return frame.machine.apply(dict, pairs)


def extended(frame: Frame, items: list[Value], more: Value) -> Value:
    """`[*items, *more]`."""
    more = frame.machine.state.resolved(more)
    known = known_items(frame, more)
    tail = frame.machine.apply(list, more) if known is None else list(known)
    return combine(frame, operator.add, items, tail)
