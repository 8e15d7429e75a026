"""Get, set and delete the attributes of the interpreter's objects. To delete is to store `UNBOUND`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import lru_cache

from sphinx_configdoc.interpreter.values import operations
from sphinx_configdoc.interpreter.values.objects import (
    ANY_NAME,
    Argument,
    Bound,
    Call,
    Class,
    Environ,
    External,
    Frame,
    Function,
    Instance,
    Member,
    Module,
    Namespace,
    OpaqueCall,
    Partial,
    Super,
)
from sphinx_configdoc.interpreter.values.queries import leaves
from sphinx_configdoc.interpreter.values.terms import CONTAINERS, UNBOUND, Choice, Failure, Object, Term, Unknown, Value

from ..modules.index import words_in
from ..side_effects import callbacks, escapes, invalidation
from ..stdlib import environ
from . import calls, containers, names

#: Bases that add nothing which could change an attribute's value.
_INERT_BASES = ("builtins.object", "typing.Generic", "typing.Protocol", "abc.ABC")
_HOOKS = {"setter": "__set__", "deleter": "__delete__"}
_IMPLICIT_BINDINGS = {"__new__": "staticmethod", "__init_subclass__": "classmethod", "__class_getitem__": "classmethod"}


def get_attribute(frame: Frame, owner: Value, name: str, to_call: bool = False) -> Value:
    """Return `owner.name`. With `to_call`, a name that is not known is taken for a method."""
    return frame.machine.each_case(owner, lambda case: _get_attribute(frame, case, name, to_call))


def _get_attribute(frame: Frame, owner: Value, name: str, to_call: bool) -> Value:
    match owner:
        case Module() | Class() | Instance() if name == "__dict__":
            return Namespace(owner)
        case Class() | Instance() if is_ambiguous(owner, name):
            return _this_or_any(frame, [holder.scope.names.get(name) for holder in (owner, *_lineage(owner))])
        case Module() | External():
            return _of_module(frame, owner, name, to_call)
        case Class():
            return _of_class(frame, owner, name)
        case Instance():
            return _of_instance(frame, owner, name)
        case Super():
            return _of_super(frame, owner, name)
        case Function():
            return _of_function(frame, owner, name)
        case Member():
            return _of_member(frame, owner, name)
        case OpaqueCall() if to_call:
            return Bound(owner, External(f"{owner.maker}.{name}"))
        case Failure():
            return owner
        case Environ() | Namespace():
            return Bound(owner, name)
        case Term() if name in ("f_globals", "f_locals"):
            return frame.machine.unknown(Namespace(frame.module), Namespace(frame.machine.modules.target))
    if not isinstance(owner, Object) and (to_call or _is_method_of(owner, name)):
        return Bound(owner, name)
    part = containers.unknown_part(frame, owner)
    part.origin = Bound(owner, name)
    return part


def _is_method_of(owner: Value, name: str) -> bool:
    if isinstance(owner, Term):
        return name in operations.MUTATORS
    return isinstance(owner, CONTAINERS) and callable(getattr(owner, name, None))


def or_else(frame: Frame, value: Value, fallback: Callable[[], Value]) -> Value:
    """Return the value where it is bound, and else the fallback."""
    if value is UNBOUND:
        return fallback()
    if isinstance(value, Choice) and any(leaf is UNBOUND for leaf in leaves(value)):
        return frame.machine.branch(
            value.test,
            lambda: or_else(frame, value.then, fallback),
            lambda: or_else(frame, value.otherwise, fallback),
            value.label,
        )
    return value


def _of_module(frame: Frame, module: Module | External, name: str, to_call: bool) -> Value:
    found = frame.machine.modules.attribute(module, name)
    if isinstance(found, External) and not to_call:
        frame.machine.unknown()  # whether it exists may depend on the platform or the version
    return names.as_seen(found)


def _of_function(frame: Frame, function: Function, name: str) -> Value:
    if function.memo is not None and name == "cache_clear":
        return Bound(function, name)
    if name == "__globals__":
        return Namespace(function.frame.module)
    if function.wrapped:
        return get_attribute(frame, function.replacement, name)
    if name == "__name__" and name not in function.scope.names:
        return function.name.rpartition(".")[2]
    return or_else(frame, function.scope.names.get(name, UNBOUND), lambda: _stand_in(frame, function))


def _stand_in(frame: Frame, function: Function) -> Value:
    """Return an attribute that is not modelled, through which the function or its defaults may be reached."""
    return escapes.share(frame, frame.machine.unknown(function), list(function.defaults.values()))


def _of_member(frame: Frame, member: Member, name: str) -> Value:
    method = member.owner.method(name)
    if method and method.binding is None:
        return Bound(member, method)
    if method:
        callbacks.simulate(frame.machine, Bound(member, method), ())
    elif name == "value" or (name == "name" and not member.is_doubtful):
        return getattr(member, name)
    return frame.machine.unknown()


def _of_class(frame: Frame, owner: Class, name: str) -> Value:
    if name == "__name__":
        return owner.scope.names.get(name, owner.node.name)
    value = names.as_seen(owner.find(name))
    if isinstance(value, Function):
        return Bound(owner, value) if _binding(value, name) == "classmethod" else value
    if isinstance(value, Member | Class):
        return value
    if value is UNBOUND:
        return _of_metaclass(frame, owner, name)
    if not _is_plain(owner):
        return _this_or_any(frame, value)
    return _through_descriptor(frame, value, None, owner)


def _of_metaclass(frame: Frame, owner: Class, name: str) -> Value:
    metaclass = owner.metaclass
    value = metaclass.find(name) if isinstance(metaclass, Class) else UNBOUND
    if isinstance(value, Function) and value.binding is None:
        return Bound(owner, value)
    return frame.machine.unknown() if value is UNBOUND else _this_or_any(frame, value)


def _this_or_any(frame: Frame, value: Value) -> Value:
    """Return an attribute that may be this value or any other."""
    items = frame.machine.reach.held_by([value])
    return escapes.share(frame, frame.machine.unknown(*items), [value] if names.is_loaded(value) else [])


def _of_instance(frame: Frame, instance: Instance, name: str) -> Value:
    if name == "__class__":
        return instance.of
    if instance.of.method("__getattribute__"):
        return _intercepted(frame, instance, "__getattribute__")
    own = instance.scope.names.get(name, UNBOUND)
    if own is not UNBOUND and accessor(instance, name, "setter"):
        own = UNBOUND  # a descriptor that can be set comes before the instance's own names
    return or_else(frame, own, lambda: _inherited(frame, instance, name, None))


def _intercepted(frame: Frame, instance: Instance, hook: str) -> Value:
    results = callbacks.simulate(frame.machine, Bound(instance, instance.of.find(hook)), ())
    return escapes.share(frame, frame.machine.unknown(instance), results)


def _of_super(frame: Frame, proxy: Super, name: str) -> Value:
    if isinstance(proxy.instance, Instance):
        return _inherited(frame, proxy.instance, name, proxy.after)
    # In a method of a metaclass, the class is the instance.
    is_ancestor = proxy.after in proxy.instance.lineage
    start = proxy.instance if is_ancestor else proxy.after
    value = start.find(name, proxy.after)
    if value is UNBOUND:
        value = _in_unread_base(start, name)
    if not isinstance(value, Function | External):
        return _this_or_any(frame, value)
    binding = _binding(value, name)
    if binding == "staticmethod" or (is_ancestor and binding is None and isinstance(value, Function)):
        return value
    return Bound(proxy.instance, value)


def _in_unread_base(cls: Class, name: str) -> External:
    bases = active_bases(cls) or ["builtins.object"]
    return External(f"{bases[0]}.{name}")


def _inherited(frame: Frame, instance: Instance, name: str, after: Class | None) -> Value:
    cls = instance.of
    value = names.as_seen(cls.find(name, after))
    if isinstance(value, Function):
        return _as_method(frame, instance, value, name)
    if value is UNBOUND:
        return Bound(instance, _in_unread_base(cls, name)) if after else _missing(frame, instance)
    if isinstance(value, OpaqueCall) and (getter := accessor(instance, name, "getter")):
        return calls.call_hook(frame, getter)
    if isinstance(value, Instance) and value.of.method("__get__"):
        return _through_descriptor(frame, value, instance, cls)
    if _may_differ(instance, name):
        return _this_or_any(frame, value)
    return _through_descriptor(frame, value, instance, cls)


def _may_differ(instance: Instance, name: str) -> bool:
    """Tell whether code that was not followed may have given the instance another value than its class has."""
    cls = instance.of
    # Under a base that is not read, a field's value in the class is only where the instance's starts from.
    if active_bases(cls) and _is_field(cls, name):
        return True
    is_open = instance.scope.names.get(ANY_NAME, UNBOUND) is not UNBOUND
    return is_open or any(ancestor.is_exposed for ancestor in cls.readable_lineage)


def _missing(frame: Frame, instance: Instance) -> Value:
    if instance.of.method("__getattr__"):
        return _intercepted(frame, instance, "__getattr__")
    anything = instance.scope.names.get(ANY_NAME, UNBOUND)
    if anything is not UNBOUND:
        return escapes.share(frame, frame.machine.unknown(instance), [anything])
    bases = active_bases(instance.of)
    if bases and not frame.machine.observer.knows(bases[0]):
        return frame.machine.unknown(instance)  # it may be a method of that base, which can change the instance
    return frame.machine.unknown()


def _through_descriptor(frame: Frame, value: Value, instance: Instance | None, owner: Class) -> Value:
    if not isinstance(value, Instance):
        return value
    if getter := value.of.method("__get__"):
        return calls.call_hook(frame, Bound(value, getter), instance, owner)
    return value if _is_plain(value.of) else frame.machine.unknown(value)


def _as_method(frame: Frame, instance: Instance, function: Function, name: str) -> Value:
    match _binding(function, name):
        case "property":
            return calls.invoke(Call(frame, None, Bound(instance, function), []))
        case "staticmethod":
            return function
        case "classmethod":
            return Bound(instance.of, function)
    return Bound(instance, function)


def _binding(method: Function | External, name: str) -> str | None:
    if isinstance(method, Function) and method.binding:
        return method.binding
    return _IMPLICIT_BINDINGS.get(name)


def accessor(instance: Instance, name: str, role: str) -> Value:
    """Return the "getter", "setter" or "deleter" that a property or descriptor has for an attribute, or None."""
    declared = names.as_seen(instance.of.find(name))
    position = ("getter", "setter", "deleter").index(role)
    found = None
    if isinstance(declared, Function):
        found = declared.accessors.get(role)
    elif isinstance(declared, OpaqueCall) and declared.maker == "builtins.property":
        given = dict(enumerate(declared.args))
        found = given.get(position, declared.kwargs.get(("fget", "fset", "fdel")[position]))
    elif isinstance(declared, Instance) and position and (hook := declared.of.method(_HOOKS[role])):
        return Partial(Bound(declared, hook), [Argument(instance)], {})
    return None if found is None else Partial(found, [Argument(instance)], {})


def active_bases(owner: Class) -> list[str]:
    """Return the ancestors that were not read, and may have a say in the attributes."""
    return [base for base in owner.external_bases if base not in _INERT_BASES]


def _is_field(owner: Class, name: str) -> bool:
    return any(name in dict(ancestor.annotated_fields()) for ancestor in owner.readable_lineage)


def _is_plain(owner: Class) -> bool:
    """Tell whether nothing but its body, and code that was followed, decides the class's attributes."""
    return all(map(_is_inert, owner.lineage))


