"""Objects of a project's own that stand for one option each, known by what they hold and do."""

from __future__ import annotations

import ast

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Class,
    Failure,
    Function,
    Instance,
    Unknown,
    Value,
    leaves,
    parameters_of,
    variables_in,
)

from ..candidate import is_statement
from ..context import Context
from . import defaults, facts
from .arguments import signature_of
from .declaration import Declaration, OwnFactory

_OPTION_CLASS_ENDINGS = ("Option", "Setting", "Flag", "Opt")


def declaration_for(context: Context, value: Value, node: ast.AST | None = None) -> Declaration | None:
    """Return the declaration that a value stands for, whether its call or the object itself shows that."""
    value = context.machine.resolved(value)
    if declaration := context.registry.declaration_of(value, node):
        return declaration if is_credible(context, declaration) else None
    cases = [case for case in leaves(value) if not isinstance(case, Failure)]
    if len(cases) != 1 or not isinstance(instance := cases[0], Instance):
        return None
    declaration = from_object(context, instance)
    if declaration is None or not _acts_as_option(context, instance, declaration):
        return None
    context.registry.attach(declaration, instance)
    return declaration


def from_object(context: Context, instance: Instance) -> Declaration | None:
    """Return the declaration that the making of an object would be. What holds the object gives it its name."""
    call = context.registry.makers.get(instance)
    if call is None:
        return None
    factory = OwnFactory(fallback=Unknown())
    arguments = factory.read(call, signature_of(context, call))
    arguments.facts.pop(facts.NAME, None)
    stored = defaults.stored_default(instance)
    for argument in (*call.args, *call.kwargs.values()):
        if argument.value is stored:
            arguments.facts.setdefault(facts.DEFAULT, argument)
    return Declaration(call, factory, arguments, instance=instance, inferred=True)


def is_option_class(callee: Value) -> bool:
    """Return whether the class, or an ancestor, is named like an option."""
    if not isinstance(callee, Class):
        return False
    return any(ancestor.node.name.endswith(_OPTION_CLASS_ENDINGS) for ancestor in callee.readable_lineage)


def is_credible(context: Context, declaration: Declaration) -> bool:
    """Return whether more than the names of two parameters speaks for a guess."""
    instance = declaration.instance
    if not declaration.weak or instance is None or declaration.returns_value:
        return True
    if is_statement(declaration.call.frame, declaration.call.node) or _is_descriptor(instance.of):
        return True
    return _holds_one_value(context, instance) or defaults.from_getter(declaration) is not UNBOUND


def _acts_as_option(context: Context, instance: Instance, declaration: Declaration) -> bool:
    is_descriptor = _is_descriptor(instance.of)
    has_default = defaults.stored_default(instance) is not UNBOUND
    if has_default and (is_descriptor or is_option_class(instance.of) or _holds_one_value(context, instance)):
        return True
    if not is_descriptor and not has_default and not defaults.first_capitals(declaration):
        return False
    variables = variables_in(defaults.from_getter(declaration))
    if is_descriptor or has_default:
        return bool(variables)
    return defaults.first_capitals(declaration) in variables


def _is_descriptor(cls: Class) -> bool:
    return any(cls.find(name) is not UNBOUND for name in ("__get__", "__set_name__"))


def _holds_one_value(context: Context, instance: Instance) -> bool:
    """Return whether the object holds one value, unlike a cache, and it or one of its kind was given a default."""
    getter = instance.of.find("get")
    takes_key = isinstance(getter, Function) and len(parameters_of(getter)) > len(getter.defaults) + 1
    if takes_key or instance.of.find("__getitem__") is not UNBOUND:
        return False
    return any(_was_given_default(context, member) for member in context.registry.family_of(instance))


def _was_given_default(context: Context, instance: Instance) -> bool:
    declaration = context.registry.declaration_of(instance) or from_object(context, instance)
    return declaration is not None and facts.DEFAULT in declaration.facts
