"""The options that a function registers, assigns or returns."""

from __future__ import annotations

import ast

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Class,
    Frame,
    Function,
    GaveUpError,
    Instance,
    Scope,
    Unknown,
    Value,
    function_frame,
    operand,
    parameters_of,
    run_body,
)
from sphinx_configdoc.model.problems import Code, refuse
from sphinx_configdoc.source.syntax import FunctionNode, docstring_node, flatten

from ..candidate import Candidate
from ..context import Context
from ..declarations.declaration import Declaration
from .assignments import candidate_for
from .bindings import Bindings
from .dicts import dict_candidates
from .items import Item, ItemFinder
from .lists import list_candidates
from .registrations import with_registered
from .stores import stored_candidates


def function_candidates(context: Context, function: Function, owner: Class | None) -> list[Candidate]:
    """Run a function, or a method of `owner`, and find its options."""
    node = function.node
    assert not isinstance(node, ast.Lambda)
    frame = _frame_for(context, function, owner)
    claims = context.registry.claims
    returned, registered = _run(context, frame, node)
    candidates = stored_candidates(context, frame, node)
    is_registrar = claims != context.registry.claims or any(declaration.name for declaration in registered)
    if not candidates and not is_registrar:
        if table := _returned_table(context, frame, node, returned):
            return table
        if _lists_defaults(function, node):
            candidates = _locals(context, frame, node)
    return with_registered(context, candidates, registered, node.lineno)


def assigned_candidates(context: Context, initialiser: Function, cls: Class) -> list[Candidate]:
    """What a constructor assigns or registers."""
    node = initialiser.node
    assert not isinstance(node, ast.Lambda)
    frame = _frame_for(context, initialiser, cls)
    _, registered = _run(context, frame, node)
    return with_registered(context, stored_candidates(context, frame, node), registered, node.lineno)


def _lists_defaults(function: Function, node: FunctionNode) -> bool:
    """Whether its local names are what it is for. A function that works on arguments has only working names."""
    named = [parameter.arg for parameter in parameters_of(function)]
    if set(named) <= {"self", "cls", "environ", *function.defaults}:
        return True
    if any(isinstance(part, ast.Name) and part.id == "locals" for part in ast.walk(node)):
        return True
    statements = [statement for statement in flatten(node.body) if not docstring_node(statement)]
    return all(isinstance(statement, ast.Assign | ast.AnnAssign | ast.If) for statement in statements)


def _run(context: Context, frame: Frame, node: FunctionNode) -> tuple[Value, list[Declaration]]:
    """What the function returns, and what it registers."""
    before = len(context.registry.declared)
    try:
        with frame.machine.allowance():
            return run_body(frame), context.registry.declared[before:]
    except (GaveUpError, RecursionError):
        raise refuse(Code.SOURCE, "this function is too costly to follow", frame.source.path, node.lineno) from None


def _frame_for(context: Context, function: Function, owner: Class | None) -> Frame:
    """A frame in which each parameter has its default, or stands for any object of its annotated class."""
    frame = function_frame(function)
    frame.stores = Scope()
    names = frame.scope.names
    for position, parameter in enumerate(parameters_of(function)):
        if position == 0 and owner and function.binding != "staticmethod":
            names[parameter.arg] = owner if function.binding == "classmethod" else Instance(owner)
        else:
            names[parameter.arg] = _stand_in(context, function, parameter)
    spec = function.node.args
    if spec.vararg:
        names[spec.vararg.arg] = ()
    if spec.kwarg:
        names[spec.kwarg.arg] = {}
    return frame


def _stand_in(context: Context, function: Function, parameter: ast.arg) -> Value:
    if parameter.arg in function.defaults:
        return function.defaults[parameter.arg]
    if parameter.arg == "environ":
        return context.machine.environ
    if parameter.annotation:
        cls = context.machine.attempt(operand, function.frame, parameter.annotation)
        if isinstance(cls, Class):
            return Instance(cls)
    return Unknown()


def _returned_table(context: Context, frame: Frame, node: FunctionNode, returned: Value) -> list[Candidate]:
    if isinstance(returned, list | tuple):
        return list_candidates(context, frame, returned, node.body[-1])
    items = _returned_items(frame, node)
    return dict_candidates(context, frame, returned, items, node.lineno, "") if items else []


def _returned_items(frame: Frame, node: FunctionNode) -> list[Item]:
    items: list[Item] = []
    for statement in flatten(node.body):
        if isinstance(statement, ast.Return) and statement.value:
            items += ItemFinder(frame, node.body).of_expression(statement.value)
    return items


def _locals(context: Context, frame: Frame, node: FunctionNode) -> list[Candidate]:
    candidates = []
    for name, binding in Bindings(frame, node.lineno).read(node.body).items():
        if not binding.sites or binding.definition:
            continue
        scope = frame.borrowed.get(name, frame.scope)
        if candidate := candidate_for(context, name, binding, scope.names.get(name, UNBOUND)):
            candidate.kind = "named"
            candidates.append(candidate)
    return candidates
