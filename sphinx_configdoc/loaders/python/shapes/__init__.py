"""The shapes that a target can have: a module, a class, a dict or a function."""

from __future__ import annotations

import ast

from ....evaluate import UNBOUND, Class, Function, Instance, Module, Value
from ....model import Text
from ....problems import Code, did_you_mean, refuse
from ....source.comments import docstring_text
from ....source.docstrings import split_docstring
from ....source.syntax import docstring_node
from ..context import Context
from ..drafts import Draft
from .dicts import is_mapping_name, named_dict_drafts
from .docstrings import introduction
from .functions import function_drafts
from .modules import module_drafts
from .objects import class_target_drafts


def read_shape(context: Context, module: Module, inner: str) -> tuple[list[Draft], Text]:
    """The drafts of a module or of the object `inner` in it, and the prose that introduces them."""
    assert module.source
    if not inner:
        first = next(iter(module.source.tree.body), None)
        return module_drafts(context, module), docstring_text(module.source, docstring_node(first))
    value, owner = _find_object(context, module, inner)
    for library in context.libraries:
        if (drafts := library.drafts_of(value)) is not None:
            return drafts, Text()
    if isinstance(value, Instance) and not is_mapping_name(value.of.name):
        value = _class_of(module, inner, value)
    if isinstance(value, Class):
        return class_target_drafts(context, value), introduction(value)
    if isinstance(value, Function) and not isinstance(value.node, ast.Lambda):
        text = docstring_text(value.frame.source, docstring_node(value.node.body[0]))
        return function_drafts(context, value, owner), Text(split_docstring(text.text)[0], True, text.path, text.line)
    return named_dict_drafts(context, module, owner, value), Text()


def _find_object(context: Context, module: Module, inner: str) -> tuple[Value, Class | None]:
    """The object, and the class that holds it."""
    modules = context.machine.modules
    value: Value = module
    owner = None
    for part in inner.split("."):
        holder = value.of if isinstance(value, Instance) else value
        owner = holder if isinstance(holder, Class) else None
        found = UNBOUND
        if owner:
            found = owner.find(part)
        elif isinstance(holder, Module):
            found = modules.lookup(holder, part)
        if found is UNBOUND:
            known = owner.scope.names if owner else modules.index(module).binding
            raise refuse(Code.TARGET, f"{module.name} has no {inner!r}{did_you_mean(part, known)}")
        value = context.machine.state.resolved(found)
    return value, owner


def _class_of(module: Module, inner: str, instance: Instance) -> Class:
    if instance.keywords != {}:
        message = f"{module.name}:{inner} is an instance with arguments of its own; name its class, {instance.of.name}"
        raise refuse(Code.TARGET, message)
    return instance.of
