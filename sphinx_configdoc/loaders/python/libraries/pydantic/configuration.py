"""A model's `model_config`, as it results from all its ancestors."""

from __future__ import annotations

from .....evaluate import Class, Instance, Made, Value
from ...context import Context

Configuration = dict[str, Value]


def configuration_of(context: Context, cls: Class) -> Configuration | None:
    """The settings with no variable set; None if they cannot be known."""
    merged: Configuration = {}
    for ancestor in reversed(cls.readable_lineage):
        given = _as_dict(context.machine.state.resolved(ancestor.scope.names.get("model_config", {})))
        if not isinstance(given, dict) or "**" in given:
            return None
        legacy = ancestor.scope.names.get("Config")
        if isinstance(legacy, Class):
            merged |= legacy.scope.names
        merged |= given
        merged |= ancestor.keywords
    return {key: context.machine.settle(value) for key, value in merged.items() if key != "env_file"}


def _as_dict(given: Value) -> Value:
    if isinstance(given, Made) and given.maker.endswith("ConfigDict"):
        return given.kwargs
    if isinstance(given, Instance) and any(base.endswith("ConfigDict") for base in given.of.external_bases):
        if given.keywords is not None:
            return {key: argument.value for key, argument in given.keywords.items()}
    return given
