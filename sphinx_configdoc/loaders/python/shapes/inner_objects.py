"""`settings = Settings()` or `self.cache = CacheConfig()`, whose options are set up by a constructor."""

from __future__ import annotations

from .... import limits
from ....evaluate import Class, Instance
from ..context import Context
from ..drafts import Draft
from .conventions import NAMED_FOR_OPTIONS
from .groups import take_from_instance
from .objects import class_target_drafts


def with_inner_objects(context: Context, drafts: list[Draft], enclosing: tuple[Class, ...] = ()) -> list[Draft]:
    """The drafts, with each such object replaced by its own options."""
    result = []
    expanded: set[str] = set()
    for draft in drafts:
        fields = _fields(context, draft, enclosing) if _holds_options(context, draft, enclosing) else []
        if any("._" not in field.name for field in fields):
            result += fields
            expanded.update(field.name for field in fields)
        elif draft.name not in expanded:  # as `self.cache.size = 6` is
            result.append(draft)
    return result


def _holds_options(context: Context, draft: Draft, enclosing: tuple[Class, ...]) -> bool:
    """Under an upper-case name, such an object is rather the value of one option."""
    value = draft.value
    if not isinstance(value, Instance) or value.keywords != {} or value.of in enclosing:
        return False
    if draft.declaration or draft.doubtful or draft.name.isupper() or len(enclosing) > limits.CLASS_NESTING:
        return False
    return value.of.name.partition(".")[0] == context.package and bool(NAMED_FOR_OPTIONS.search(value.of.node.name))


def _fields(context: Context, holder: Draft, enclosing: tuple[Class, ...]) -> list[Draft]:
    instance = holder.value
    fields = class_target_drafts(context, instance.of)
    for field in fields:
        take_from_instance(field, instance, field.name)
        field.value = _own_object(instance, field)
    fields = with_inner_objects(context, fields, (*enclosing, instance.of))
    for field in fields:
        field.name = f"{holder.name}.{field.name}"
        field.group = field.name.rpartition(".")[0]
        field.containers.append(holder.spot)
        field.setter = None
    return fields


def _own_object(instance: Instance, field: Draft) -> object:
    """The instance's own inner object, which later code may have changed, in place of a new one."""
    own = instance.scope.names.get(field.name)
    return own if isinstance(own, Instance) and isinstance(field.value, Instance) else field.value
