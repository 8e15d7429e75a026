"""The facts of an option.

Each is declared here and nowhere else. The dump, its schema and the keys of `configdoc_factories` follow from the
fields: a new one with a default is written, is optional in stored dumps, and is a key if it names `parameters`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Any

CROSS_CUTTING = "cross-cutting"
COMPONENT = "component"
SCOPES = (CROSS_CUTTING, COMPONENT)
CONSTRAINTS = (
    *("minimum", "maximum", "exclusive_minimum", "exclusive_maximum", "multiple_of"),
    *("min_length", "max_length", "pattern"),
)


@dataclass(frozen=True, eq=False)
class Fact:
    """Something that an argument of a declaring call can state."""

    key: str
    #: The names that such a parameter usually has.
    parameters: tuple[str, ...]
    #: It is a key of `configdoc_factories`.
    in_rows: bool = False


def _fact(default: Any = MISSING, *, parameters: str | None = None, in_rows: bool = True, **schema: Any) -> Any:
    """A field that a call can state under one of `parameters`. `schema` narrows its type by JSON Schema's keywords."""
    return field(default=default, metadata={"parameters": parameters, "in_rows": in_rows, "schema": schema})


@dataclass(frozen=True, slots=True, kw_only=True)
class EnvVar:
    """What one environment variable does to an option while no other variable is set."""

    name: str
    values: Mapping[str, str] = field(default_factory=dict, hash=False)
    otherwise: str | None = None
    text_any_case: bool = False
    forces: bool = False
    text_trimmed: bool = False
    #: What becomes of a text outside `values`.
    other_text: str | None = _fact(None, enum=["text", "integer", "number", "list", "json", "error", None])
    wins_over: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Option:
    """One option. The fields are the keys of the dump; docs/dump.md defines them."""

    name: str = _fact(parameters="name key keys option option_name flag_name setting setting_name")
    type: str | None = _fact(None, parameters="type type_ of_type value_type typ cast types")
    expression: str | None = None
    default: str | None = _fact(None, parameters="default defval default_value defaultvalue default_val dflt")
    required: bool = _fact(False, parameters="required")
    hidden: bool = _fact(False, parameters="hidden secret sensitive is_secret is_sensitive")
    description: str = _fact(
        "", parameters="help doc description desc docs docstring help_string help_text documentation"
    )
    scope: str = _fact(COMPONENT, enum=list(SCOPES))
    scope_reason: str = _fact("default", enum=["page", "source", "namespace", "usage", "default"])
    group: str | None = _fact(None, parameters="group section")
    env: tuple[EnvVar, ...] = _fact(
        (), parameters="env envvar env_var env_name envvars env_vars env_key environment_variable"
    )
    choices: tuple[Any, ...] = _fact(
        (), parameters="choices enum_values enum_class allowed allowed_values valid_values one_of"
    )
    alias_of: str | None = _fact(None, parameters="alias_of")
    aliases: tuple[str, ...] = ()
    deprecated: str | None = _fact(None, parameters="deprecated deprecated_for_removal is_deprecated")
    tags: tuple[str, ...] = ()
    read_by: tuple[str, ...] = ()
    file: str = ""
    line: int = _fact(1, minimum=1)
    key: str | None = None
    flags: tuple[str, ...] = _fact((), parameters="flags cli")
    constraints: Mapping[str, int | float | str] = field(
        default_factory=dict, hash=False, metadata={"schema": {"propertyNames": {"enum": list(CONSTRAINTS)}}}
    )
    examples: tuple[str, ...] = _fact((), parameters="examples", in_rows=False)
    choice_descriptions: tuple[str, ...] = ()
    added: str | None = _fact(None, parameters="version_added versionadded added_in", in_rows=False)


#: The facts that a declaring call can state, by their key in the dump.
ARGUMENT_FACTS = {
    item.name: Fact(item.name, tuple(item.metadata["parameters"].split()), item.metadata["in_rows"])
    for item in fields(Option)
    if item.metadata.get("parameters") is not None
}
