"""Find the object that a target names. A module that several branches import gives each a copy of its definitions."""

from __future__ import annotations

import ast

from sphinx_configdoc.interpreter import UNBOUND, Class, Function, Instance, Module, Value, leaves
from sphinx_configdoc.model.problems import Code, ConfigDocError, did_you_mean, refuse

from ..context import Context

#: An object, and the class that holds it.
Found = tuple[Value, Class | None]


def find_copies(context: Context, module: Module, inner: str) -> list[Found]:
    """The object `inner` of a module: once, or each copy of it where the source does not say which is in use."""
    found: list[Found] = [(module, None)]
    for name in inner.split("."):
        holders = [value for value, _ in found]
        found = [member for holder in holders for member in _members(context, module, holder, name)]
    return found


def chosen_by_condition(module: Module, inner: str) -> ConfigDocError:
    """The refusal of a class that is not the same under every condition."""
    message = f"a condition chooses the class {inner} in {module.name}; name a class where it is defined"
    return refuse(Code.TARGET, message)


def _members(context: Context, module: Module, holder: Value, name: str) -> list[Found]:
    modules = context.machine.modules
    if isinstance(holder, Instance):
        holder = holder.of
    owner = holder if isinstance(holder, Class) else None
    value = UNBOUND
    if owner:
        value = owner.find(name)
    elif isinstance(holder, Module):
        value = modules.lookup(holder, name)
    if value is UNBOUND:
        known = owner.scope.names if owner else modules.index(module).binding
        raise refuse(Code.TARGET, f"{module.name} has no {context.target.inner!r}{did_you_mean(name, known)}")
    return [(copy, owner) for copy in _copies(context, context.machine.resolved(value))]


def _copies(context: Context, value: Value) -> list[Value]:
    """Where variables choose between the copies of one definition, the one for no variable set stands for all."""
    machine = context.machine
    copies = [machine.resolved(leaf) for leaf in leaves(value)]
    definitions = {_definition_of(copy) for copy in copies}
    if len(definitions) != 1 or None in definitions:
        return [value]
    usual = machine.settle(value)
    return [usual] if _definition_of(usual) else copies


def _definition_of(value: Value) -> ast.AST | None:
    if isinstance(value, Instance) and value.keywords == {}:
        return value.of.node
    return value.node if isinstance(value, Class | Function) else None
