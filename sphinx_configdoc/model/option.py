"""The facts of an option.

Each is declared here and nowhere else. The dump, its schema and the keys of `configdoc_factories` follow from the
fields: a new one with a default is written, is optional in stored dumps, and is a key if it names `parameters`.
"""

from collections.abc import Mapping
from dataclasses import MISSING, Field, dataclass, field, fields
from enum import Enum, auto
from typing import Any, cast

CROSS_CUTTING = "cross-cutting"
COMPONENT = "component"
SCOPES = (CROSS_CUTTING, COMPONENT)
CONSTRAINTS = (
    *("minimum", "maximum", "exclusive_minimum", "exclusive_maximum", "multiple_of"),
    *("min_length", "max_length", "pattern"),
)
#: The constraint that each keyword of JSON Schema states.
SCHEMA_KEYWORDS = {
    "minimum": "minimum",
    "maximum": "maximum",
    "multipleOf": "multiple_of",
    "pattern": "pattern",
    "exclusiveMinimum": "exclusive_minimum",
    "exclusiveMaximum": "exclusive_maximum",
    **{f"{end}{unit}": f"{end}_length" for unit in ("Length", "Items", "Properties") for end in ("min", "max")},
}
#: JSON Schema's name for each of Python's plain types.
JSON_TYPES = {
    "str": "string",
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "None": "null",
    "list": "array",
    "dict": "object",
}


@dataclass(frozen=True, eq=False)
class Fact:
    """Something that an argument of a declaring call can state."""

    key: str
    #: The names that such a parameter usually has.
    parameters: tuple[str, ...]
    #: It is a key of `configdoc_factories`.
    in_rows: bool = False


class Exposure(Enum):
    """How a field may be published beside secrets."""

    #: It may tell the option's value. It is emptied if the option is hidden, or if it holds a secret.
    VALUE = auto()
    #: A hidden option keeps it, unless it holds a secret.
    CHECKED = auto()
    #: A secret in it becomes "…".
    PROSE = auto()
    #: A name, a place or a switch, which is published as it is.
    NAME = auto()
    #: It holds parts of the model, whose own fields decide.
    PARTS = auto()


def exposed(exposure: Exposure, default: Any = MISSING, **metadata: Any) -> Any:
    """Return a field that is no mere value. `dict` as the default stands for an empty one."""
    metadata["exposure"] = exposure
    if default is dict:
        return field(default_factory=dict, hash=False, metadata=metadata)
    return field(default=default, metadata=metadata)


def exposure_of(item: Field[Any]) -> Exposure:
    """Return how a field may be published. One that does not say is a value, so that a new field leaks nothing."""
    return cast(Exposure, item.metadata.get("exposure", Exposure.VALUE))


VALUE, CHECKED, PROSE, NAME, PARTS = Exposure
#: What readers see in place of a secret within a value.
MASK = "<hidden>"
#: In `Option.made_from`, the call that stands for a part which the source does not give.
UNKNOWN_PART = "unknown"


def _fact(
    exposure: Exposure, default: Any = MISSING, *, parameters: str | None = None, in_rows: bool = True, **schema: Any
) -> Any:
    """Return a field that a call can state under one of `parameters`. `schema` holds JSON Schema keywords."""
    return exposed(exposure, default, parameters=parameters, in_rows=in_rows, schema=schema)


@dataclass(frozen=True, slots=True, kw_only=True)
class EnvVar:
    """What one environment variable does to an option while no other variable is set."""

    name: str = _fact(NAME)
    values: Mapping[str, str] = field(default_factory=dict, hash=False)
    otherwise: str | None = None
    text_any_case: bool = _fact(NAME, False)
    forces: bool = _fact(NAME, False)
    text_trimmed: bool = _fact(NAME, False)
    #: What becomes of a text outside `values`.
    other_text: str | None = _fact(NAME, None, enum=["text", "integer", "number", "list", "json", "error", None])
    wins_over: tuple[str, ...] = _fact(NAME, ())


@dataclass(frozen=True, slots=True, kw_only=True)
class Option:
    """One option. The fields are the keys of the dump; docs/dump.md defines them."""

    name: str = _fact(NAME, parameters="name key keys option option_name flag_name setting setting_name")
    type: str | None = _fact(PROSE, None, parameters="type type_ of_type value_type typ typespec type_spec cast types")
    expression: str | None = None
    default: str | None = _fact(VALUE, None, parameters="default defval default_value defaultvalue default_val dflt")
    required: bool = _fact(NAME, False, parameters="required")
    hidden: bool = _fact(NAME, False, parameters="hidden secret sensitive is_secret is_sensitive hide_input writeOnly")
    description: str = _fact(
        PROSE, "", parameters="help doc description desc docs docstring help_string help_text documentation"
    )
    scope: str = _fact(NAME, COMPONENT, enum=list(SCOPES))
    scope_reason: str = _fact(NAME, "default", enum=["page", "source", "namespace", "usage", "default"])
    group: str | None = _fact(NAME, None, parameters="group section")
    env: tuple[EnvVar, ...] = _fact(
        PARTS, (), parameters="env envvar env_var env_name envvars env_vars env_key environment_variable"
    )
    choices: tuple[Any, ...] = _fact(
        VALUE, (), parameters="choices enum_values enum_class allowed allowed_values valid_values one_of"
    )
    alias_of: str | None = _fact(NAME, None, parameters="alias_of")
    aliases: tuple[str, ...] = _fact(NAME, ())
    deprecated: str | None = _fact(PROSE, None, parameters="deprecated deprecated_for_removal is_deprecated")
    tags: tuple[str, ...] = _fact(PROSE, ())
    read_by: tuple[str, ...] = _fact(NAME, ())
    file: str = _fact(NAME, "")
    line: int = _fact(NAME, 1, minimum=1)
    key: str | None = _fact(NAME, None)
    flags: tuple[str, ...] = _fact(NAME, (), parameters="flags cli")
    constraints: Mapping[str, int | float | str] = _fact(CHECKED, dict, propertyNames={"enum": list(CONSTRAINTS)})
    examples: tuple[str, ...] = _fact(VALUE, (), parameters="examples", in_rows=False)
    choice_descriptions: tuple[str, ...] = ()
    read_at: tuple[str, ...] = _fact(NAME, ())
    added: str | None = _fact(CHECKED, None, parameters="version_added versionadded added_in", in_rows=False)
    default_text: str | None = None
    made_from: str | None = None

    @property
    def is_partly_hidden(self) -> bool:
        """Return whether the default is hidden, but `expression` shows what is no secret in it."""
        return self.hidden and MASK in (self.expression or "")


#: The facts that a declaring call can state, by their key in the dump.
ARGUMENT_FACTS = {
    item.name: Fact(item.name, tuple(item.metadata["parameters"].split()), item.metadata["in_rows"])
    for item in fields(Option)
    if item.metadata.get("parameters") is not None
}
