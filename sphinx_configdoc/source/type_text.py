"""Parse the text of `Option.type`, so that no other module takes it apart."""

from __future__ import annotations

import ast
import re
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from .files import parse_expression
from .literals import NO_LITERAL, is_literal, value_of
from .syntax import dotted, last_part

_ALIASES = {name: name.lower() for name in ("List", "Dict", "Set", "Tuple", "Type", "FrozenSet")}
#: pydantic's names for a type with bounds: `PositiveInt`, `conint(le=8)`.
_BOUNDED = re.compile(r"(?i)(?:(?:Non)?(?:Positive|Negative)|con)(int|float|decimal|date|str|bytes|list|set|frozenset)")
#: The types that each type takes besides itself.
_INCLUDED = {
    **dict.fromkeys(("Iterable", "Collection"), "list tuple set frozenset Sequence MutableSequence Collection"),
    **dict.fromkeys(("Mapping", "MutableMapping"), "dict OrderedDict defaultdict MutableMapping"),
    "Sequence": "list tuple MutableSequence",
    "AbstractSet": "set frozenset",
    "PathLike": "Path",
    "float": "int",
}
_BOUNDS = ("gt", "ge", "lt", "le", "multiple_of", "min_length", "max_length", "pattern")


class Type(NamedTuple):
    """One member of a union: `list[int | str]` is named "list", and has one argument with two members."""

    #: Without its module. A value, as in `Literal[1]`, is named by its text.
    name: str
    arguments: tuple[frozenset[Type], ...] = ()
    #: Those of a call, each with the text of its value.
    keywords: frozenset[tuple[str, str]] = frozenset()


@lru_cache(1024)
def parse_type(text: str | None) -> frozenset[Type]:
    """Return the members of the union, however it is written: `Optional[List[int]]` equals `list[int] | None`."""
    if not text:
        return frozenset()
    node = parse_expression(text)
    try:
        return frozenset(_members(node) if node else [Type(text)])
    except RecursionError:
        return frozenset([Type(text)])


def type_names(text: str | None) -> set[str]:
    """Return the names of the members, without None and without bounds: `{"list"}` for `conlist(int) | None`."""
    return {member.name for member in without_bounds(parse_type(text))} - {"None"}


def all_type_names(text: str | None) -> set[str]:
    """Return the names at any depth, without bounds: `{"list", "str"}` for `list[constr()]`."""
    members = list(parse_type(text))
    for member in members:  # the list grows
        members += chain(*member.arguments)
    return {_unbounded(member).name for member in members}


def lists_values(text: str | None) -> bool:
    """Return whether the type has a `Literal`. Hiding rests on this, so one in quotes or in faulty text counts too."""
    return "Literal[" in (text or "")


def literal_texts(members: frozenset[Type]) -> set[str]:
    """Return the texts of the values in each `Literal` among the members."""
    return {item.name for member in members if member.name == "Literal" for part in member.arguments for item in part}


def plain_type(members: frozenset[Type]) -> str:
    """Return the type without Python's values: `list[str]` for `list[Literal["a"]] | None`."""
    texts = set()
    for member in (each for whole in members for each in _value_types(whole) if each.name != "None"):
        texts.add(f"{member.name}[{', '.join(map(plain_type, member.arguments))}]".removesuffix("[]"))
    return " | ".join(sorted(texts))


def without_bounds(members: frozenset[Type]) -> frozenset[Type]:
    """Return the types without the bounds that they spell out: `int` for `PositiveInt` and for `conint(le=8)`."""
    return frozenset(map(_unbounded, members))


def is_wider(members: frozenset[Type], than: frozenset[Type]) -> bool:
    """Return whether every value of the types in `than` is also one of `members`."""
    if members & {Type("Any"), Type("object")}:
        return True
    values = (kind for member in than - members for kind in _value_types(member))
    return all(any(_includes(member, kind) for member in members) for kind in values)


def _includes(wide: Type, narrow: Type) -> bool:
    if narrow.name not in (wide.name, *_INCLUDED.get(wide.name, "").split()) or wide.keywords != narrow.keywords:
        return False
    arguments = narrow.arguments
    if narrow.name == "tuple" != wide.name and arguments:
        arguments = (frozenset().union(*arguments) - {Type("...")},)
    if not wide.arguments or len(wide.arguments) != len(arguments) or wide.name == "Callable":
        return wide.arguments in ((), arguments)
    return all(map(is_wider, wide.arguments, arguments))


def _members(node: ast.expr) -> list[Type]:
    match node:
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return _members(left) + _members(right)
        case ast.Subscript(value=generic, slice=inside):
            name, parts = _name(generic), _arguments(inside.elts if isinstance(inside, ast.Tuple) else [inside])
            if name not in ("Union", "Optional"):
                return [Type(name, parts)]
            return [*chain(*parts), Type("None")] if name == "Optional" else [*chain(*parts)]
        case ast.List(elts=parameters):  # of a Callable
            return [Type("[]", _arguments(parameters))]
        case ast.Call(func=callee, args=arguments, keywords=keywords):
            given = frozenset((keyword.arg or "**", ast.unparse(keyword.value)) for keyword in keywords)
            return [Type(_name(callee), _arguments(arguments), given)]
    return [Type(_name(node))]


def _arguments(nodes: list[ast.expr]) -> tuple[frozenset[Type], ...]:
    return tuple(frozenset(_members(node)) for node in nodes)


def _name(node: ast.expr) -> str:
    name = last_part(dotted(node))
    return _ALIASES.get(name, name) or ast.unparse(node)


def _unbounded(member: Type) -> Type:
    bounded = _BOUNDED.fullmatch(member.name)
    others = frozenset((key, text) for key, text in member.keywords if key not in _BOUNDS or not is_literal(text))
    return member._replace(name=bounded[1].lower() if bounded else member.name, keywords=others)


def _value_types(member: Type) -> list[Type]:
    """Return the types of a `Literal`'s values. Any other type stands for itself."""
    if member.name != "Literal" or not member.arguments:
        return [member]
    values = [(item, value_of(item.name)) for item in chain(*member.arguments)]
    return [item if value in (None, NO_LITERAL) else Type(type(value).__name__) for item, value in values]
