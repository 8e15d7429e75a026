"""Get, set and delete the attributes of the interpreter's objects. To delete is to store `UNBOUND`."""

import ast
from functools import partial

from ..values import operations
from ..values.objects import (
    ANY_NAME,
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
    Super,
)
from ..values.queries import loaded
from ..values.terms import CONTAINERS, UNBOUND, Failure, Object, OpaqueCall, Term, Unknown, Value
from . import calls, containers, escapes, invalidation, names
from .stdlib import environ

_IMPLICIT_BINDINGS = {"__new__": "staticmethod", "__init_subclass__": "classmethod", "__class_getitem__": "classmethod"}


def get_attribute(frame: Frame, owner: Value, name: str, to_call: bool = False) -> Value:
    """Return `owner.name`. With `to_call`, a name that is not known is taken for a method."""
    return frame.machine.each_case(owner, lambda case: _get_attribute(frame, case, name, to_call))


def _get_attribute(frame: Frame, owner: Value, name: str, to_call: bool) -> Value:
    if name == "__dict__" and isinstance(owner, Module | Class | Instance):
        return Namespace(owner)
    if name.startswith("__") and not name.endswith("__") and (users := _rival_users(owner, name)):
        return frame.machine.any_of(holder.scope.names.get(name) for holder in (owner, *users))
    match owner:
        case Instance():
            return _of_instance(frame, owner, name)
        case Module() | External():
            found = frame.machine.modules.attribute(owner, name)
            if isinstance(found, External) and not to_call:
                frame.machine.unknown()  # whether it exists may depend on the platform or the version
            return names.as_seen(found)
        case Class():
            return _of_class(frame, owner, name)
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
    return _of_data(frame, owner, name, to_call)


def _of_data(frame: Frame, owner: Value, name: str, to_call: bool) -> Value:
    may_change_it = isinstance(owner, Term) and name in operations.MUTATORS
    is_method = may_change_it or (isinstance(owner, CONTAINERS) and callable(getattr(owner, name, None)))
    if (to_call or is_method) and not isinstance(owner, Object):
        return Bound(owner, name)
    part = containers.unknown_part(frame, owner)
    part.origin = Bound(owner, name)
    return part


def _of_function(frame: Frame, function: Function, name: str) -> Value:
    if function.memo is not None and name == "cache_clear":
        return Bound(function, name)
    if name == "__globals__":
        return Namespace(function.frame.module)
    if function.wrapped:
        return get_attribute(frame, function.replacement, name)
    if name == "__name__" and name not in function.scope.names:
        return function.name.rpartition(".")[2]
    # Through an attribute that is not modelled, the function or its defaults may be reached.
    any_part = partial(frame.machine.any_of, function.defaults.values(), function)
    return frame.machine.or_else(function.scope.names.get(name, UNBOUND), any_part)


def _of_member(frame: Frame, member: Member, name: str) -> Value:
    method = member.owner.method(name)
    if method and method.binding is None:
        return Bound(member, method)
    if method:
        escapes.simulate(frame.machine, Bound(member, method), ())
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
    if value is UNBOUND and isinstance(owner.metaclass, Class):
        value = owner.metaclass.find(name)
        if isinstance(value, Function) and value.binding is None:
            return Bound(owner, value)
    if value is UNBOUND and name == "register":  # an abstract class then counts other classes as its own
        owner.is_exposed = True
    if value is UNBOUND or not _is_plain(owner):
        return frame.machine.any_of([value])
    return _through_descriptor(frame, value, None, owner)


def _of_instance(frame: Frame, instance: Instance, name: str) -> Value:
    if name == "__class__":
        return instance.of
    if hook := instance.of.method("__getattribute__"):
        return frame.machine.any_of(escapes.simulate(frame.machine, Bound(instance, hook), ()), instance)
    own = instance.scope.names.get(name, UNBOUND)
    if own is not UNBOUND and accessor(instance, name, "setter"):
        own = UNBOUND  # a descriptor that can be set comes before the instance's own names
    return frame.machine.or_else(own, lambda: _inherited(frame, instance, name, None))


def _in_unread_base(cls: Class, name: str) -> External:
    return External(f"{next(iter(cls.active_bases), 'builtins.object')}.{name}")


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
        return frame.machine.any_of([value])
    binding = _binding(value, name)
    if binding == "staticmethod" or (is_ancestor and binding is None and isinstance(value, Function)):
        return value
    return Bound(proxy.instance, value)


def _inherited(frame: Frame, instance: Instance, name: str, after: Class | None) -> Value:
    cls = instance.of
    value = names.as_seen(cls.find(name, after))
    if isinstance(value, Function):
        binding = _binding(value, name)
        method = Bound(cls if binding == "classmethod" else instance, value)
        if binding == "property":
            return calls.invoke(Call(frame, None, method, []))
        return value if binding == "staticmethod" else method
    if value is UNBOUND:
        return Bound(instance, _in_unread_base(cls, name)) if after else _missing(frame, instance)
    if isinstance(value, OpaqueCall) and (getter := accessor(instance, name, "getter")):
        return calls.call_hook(frame, *getter)
    is_descriptor = isinstance(value, Instance) and value.of.method("__get__")
    if not is_descriptor and _may_differ(instance, name):
        return frame.machine.any_of([value])
    return _through_descriptor(frame, value, instance, cls)


