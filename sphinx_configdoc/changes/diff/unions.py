"""Compare annotations by the types that they unite, however those are spelled."""

from __future__ import annotations

import ast
import re

from sphinx_configdoc.source.files import parse_expression
from sphinx_configdoc.source.literals import is_literal
from sphinx_configdoc.source.syntax import dotted, last_part

_GENERIC_ALIASES = {
    "List": "list",
    "Dict": "dict",
    "Set": "set",
    "Tuple": "tuple",
    "Type": "type",
    "FrozenSet": "frozenset",
}
_SIGNED_NUMBER = re.compile(r"(?:Non)?(?:Positive|Negative)(Int|Float)")
_BOUNDS = ("gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length", "pattern")


def members_of(annotation: str) -> frozenset[str]:
    """The types that an annotation unites, in one spelling."""
    node = parse_expression(annotation)
    if node is None:
        return frozenset([annotation])
    return frozenset(_members(node))


def is_wider(members: frozenset[str], than: frozenset[str]) -> bool:
    """Whether every value of the types in `than` is also one of `members`."""
    if than <= members or "Any" in members:
        return True
    others = {kind for member in than - members for kind in _kinds_of(member)}
    return others <= members or (than == {"int"} and members == {"float"})


def _kinds_of(member: str) -> list[str]:
    """The types of a `Literal`'s values. Any other type stands for itself."""
    match parse_expression(member):
        case ast.Subscript(value=ast.Name(id="Literal"), slice=ast.Tuple(elts=values)):
            return [_kind_of(value) for value in values]
        case ast.Subscript(value=ast.Name(id="Literal"), slice=value):
            return [_kind_of(value)]
    return [member]


def _kind_of(value: ast.expr) -> str:
    if isinstance(value, ast.Constant) and value.value is not None:
        return type(value.value).__name__
    return ast.unparse(value)


def without_bounds(members: frozenset[str]) -> frozenset[str]:
    """The types without the bounds that they spell out: `int` for `PositiveInt` and for `conint(le=8)`."""
    return frozenset(map(_unbounded, members))


def _unbounded(member: str) -> str:
    if signed := _SIGNED_NUMBER.fullmatch(member):
        return signed[1].lower()
    call = parse_expression(member)
    if not isinstance(call, ast.Call):
        return member
    name = last_part(dotted(call.func)).removeprefix("con")
    others = [ast.unparse(argument) for argument in (*call.args, *call.keywords) if not _is_bound(argument)]
    return f"{name}({', '.join(others)})" if others else name


def _is_bound(argument: ast.AST) -> bool:
    return isinstance(argument, ast.keyword) and argument.arg in _BOUNDS and is_literal(ast.unparse(argument.value))


def _members(node: ast.expr) -> list[str]:
    match node:
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return _members(left) + _members(right)
        case ast.Subscript(value=generic, slice=ast.Tuple(elts=arguments)):
            return _generic_members(generic, arguments)
        case ast.Subscript(value=generic, slice=argument):
            return _generic_members(generic, [argument])
        case ast.List(elts=parameters):  # of a Callable
            return [str([sorted(_members(parameter)) for parameter in parameters])]
    name = last_part(dotted(node))
    return [_GENERIC_ALIASES.get(name, name) or ast.unparse(node)]


def _generic_members(generic: ast.expr, arguments: list[ast.expr]) -> list[str]:
    name = _members(generic)[0]
    if name not in ("Union", "Optional"):
        spelled = ", ".join("|".join(sorted(_members(argument))) for argument in arguments)
        return [f"{name}[{spelled}]"]
    members = [member for argument in arguments for member in _members(argument)]
    if name == "Optional":
        members.append("None")
    return members
