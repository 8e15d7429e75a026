"""Get the attributes of the interpreter's objects."""

from __future__ import annotations

from collections.abc import Callable

from ..pure import tables
from ..values.frames import Argument, Call, Frame
from ..values.objects import (
    ANY_NAME,
    Bound,
    Class,
    Environ,
    External,
    Function,
    Instance,
    Member,
    Module,
    Namespace,
    OpaqueCall,
    Partial,
    Super,
)
from ..values.queries import leaves
from ..values.terms import CONTAINERS, UNBOUND, Choice, Failure, Object, Term, Value
from . import calls, containers, effects, mangling, names, rehearsal

#: Bases that add nothing which could change an attribute's value.
_INERT_BASES = ("builtins.object", "typing.Generic", "typing.Protocol", "abc.ABC")
_HOOKS = {"setter": "__set__", "deleter": "__delete__"}
_IMPLICIT_BINDINGS = {"__new__": "staticmethod", "__init_subclass__": "classmethod", "__class_getitem__": "classmethod"}


def get_attribute(frame: Frame, owner: Value, name: str, to_call: bool = False) -> Value:
    """`owner.name`. With `to_call`, a name that is not known is taken for a method."""
    return frame.machine.each_case(owner, lambda case: _get_attribute(frame, case, name, to_call))


def _get_attribute(frame: Frame, owner: Value, name: str, to_call: bool) -> Value:
    match owner:
        case Module() | Class() | Instance() if name == "__dict__":
            return Namespace(owner)
        case Class() | Instance() if mangling.is_ambiguous(owner, name):
            return _perhaps(frame, mangling.candidates(owner, name))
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
    return containers.unknown_part(frame, owner)


def _is_method_of(owner: Value, name: str) -> bool:
    if isinstance(owner, Term):
        return name in tables.MUTATORS
    return isinstance(owner, CONTAINERS) and callable(getattr(owner, name, None))


def or_else(frame: Frame, value: Value, fallback: Callable[[], Value]) -> Value:
    """The value where it is bound, and else the fallback."""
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
    """An attribute that is not modelled, through which the function or its defaults may be reached."""
    return effects.share(frame, frame.machine.unknown(function), list(function.defaults.values()))


def _of_member(frame: Frame, member: Member, name: str) -> Value:
    method = member.owner.method(name)
    if method and method.binding is None:
        return Bound(member, method)
    if method:
        rehearsal.rehearse(frame.machine, Bound(member, method), ())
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
        return _perhaps(frame, value)
    return _through_descriptor(frame, value, None, owner)


def _of_metaclass(frame: Frame, owner: Class, name: str) -> Value:
    metaclass = owner.metaclass
    value = metaclass.find(name) if isinstance(metaclass, Class) else UNBOUND
    if isinstance(value, Function) and value.binding is None:
        return Bound(owner, value)
    return frame.machine.unknown() if value is UNBOUND else _perhaps(frame, value)


def _perhaps(frame: Frame, value: Value) -> Value:
    """An attribute that may be this value or any other."""
    things = frame.machine.reach.held_by([value])
    return effects.share(frame, frame.machine.unknown(*things), [value] if names.is_loaded(value) else [])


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
    results = rehearsal.rehearse(frame.machine, Bound(instance, instance.of.find(hook)), ())
    return effects.share(frame, frame.machine.unknown(instance), results)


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
        return _perhaps(frame, value)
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
        return _perhaps(frame, value)
    return _through_descriptor(frame, value, instance, cls)


def _may_differ(instance: Instance, name: str) -> bool:
    """Whether code that was not followed may have given the instance another value than its class has."""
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
        return effects.share(frame, frame.machine.unknown(instance), [anything])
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
    """The "getter", "setter" or "deleter" that a property or descriptor has for an attribute, or None."""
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
    """The ancestors that were not read, and may have a say in the attributes."""
    return [base for base in owner.external_bases if base not in _INERT_BASES]


def _is_field(owner: Class, name: str) -> bool:
    return any(name in dict(ancestor.annotated_fields()) for ancestor in owner.readable_lineage)


def _is_plain(owner: Class) -> bool:
    """Whether nothing but its body, and code that was followed, decides the class's attributes."""
    return all(map(_is_inert, owner.lineage))


def _is_inert(ancestor: Value) -> bool:
    if isinstance(ancestor, Class):
        return "metaclass" not in ancestor.keywords and not ancestor.is_exposed
    return isinstance(ancestor, External) and ancestor.name in _INERT_BASES
