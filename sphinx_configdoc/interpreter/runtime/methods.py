"""Call the methods of data and terms, including those that change their receiver."""

from __future__ import annotations

from collections.abc import Sequence

from ..pure import operations, tables
from ..pure.compute import compute
from ..state import refill
from ..values.frames import Frame
from ..values.objects import Stream
from ..values.queries import is_data
from ..values.terms import MUTABLE, Apply, Failure, Term, Unknown, Value
from . import containers, effects, rehearsal

#: Methods that only move elements around, with the positions of the arguments that must be plain data.
_MOVING: dict[type, dict[str, tuple[int, ...]]] = {
    list: {
        **dict.fromkeys(("append", "extend", "__iadd__", "clear", "reverse", "copy"), ()),
        **dict.fromkeys(("insert", "pop", "__setitem__", "__delitem__"), (0,)),
    },
    dict: {
        **dict.fromkeys(("update", "__ior__", "clear", "popitem", "copy", *tables.VIEWS), ()),
        **dict.fromkeys(("get", "pop", "setdefault", "__setitem__", "__delitem__"), (0,)),
    },
}
_UNPACKING = ("extend", "__iadd__", "update", "__ior__")
_MAY_RETURN_ARGUMENT = ("get", "pop", "setdefault")


def call_method(frame: Frame, receiver: Value, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    """`receiver.name(*args, **kwargs)`."""
    machine = frame.machine
    if isinstance(receiver, Failure):
        return receiver
    if name == "__getitem__" and len(args) == 1:
        return containers.subscript(frame, receiver, args[0])
    if name == "get" and args and containers.picks_object(frame, receiver, args[0]):
        return containers.picked(frame, receiver, *args[:2])
    if name == "__init__":
        machine.state.forget([receiver])
    if name in ("format", "format_map"):  # a field such as `{0.size}` reads an attribute
        rehearsal.read_any_attribute(machine, [*args, *kwargs.values()])
    if not tables.is_method(name):
        rehearsal.use_as_operands(machine, args, None)
        return machine.unknown(receiver, *args)
    return _call_modelled(frame, receiver, name, args, kwargs)


def _call_modelled(frame: Frame, receiver: Value, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    machine = frame.machine
    if name in _UNPACKING:
        args = [_unpacked(frame, argument) for argument in args]
    if _only_moves(frame, receiver, name, args):
        return _move(frame, receiver, name, args, kwargs)
    if name in tables.MUTATORS and isinstance(receiver, (*MUTABLE, Term)):
        result = machine.apply(operations.result_of_method, receiver, name, *args, **kwargs)
        _change(frame, receiver, name, args, kwargs)
    else:
        result = machine.apply(operations.call_method, receiver, name, *args, **kwargs)
    if name in _MAY_RETURN_ARGUMENT and isinstance(result, Term):
        machine.state.relate(result, [receiver, *machine.state.mutables_in(args[1:])])
    return result


def _unpacked(frame: Frame, argument: Value) -> Value:
    if isinstance(argument, Stream):
        return argument.items
    return frame.machine.state.resolved(argument)


def _only_moves(frame: Frame, receiver: Value, name: str, args: Sequence[Value]) -> bool:
    """Whether the real method can run, because it never looks at an element that may be a term."""
    key_positions = _MOVING.get(type(receiver), {}).get(name)
    if key_positions is None or not frame.machine.state.is_concrete(receiver):
        return False
    if name in _UNPACKING or (name == "__setitem__" and isinstance(args[0], slice)):
        source = args[-1] if args else {}
        return _can_unpack(frame, receiver, source)
    return all(containers.is_key(args[position]) for position in key_positions if position < len(args))


def _can_unpack(frame: Frame, receiver: Value, source: Value) -> bool:
    if not frame.machine.state.is_concrete(source) or not isinstance(source, list | tuple | dict):
        return False
    if isinstance(receiver, dict) and not isinstance(source, dict):
        return all(type(pair) is tuple and len(pair) == 2 and containers.is_key(pair[0]) for pair in source)
    return True


def _move(frame: Frame, receiver: Value, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    if name in tables.MUTATORS:
        frame.machine.state.will_change(receiver)
    size = sum(len(value) for value in (*args, receiver) if isinstance(value, list | dict))
    frame.machine.spend(size // 256)
    result = containers.natively(frame, lambda: getattr(receiver, name)(*args, **kwargs))
    operations.check_size(len(receiver))
    if name in tables.VIEWS and not isinstance(result, Term):
        return Stream(list(result))
    return frame.machine.state.fresh(result) if name == "copy" else result


def _change(frame: Frame, receiver: Value, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> None:
    """Give the receiver the contents that the method leaves it with."""
    state = frame.machine.state
    if isinstance(receiver, Term):
        effects.change_behind(frame, receiver, name)
    operands = tuple(map(state.freeze, (receiver, name, *args)))
    keywords = {key: state.freeze(value) for key, value in kwargs.items()}
    stored = state.mutables_in(args, outermost=name not in _UNPACKING)
    shared = state.mutables_in([receiver], outermost=False) + stored
    changed: Value = Apply(operations.after_method, operands, keywords)
    if any(part is receiver for part in (*stored, *state.mutables_in(stored, outermost=False))):
        changed = Unknown((changed,))  # it would hold itself
    if state.is_concrete(receiver) and not shared and is_data([*operands, keywords]):
        changed = compute(operations.after_method, operands, keywords)
    _store_contents(frame, receiver, changed, shared)


def _store_contents(frame: Frame, receiver: Value, contents: Value, shared: list[Value]) -> None:
    state = frame.machine.state
    if isinstance(contents, Failure):
        return
    if isinstance(contents, Term):
        state.replace(receiver, contents)
        state.relate(receiver, [part for part in shared if isinstance(part, MUTABLE)])
    else:
        state.will_change(receiver)
        refill(receiver, contents)
