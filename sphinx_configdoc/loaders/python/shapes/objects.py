"""A class as the target: its attributes, and if it has behaviour, its properties and what its constructor takes."""

from __future__ import annotations

from ....evaluate import Class, Instance
from ..context import Context
from ..drafts import Draft
from .constructors import with_constructor
from .docstrings import documented_fields
from .nested import Nesting
from .omissions import warn_of_additions, warn_of_held_options, warn_of_setters
from .properties import module_instances, property_drafts


def class_target_drafts(context: Context, cls: Class) -> list[Draft]:
    """The options of a class that is the target itself."""
    reader = context.reader_of(cls)
    if reader.is_model:
        module_instances(context, cls)
    drafts = reader.drafts(Nesting(setter=f"{cls.node.name}({{value}})"))
    owners = _owner_names(cls)
    for draft in drafts:
        draft.read_as = [f"{owner}.{draft.name}" for owner in owners]
        if _is_set_on_class(cls, draft):
            draft.setter = f"{cls.name}.{draft.name} = {{value}}"
    if not reader.is_managed:
        drafts = _with_behaviour(context, cls, drafts)
        warn_of_additions(context, cls, drafts)
        warn_of_setters(context, cls, drafts)
        warn_of_held_options(context, drafts, drafts)
    return drafts


def _is_set_on_class(cls: Class, draft: Draft) -> bool:
    return draft.kind == "attribute" and not draft.declaration and "[]" not in draft.name and not cls.is_enum


def _owner_names(cls: Class) -> list[str]:
    module = cls.frame.module
    instances = [name for name, value in module.scope.names.items() if isinstance(value, Instance) and value.of is cls]
    return [cls.name, *(f"{module.name}.{name}" for name in instances)]


def _with_behaviour(context: Context, cls: Class, attributes: list[Draft]) -> list[Draft]:
    drafts = with_constructor(context, cls, [*attributes, *property_drafts(context, cls, attributes)])
    documented = documented_fields(cls)
    for draft in drafts:
        draft.documented = draft.documented or documented.get(draft.name)
    return list({draft.name: draft for draft in drafts}.values())
