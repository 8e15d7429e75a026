"""The properties of a class that are options."""

from __future__ import annotations

import ast
from typing import TypeGuard

from sphinx_configdoc.interpreter import (
    Bound,
    Class,
    Failure,
    Function,
    Instance,
    Unknown,
    Value,
    call_value,
    evaluate,
    leaves,
    parameters_of,
    variables_in,
)
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.syntax import FunctionNode, docstring_node, dotted, last_part, names_bound

from ..candidate import Candidate
from ..context import Context

_GETTERS = ("property", "cached_property")


def property_candidates(context: Context, cls: Class, attributes: list[Candidate]) -> list[Candidate]:
    """Those that can be set, are named like settings, stand over a private default or read a variable of their own."""
    getters = _getters(cls)
    if not getters:
        return []
    instance = context.machine.attempt(_instance_of, context, cls)
    by_name = {candidate.name: candidate for candidate in attributes}
    candidates = []
    for name, (owner, node) in getters.items():
        default = by_name.get(f"_{name}") if _mentions(node, f"_{name}") else None
        is_wanted = _is_wanted(cls, name, default)
        if is_wanted or _may_read_variables(node):
            candidate = _candidate(context, instance, owner, node, default)
            if is_wanted or variables_in(candidate.value):
                candidates.append(context.counted(candidate))
    return candidates


def _getters(cls: Class) -> dict[str, tuple[Class, FunctionNode]]:
    getters: dict[str, tuple[Class, FunctionNode]] = {}
    for ancestor in reversed(cls.readable_lineage):
        for node in ancestor.node.body:
            if isinstance(node, FunctionNode) and any(last_part(name) in _GETTERS for name in _decorators(node)):
                getters[node.name] = ancestor, node
            elif isinstance(node, ast.Assign):  # a subclass puts a value in its place
                getters = {name: getter for name, getter in getters.items() if name not in names_bound(node)}
    return getters


def _has_setter(cls: Class, name: str) -> bool:
    statements = (statement for ancestor in cls.readable_lineage for statement in ancestor.node.body)
    return any(f"{name}.setter" in _decorators(statement) for statement in statements)


def _decorators(statement: ast.stmt) -> list[str | None]:
    return list(map(dotted, getattr(statement, "decorator_list", ())))


def _is_wanted(cls: Class, name: str, private: Candidate | None) -> bool:
    if name.isupper() or _has_setter(cls, name):
        return True
    # A private None is more often an empty cache than a default.
    return private is not None and private.value is not None and private.expression is not None


def _mentions(node: FunctionNode, attribute: str) -> bool:
    return any(isinstance(part, ast.Attribute) and part.attr == attribute for part in ast.walk(node))


def _may_read_variables(node: FunctionNode) -> bool:
    """A getter that only passes other attributes on is derived from options, and is none itself."""
    for part in ast.walk(node):
        arguments = part.args if isinstance(part, ast.Call) else [getattr(part, "slice", None)]
        if any(isinstance(argument, ast.Constant) and isinstance(argument.value, str) for argument in arguments):
            return True
    return False


def _candidate(
    context: Context, instance: Value, owner: Class, node: FunctionNode, default: Candidate | None
) -> Candidate:
    machine = context.machine
    first = node.decorator_list[0].lineno
    docstring = docstring_node(node.body[0])
    span = SourceSpan(owner.frame.source, node.name, first, node.lineno, docstring=docstring, floor=owner.node.lineno)
    getter = Function(f"{owner.name}.{node.name}", node, owner.frame, {}, owner=owner)
    candidate = Candidate(node.name, span, owner.frame, Unknown(), kind="field")
    if isinstance(instance, Instance):
        with machine.trial():
            candidate.value = machine.attempt(_ask, instance, getter)
    if default:
        candidate.other_spans = (default.span,)
    if node.returns:
        candidate.annotation = owner.frame, node.returns
    return candidate


def _ask(instance: Instance, getter: Function) -> Value:
    frame = instance.of.frame
    return frame.machine.freeze(call_value(frame, Bound(instance, getter)))


def _instance_of(context: Context, cls: Class) -> Value:
    """A new instance, or the module's only one if that takes arguments."""
    initialiser = cls.find("__init__")
    if isinstance(initialiser, Function) and len(parameters_of(initialiser)) > len(initialiser.defaults) + 1:
        made = list(module_instances(context, cls).values())
        return made[0] if len(made) == 1 else _made_in_a_function(context, cls)
    return _only_instance(call_value(cls.frame, cls))


def _made_in_a_function(context: Context, cls: Class) -> Value:
    """The module's one call of the class, if it needs no local name."""
    calls = [node for node in ast.walk(cls.frame.source.tree) if _is_call_of(node, cls)]
    if len(calls) != 1 or not all(isinstance(argument, ast.Constant) for argument in calls[0].args):
        return Unknown()
    if calls[0].keywords:
        return Unknown()
    return _only_instance(evaluate(context.machine.modules.frame(cls.frame.module), calls[0]))


def _only_instance(value: Value) -> Value:
    cases = [case for case in leaves(value) if not isinstance(case, Failure)]
    return cases[0] if len(cases) == 1 else Unknown()


def _is_call_of(node: ast.AST | None, cls: Class) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and dotted(node.func) == cls.node.name


def module_instances(context: Context, cls: Class) -> dict[str, Instance]:
    """Run `settings = Settings()`, through which other code reads the options."""
    module = cls.frame.module
    for statement in cls.frame.source.tree.body:
        if _is_call_of(getattr(statement, "value", None), cls):
            for name in names_bound(statement):
                context.machine.modules.lookup(module, name)
    names = module.scope.names
    return {name: value for name, value in names.items() if isinstance(value, Instance) and value.of is cls}
