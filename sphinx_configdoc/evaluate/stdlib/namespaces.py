"""Models of `globals()`, its kin, and `exec()`."""

from __future__ import annotations

from ..runtime import attributes, effects
from ..values.frames import Call
from ..values.objects import Globals, Module
from ..values.terms import UNBOUND, Value
from .signatures import Model, take


def namespace_method(call: Call, namespace: Globals, name: str) -> Value:
    """Call a method of the dict that `globals()` returns."""
    frame = call.frame
    state = frame.machine.state
    first = state.resolved(call.values[0]) if call.args else {}
    if name == "update" and isinstance(first, dict) and state.is_concrete(first):
        for key, value in {**first, **call.keywords}.items():
            attributes.set_attribute(frame, namespace.module, key, value, call.node)
        return None
    if name == "get" and isinstance(first, str):
        return _get(call, namespace.module, first)
    if name in ("update", "setdefault"):
        effects.blur_module(frame, namespace.module, call.node, f"globals().{name}()")
    return frame.machine.unknown()


def _get(call: Call, module: Module, name: str) -> Value:
    found = call.frame.machine.modules.lookup(module, name)
    if found is not UNBOUND:
        return found
    return call.values[1] if len(call.args) > 1 else None


def _namespace(call: Call) -> Value:
    if call.args:
        (owner,) = take(call, 1)
        return Globals(owner) if isinstance(owner, Module) else UNBOUND
    is_global = call.callee.name == "builtins.globals" or call.frame.outer is None
    return Globals(call.frame.module) if is_global else UNBOUND


def _exec(call: Call) -> Value:
    given = next((value for value in call.values[1:] if isinstance(value, Globals)), None)
    if given or (len(call.args) == 1 and call.frame.outer is None):
        effects.blur_module(call.frame, given.module if given else call.frame.module, call.node, "exec()")
        return None
    return effects.unknown_call(call)


MODELS: dict[str, Model] = {
    "builtins.exec": _exec,
    "builtins.globals": _namespace,
    "builtins.locals": _namespace,
    "builtins.vars": _namespace,
}