def _may_differ(instance: Instance, name: str) -> bool:
    """Tell whether code that was not followed may have given the instance another value than its class has."""
    lineage = instance.of.readable_lineage
    # Under a base that is not read, a field's value in the class is only where the instance's starts from.
    if instance.of.active_bases and any(name in dict(ancestor.annotated_fields()) for ancestor in lineage):
        return True
    is_open = instance.scope.names.get(ANY_NAME, UNBOUND) is not UNBOUND
    return is_open or any(ancestor.is_exposed for ancestor in lineage)


def _missing(frame: Frame, instance: Instance) -> Value:
    machine = frame.machine
    if hook := instance.of.method("__getattr__"):
        return machine.any_of(escapes.simulate(machine, Bound(instance, hook), ()), instance)
    anything = instance.scope.names.get(ANY_NAME, UNBOUND)
    bases = instance.of.active_bases
    # It may be a method of a base that is not read, which can change the instance.
    if anything is not UNBOUND or (bases and not machine.observer.knows(bases[0])):
        return machine.any_of([anything], instance)
    return machine.unknown()


def _through_descriptor(frame: Frame, value: Value, instance: Instance | None, owner: Class) -> Value:
    if not isinstance(value, Instance):
        return value
    if getter := value.of.method("__get__"):
        return calls.call_hook(frame, Bound(value, getter), instance, owner)
    return value if _is_plain(value.of) else frame.machine.unknown(value)


def _binding(method: Function | External, name: str) -> str | None:
    return getattr(method, "binding", None) or _IMPLICIT_BINDINGS.get(name)


def accessor(instance: Instance, name: str, role: str) -> tuple[Value, Instance] | None:
    """Return an attribute's "getter", "setter" or "deleter" with the instance to pass to it, if it has one."""
    declared = names.as_seen(instance.of.find(name))
    position = ("getter", "setter", "deleter").index(role)
    found: Value = None
    if isinstance(declared, Function):
        found = declared.accessors.get(role)
    elif isinstance(declared, OpaqueCall) and declared.maker == "builtins.property":
        found = dict(enumerate(declared.args)).get(position, declared.kwargs.get(("fget", "fset", "fdel")[position]))
    elif isinstance(declared, Instance) and (hook := declared.of.method(("", "__set__", "__delete__")[position])):
        found = Bound(declared, hook)
    return None if found is None else (found, instance)


def _is_plain(owner: Class) -> bool:
    """Tell whether nothing but its body, and code that was followed, decides the class's attributes."""
    is_open = any(ancestor.is_exposed or "metaclass" in ancestor.keywords for ancestor in owner.readable_lineage)
    return owner.is_fully_read and not is_open


def _rival_users(owner: Value, name: str) -> list[Class]:
    """Return the owner's classes that use a private name, if there are several. Each has that name for itself."""
    cls = owner.of if isinstance(owner, Instance) else owner
    lineage = cls.readable_lineage if isinstance(cls, Class) else []
    users = [item for item in lineage if name in (*item.scope.names, *invalidation.mentions_of(item.node).attributes)]
    return users if len(users) > 1 else []


def set_attribute(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """Run `owner.name = value`, where even the name may be a term."""
    hook_name, given = ("__delattr__", []) if value is UNBOUND else ("__setattr__", [value])

    def store(case: Value) -> None:
        if isinstance(case, Instance) and (hook := case.of.method(hook_name)):
            calls.run_hook(frame, Bound(case, hook), name, *given)
        else:
            set_plainly(frame, case, name, value, node)

    frame.machine.each_case(owner, store)


def set_plainly(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """Set an attribute as `object.__setattr__` does."""
    declared = owner.of.find(name) if isinstance(owner, Instance) and isinstance(name, str) else UNBOUND
    role, given = ("deleter", []) if value is UNBOUND else ("setter", [value])
    if declared is not UNBOUND and (setter := accessor(owner, name, role)):
        calls.call_hook(frame, *setter, *given)
    elif isinstance(declared, Function) and declared.binding == "property" and declared.memo is None:
        frame.machine.unknown()  # it raises
    else:
        set_in_scope(frame, owner, name, value, node)


def set_in_scope(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """Store a value in the owner's `__dict__`."""
    machine = frame.machine

    def by_any_name() -> None:
        if isinstance(owner, Module):
            invalidation.invalidate_module(frame, owner, node, "an assignment by a computed name")
        else:
            escapes.invalidate_attributes(frame, owner, (machine.state.freeze(name), machine.state.freeze(value)))

    if isinstance(name, str):
        _set_by_name(frame, owner, name, value)
    elif isinstance(owner, Module | Class | Instance):
        machine.with_known(str, name, lambda known: _set_by_name(frame, owner, known, value), by_any_name)
    else:
        _set_on_unknown(frame, owner, name, value, node)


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
        machine.assign(owner.scope, name, value)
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
        escapes.escape(frame, [value])  # whoever shares the dict can reach the value, or replace it
        state.assign(instance.scope, name, Unknown((state.freeze(value),)))
    else:
        state.assign(instance.scope, name, value)


def _set_on_unknown(frame: Frame, owner: Value, name: Value, value: Value, node: ast.AST | None) -> None:
    """Set an attribute of an unknown owner, which may be any object that went into it."""
    machine = frame.machine
    machine.unknown()
    kept = [] if frame.stores else loaded([value])
    if not isinstance(owner, Term):
        machine.state.forget(kept)
        return
    if isinstance(owner, OpaqueCall) and isinstance(name, str):
        owner.kwargs[name] = value
    machine.state.share(owner, kept)
    for item in machine.state.behind([owner]):
        if isinstance(item, Instance | Class | Module):
            store = partial(set_attribute, frame, item, name, Unknown(), node)
            escapes.run_or_invalidate(frame, item, partial(invalidation.run_uncertainly, machine, store, None))
