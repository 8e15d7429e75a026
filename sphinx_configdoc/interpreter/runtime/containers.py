"""Build and read lists, dicts and sets, which keep their identity even with terms inside."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from sphinx_configdoc.model import limits

from ..errors import LimitError
from ..values.frames import Frame
from ..values.objects import Class, Listing, Stream
from ..values.queries import is_data, leaves
from ..values.terms import MUTABLE, SCALARS, Choice, Failure, Object, Symbol, Term, Value
from . import rehearsal

_MOST_PICKED = 16


def items_of(frame: Frame, value: Value) -> list[Value] | None:
    """What iterating over a concrete value gives, if that and its order are known."""
    if isinstance(value, Stream):
        return value.items
    if isinstance(value, Class) and value.is_enum:
        return _members_in_order(value)
    if isinstance(value, range) and value[limits.VALUE_SIZE :]:
        raise LimitError
    if not _has_fixed_order(value):
        return None
    frame.machine.spend(len(value) // 8)
    return list(value)


def _members_in_order(enum: Class) -> list[Value] | None:
    is_flag = any("Flag" in base for base in enum.external_bases)  # which of its members count differs by version
    return None if is_flag or any(member.is_doubtful for member in enum.members) else list(enum.members)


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

    rehearsal.use_as_operands(frame.machine, [frame.machine.state.resolved(value)], None)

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
    state = frame.machine.state
    parts = state.mutables_in([whole], outermost=False)
    return [part for part in parts if isinstance(part, MUTABLE) or state.has_kin(part)]


def subscript(frame: Frame, container: Value, key: Value) -> Value:
    """`container[key]`, for data and terms."""
    machine = frame.machine
    if isinstance(container, list | tuple | dict) and machine.state.is_concrete(container) and is_key(key):
        return natively(frame, lambda: container[key])
    if picks_object(frame, container, key):
        return machine.risky(picked(frame, container, key, Failure(KeyError)))
    result = machine.apply(operator.getitem, container, key)
    if isinstance(result, Term) and not machine.state.is_concrete(container):
        machine.state.relate(result, [container])
    return result


def picks_object(frame: Frame, table: Value, key: Value) -> bool:
    """Whether a key that is still open picks one of a few functions, classes or other objects from a dict."""
    if not isinstance(table, dict) or not isinstance(key, Term) or len(table) > _MOST_PICKED:
        return False
    state = frame.machine.state
    return state.is_concrete(table) and any(isinstance(item, (Object, *MUTABLE)) for item in table.values())


def picked(frame: Frame, table: dict[Value, Value], key: Value, fallback: Value = None) -> Value:
    """The dict's values as a choice by the key, in which each keeps its identity."""
    result = fallback
    for name, item in reversed(table.items()):
        result = Choice(frame.machine.apply(operator.eq, key, name), item, result)
    return result


def combine(frame: Frame, function: Callable[[Value, Value], Value], left: Value, right: Value) -> Value:
    """A binary operator. Joining two containers keeps their elements as they are."""
    state = frame.machine.state
    if _joins(function, left, right) and state.is_concrete(left) and state.is_concrete(right):
        frame.machine.spend((len(left) + len(right)) // 8)
        return state.fresh(function(left, right))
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
        return frame.machine.state.fresh(natively(frame, lambda: dict(pairs)))
    return frame.machine.apply(dict, pairs)


def extended(frame: Frame, items: list[Value], more: Value) -> Value:
    """`[*items, *more]`."""
    more = frame.machine.state.resolved(more)
    known = known_items(frame, more)
    tail = frame.machine.apply(list, more) if known is None else list(known)
    return combine(frame, operator.add, items, tail)


def is_choice_of_listings(iterable: Value) -> bool:
    """Whether the environment decides whose names are listed, as when a variable names a module."""
    return isinstance(iterable, Choice) and any(isinstance(leaf, Listing) for leaf in leaves(iterable))
