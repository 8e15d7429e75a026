"""The options of a class that has behaviour: the parameters of its constructor, and its properties."""

from __future__ import annotations

import ast

from ..evaluate import UNBOUND, Bound, Class, Function, Instance, Unknown, Value, call_value, is_sentinel, parameters_of
from ..source.comments import Spot
from ..source.syntax import FunctionNode, default_nodes, docstring_node, dotted, flatten, targets_of
from .drafts import Context, Draft, spot_of


def set_on_instances(cls: Class) -> dict[str, list[ast.stmt]]:
    """The statements of `__init__` that assign to each attribute."""
    initialiser = cls.find("__init__")
    body = initialiser.node.body if isinstance(initialiser, Function) else []
    found: dict[str, list[ast.stmt]] = {}
    for statement in flatten(body if isinstance(body, list) else []):
        for target in targets_of(statement):
            if isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
                found.setdefault(target.attr, []).append(statement)
    return found


def parameter_drafts(context: Context, cls: Class, initialiser: Function) -> list[Draft]:
    frame, defaults, stored = initialiser.frame, default_nodes(initialiser.node), set_on_instances(cls)
    drafts = []
    for parameter in parameters_of(initialiser)[1:] if defaults else ():
        name, node = parameter.arg, defaults.get(parameter.arg)
        last = node or parameter.annotation or ast.copy_location(ast.Name(name, ast.Load()), parameter)
        draft = Draft(name, spot_of(frame, name, parameter, last, initialiser.node.lineno), frame, kind="field")
        draft.value = initialiser.defaults.get(name, UNBOUND)
        draft.expression = frame.source.segment(node) if node else None
        if is_sentinel(context.machine.state.resolved(draft.value)):
            draft.value = Unknown()
        draft.annotation = (frame, parameter.annotation) if parameter.annotation else None
        draft.other_spots = [
            Spot(frame.source, name, statement.lineno, statement.end_lineno or 0, floor=initialiser.node.lineno)
            for statement in stored.get(name, [])[:1]
        ]
        draft.setter = f"{cls.node.name}({name}={{value}})"
        drafts.append(context.counted(draft))
    return drafts


def property_drafts(context: Context, cls: Class) -> list[Draft]:
    """Properties that can be set, and those that are named like settings."""
    found: dict[str, tuple[Class, FunctionNode]] = {}
    settable = set()
    for ancestor in reversed(cls.readable_lineage):
        for node in ancestor.node.body:
            decorators = [*map(dotted, node.decorator_list)] if isinstance(node, FunctionNode) else []
            if isinstance(node, FunctionNode) and "property" in decorators:
                found[node.name] = ancestor, node
            elif isinstance(node, FunctionNode) and f"{node.name}.setter" in decorators:
                settable.add(node.name)
    drafts = []
    for name, (owner, node) in found.items():
        if name in settable or name.isupper():
            first, docstring = node.decorator_list[0].lineno, docstring_node(node.body[0])
            spot = Spot(owner.frame.source, name, first, node.lineno, docstring=docstring, floor=owner.node.lineno)
            getter = Function(f"{owner.name}.{name}", node, owner.frame, {}, owner=owner)
            draft = Draft(name, spot, owner.frame, context.machine.attempt(_on_new_instance, cls, getter), kind="field")
            draft.annotation = (owner.frame, node.returns) if node.returns else None
            drafts.append(context.counted(draft))
    return drafts


def _on_new_instance(cls: Class, getter: Function) -> Value:
    initialiser = cls.find("__init__")
    if isinstance(initialiser, Function) and len(parameters_of(initialiser)) > len(initialiser.defaults) + 1:
        return Unknown()
    instance = call_value(cls.frame, cls)
    return call_value(cls.frame, Bound(instance, getter)) if isinstance(instance, Instance) else Unknown()
