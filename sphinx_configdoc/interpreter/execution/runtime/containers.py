"""Build, read and change containers, which keep their identity even with terms inside."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence

from sphinx_configdoc.interpreter.state import refill
from sphinx_configdoc.interpreter.values import operations
from sphinx_configdoc.interpreter.values.compute import compute
from sphinx_configdoc.interpreter.values.objects import (
    Bound,
    Class,
    Environ,
    External,
    Frame,
    Generic,
    Instance,
    Listing,
    Member,
    Namespace,
    Stream,
)
from sphinx_configdoc.interpreter.values.queries import is_data, leaves
from sphinx_configdoc.interpreter.values.terms import (
    MUTABLE,
    SCALARS,
    UNBOUND,
    Apply,
    Choice,
    Failure,
    LimitError,
    Object,
    Symbol,
    Term,
    Unknown,
    Value,
)
from sphinx_configdoc.model import limits

from ..side_effects import callbacks, escapes
from ..stdlib import environ, namespaces
from . import attributes, calls

#: Methods that only move elements around, with the positions of the arguments that must be plain data.
_MOVING: dict[type, dict[str, tuple[int, ...]]] = {
    list: {
        **dict.fromkeys(("append", "extend", "__iadd__", "clear", "reverse", "copy"), ()),
        **dict.fromkeys(("insert", "pop", "__setitem__", "__delitem__"), (0,)),
    },
    dict: {
        **dict.fromkeys(("update", "__ior__", "clear", "popitem", "copy", *operations.VIEWS), ()),
        **dict.fromkeys(("get", "pop", "setdefault", "__setitem__", "__delitem__"), (0,)),
    },
}
_UNPACKING = ("extend", "__iadd__", "update", "__ior__")
_MAY_RETURN_ARGUMENT = ("get", "pop", "setdefault")


def items_of(frame: Frame, value: Value) -> list[Value] | None:
    """Return what iterating over a concrete value gives, if that and its order are known."""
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
    """Return what iterating over the value gives, if that is the same in every environment."""
    if not frame.machine.state.is_concrete(value):
        return None
    return items_of(frame, value)


def over(frame: Frame, value: Value, act: Callable[[list[Value]], Value], give_up: Callable[[], Value]) -> Value:
    """Act on the items of an iterable."""

    callbacks.use_as_operands(frame.machine, [frame.machine.state.resolved(value)], None)

    def concrete(known: Value) -> Value:
        items = items_of(frame, known)
        return give_up() if items is None else act(items)

    return frame.machine.with_concrete(value, concrete, give_up)


def unknown_part(frame: Frame, whole: Value) -> Value:
    """Return some element of a value, which may be changed in place like any other."""
    part = frame.machine.unknown(whole)
    frame.machine.state.relate(part, _containers_in(frame, whole))
    return part


def _containers_in(frame: Frame, whole: Value) -> list[Value]:
    state = frame.machine.state
    parts = state.mutables_in([whole], outermost=False)
    return [part for part in parts if isinstance(part, MUTABLE) or state.has_aliases(part)]


def subscript(frame: Frame, container: Value, key: Value) -> Value:
    """Return `container[key]`, for data and terms."""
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
    """Tell whether a key that is still open picks one of a few functions, classes or other objects from a dict."""
    if not isinstance(table, dict) or not isinstance(key, Term) or len(table) > limits.OBJECTS_PICKED:
        return False
    state = frame.machine.state
    return state.is_concrete(table) and any(isinstance(item, (Object, *MUTABLE)) for item in table.values())


def picked(frame: Frame, table: dict[Value, Value], key: Value, fallback: Value = None) -> Value:
    """Return the dict's values as a choice by the key, in which each keeps its identity."""
    result = fallback
    for name, item in reversed(table.items()):
        result = Choice(frame.machine.apply(operator.eq, key, name), item, result)
    return result


def combine(frame: Frame, function: Callable[[Value, Value], Value], left: Value, right: Value) -> Value:
    """Return the result of a binary operator. Joining two containers keeps their elements as they are."""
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
    """Tell whether the value is plain data that can index a container."""
    return type(key) in SCALARS or (not isinstance(key, (Symbol, *MUTABLE)) and is_data(key))


def natively(frame: Frame, operation: Callable[[], Value]) -> Value:
    """Let Python itself do an operation that only moves elements, with a `Failure` if it raises."""
    try:
        return operation()
    except (LookupError, TypeError, ValueError) as error:
        return frame.machine.risky(Failure(type(error)))


def build_dict(frame: Frame, pairs: Sequence[tuple[Value, Value]]) -> Value:
    """Return a dict of the pairs, or a term for one if a key is not known."""
    pairs = [(frame.machine.state.resolved(key), value) for key, value in pairs]
    if all(is_key(key) for key, _ in pairs):
        return frame.machine.state.fresh(natively(frame, lambda: dict(pairs)))
    return frame.machine.apply(dict, pairs)


def extended(frame: Frame, items: list[Value], more: Value) -> Value:
    """Return `[*items, *more]`."""
    more = frame.machine.state.resolved(more)
    known = known_items(frame, more)
    tail = frame.machine.apply(list, more) if known is None else list(known)
    return combine(frame, operator.add, items, tail)


def is_choice_of_listings(iterable: Value) -> bool:
    """Tell whether the environment decides whose names are listed, as when a variable names a module."""
    return isinstance(iterable, Choice) and any(isinstance(leaf, Listing) for leaf in leaves(iterable))


