"""The constraints of fields and of constrained types, and the builtin types behind the latter."""

from __future__ import annotations

from sphinx_configdoc.interpreter import External, Generic, OpaqueCall, Value
from sphinx_configdoc.loaders.python.candidate import Candidate
from sphinx_configdoc.loaders.python.context import Context
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration
from sphinx_configdoc.loaders.python.describe.annotations import annotation_of
from sphinx_configdoc.source.syntax import last_part

from ..shared.constraints import KEYWORDS, Constraints, constraints_in, ordered

_KEYWORDS = {**KEYWORDS, "regex": "pattern", "min_items": "min_length", "max_items": "max_length"}
_SIGNS: dict[str, Constraints] = {
    "Positive": {"exclusive_minimum": 0},
    "Negative": {"exclusive_maximum": 0},
    "NonNegative": {"minimum": 0},
    "NonPositive": {"maximum": 0},
}
_SIGNED = {sign + kind: bound for sign, bound in _SIGNS.items() for kind in ("Int", "Float")}
_BUILTIN_OF = {
    **{name: "int" if name.endswith("Int") else "float" for name in _SIGNED},
    **{f"Strict{kind.title()}": kind for kind in ("bool", "int", "float", "str", "bytes")},
    **{f"con{kind}": kind for kind in ("int", "float", "str", "bytes", "list", "set", "frozenset")},
    "FiniteFloat": "float",
}
#: The keywords that the classes of annotated-types also take by position.
_POSITIONS = {
    **{name.title(): (name,) for name in ("gt", "ge", "lt", "le")},
    "MultipleOf": ("multiple_of",),
    "MinLen": ("min_length",),
    "MaxLen": ("max_length",),
    "Len": ("min_length", "max_length"),
}


def name_of(value: Value) -> str:
    """The dotted name of a type whose source is not read, or of the call that made an object."""
    if isinstance(value, OpaqueCall):
        return value.maker
    if isinstance(value, Generic):
        return value.origin
    return value.name if isinstance(value, External) else ""


def own_name(value: Value) -> str:
    """The bare name of something from pydantic; empty for anything else."""
    name = name_of(value)
    return last_part(name) if name.startswith(("pydantic.", "pydantic_settings.")) else ""


def builtin_behind(member: Value) -> str:
    """`int` for `int`, `PositiveInt` and `conint(...)`, and `list` for `List[str]`. Empty for other types."""
    package, _, name = name_of(member).rpartition(".")
    if package in ("builtins", "typing", "typing_extensions", "collections.abc") and not isinstance(member, OpaqueCall):
        return name.lower()
    return _BUILTIN_OF.get(own_name(member), "")


def of_field(declaration: Declaration) -> Constraints:
    """The constraints among the arguments of `Field`."""
    given = {name: argument.value for name, argument in declaration.arguments.others.items()}
    return constraints_in(declaration.call.frame.machine, given, _KEYWORDS)


def with_bounds(context: Context, candidate: Candidate, general: Constraints) -> Candidate:
    """Return the candidate with the constraints of its type over those of its `Field`, and those over `general`."""
    of_type = {} if "constraints" in candidate.facts else _of_annotation(context, candidate)
    if not of_type and not general:
        return candidate
    return candidate.stating(constraints=ordered(general | _of_call(candidate.declaration) | of_type))


def _of_call(declaration: Declaration | None) -> Constraints:
    is_field = declaration is not None and name_of(declaration.call.callee).startswith("pydantic.")
    return of_field(declaration) if declaration and is_field else {}


def _of_annotation(context: Context, candidate: Candidate) -> Constraints:
    """The constraints of the type and of its metadata. A later one takes the place of an earlier."""
    annotation = annotation_of(candidate)
    member = annotation.only_member
    found = dict(_SIGNED.get(own_name(member), {}))
    for item in (member, *annotation.metadata):
        found |= _of_item(context, item)
    if found and None in annotation.members:  # what stands inside `Optional` yields to the field's own call
        found |= _of_call(candidate.declaration)
        for item in annotation.outer_metadata:
            found |= _of_item(context, item)
    return found


def _of_item(context: Context, item: Value) -> Constraints:
    if isinstance(item, OpaqueCall) and item.maker.startswith(("annotated_types.", "pydantic.")):
        positional = dict(zip(_POSITIONS.get(last_part(item.maker), ()), item.args, strict=False))
        return constraints_in(context.machine, positional | item.kwargs, _KEYWORDS)
    return _of_call(context.registry.declaration_of(item))
