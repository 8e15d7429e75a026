"""The shapes that a target can have: a module, a class, a dict or a function."""

from __future__ import annotations

import ast

from sphinx_configdoc.interpreter import Call, Class, Function, Instance, Module, Value, leaves
from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.model.problems import Code, refuse
from sphinx_configdoc.source.comments.attach import docstring_text
from sphinx_configdoc.source.comments.docstrings import split_docstring
from sphinx_configdoc.source.syntax import docstring_node, dotted

from ..candidate import Candidate
from ..context import Context
from .bags import bag_candidates, maker_of
from .dicts import is_mapping_name, named_dict_candidates
from .docstrings import introduction
from .finding import chosen_by_condition, find_copies
from .functions import function_candidates
from .inner_objects import with_inner_objects
from .modules import module_candidates
from .objects import class_target_candidates
from .registrations import with_registered


def read_shape(context: Context, module: Module, inner: str) -> list[tuple[list[Candidate], Text]]:
    """The candidates of a module or of the object `inner` in it, and the prose that introduces them.

    There is one pair for each copy of the object that may be the one in use.
    """
    assert module.source
    if not inner:
        first = next(iter(module.source.tree.body), None)
        candidates = with_inner_objects(context, module_candidates(context, module))
        return [(candidates, docstring_text(module.source, docstring_node(first)))]
    if _is_registry(module, inner):
        context.machine.modules.run_whole(module)
    return [_read_copy(context, module, value, owner) for value, owner in find_copies(context, module, inner)]


def _read_copy(context: Context, module: Module, value: Value, owner: Class | None) -> tuple[list[Candidate], Text]:
    for library in context.libraries:
        if (claimed := library.candidates_of(value)) is not None:
            return claimed, Text()
    if filled := _filled_by_module(context, module, context.target.inner, value):
        return filled, Text()
    return _read_object(context, module, value, owner)


def _is_registry(module: Module, name: str) -> bool:
    """Whether the module's own statements call methods of the object with a name, as in `config.add("port", 80)`."""
    assert module.source
    for statement in module.source.tree.body:
        match statement:
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=owner)), args=[ast.Constant(), *_])):
                if owner == name:
                    return True
    return False


def _filled_by_module(context: Context, module: Module, inner: str, value: Value) -> list[Candidate]:
    """The options that the module registers with an object, or assigns to it."""
    if isinstance(value, Class | Function | dict):
        return []
    if isinstance(value, Instance) and context.reader_of(value.of).is_managed:
        return []
    registered = [item for item in context.registry.declared if _receiver_name(item.call) == inner]
    if registered:
        return with_registered(context, [], registered)
    if isinstance(value, Instance) and context.reader_of(value.of).members():
        return []
    frame = context.machine.modules.frame(module)
    return bag_candidates(context, frame, inner, maker_of(frame, inner))


def _receiver_name(call: Call) -> str:
    callee = dotted(call.node.func) if call.node else None
    return (callee or "").rpartition(".")[0]


def _read_object(context: Context, module: Module, value: Value, owner: Class | None) -> tuple[list[Candidate], Text]:
    inner = context.target.inner
    if isinstance(value, Instance) and not is_mapping_name(value.of.name):
        value = _class_of(module, inner, value)
    if isinstance(value, Class):
        candidates = class_target_candidates(context, value)
        if not context.reader_of(value).is_managed:
            candidates = with_inner_objects(context, candidates, (value,))
        return candidates, introduction(value)
    if isinstance(value, Function) and not isinstance(value.node, ast.Lambda):
        text = docstring_text(value.frame.source, docstring_node(value.node.body[0]))
        return function_candidates(context, value, owner), Text(
            split_docstring(text.text)[0], True, text.path, text.line
        )
    if any(isinstance(context.machine.resolved(leaf), Class) for leaf in leaves(value)):
        raise chosen_by_condition(module, inner)
    return named_dict_candidates(context, module, owner, value), Text()


def _class_of(module: Module, inner: str, instance: Instance) -> Class:
    if instance.keywords != {}:
        message = f"{module.name}:{inner} is an instance with arguments of its own; name its class, {instance.of.name}"
        raise refuse(Code.TARGET, message)
    return instance.of
