"""Items and methods of lists, dicts and sets, which keep their identity even with terms inside."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence

from .. import limits
from . import pure
from .objects import Class, Frame, Member, Stream
from .terms import MUTABLE, SCALARS, Apply, Failure, LimitError, Symbol, Term, Unknown, Value, is_data

#: Methods that only move elements around, with the positions of the arguments that must be plain data.
_MOVING: dict[type, dict[str, tuple[int, ...]]] = {
    list: {
        **dict.fromkeys(("append", "extend", "__iadd__", "clear", "reverse", "copy"), ()),
        **dict.fromkeys(("insert", "pop", "__setitem__", "__delitem__"), (0,)),
    },
    dict: {
        **dict.fromkeys(("update", "__ior__", "clear", "popitem", "copy", *pure.VIEWS), ()),
        **dict.fromkeys(("get", "pop", "setdefault", "__setitem__", "__delitem__"), (0,)),
    },
}
_UNPACKING = ("extend", "__iadd__", "update", "__ior__")
_MAY_RETURN_ARGUMENT = ("get", "pop", "setdefault")


def items_of(frame: Frame, value: Value) -> list[Value] | None:
    """What iterating over a concrete value gives, if that and its order are known."""
    if isinstance(value, Stream):
        return value.items
    if isinstance(value, Class) and value.is_enum:
        return [member for member in value.scope.names.values() if isinstance(member, Member)]
    if isinstance(value, range) and len(value[: limits.VALUE_SIZE + 1]) > limits.VALUE_SIZE:
        raise LimitError
    if isinstance(value, list | tuple | dict | str | bytes | range) or (
        isinstance(value, set | frozenset) and len(value) < 2
    ):
        frame.machine.spend(len(value) // 8)
        return list(value)
    return None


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
    machine = frame.machine
    if isinstance(container, list | tuple | dict) and machine.state.is_concrete(container) and _is_key(key):
        return _natively(frame, lambda: container[key])
    result = machine.apply(operator.getitem, container, key)
    if isinstance(result, Term) and not machine.state.is_concrete(container):
        machine.state.relate(result, [container])
    return result


def combine(frame: Frame, function: Callable[[Value, Value], Value], left: Value, right: Value) -> Value:
    """A binary operator. Joining two containers keeps their elements as they are."""
    state = frame.machine.state
    joins = (function is operator.add and type(left) in (list, tuple)) or (
        function is operator.or_ and type(left) is dict
    )
    if joins and type(left) is type(right) and state.is_concrete(left) and state.is_concrete(right):
        frame.machine.spend((len(left) + len(right)) // 8)
        return function(left, right)
    return frame.machine.apply(function, left, right)


def call_method(frame: Frame, receiver: Value, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    machine, state = frame.machine, frame.machine.state
    if isinstance(receiver, Failure):
        return receiver
    if not pure.is_method(name):
        return machine.unknown(receiver, *args)
    if name in _UNPACKING:
        args = [argument.items if isinstance(argument, Stream) else state.resolved(argument) for argument in args]
    if _only_moves(frame, receiver, name, args):
        if name in pure.MUTATORS:
            state.will_change(receiver)
        machine.spend(sum(len(value) for value in (*args, receiver) if isinstance(value, list | dict)) // 256)
        result = _natively(frame, lambda: getattr(receiver, name)(*args, **kwargs))
        if len(receiver) > limits.VALUE_SIZE:
            raise LimitError
        return Stream(list(result)) if name in pure.VIEWS and not isinstance(result, Term) else result
    if name not in pure.MUTATORS or not isinstance(receiver, (*MUTABLE, Term)):
        result = machine.apply(pure.call_method, receiver, name, *args, **kwargs)
    else:
        result = machine.apply(pure.result_of_method, receiver, name, *args, **kwargs)
        _change(frame, receiver, name, args, kwargs)
    if name in _MAY_RETURN_ARGUMENT and isinstance(result, Term):
        state.relate(result, [receiver, *state.mutables_in(args[1:])])
    return result


def _change(frame: Frame, receiver: Value, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> None:
    state = frame.machine.state
    operands = tuple(map(state.freeze, (receiver, name, *args)))
    change = Apply(pure.after_method, operands, {key: state.freeze(value) for key, value in kwargs.items()})
    stored = state.mutables_in(args, name not in _UNPACKING)
    shared = state.mutables_in([receiver], outermost=False) + stored
    is_cyclic = any(part is receiver for part in (*stored, *state.mutables_in(stored, outermost=False)))
    changed: Value = Unknown((change,)) if is_cyclic else change
    if state.is_concrete(receiver) and not shared and is_data([*operands, change.kwargs]):
        changed = pure.compute(pure.after_method, operands, change.kwargs)
    if isinstance(changed, Failure):
        return
    if isinstance(changed, Term):
        state.replace(receiver, changed)
        state.relate(receiver, [part for part in shared if isinstance(part, MUTABLE)])
    else:
        state.will_change(receiver)
        receiver.clear()
        (receiver.extend if isinstance(receiver, list) else receiver.update)(changed)


def _only_moves(frame: Frame, receiver: Value, name: str, args: Sequence[Value]) -> bool:
    state = frame.machine.state
    keys = _MOVING.get(type(receiver), {}).get(name)
    if keys is None or not state.is_concrete(receiver):
        return False
    if name in _UNPACKING or (name == "__setitem__" and isinstance(args[0], slice)):
        source = args[-1] if args else {}
        if not state.is_concrete(source) or not isinstance(source, list | tuple | dict):
            return False
        if isinstance(receiver, dict) and not isinstance(source, dict):
            return all(type(pair) is tuple and len(pair) == 2 and _is_key(pair[0]) for pair in source)
    return all(_is_key(args[position]) for position in keys if position < len(args))


def _is_key(key: Value) -> bool:
    return type(key) in SCALARS or (not isinstance(key, (Symbol, *MUTABLE)) and is_data(key))


def _natively(frame: Frame, operation: Callable[[], Value]) -> Value:
    try:
        return operation()
    except (LookupError, TypeError, ValueError) as error:
        return frame.machine.risky(Failure(type(error)))


def build_dict(frame: Frame, pairs: Sequence[tuple[Value, Value]]) -> Value:
    pairs = [(frame.machine.state.resolved(key), value) for key, value in pairs]
    if all(_is_key(key) for key, _ in pairs):
        return _natively(frame, lambda: dict(pairs))
    return frame.machine.apply(dict, pairs)


def extended(frame: Frame, items: list[Value], more: Value) -> Value:
    """`[*items, *more]`."""
    more = frame.machine.state.resolved(more)
    known = items_of(frame, more) if frame.machine.state.is_concrete(more) else None
    return combine(frame, operator.add, items, frame.machine.apply(list, more) if known is None else list(known))
