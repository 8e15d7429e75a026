"""A class as the target: its attributes, and if it has behaviour, its properties and what its constructor takes."""

from __future__ import annotations

from sphinx_configdoc.interpreter import Class, Instance

from ..candidate import Candidate
from ..context import Context
from .constructors import with_constructor
from .docstrings import documented_fields
from .nested import Nesting
from .omissions import warn_of_additions, warn_of_held_options, warn_of_setters
from .properties import module_instances, property_candidates


def class_target_candidates(context: Context, cls: Class) -> list[Candidate]:
    """The options of a class that is the target itself."""
    reader = context.reader_of(cls)
    if reader.is_model:
        module_instances(context, cls)
    candidates = reader.candidates(Nesting(setter=f"{cls.node.name}({{value}})"))
    owners = _owner_names(cls)
    for candidate in candidates:
        candidate.read_as = tuple(f"{owner}.{candidate.name}" for owner in owners)
        if _is_set_on_class(cls, candidate):
            candidate.setter = f"{cls.name}.{candidate.name} = {{value}}"
    if not reader.is_managed:
        candidates = _with_behaviour(context, cls, candidates)
        warn_of_additions(context, cls, candidates)
        warn_of_setters(context, cls, candidates)
        warn_of_held_options(context, candidates, candidates)
    return candidates


def _is_set_on_class(cls: Class, candidate: Candidate) -> bool:
    return (
        candidate.kind == "attribute" and not candidate.declaration and "[]" not in candidate.name and not cls.is_enum
    )


def _owner_names(cls: Class) -> list[str]:
    module = cls.frame.module
    instances = [name for name, value in module.scope.names.items() if isinstance(value, Instance) and value.of is cls]
    return [cls.name, *(f"{module.name}.{name}" for name in instances)]


def _with_behaviour(context: Context, cls: Class, attributes: list[Candidate]) -> list[Candidate]:
    candidates = with_constructor(context, cls, [*attributes, *property_candidates(context, cls, attributes)])
    documented = documented_fields(cls)
    for candidate in candidates:
        candidate.documented = candidate.documented or documented.get(candidate.name)
    return list({candidate.name: candidate for candidate in candidates}.values())