def get_item(frame: Frame, owner: Value, key: Value) -> Value:
    """Return `owner[key]`."""
    return frame.machine.each_case(owner, lambda case: _get_item(frame, case, frame.machine.state.resolved(key)))


def _get_item(frame: Frame, owner: Value, key: Value) -> Value:
    match owner:
        case Environ():
            return environ.call_method(frame, owner, "__getitem__", [key], {})
        case Namespace():
            return namespaces.entry(frame, owner, key, frame.machine.unknown)
        case Instance() if method := owner.of.method("__getitem__"):
            return calls.run_hook(frame, Bound(owner, method), key)
        case External(name="sys.modules") if isinstance(key, str):
            return frame.machine.modules.get(key)
        case External() if _is_generic(owner.name):
            return Generic(owner.name, key if isinstance(key, tuple) else (key,))
        case Class() if owner.is_enum:
            member = owner.find(key) if isinstance(key, str) else None
            return member if isinstance(member, Member) else frame.machine.unknown(key)
        case Class() | Generic():
            return owner
        case Object():
            return frame.machine.unknown(owner, key)
    return subscript(frame, owner, key)


def _is_generic(name: str) -> bool:
    package, _, last = name.rpartition(".")
    return package in ("typing", "typing_extensions", "builtins", "collections", "collections.abc") or last.istitle()


def set_item(frame: Frame, owner: Value, key: Value, value: Value, node: ast.AST | None) -> None:
    """Store an item, or delete it if the value is `UNBOUND`."""
    key = frame.machine.state.resolved(key)
    method, args = ("__delitem__", [key]) if value is UNBOUND else ("__setitem__", [key, value])

    def store(case: Value) -> None:
        if isinstance(case, Environ):
            environ.call_method(frame, case, method, args, {})
        elif isinstance(case, Namespace):
            attributes.set_in_scope(frame, case.owner, key, value, node)
        elif isinstance(case, Instance) and (hook := case.of.method(method)):
            calls.run_hook(frame, Bound(case, hook), *args)
        elif isinstance(case, list | dict | Term):
            call_method(frame, case, method, args, {})
        elif isinstance(case, Object):
            _store_out_of_sight(frame, case, key, value)
        else:
            frame.machine.risky(Failure(TypeError))

    frame.machine.each_case(owner, store)


def _store_out_of_sight(frame: Frame, owner: Object, key: Value, value: Value) -> None:
    if owner == External("sys.modules") and isinstance(key, str) and value is not UNBOUND:
        frame.machine.modules.replaced.add(key)
    elif owner == External("sys.path"):
        frame.machine.modules.add_to_path(frame, value)
    frame.machine.unknown()
    if isinstance(value, MUTABLE) and not frame.stores:
        escapes.escape(frame, [value])


def call_method(frame: Frame, receiver: Value, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    """Return `receiver.name(*args, **kwargs)`."""
    machine = frame.machine
    if isinstance(receiver, Failure):
        return receiver
    if name == "__getitem__" and len(args) == 1:
        return subscript(frame, receiver, args[0])
    if name == "get" and args and picks_object(frame, receiver, args[0]):
        return picked(frame, receiver, *args[:2])
    if name == "__init__":
        machine.state.forget([receiver])
    if name in ("format", "format_map"):  # a field such as `{0.size}` reads an attribute
        callbacks.read_any_attribute(machine, [*args, *kwargs.values()])
    if not operations.is_method(name):
        callbacks.use_as_operands(machine, args, None)
        return machine.unknown(receiver, *args)
    return _call_modelled(frame, receiver, name, args, kwargs)


def _call_modelled(frame: Frame, receiver: Value, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    machine = frame.machine
    if name in _UNPACKING:
        args = [_unpacked(frame, argument) for argument in args]
    if _only_moves(frame, receiver, name, args):
        return _move(frame, receiver, name, args, kwargs)
    if name in operations.MUTATORS and isinstance(receiver, (*MUTABLE, Term)):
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
    """Tell whether the real method can run, because it never looks at an element that may be a term."""
    key_positions = _MOVING.get(type(receiver), {}).get(name)
    if key_positions is None or not frame.machine.state.is_concrete(receiver):
        return False
    if name in _UNPACKING or (name == "__setitem__" and isinstance(args[0], slice)):
        source = args[-1] if args else {}
        return _can_unpack(frame, receiver, source)
    return all(is_key(args[position]) for position in key_positions if position < len(args))


def _can_unpack(frame: Frame, receiver: Value, source: Value) -> bool:
    if not frame.machine.state.is_concrete(source) or not isinstance(source, list | tuple | dict):
        return False
    if isinstance(receiver, dict) and not isinstance(source, dict):
        return all(type(pair) is tuple and len(pair) == 2 and is_key(pair[0]) for pair in source)
    return True


def _move(frame: Frame, receiver: Value, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    if name in operations.MUTATORS:
        frame.machine.state.will_change(receiver)
    size = sum(len(value) for value in (*args, receiver) if isinstance(value, list | dict))
    frame.machine.spend(size // 256)
    result = natively(frame, lambda: getattr(receiver, name)(*args, **kwargs))
    operations.check_size(len(receiver))
    if name in operations.VIEWS and not isinstance(result, Term):
        return Stream(list(result))
    return frame.machine.state.fresh(result) if name == "copy" else result


def _change(frame: Frame, receiver: Value, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> None:
    """Give the receiver the contents that the method leaves it with."""
    state = frame.machine.state
    if isinstance(receiver, Term):
        escapes.change_behind(frame, receiver, name)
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
