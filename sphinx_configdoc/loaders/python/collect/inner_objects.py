"""`settings = Settings()` or `self.cache = CacheConfig()`, whose options are set up by a constructor."""

from __future__ import annotations

from sphinx_configdoc.interpreter import Class, Instance
from sphinx_configdoc.model import limits

from ..candidate import Candidate
from ..context import Context
from .conventions import NAMED_FOR_OPTIONS
from .groups import take_from_instance
from .objects import class_target_candidates


def with_inner_objects(
    context: Context, candidates: list[Candidate], enclosing: tuple[Class, ...] = ()
) -> list[Candidate]:
    """The candidates, with each such object replaced by its own options."""
    result = []
    expanded: set[str] = set()
    for candidate in candidates:
        fields = _fields(context, candidate, enclosing) if _holds_options(context, candidate, enclosing) else []
        if any("._" not in field.name for field in fields):
            result += fields
            expanded.update(field.name for field in fields)
        elif candidate.name not in expanded:  # as `self.cache.size = 6` is
            result.append(candidate)
    return result


def _holds_options(context: Context, candidate: Candidate, enclosing: tuple[Class, ...]) -> bool:
    """Under an upper-case name, such an object is rather the value of one option."""
    value = candidate.value
    if not isinstance(value, Instance) or value.keywords != {} or value.of in enclosing:
        return False
    if candidate.declaration or candidate.doubtful or candidate.name.isupper() or len(enclosing) > limits.CLASS_NESTING:
        return False
    return value.of.name.partition(".")[0] == context.package and bool(NAMED_FOR_OPTIONS.search(value.of.node.name))


def _fields(context: Context, holder: Candidate, enclosing: tuple[Class, ...]) -> list[Candidate]:
    instance = holder.value
    fields = class_target_candidates(context, instance.of)
    for field in fields:
        take_from_instance(field, instance, field.name)
        field.value = _own_object(instance, field)
    fields = with_inner_objects(context, fields, (*enclosing, instance.of))
    for field in fields:
        field.name = f"{holder.name}.{field.name}"
        field.group = field.name.rpartition(".")[0]
        field.containers += (holder.span,)
        field.setter = None
    return fields


def _own_object(instance: Instance, field: Candidate) -> object:
    """The instance's own inner object, which later code may have changed, in place of a new one."""
    own = instance.scope.names.get(field.name)
    return own if isinstance(own, Instance) and isinstance(field.value, Instance) else field.value
