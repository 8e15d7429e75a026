"""Look names up and bind them, and put an unknown value in the place of a hidden one."""

import ast
import builtins

from sphinx_configdoc.source.syntax import dotted

from ..analysis.widening import widened
from ..values.objects import Class, External, Frame, Function, Import, Instance, Member, Scope, Stream
from ..values.terms import UNBOUND, Apply, Choice, Concealed, Object, OpaqueCall, Unknown, Value


def lookup(frame: Frame, name: str) -> Value:
    """Return the value of a name as the frame sees it, or `UNBOUND`."""
    is_global = frame.borrowed.get(name) is frame.module.scope
    current = frame
    while not is_global and current.outer is not None:
        # A class's names are visible in its own body only.
        if current is frame or not current.is_class:
            value = current.scope.names.get(name, UNBOUND)
            if value is not UNBOUND:
                return value
        current = current.outer
    value = frame.machine.modules.lookup(frame.module, name)
    if value is not UNBOUND or (name.startswith("_") and name != "__import__"):
        return value
    return _from_elsewhere(frame, name)


def _from_elsewhere(frame: Frame, name: str) -> Value:
    """Return a builtin, or else the name as the last star import of a library that can give it."""
    if hasattr(builtins, name):
        return External(f"builtins.{name}")
    libraries = list(dict.fromkeys(reversed(frame.module.starred_libraries)))
    answers = {library: frame.machine.observer.exports(library, name) for library in libraries}
    likely = [library for library in libraries if answers[library]]
    likely += [library for library in libraries if answers[library] is None or len(libraries) == 1]
    return Import(likely[0], name) if likely else UNBOUND


def storable(frame: Frame, value: Value) -> Value:
    """Return the value as it can be kept. How much of an iterator is left at a later time is not followed."""
    state = frame.machine.state
    return state.share(Unknown((state.freeze(value.items),)), value.items) if type(value) is Stream else value


def peek(frame: Frame, name: str) -> Value:
    """Return the value that a name has so far, without running anything for it."""
    return home_of(frame, name).names.get(name, UNBOUND)


def home_of(frame: Frame, name: str, is_global: bool = False) -> Scope:
    """Return the nearest scope that binds the name, or else the module's."""
    current = frame
    while not is_global and current.outer is not None:
        if not current.is_class and name in current.scope.names:
            return current.scope
        current = current.outer
    return frame.module.scope


def as_seen(value: Value) -> Value:
    """Return what code finds under the name of a function or class that a decorator has turned into something else."""
    if isinstance(value, Function) and value.wrapped and not isinstance(value.replacement, Function | Unknown):
        return value.replacement
    if isinstance(value, Class) and value.replacement:
        return value.replacement
    return value


def load(frame: Frame, name: str) -> Value:
    """Return the value of a name in an expression, which is unknown if nothing binds it."""
    value = lookup(frame, name)
    if isinstance(value, Choice) and (value.then is UNBOUND or value.otherwise is UNBOUND):
        frame.machine.unknown(value.test)  # a NameError is possible
    if value is UNBOUND and name == "__file__":
        return frame.machine.risky(Unknown(origin=External(name)))
    return frame.machine.unknown() if value is UNBOUND else as_seen(value)


def bind(frame: Frame, name: str, value: Value) -> None:
    """Bind a name in the scope where the frame keeps it."""
    machine = frame.machine
    if isinstance(value, Stream):
        value = storable(frame, value)
    elif isinstance(value, Apply | Choice) and not frame.function and not machine.state.is_replaced(value):
        value = widened(machine.state, value)
    machine.assign(frame.borrowed.get(name, frame.scope), name, value)


def written_name(frame: Frame, node: ast.expr) -> tuple[str, bool]:
    """Return the node's dotted name with its import spelled out, and whether it starts at an import."""
    name = dotted(node)
    if name is None:
        ending = f".{node.attr}" if isinstance(node, ast.Attribute) else ""
        return ending, False
    root, dot, rest = name.partition(".")
    bound = lookup(frame, root)
    if isinstance(bound, Import | External):
        return f"{bound.name}{dot}{rest}", True
    module_names = frame.module.scope.names
    if root in module_names and bound is module_names[root]:
        return f"{frame.module.name}.{name}", False
    return name, False


def conceal(frame: Frame, value: Value, seen: set[Instance]) -> Value:
    """Return an unknown value in its place, which depends on the same variables. An instance gets such attributes."""
    machine = frame.machine
    value = machine.resolved(value)
    if isinstance(value, Instance) and value not in seen:
        seen.add(value)
        for name, attribute in list(value.scope.names.items()):
            machine.assign(value.scope, name, conceal(frame, attribute, seen))
    if isinstance(value, Object) and not isinstance(value, Member | Stream):
        return value
    if isinstance(value, Unknown) and not isinstance(value, OpaqueCall):
        return value  # it may stand for a declaration, whose default is concealed where that is written
    return machine.state.share(Concealed((machine.state.freeze(value),)), [value])
