"""Collect the candidates of a target, with one function for each kind of container. `select` decides among them."""

import ast

from sphinx_configdoc.interpreter import UNBOUND, Class, Function, Instance, Module, Value, leaves
from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.model.problems import Code, ConfigDocError, did_you_mean, refuse
from sphinx_configdoc.source.comments.attach import docstring_text
from sphinx_configdoc.source.syntax import docstring_node, dotted, names_bound

from ..candidate import Candidate
from ..context import Context
from .class_queries import introduction
from .functions import function_candidates
from .instances import instance_candidates, with_inner_objects
from .modules import attributes_set, module_candidates
from .names import with_declared
from .tables import is_mapping_name, opened, table_candidates, warn_of_held_options

#: An object, and the class that holds it.
_Found = tuple[Value, Class | None]


def collect(context: Context, module: Module) -> list[tuple[list[Candidate], Text]]:
    """Return the target's candidates and the prose that introduces them.

    There is one pair for each copy of the object that may be in use: a module that several branches import gives each
    a copy of its definitions.
    """
    assert module.source
    inner = context.target.inner
    if not inner:
        docstring = docstring_text(module.source, docstring_node(next(iter(module.source.tree.body), None)))
        found = [(with_inner_objects(context, module_candidates(context, module)), docstring)]
    else:
        if any(_registers_with(statement, inner) for statement in module.source.tree.body):
            context.machine.modules.run_whole(module)
        copies: list[_Found] = [(module, None)]
        for name in inner.split("."):
            copies = [member for holder, _ in copies for member in _members(context, module, holder, name)]
        found = [_of_object(context, module, value, owner) for value, owner in copies]
    return [(_finished(context, items), text) for items, text in found]


def _finished(context: Context, candidates: list[Candidate]) -> list[Candidate]:
    candidates = opened(context, candidates, only_hinted=True)
    warn_of_held_options(context, candidates)
    for library in context.libraries:
        candidates = library.after_listing(candidates)
    return candidates


def _registers_with(statement: ast.stmt, name: str) -> bool:
    """Return whether the statement calls a method of the object with a name, as `config.add("port", 80)` does."""
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=owner)), args=[ast.Constant(), *_])):
            return owner == name
    return False


def _of_object(context: Context, module: Module, value: Value, owner: Class | None) -> tuple[list[Candidate], Text]:
    inner = context.target.inner
    for library in context.libraries:
        if (claimed := library.candidates_of(value)) is not None:
            return claimed, Text()
    if filled := _filled_by_module(context, module, value):
        return filled, Text()
    if isinstance(value, Instance) and not is_mapping_name(value.of.name):
        if value.keywords != {}:
            message = f"{module.name}:{inner} is an instance with arguments of its own; name its class, {value.of.name}"
            raise refuse(Code.TARGET, message)
        value = value.of
    if isinstance(value, Class):
        context.enclosing = (value,)
        candidates = instance_candidates(context, value)
        if not context.reader_of(value).is_managed:
            candidates = with_inner_objects(context, candidates)
        return candidates, introduction(value)
    if isinstance(value, Function) and not isinstance(value.node, ast.Lambda):
        return function_candidates(context, value, owner), introduction(value)
    if any(isinstance(context.machine.resolved(leaf), Class) for leaf in leaves(value)):
        raise chosen_by_condition(module, inner)
    return table_candidates(context, module, owner, value), Text()


def _filled_by_module(context: Context, module: Module, value: Value) -> list[Candidate]:
    """Return the options that the module registers with an object, or assigns to it."""
    inner = context.target.inner
    reader = context.reader_of(value.of) if isinstance(value, Instance) else None
    if isinstance(value, Class | Function | dict) or (reader and reader.is_managed):
        return []
    callees = [(item, dotted(item.call.node.func) or "") for item in context.registry.declared if item.call.node]
    if registered := [item for item, callee in callees if callee.rpartition(".")[0] == inner]:
        return with_declared(context, [], registered)
    frame = context.machine.modules.frame(module)
    makers = [getattr(item, "value", None) for item in frame.source.tree.body if inner in names_bound(item)]
    if len(makers) != 1 or not isinstance(makers[0], ast.Call) or (reader and reader.members()):
        return []
    return attributes_set(context, frame, inner, makers[0])


def chosen_by_condition(module: Module, inner: str) -> ConfigDocError:
    """Return the refusal of a class that is not the same under every condition."""
    message = f"a condition chooses the class {inner} in {module.name}; name a class where it is defined"
    return refuse(Code.TARGET, message)


def _members(context: Context, module: Module, holder: Value, name: str) -> list[_Found]:
    """Return an attribute of a module or a class, or each copy of it where the source does not say which is in use."""
    modules = context.machine.modules
    holder = holder.of if isinstance(holder, Instance) else holder
    owner = holder if isinstance(holder, Class) else None
    value = owner.find(name) if owner else UNBOUND
    if isinstance(holder, Module):
        value = modules.lookup(holder, name)
    if value is UNBOUND:
        known = owner.scope.names if owner else modules.index(module).binding
        raise refuse(Code.TARGET, f"{module.name} has no {context.target.inner!r}{did_you_mean(name, known)}")
    return [(copy, owner) for copy in _copies(context, context.machine.resolved(value))]


def _copies(context: Context, value: Value) -> list[Value]:
    """Return the copies of one definition. Where variables choose among them, the usual one stands for all."""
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