def _is_inert(ancestor: Value) -> bool:
    if isinstance(ancestor, Class):
        return "metaclass" not in ancestor.keywords and not ancestor.is_exposed
    return isinstance(ancestor, External) and ancestor.name in _INERT_BASES


def is_ambiguous(owner: Class | Instance, name: str) -> bool:
    """Tell whether the name is private, and more than one of the owner's classes uses it."""
    if not name.startswith("__") or name.endswith("__"):
        return False
    users = [ancestor for ancestor in _lineage(owner) if name in _words_in(ancestor.node)]
    return len(users) > 1


def _lineage(owner: Class | Instance) -> list[Class]:
    cls = owner.of if isinstance(owner, Instance) else owner
    return cls.readable_lineage


@lru_cache(maxsize=64)
def _words_in(node: ast.ClassDef) -> frozenset[str]:
    return words_in(ast.unparse(node))


def set_attribute(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """Run `owner.name = value`, where even the name may be a term."""
    hook_name = "__delattr__" if value is UNBOUND else "__setattr__"

    def store(case: Value) -> None:
        if isinstance(case, Instance) and (hook := case.of.method(hook_name)):
            calls.run_hook(frame, Bound(case, hook), name, *_given(value))
        else:
            set_plainly(frame, case, name, value, node)

    frame.machine.each_case(owner, store)


def set_plainly(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """Set an attribute as `object.__setattr__` does."""
    role = "deleter" if value is UNBOUND else "setter"
    if isinstance(owner, Instance) and isinstance(name, str) and (setter := accessor(owner, name, role)):
        calls.call_hook(frame, setter, *_given(value))
    elif isinstance(owner, Instance) and isinstance(name, str) and _is_read_only(owner, name):
        frame.machine.unknown()  # it raises
    else:
        set_in_scope(frame, owner, name, value, node)


def set_in_scope(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """Store a value in the owner's `__dict__`."""

    def by_name(known: Value) -> None:
        if isinstance(known, str):
            _set_by_name(frame, owner, known, value)
        else:
            _set_any(frame, owner, known, value, node)

    if isinstance(owner, Module | Class | Instance):
        frame.machine.with_concrete(name, by_name, lambda: _set_any(frame, owner, name, value, node))
    else:
        by_name(name)


def _given(value: Value) -> list[Value]:
    return [] if value is UNBOUND else [value]


def _is_read_only(instance: Instance, name: str) -> bool:
    method = instance.of.method(name)
    return method is not None and method.binding == "property" and method.memo is None


def _set_by_name(frame: Frame, owner: Value, name: str, value: Value) -> None:
    machine = frame.machine
    if isinstance(owner, Module):
        machine.modules.will_rebind(owner, name)
        hiding = ["__getattribute__", *owner.scope.names] if name == "__class__" else []
        if isinstance(value, Class) and any(map(value.method, hiding)):
            machine.modules.replaced.add(owner.name)
    elif name == "path" and owner == External("sys"):
        machine.modules.add_to_path(frame, value)
    if isinstance(owner, Instance):
        _set_on_instance(frame, owner, name, value)
    elif isinstance(owner, Module | Class | Function):
        machine.state.assign(owner.scope, name, value)
        if isinstance(owner, Function) and name in ("__defaults__", "__kwdefaults__", "__code__"):
            owner.wrapped = True
    elif owner != External("os") or name != "environ":
        _set_on_unknown(frame, owner, name, value, None)
    elif value is not machine.environ:
        environ.invalidate(frame, machine.environ)


def _set_on_instance(frame: Frame, instance: Instance, name: str, value: Value) -> None:
    state = frame.machine.state
    if name in ("__dict__", "__class__"):
        escapes.escape(frame, [instance, value])
        if name == "__dict__":
            state.assign(instance.scope, name, Unknown())
    elif instance.scope.names.get("__dict__", UNBOUND) is not UNBOUND:
        escapes.escape(frame, _given(value))  # whoever shares the dict can reach the value, or replace it
        state.assign(instance.scope, name, Unknown((state.freeze(value),)))
    else:
        state.assign(instance.scope, name, value)


def _set_any(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    machine = frame.machine
    if isinstance(owner, Module):
        invalidation.invalidate_module(frame, owner, node, "an assignment by a computed name")
    elif isinstance(owner, Class | Instance):
        escapes.invalidate_attributes(frame, owner, (machine.state.freeze(name), machine.state.freeze(value)))
    else:
        _set_on_unknown(frame, owner, name, value, node)


def _set_on_unknown(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """Set an attribute of an unknown owner, which may be any object that went into it."""
    machine = frame.machine
    machine.unknown()
    kept = [item for item in _given(value) if names.is_loaded(item) and not frame.stores]
    if not isinstance(owner, Term):
        machine.state.forget(kept)
        return
    if isinstance(owner, OpaqueCall) and isinstance(name, str):
        owner.kwargs[name] = value
    escapes.share(frame, owner, kept)
    for item in machine.reach.behind([owner]):
        if isinstance(item, Instance | Class | Module):
            _maybe_set(frame, item, name, node)


def _maybe_set(frame: Frame, owner: Instance | Class | Module, name: Value, node: ast.AST | None) -> None:
    def store() -> None:
        set_attribute(frame, owner, name, Unknown(), node)

    callbacks.within_hook_limit(frame, owner, lambda: invalidation.run_uncertainly(frame.machine, store, None))
