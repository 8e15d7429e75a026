"""The bounds, lengths and patterns that a declaration states."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

from sphinx_configdoc.interpreter import Machine, OpaqueCall, Value
from sphinx_configdoc.model.entry import Entry
from sphinx_configdoc.model.option import CONSTRAINTS

Constraints = dict[str, int | float | str]

#: The keywords that pydantic, msgspec and annotated-types have in common.
KEYWORDS = {
    "ge": "minimum",
    "le": "maximum",
    "gt": "exclusive_minimum",
    "lt": "exclusive_maximum",
    "multiple_of": "multiple_of",
    "min_length": "min_length",
    "max_length": "max_length",
    "pattern": "pattern",
}


def constraints_in(machine: Machine, given: Mapping[str, Value], keywords: Mapping[str, str]) -> Constraints:
    """The constraints among the arguments whose values are known. `keywords` gives the key of each."""
    found: Constraints = {}
    for keyword, key in keywords.items():
        value = machine.settle(_uncompiled(machine.resolved(given.get(keyword))))
        if _is_stated(key, value):
            found[key] = value
    return found


def with_constraints(constraints: Constraints, entry: Entry) -> Entry:
    """The entry with these constraints over its own."""
    if not constraints:
        return entry
    return replace(
        entry, option=replace(entry.option, constraints=ordered({**entry.option.constraints, **constraints}))
    )


def ordered(constraints: Constraints) -> Constraints:
    """Return the constraints in the order in which a dump has them."""
    return {key: constraints[key] for key in CONSTRAINTS if key in constraints}


def _uncompiled(value: Value) -> Value:
    """A pattern with flags stays unknown, as its text alone would mislead."""
    if isinstance(value, OpaqueCall) and value.maker == "re.compile" and len(value.args) == 1 and not value.kwargs:
        return value.args[0]
    return value


def _is_stated(key: str, value: Value) -> bool:
    if key == "pattern":
        return isinstance(value, str)
    if key == "min_length" and value == 0:
        return False
    return type(value) is int or (type(value) is float and math.isfinite(value))
