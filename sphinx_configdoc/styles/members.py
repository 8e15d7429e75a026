"""Which attributes of a class are options, and which ancestor's definition of each counts."""

from __future__ import annotations

import ast

from ..evaluate import Class, Function
from ..source.syntax import last_part
from . import factories
from .annotations import is_class_variable
from .bindings import Binding, Bindings
from .declarations import is_dataclass
from .drafts import Context

#: Each option's defining class and binding.
Members = dict[str, tuple[Class, Binding]]


def has_model_base(cls: Class) -> bool:
    return any(factories.first_match(base, factories.MODEL_BASES) for base in cls.external_bases)


def is_model(cls: Class) -> bool:
    return any(is_dataclass(ancestor) for ancestor in cls.readable_lineage) or has_model_base(cls)


def is_attrs(cls: Class) -> bool:
    return any(name.startswith(("attr.", "attrs.")) for name in cls.decorators)


def members_of(context: Context, cls: Class) -> Members:
    has_fields = is_model(cls)
    # dataclasses and pydantic copy each base's whole table of fields, so in a diamond the first base's wins even
    # where it only inherited it. attrs and plain attributes follow the method resolution order.
    copies_tables = has_fields and not any(map(is_attrs, cls.readable_lineage))
    tables: dict[Class, Members] = {}
    members: Members = {}
    for ancestor in reversed(cls.readable_lineage):
        if copies_tables:
            inherited = (tables[base] for base in reversed(ancestor.readable_lineage[1:]) if base in tables)
            members = {name: member for table in inherited for name, member in table.items()}
        if not has_fields or is_dataclass(ancestor) or has_model_base(cls):
            _add_own(context, ancestor, members, has_fields)
        tables[ancestor] = members
    return members


def _add_own(context: Context, cls: Class, members: Members, has_fields: bool) -> None:
    found = Bindings(cls.frame, cls.node.lineno).read(cls.node.body)
    declared = {name for name in found if context.recorder.declaration_of(cls.scope.names.get(name))}
    needs_call = _needs_field_calls(cls, found, declared)
    for name, binding in found.items():
        is_annotated = binding.annotation and not is_class_variable(binding.annotation[1])
        is_field = name in declared if needs_call else is_annotated and name != "model_config"
        if binding.sites and (is_field or not has_fields):
            # attrs moves a redefined field to the end.
            earlier = members.pop(name, None) if is_attrs(cls) else members.get(name)
            members[name] = cls, earlier[1].extended(binding) if earlier else binding
    for name, value in cls.scope.names.items():
        if name not in found and isinstance(value, Function) and not has_fields:
            members.pop(name, None)


def _needs_field_calls(cls: Class, found: dict[str, Binding], declared: set[str]) -> bool:
    """Whether attrs would take only `field()` calls for fields, and no bare annotation."""
    if not is_attrs(cls):
        return False
    is_classic = any(last_part(name) in ("s", "attrs", "attributes") for name in cls.decorators)
    has_flag = any("auto_attribs=True" in ast.unparse(decorator) for decorator in cls.node.decorator_list)
    return not has_flag and (is_classic or any(not found[name].annotation for name in declared))
