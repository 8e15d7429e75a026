"""Models of `globals()` and its kin, of `exec()`, and of imports by a call."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Callable

from ..pure import tables
from ..runtime import attributes, effects, names, storing, sweeping
from ..values.frames import Call, Frame
from ..values.objects import ANY_NAME, Class, Instance, Listing, Module, Namespace
from ..values.queries import leaves
from ..values.terms import UNBOUND, Choice, Term, Unknown, Value
from . import environ
from .signatures import Model, take


def entry(frame: Frame, namespace: Namespace, key: Value, fallback: Callable[[], Value]) -> Value:
    """What a namespace holds under a key, or else the fallback."""
    if not isinstance(key, str):
        return _any_entry(frame, namespace, key)
    found = _bound(frame, namespace, key)
    if _is_open(namespace):
        return attributes.or_else(frame, found, lambda: _any_entry(frame, namespace, key))
    return attributes.or_else(frame, found, fallback)


def has_entry(frame: Frame, namespace: Namespace, key: Value) -> Value:
    """`key in namespace`."""
    found = _bound(frame, namespace, key) if isinstance(key, str) else Unknown((key,))
    if isinstance(found, Term) or (found is UNBOUND and _is_open(namespace)):
        return frame.machine.unknown(found)
    return found is not UNBOUND


def _bound(frame: Frame, namespace: Namespace, name: str) -> Value:
    owner = namespace.owner
    if isinstance(owner, Module):
        return frame.machine.modules.lookup(owner, name)
    return owner.scope.names.get(name, UNBOUND)


def _is_open(namespace: Namespace) -> bool:
    """Whether it may hold names that the run has not seen."""
    owner = namespace.owner
    if isinstance(owner, Instance):
        return owner.scope.names.get(ANY_NAME, UNBOUND) is not UNBOUND or bool(attributes.active_bases(owner.of))
    if isinstance(owner, Class):
        return owner.is_exposed
    return owner.is_blurred


def _any_entry(frame: Frame, namespace: Namespace, *inputs: Value) -> Value:
    """Some of the values, or something made of them."""
    held = [value for value in namespace.owner.scope.names.values() if names.is_loaded(value)]
    return effects.share(frame, frame.machine.unknown(*inputs, *frame.machine.reach.held_by(held)), held)


def namespace_method(call: Call, namespace: Namespace, name: str) -> Value:
    """Call a method of the dict that `globals()` or `vars()` returns."""
    frame = call.frame
    first = frame.machine.state.resolved(call.values[0]) if call.args else {}
    second = call.values[1] if len(call.args) > 1 else None
    if name == "update":
        frame.machine.with_concrete(
            first, lambda given: _update(call, namespace, given), lambda: _blur(call, namespace)
        )
        return None
    if name in ("get", "pop", "setdefault", "__getitem__") and isinstance(first, str):
        return _look_up(call, namespace, first, second)
    if name in tables.VIEWS and _is_listable(namespace):
        return _listing(frame, namespace, name)
    if name == "__setitem__":
        storing.set_in_scope(frame, namespace.owner, first, second, call.node)
    elif name in tables.MUTATORS:
        _blur(call, namespace)
    return _any_entry(frame, namespace)


def _look_up(call: Call, namespace: Namespace, key: str, fallback: Value) -> Value:
    found = entry(call.frame, namespace, key, lambda: fallback)
    if call.callee.method == "pop":
        storing.set_in_scope(call.frame, namespace.owner, key, UNBOUND, call.node)
    elif call.callee.method == "setdefault":
        storing.set_in_scope(call.frame, namespace.owner, key, found, call.node)
    return found


def _is_listable(namespace: Namespace) -> bool:
    owner = namespace.owner
    if _is_open(namespace) or (isinstance(owner, Module) and not owner.in_order):
        return False
    if isinstance(owner, Class) and (owner.metaclass or attributes.active_bases(owner)):
        return False
    return not any(map(_is_partly_bound, owner.scope.names.values()))


def _is_partly_bound(value: Value) -> bool:
    return isinstance(value, Choice) and any(leaf is UNBOUND for leaf in leaves(value))


def _listing(frame: Frame, namespace: Namespace, view: str) -> Value:
    entries = {}
    for key, value in namespace.owner.scope.names.items():
        if value is not UNBOUND and not key.startswith("__"):
            entries[key] = names.as_seen(value)
    others = {"__doc__": Unknown(), "__any__": Unknown()}
    inputs = () if view == "keys" else (_any_entry(frame, namespace),)
    listing = Listing(inputs, tuple(getattr(entries, view)()), tuple(getattr(others, view)()))
    return effects.share(frame, listing, inputs)


def _update(call: Call, namespace: Namespace, given: Value) -> None:
    if not isinstance(given, dict):
        _blur(call, namespace)
        return
    for key, value in {**given, **call.keywords}.items():
        storing.set_in_scope(call.frame, namespace.owner, key, value, call.node)


def _blur(call: Call, namespace: Namespace) -> None:
    if isinstance(namespace.owner, Module):
        sweeping.blur_module(call.frame, namespace.owner, call.node, f"globals().{call.callee.method}()")
    else:
        effects.open_up(call.frame, namespace.owner)


def _namespace(call: Call) -> Value:
    frame = call.frame
    if call.args:
        (owner,) = take(call, 1)
        return Namespace(owner) if isinstance(owner, Module | Class | Instance) else UNBOUND
    if call.callee.name == "builtins.globals" or frame.outer is None:
        return Namespace(frame.module)
    if frame.owner:
        return Namespace(frame.owner)
    return effects.share(frame, frame.machine.unknown(), list(filter(names.is_loaded, frame.scope.names.values())))


def _exec(call: Call) -> Value:
    _forget_what_it_mentions(call)
    given = next((value.owner for value in call.values[1:] if isinstance(value, Namespace)), None)
    if given is None and len(call.args) == 1 and call.frame.outer is None:
        given = call.frame.module
    if isinstance(given, Module):
        sweeping.blur_module(call.frame, given, call.node, "exec()")
        environ.blur(call.frame, call.frame.machine.environ)
        return None
    return effects.unknown_call(call)


def _eval(call: Call) -> Value:
    _forget_what_it_mentions(call)
    return effects.pure_call(call)


def _forget_what_it_mentions(call: Call) -> None:
    code = call.frame.machine.settle(call.values[0]) if call.args else None
    if not isinstance(code, str):
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code.strip())
    except (SyntaxError, ValueError, MemoryError):
        return
    sweeping.give_up_on_callee(call.frame, tree)


def _import_module(call: Call) -> Value:
    (name,) = take(call, 1)
    frame = call.frame
    modules = frame.machine.modules

    def load(known: Value) -> Value:
        if not isinstance(known, str) or known.startswith("."):
            return effects.unknown_call(call)
        frame.machine.unknown()  # whether it is installed is the machine's affair
        modules.note_import(frame.module, known)
        return modules.get(known)

    return frame.machine.with_concrete(name, load, lambda: effects.unknown_call(call))


def _loaded_module(call: Call) -> Value:
    (name,) = take(call, 1)
    frame = call.frame
    return frame.module if name == frame.module.name else UNBOUND


MODELS: dict[str, Model] = {
    "builtins.eval": _eval,
    "builtins.exec": _exec,
    "builtins.globals": _namespace,
    "builtins.locals": _namespace,
    "builtins.vars": _namespace,
    "importlib.import_module": _import_module,
    "sys.modules.get": _loaded_module,
}
