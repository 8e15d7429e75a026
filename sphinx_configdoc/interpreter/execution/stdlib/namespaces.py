"""Models of `globals()` and its aliases, of `exec()`, of imports by a call, and of changes to `sys.path`."""

from collections.abc import Callable
from functools import partial
from importlib.util import resolve_name

from sphinx_configdoc.source.files import parse_if_valid

from ...values import operations
from ...values.objects import ANY_NAME, Call, Class, Frame, Instance, Module, Namespace
from ...values.queries import is_partly_bound, loaded
from ...values.terms import UNBOUND, Listing, Term, Unknown, Value
from .. import attributes, escapes, invalidation, names
from ..modules import own_files
from . import Model, environ, take


def entry(frame: Frame, namespace: Namespace, key: Value, fallback: Callable[[], Value]) -> Value:
    """Return what a namespace holds under a key, or else the fallback."""
    found = _bound(frame, namespace, key) if isinstance(key, str) else UNBOUND
    if _is_open(namespace) or not isinstance(key, str):
        fallback = partial(_any_entry, frame, namespace, key)
    return frame.machine.or_else(found, fallback)


def _any_entry(frame: Frame, namespace: Namespace, *inputs: Value) -> Value:
    """Return some of the values, or something made of them."""
    return frame.machine.any_of(loaded(namespace.owner.scope.names.values()), *inputs)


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
        return owner.scope.names.get(ANY_NAME, UNBOUND) is not UNBOUND or bool(owner.of.active_bases)
    if isinstance(owner, Class):
        return owner.is_exposed
    return owner.has_unknown_names


def namespace_method(call: Call, namespace: Namespace, name: str) -> Value:
    """Call a method of the dict that `globals()` or `vars()` returns."""
    frame = call.frame
    first = frame.machine.resolved(call.values[0]) if call.args else {}
    second = call.values[1] if len(call.args) > 1 else None
    if name == "update":
        frame.machine.with_known(dict, first, partial(_update, call, namespace), partial(_invalidate, call, namespace))
        return None
    if name in ("get", "pop", "setdefault", "__getitem__") and isinstance(first, str):
        found = entry(frame, namespace, first, lambda: second)
        if name in operations.MUTATORS:
            attributes.set_in_scope(frame, namespace.owner, first, UNBOUND if name == "pop" else found, call.node)
        return found
    if name in operations.VIEWS and _is_listable(namespace):
        return _listing(frame, namespace, name, list(namespace.owner.scope.names))
    if name in operations.MUTATORS:
        _invalidate(call, namespace)
    return _any_entry(frame, namespace)


def _update(call: Call, namespace: Namespace, given: dict[Value, Value]) -> None:
    for key, value in (given | call.keywords).items():
        attributes.set_in_scope(call.frame, namespace.owner, key, value, call.node)


def _invalidate(call: Call, namespace: Namespace) -> None:
    if isinstance(namespace.owner, Module):
        invalidation.invalidate_module(call.frame, namespace.owner, call.node, f"globals().{call.callee.method}()")
    else:
        escapes.invalidate_attributes(call.frame, namespace.owner)


def _is_listable(namespace: Namespace) -> bool:
    owner = namespace.owner
    if _is_open(namespace) or (isinstance(owner, Module) and not owner.in_order):
        return False
    if isinstance(owner, Class) and (owner.metaclass or owner.active_bases):
        return False
    return not any(map(is_partly_bound, owner.scope.names.values()))


def _listing(frame: Frame, namespace: Namespace, view: str, keys: list[str]) -> Value:
    values = {key: namespace.owner.scope.names[key] for key in keys if not key.startswith("__")}
    entries = {key: names.as_seen(value) for key, value in values.items() if value is not UNBOUND}
    others = {"__doc__": Unknown(), "__any__": Unknown()}
    inputs = () if view == "keys" else (_any_entry(frame, namespace),)
    listing = Listing(inputs, tuple(getattr(entries, view)()), tuple(getattr(others, view)()))
    return frame.machine.state.share(listing, inputs)


def _namespace(call: Call) -> Value:
    frame = call.frame

    def of(owner: Value) -> Value:
        has_scope = isinstance(owner, Module | Class | Instance)
        return Namespace(owner) if has_scope else escapes.pure_call(call, "builtins.vars")

    if call.args:
        return frame.machine.each_case(call.values[0], of)
    if call.callee.name == "builtins.globals" or frame.outer is None:
        return Namespace(frame.module)
    return Namespace(frame.owner) if frame.owner else frame.machine.any_of(loaded(frame.scope.names.values()))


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
    if isinstance(code, str) and (tree := parse_if_valid(code.strip())):
        invalidation.invalidate_mentions(call.frame, tree)


def _import_module(call: Call) -> Value:
    frame = call.frame
    package = frame.machine.resolved(call.values[1] if len(call.args) > 1 else call.keywords.get("package"))

    def load(written: str) -> Value:
        try:
            name = resolve_name(written, package if isinstance(package, str) else None)
        except ImportError:
            return escapes.unknown_call(call)
        return _failure_of_import(call, name) or frame.machine.modules.get(name)

    written = call.values[0] if call.args else call.keywords.get("name")
    return frame.machine.with_known(str, written, load, lambda: escapes.unknown_call(call))


def _import(call: Call) -> Value:
    """Import a module as `__import__` does. Which module it gives back is left unknown."""
    machine = call.frame.machine
    name = machine.resolved(call.values[0]) if call.args else None
    if not isinstance(name, str) or len(call.args) > 4 or "level" in call.kwargs:
        return UNBOUND
    return _failure_of_import(call, name) or machine.unknown(machine.modules.followed(name))


def _failure_of_import(call: Call, name: str) -> Value:
    """Import a module and return None; or for a developer's own, return how that fails."""
    if call.node and (failure := own_files.failure_of(call.frame, call.node, [name])):
        return failure
    call.frame.machine.unknown()  # whether it is installed is the machine's affair
    call.frame.machine.modules.note_import(call.frame.module, name)
    return None


def _add_to_path(call: Call) -> Value:
    call.frame.machine.modules.add_to_path(call.frame, call.values, call.callee.name == "sys.path.insert")


MODELS: dict[str, Model] = {
    "builtins.__import__": _import,
    "builtins.dir": _dir,
    "builtins.eval": _eval,
    "builtins.exec": _exec,
    "builtins.globals": _namespace,
    "builtins.locals": _namespace,
    "builtins.vars": _namespace,
    "importlib.import_module": _import_module,
    "sys.modules.get": lambda call: call.frame.module if take(call, 1) == [call.frame.module.name] else UNBOUND,
    **dict.fromkeys(("site.addsitedir", "sys.path.append", "sys.path.extend", "sys.path.insert"), _add_to_path),
}
