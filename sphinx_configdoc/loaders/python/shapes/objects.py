"""A class as the target: its attributes, and if it has behaviour, its properties and its constructor's parameters."""

from __future__ import annotations

import ast

from ....evaluate import (
    UNBOUND,
    Bound,
    Class,
    Function,
    Instance,
    Unknown,
    Value,
    call_value,
    is_sentinel,
    parameters_of,
)
from ....source.comments import Spot
from ....source.syntax import FunctionNode, default_nodes, docstring_node, dotted, flatten, names_bound, targets_of
from ..context import Context
from ..drafts import Draft, spot_of
from .docstrings import documented_fields
from .functions import function_drafts
from .nested import Nesting


def class_target_drafts(context: Context, cls: Class) -> list[Draft]:
    """The options of a class that is the target itself."""
    reader = context.reader_of(cls)
    if reader.is_model and not cls.frame.module.whole:
        _make_instances(context, cls)
    drafts = reader.drafts(Nesting(setter=f"{cls.node.name}({{value}})"))
    owners = _owner_names(cls)
    for draft in drafts:
        draft.read_as = [f"{owner}.{draft.name}" for owner in owners]
        if draft.kind == "attribute" and not draft.declaration:
            draft.setter = f"{cls.name}.{draft.name} = {{value}}"
    if reader.is_managed:
        return drafts
    drafts += _behaviour_drafts(context, cls, drafts)
    return list({draft.name: draft for draft in drafts}.values())


def _make_instances(context: Context, cls: Class) -> None:
    """Run `settings = Settings()`, through which other code reads the fields."""
    for statement in cls.frame.source.tree.body:
        value = getattr(statement, "value", None)
        if isinstance(value, ast.Call) and dotted(value.func) == cls.node.name:
            for name in names_bound(statement):
                context.machine.modules.lookup(cls.frame.module, name)


def _owner_names(cls: Class) -> list[str]:
    module = cls.frame.module
    instances = [name for name, value in module.scope.names.items() if isinstance(value, Instance) and value.of is cls]
    return [cls.name, *(f"{module.name}.{name}" for name in instances)]


def _behaviour_drafts(context: Context, cls: Class, attributes: list[Draft]) -> list[Draft]:
    drafts = _property_drafts(context, cls)
    initialiser = cls.find("__init__")
    has_public = any(not draft.name.startswith("_") for draft in (*attributes, *drafts))
    if isinstance(initialiser, Function) and not has_public:
        drafts += _parameter_drafts(context, cls, initialiser) or function_drafts(context, initialiser, cls)
    documented = documented_fields(cls)
    for draft in drafts:
        draft.documented = documented.get(draft.name)
    return drafts


def set_on_instances(cls: Class) -> dict[str, list[ast.stmt]]:
    """The statements of `__init__` that assign to each attribute."""
    initialiser = cls.find("__init__")
    if not isinstance(initialiser, Function) or isinstance(initialiser.node, ast.Lambda):
        return {}
    found: dict[str, list[ast.stmt]] = {}
    for statement in flatten(initialiser.node.body):
        for target in targets_of(statement):
            if isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
                found.setdefault(target.attr, []).append(statement)
    return found


def _parameter_drafts(context: Context, cls: Class, initialiser: Function) -> list[Draft]:
    defaults = default_nodes(initialiser.node)
    if not defaults:
        return []
    stored = set_on_instances(cls)
    drafts = []
    for parameter in parameters_of(initialiser)[1:]:
        name = parameter.arg
        draft = _parameter_draft(context, initialiser, parameter, defaults.get(name))
        draft.setter = f"{cls.node.name}({name}={{value}})"
        if name in stored:
            statement = stored[name][0]
            lines = statement.lineno, statement.end_lineno or 0
            draft.other_spots = [Spot(draft.frame.source, name, *lines, floor=initialiser.node.lineno)]
        drafts.append(context.counted(draft))
    return drafts


def _parameter_draft(context: Context, function: Function, parameter: ast.arg, default: ast.expr | None) -> Draft:
    frame, name = function.frame, parameter.arg
    last = default or parameter.annotation or ast.copy_location(ast.Name(name, ast.Load()), parameter)
    draft = Draft(name, spot_of(frame, name, parameter, last, function.node.lineno), frame, kind="field")
    draft.value = function.defaults.get(name, UNBOUND)
    if is_sentinel(context.machine.state.resolved(draft.value)):
        draft.value = Unknown()
    if default:
        draft.expression = frame.source.segment(default)
    if parameter.annotation:
        draft.annotation = frame, parameter.annotation
    return draft


def _property_drafts(context: Context, cls: Class) -> list[Draft]:
    """Properties that can be set, and those that are named like settings."""
    getters: dict[str, tuple[Class, FunctionNode]] = {}
    settable = set()
    for ancestor in reversed(cls.readable_lineage):
        for node in ancestor.node.body:
            if not isinstance(node, FunctionNode):
                continue
            decorators = list(map(dotted, node.decorator_list))
            if "property" in decorators:
                getters[node.name] = ancestor, node
            elif f"{node.name}.setter" in decorators:
                settable.add(node.name)
    wanted = [getter for name, getter in getters.items() if name in settable or name.isupper()]
    return [_property_draft(context, cls, owner, node) for owner, node in wanted]


def _property_draft(context: Context, cls: Class, owner: Class, node: FunctionNode) -> Draft:
    first = node.decorator_list[0].lineno
    docstring = docstring_node(node.body[0])
    spot = Spot(owner.frame.source, node.name, first, node.lineno, docstring=docstring, floor=owner.node.lineno)
    getter = Function(f"{owner.name}.{node.name}", node, owner.frame, {}, owner=owner)
    value = context.machine.attempt(_on_new_instance, cls, getter)
    draft = Draft(node.name, spot, owner.frame, value, kind="field")
    if node.returns:
        draft.annotation = owner.frame, node.returns
    return context.counted(draft)


def _on_new_instance(cls: Class, getter: Function) -> Value:
    initialiser = cls.find("__init__")
    if isinstance(initialiser, Function) and len(parameters_of(initialiser)) > len(initialiser.defaults) + 1:
        return Unknown()
    instance = call_value(cls.frame, cls)
    if not isinstance(instance, Instance):
        return Unknown()
    return call_value(cls.frame, Bound(instance, getter))
