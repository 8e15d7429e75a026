"""Compare annotations by the types that they unite, however those are spelled."""

from __future__ import annotations

import ast

from ...source.files import parse_expression
from ...source.syntax import dotted, last_part

_GENERIC_ALIASES = {
    "List": "list",
    "Dict": "dict",
    "Set": "set",
    "Tuple": "tuple",
    "Type": "type",
    "FrozenSet": "frozenset",
}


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
    return than == {"int"} and members == {"float"}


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
