"""Collect the candidates of a target, with one function for each kind of container. `select` decides among them."""

from __future__ import annotations

import ast

from sphinx_configdoc.interpreter import UNBOUND, Class, Function, Instance, Module, Value, leaves
from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.model.problems import Code, did_you_mean, refuse
from sphinx_configdoc.source.comments.attach import docstring_text
from sphinx_configdoc.source.syntax import docstring_node, dotted, names_bound

from ..candidate import Candidate
from ..context import Context
from .classes import introduction
from .functions import function_candidates
from .instances import instance_candidates, with_inner_objects
from .modules import attributes_set, module_candidates
from .names import with_declared
from .tables import is_mapping_name, opened, table_candidates, warn_of_held_options


def collect(context: Context, module: Module) -> tuple[list[Candidate], Text]:
    """Return the target's candidates, and the prose that introduces them."""
    candidates, text = (_of_object if context.target.inner else _of_module)(context, module)
    candidates = opened(context, candidates, only_hinted=True)
    warn_of_held_options(context, candidates)
    for library in context.libraries:
        candidates = library.after_listing(candidates)
    return candidates, text


def _of_module(context: Context, module: Module) -> tuple[list[Candidate], Text]:
    assert module.source
    docstring = docstring_text(module.source, docstring_node(next(iter(module.body), None)))
    return with_inner_objects(context, module_candidates(context, module)), docstring


def _of_object(context: Context, module: Module) -> tuple[list[Candidate], Text]:
    inner = context.target.inner
    value, owner = _look_up(context, module)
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
        candidates = instance_candidates(context, value)
        if not context.reader_of(value).is_managed:
            candidates = with_inner_objects(context, candidates, (value,))
        return candidates, introduction(value)
    if isinstance(value, Function) and not isinstance(value.node, ast.Lambda):
        return function_candidates(context, value, owner), introduction(value)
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


def _look_up(context: Context, module: Module) -> tuple[Value, Class | None]:
    """Return the object that the target names, and the class that holds it."""
    modules, inner = context.machine.modules, context.target.inner
    if any(_registers_with(statement, inner) for statement in module.body):
        modules.run_whole(module)
    value: Value = module
    for name in inner.split("."):
        holder = value.of if isinstance(value, Instance) else value
        owner = holder if isinstance(holder, Class) else None
        value = owner.find(name) if owner else UNBOUND
        if isinstance(holder, Module):
            value = modules.lookup(holder, name)
        if value is UNBOUND:
            known = owner.scope.names if owner else modules.index(module).binding
            raise refuse(Code.TARGET, f"{module.name} has no {inner!r}{did_you_mean(name, known)}")
        value = _usual_copy(context, module, context.machine.resolved(value))
    return value, owner


def _registers_with(statement: ast.stmt, name: str) -> bool:
    """Return whether the statement calls a method of the object with a name, as `config.add("port", 80)` does."""
    match statement:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=owner)), args=[ast.Constant(), *_])):
            return owner == name
    return False


def _usual_copy(context: Context, module: Module, value: Value) -> Value:
    """Return the copy of a definition that is in use by default. Each branch that imports its module has one."""
    cases = [context.machine.resolved(leaf) for leaf in leaves(value)]
    definitions = set(map(_definition_of, cases))
    are_copies = len(definitions) == 1 and None not in definitions
    if are_copies and _definition_of(usual := context.machine.settle(value)):
        return usual
    if len(cases) > 1 and (are_copies or any(isinstance(case, Class) for case in cases)):
        message = f"a condition chooses the class {context.target.inner} in {module.name}"
        raise refuse(Code.TARGET, f"{message}; name a class where it is defined")
    return value


def _definition_of(value: Value) -> ast.AST | None:
    if isinstance(value, Instance) and value.keywords == {}:
        return value.of.node
    return value.node if isinstance(value, Class | Function) else None
