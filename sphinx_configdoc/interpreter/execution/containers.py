"""Build, read and change containers, which keep their identity even with terms inside."""

import ast
import operator
from collections.abc import Callable, Iterable, Sequence

from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import last_part

from ..values import operations
from ..values.objects import Bound, Class, Environ, External, Frame, Generic, Instance, Member, Namespace, Stream
from ..values.queries import is_data
from ..values.terms import MUTABLE, UNBOUND, Apply, Choice, Failure, GaveUpError, Object, Term, Unknown, Value
from . import attributes, calls, escapes
from .stdlib import environ, namespaces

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
_ORDERED = (list, tuple, dict, str, bytes, range)
_JOINING = ((operator.add, list), (operator.add, tuple), (operator.or_, dict))
_GENERIC_MODULES = ("typing", "typing_extensions", "builtins", "collections", "collections.abc")
_UNPACKING = ("extend", "__iadd__", "update", "__ior__")
_MAY_RETURN_ARGUMENT = ("get", "pop", "setdefault")


def items_of(frame: Frame, value: Value) -> list[Value] | None:
    """Return what iterating over the value gives, if that and its order are the same in every environment."""
    if isinstance(value, Stream):
        return value.items
    if isinstance(value, Class) and value.is_enum:
        is_flag = any("Flag" in base for base in value.external_bases)  # which members count differs by version
        return None if is_flag or any(member.is_doubtful for member in value.members) else value.members
    if isinstance(value, range) and value[limits.VALUE_SIZE :]:
        raise GaveUpError
    is_ordered = isinstance(value, _ORDERED) or (isinstance(value, set | frozenset) and len(value) < 2)
    if not is_ordered or not frame.machine.is_concrete(value):
        return None
    frame.machine.spend(len(value) // 8)
    return list(value)


def over(frame: Frame, value: Value, act: Callable[[list[Value]], Value], give_up: Callable[[], Value]) -> Value:
    """Act on the items of an iterable."""

    def known(iterable: Value) -> Value:
        items = items_of(frame, iterable)
        return give_up() if items is None else act(items)

    escapes.use_as_operands(frame.machine, [frame.machine.resolved(value)])
    return frame.machine.with_known(object, value, known, give_up)


def unknown_part(frame: Frame, whole: Value) -> Value:
    """Return some element of a value, which may be changed in place like any other."""
    return frame.machine.state.share(frame.machine.unknown(whole), [whole], outermost=False)


def subscript(frame: Frame, container: Value, key: Value) -> Value:
    """Return `container[key]`, for data and terms."""
    machine = frame.machine
    if isinstance(container, list | tuple | dict) and machine.is_concrete(container) and is_key(key):
        return natively(frame, lambda: container[key])
    if picks_object(frame, container, key):
        return picked(frame, container.items(), key, Failure(KeyError))
    result = machine.apply(operator.getitem, container, key)
    if isinstance(result, Term) and not machine.is_concrete(container):
        machine.state.relate(result, [container])
    return result


def picks_object(frame: Frame, table: Value, key: Value) -> bool:
    """Tell whether a key that is still open picks one of a few functions, classes or other objects from a dict."""
    if not isinstance(table, dict) or not isinstance(key, Term) or len(table) > limits.OBJECTS_PICKED:
        return False
    return frame.machine.is_concrete(table) and any(isinstance(item, (Object, *MUTABLE)) for item in table.values())


def picked(frame: Frame, pairs: Iterable[tuple[Value, Value]], key: Value, fallback: Value = None) -> Value:
    """Return the value that is paired with the key, as a choice in which each keeps its identity."""
    result = fallback
    for name, item in reversed(list(pairs)):
        if test := frame.machine.apply(operator.eq, key, name):
            result = Choice(test, item, result) if isinstance(test, Term) else item
    return frame.machine.risky(result)


def combine(frame: Frame, function: Callable[[Value, Value], Value], left: Value, right: Value) -> Value:
    """Return the result of a binary operator. Joining two containers keeps their elements as they are."""
    machine = frame.machine
    joins = type(left) is type(right) and (function, type(left)) in _JOINING
    if joins and machine.is_concrete(left) and machine.is_concrete(right):
        machine.spend((len(left) + len(right)) // 8)
        return machine.state.fresh(function(left, right))
    return machine.apply(function, left, right)


def is_key(key: Value) -> bool:
    """Tell whether the value is plain data that can index a container."""
    return not isinstance(key, MUTABLE) and is_data(key)


def natively(frame: Frame, operation: Callable[[], Value]) -> Value:
    """Let Python itself do an operation that only moves elements, with a `Failure` if it raises."""
    try:
        return operation()
    except (LookupError, TypeError, ValueError) as error:
        return frame.machine.risky(Failure(type(error)))


def build_dict(frame: Frame, pairs: Sequence[tuple[Value, Value]]) -> Value:
    """Return a dict of the pairs, or a term for one if a key is not known."""
    pairs = [(frame.machine.resolved(key), value) for key, value in pairs]
    if all(is_key(key) for key, _ in pairs):
        return frame.machine.state.fresh(natively(frame, lambda: dict(pairs)))
    return frame.machine.apply(dict, pairs)


def get_item(frame: Frame, owner: Value, key: Value) -> Value:
    """Return `owner[key]`."""
    return frame.machine.each_case(owner, lambda case: _get_item(frame, case, frame.machine.resolved(key)))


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
        case External() if owner.name.rpartition(".")[0] in _GENERIC_MODULES or last_part(owner.name).istitle():
            return Generic(owner.name, key if isinstance(key, tuple) else (key,))
        case Class() if owner.is_enum:
            member = owner.find(key) if isinstance(key, str) else None
            return member if isinstance(member, Member) else frame.machine.unknown(key)
        case Class() | Generic():
            return owner
        case Object():
            return frame.machine.unknown(owner, key)
    return subscript(frame, owner, key)


def set_item(frame: Frame, owner: Value, key: Value, value: Value, node: ast.AST | None) -> None:
    """Store an item, or delete it if the value is `UNBOUND`."""
    frame.machine.each_case(owner, lambda case: _set_item(frame, case, frame.machine.resolved(key), value, node))


def _set_item(frame: Frame, owner: Value, key: Value, value: Value, node: ast.AST | None) -> None:
    method, args = ("__delitem__", [key]) if value is UNBOUND else ("__setitem__", [key, value])
    match owner:
        case list() | dict() | Term():
            call_method(frame, owner, method, args, {})
        case Environ():
            environ.call_method(frame, owner, method, args, {})
        case Namespace():
            attributes.set_in_scope(frame, owner.owner, key, value, node)
        case Instance() if hook := owner.of.method(method):
            calls.run_hook(frame, Bound(owner, hook), *args)
        case External(name="sys.modules") if isinstance(key, str) and value is not UNBOUND:
            frame.machine.modules.replaced.add(key)
        case External(name="sys.path"):
            frame.machine.modules.add_to_path(frame, value)
        case Object():
            frame.machine.unknown()
            escapes.escape(frame, [value] if isinstance(value, MUTABLE) and not frame.stores else [])
        case _:
            frame.machine.risky(Failure(TypeError))


def call_method(frame: Frame, receiver: Value, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    """Return `receiver.name(*args, **kwargs)`."""
    machine = frame.machine
    if isinstance(receiver, Failure):
        return receiver
    if name == "__getitem__" and len(args) == 1:
        return subscript(frame, receiver, args[0])
    if name == "get" and args and picks_object(frame, receiver, args[0]):
        return picked(frame, receiver.items(), *args[:2])
    if name == "__init__":
        machine.state.forget([receiver])
    if name in ("format", "format_map"):  # a field such as `{0.size}` reads an attribute
        escapes.read_any_attribute(machine, [*args, *kwargs.values()])
    if name not in operations.MUTATORS and (name.startswith("_") or name in ("format_map", "expandtabs", "translate")):
        escapes.use_as_operands(machine, args)
        return machine.unknown(receiver, *args)
    return _call_modelled(frame, receiver, name, args, kwargs)


def _call_modelled(frame: Frame, receiver: Value, name: str, args: Sequence[Value], kwargs: dict[str, Value]) -> Value:
    machine = frame.machine
    if name in _UNPACKING:
        args = [item.items if isinstance(item, Stream) else machine.resolved(item) for item in args]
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


def _only_moves(frame: Frame, receiver: Value, name: str, args: Sequence[Value]) -> bool:
    """Tell whether the real method can run, because it never looks at an element that may be a term."""
    key_positions = _MOVING.get(type(receiver), {}).get(name)
    if key_positions is None or not frame.machine.is_concrete(receiver):
        return False
    if name not in _UNPACKING and not (name == "__setitem__" and isinstance(args[0], slice)):
        return all(is_key(args[position]) for position in key_positions if position < len(args))
    source = args[-1] if args else {}
    if not isinstance(source, list | tuple | dict) or not frame.machine.is_concrete(source):
        return False
    takes_pairs = isinstance(receiver, dict) and not isinstance(source, dict)
    return not takes_pairs or all(type(pair) is tuple and len(pair) == 2 and is_key(pair[0]) for pair in source)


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
        changed = operations.compute(operations.after_method, operands, keywords)
    if not isinstance(changed, Failure):
        state.replace(receiver, changed)
        state.relate(receiver, [part for part in shared if isinstance(part, MUTABLE)])
