"""Models of `globals()` and its aliases, of `exec()`, of imports by a call, and of changes to `sys.path`."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Callable
from importlib.util import resolve_name

from sphinx_configdoc.interpreter.values import operations
from sphinx_configdoc.interpreter.values.objects import (
    ANY_NAME,
    Call,
    Class,
    Frame,
    Instance,
    Listing,
    Module,
    Namespace,
)
from sphinx_configdoc.interpreter.values.queries import leaves
from sphinx_configdoc.interpreter.values.terms import UNBOUND, Choice, Term, Unknown, Value

from ..modules import own_files
from ..runtime import attributes, names
from ..side_effects import escapes, invalidation
from . import Model, environ, take


def entry(frame: Frame, namespace: Namespace, key: Value, fallback: Callable[[], Value]) -> Value:
    """Return what a namespace holds under a key, or else the fallback."""
    if not isinstance(key, str):
        return _any_entry(frame, namespace, key)
    found = _bound(frame, namespace, key)
    if _is_open(namespace):
        return attributes.or_else(frame, found, lambda: _any_entry(frame, namespace, key))
    return attributes.or_else(frame, found, fallback)


def has_entry(frame: Frame, namespace: Namespace, key: Value) -> Value:
    """Return `key in namespace`."""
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
    """Tell whether it may hold names that the run has not seen."""
    owner = namespace.owner
    if isinstance(owner, Instance):
        return owner.scope.names.get(ANY_NAME, UNBOUND) is not UNBOUND or bool(attributes.active_bases(owner.of))
    if isinstance(owner, Class):
        return owner.is_exposed
    return owner.has_unknown_names


def _any_entry(frame: Frame, namespace: Namespace, *inputs: Value) -> Value:
    """Return some of the values, or something made of them."""
    held = [value for value in namespace.owner.scope.names.values() if names.is_loaded(value)]
    return escapes.share(frame, frame.machine.unknown(*inputs, *frame.machine.reach.held_by(held)), held)


def namespace_method(call: Call, namespace: Namespace, name: str) -> Value:
    """Call a method of the dict that `globals()` or `vars()` returns."""
    frame = call.frame
    first = frame.machine.state.resolved(call.values[0]) if call.args else {}
    second = call.values[1] if len(call.args) > 1 else None
    if name == "update":
        frame.machine.with_concrete(
            first, lambda given: _update(call, namespace, given), lambda: _invalidate(call, namespace)
        )
        return None
    if name in ("get", "pop", "setdefault", "__getitem__") and isinstance(first, str):
        return _look_up(call, namespace, first, second)
    if name in operations.VIEWS and _is_listable(namespace):
        return _listing(frame, namespace, name, list(namespace.owner.scope.names))
    if name == "__setitem__":
        attributes.set_in_scope(frame, namespace.owner, first, second, call.node)
    elif name in operations.MUTATORS:
        _invalidate(call, namespace)
    return _any_entry(frame, namespace)


def _look_up(call: Call, namespace: Namespace, key: str, fallback: Value) -> Value:
    found = entry(call.frame, namespace, key, lambda: fallback)
    if call.callee.method == "pop":
        attributes.set_in_scope(call.frame, namespace.owner, key, UNBOUND, call.node)
    elif call.callee.method == "setdefault":
        attributes.set_in_scope(call.frame, namespace.owner, key, found, call.node)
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


def _listing(frame: Frame, namespace: Namespace, view: str, keys: list[str]) -> Value:
    entries = {}
    for key in keys:
        value = namespace.owner.scope.names[key]
        if value is not UNBOUND and not key.startswith("__"):
            entries[key] = names.as_seen(value)
    others = {"__doc__": Unknown(), "__any__": Unknown()}
    inputs = () if view == "keys" else (_any_entry(frame, namespace),)
    listing = Listing(inputs, tuple(getattr(entries, view)()), tuple(getattr(others, view)()))
    return escapes.share(frame, listing, inputs)


def _update(call: Call, namespace: Namespace, given: Value) -> None:
    if not isinstance(given, dict):
        _invalidate(call, namespace)
        return
    for key, value in {**given, **call.keywords}.items():
        attributes.set_in_scope(call.frame, namespace.owner, key, value, call.node)


def _invalidate(call: Call, namespace: Namespace) -> None:
    if isinstance(namespace.owner, Module):
        invalidation.invalidate_module(call.frame, namespace.owner, call.node, f"globals().{call.callee.method}()")
    else:
        escapes.invalidate_attributes(call.frame, namespace.owner)


def _namespace(call: Call) -> Value:
    frame = call.frame
    if call.args:
        (owner,) = take(call, 1)
        return frame.machine.each_case(owner, lambda case: _namespace_of(call, case))
    if call.callee.name == "builtins.globals" or frame.outer is None:
        return Namespace(frame.module)
    if frame.owner:
        return Namespace(frame.owner)
    return escapes.share(frame, frame.machine.unknown(), list(filter(names.is_loaded, frame.scope.names.values())))


def _namespace_of(call: Call, owner: Value) -> Value:
    if isinstance(owner, Module | Class | Instance):
        return Namespace(owner)
    return escapes.pure_call(call, "builtins.vars")


def _dir(call: Call) -> Value:
    (owner,) = take(call, 1)

    def names_of(case: Value) -> Value:
        is_plain_module = isinstance(case, Module) and not case.location.folders and "__dir__" not in case.scope.names
        if not is_plain_module or not _is_listable(Namespace(case)):
            return escapes.pure_call(call, "builtins.dir")
        return _listing(call.frame, Namespace(case), "keys", sorted(case.scope.names))

    return call.frame.machine.each_case(owner, names_of)


def _exec(call: Call) -> Value:
    _forget_what_it_mentions(call)
    given = next((value.owner for value in call.values[1:] if isinstance(value, Namespace)), None)
    if given is None and len(call.args) == 1 and call.frame.outer is None:
        given = call.frame.module
    if isinstance(given, Module):
        invalidation.invalidate_module(call.frame, given, call.node, "exec()")
        environ.invalidate(call.frame, call.frame.machine.environ)
        return None
    return escapes.unknown_call(call)


def _eval(call: Call) -> Value:
    _forget_what_it_mentions(call)
    return escapes.pure_call(call)


def _forget_what_it_mentions(call: Call) -> None:
    code = call.frame.machine.settle(call.values[0]) if call.args else None
    if not isinstance(code, str):
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code.strip())
    except (SyntaxError, ValueError, MemoryError):
        return
    invalidation.invalidate_mentions(call.frame, tree)


def _import_module(call: Call) -> Value:
    if not call.args:
        return UNBOUND
    machine = call.frame.machine
    package = call.values[1] if len(call.args) > 1 else call.keywords.get("package")

    def load(known: Value) -> Value:
        name = _absolute(known, machine.state.resolved(package))
        if name is None:
            return escapes.unknown_call(call)
        if failure := _failure_of(call, name):
            return failure
        machine.unknown()  # whether it is installed is the machine's affair
        machine.modules.note_import(call.frame.module, name)
        return machine.modules.get(name)

    return machine.with_concrete(call.values[0], load, lambda: escapes.unknown_call(call))


def _failure_of(call: Call, name: str) -> Value:
    return own_files.failure_of(call.frame, call.node, [name]) if call.node else None


def _absolute(name: Value, package: Value) -> str | None:
    if not isinstance(name, str):
        return None
    try:
        return resolve_name(name, package if isinstance(package, str) else None)
    except ImportError:
        return None


def _import(call: Call) -> Value:
    """Import a module as `__import__` does. Which module it gives back is left unknown."""
    name = call.frame.machine.state.resolved(call.values[0]) if call.args else None
    is_absolute = len(call.args) < 5 and "level" not in call.kwargs
    if not isinstance(name, str) or not is_absolute:
        return UNBOUND
    if failure := _failure_of(call, name):
        return failure
    modules = call.frame.machine.modules
    modules.note_import(call.frame.module, name)
    return call.frame.machine.unknown(modules.followed(name))


def _loaded_module(call: Call) -> Value:
    (name,) = take(call, 1)
    frame = call.frame
    return frame.module if name == frame.module.name else UNBOUND


def _add_to_path(call: Call) -> Value:
    call.frame.machine.modules.add_to_path(call.frame, call.values, call.callee.name == "sys.path.insert")
    return None


MODELS: dict[str, Model] = {
    "builtins.__import__": _import,
    "builtins.dir": _dir,
    "builtins.eval": _eval,
    "builtins.exec": _exec,
    "builtins.globals": _namespace,
    "builtins.locals": _namespace,
    "builtins.vars": _namespace,
    "importlib.import_module": _import_module,
    "sys.modules.get": _loaded_module,
    **dict.fromkeys(("site.addsitedir", "sys.path.append", "sys.path.extend", "sys.path.insert"), _add_to_path),
}
