"""Sum a value up: its default, its type, and the cases in which the source leaves it open."""

from __future__ import annotations

import operator
from dataclasses import dataclass

from ..model import Branch
from ..source.files import one_line
from ..source.syntax import last_part
from . import pure
from .objects import External, Instance, Made, Member
from .solve import RaisesError, Solver, UnsettledError
from .terms import (
    UNBOUND,
    Apply,
    Choice,
    Failure,
    Term,
    Thing,
    Value,
    leaves,
    literal,
    terms_in,
    variables_in,
)

#: Calls whose result is fixed by their arguments, though it has no literal.
_CONSTRUCTORS = (
    *("datetime.timedelta", "datetime.date", "datetime.time", "datetime.datetime", "decimal.Decimal"),
    *("fractions.Fraction", "pathlib.Path", "pathlib.PurePath", "pathlib.PurePosixPath", "re.compile", "uuid.UUID"),
    *("collections.OrderedDict", "collections.defaultdict", "collections.deque", "types.MappingProxyType"),
)
_BOOLEAN = (operator.eq, operator.lt, operator.le, operator.gt, operator.ge, operator.is_, operator.not_, pure.contains)
_TYPE_OF_RESULT: dict[object, str] = {
    **dict.fromkeys(_BOOLEAN, "bool"),
    **{kind: kind.__name__ for kind in pure.TYPES.values()},
    pure.concatenate: "str",
}
_MOST_BRANCHES = 6


@dataclass
class Summary:
    default: str | None = None
    type: str | None = None
    required: bool = False
    computed: bool = False
    branches: tuple[Branch, ...] = ()


def summarise(value: Value) -> Summary:
    """What can be said of a frozen value with no variable set."""
    if value is UNBOUND:
        return Summary(required=True)
    solver = Solver({})
    try:
        result = solver.solve(value)
    except RaisesError as raised:
        is_required = bool(raised.failure.missing or variables_in(value))
        return Summary(type=_type_of_term(value), required=is_required, computed=not is_required)
    except UnsettledError:
        branches = _branches(solver, value)
        return Summary(type=_type_of_term(value), computed=not _is_fixed(value), branches=branches)
    return Summary(literal(result), _type_of(result) or _type_of_term(value))


def _type_of(result: Value) -> str | None:
    if isinstance(result, Instance) and result.of.find("__get__") is not UNBOUND:
        return None  # it stands for a value, and is not one
    if isinstance(result, Member | Instance):
        return (result.owner if isinstance(result, Member) else result.of).node.name
    return None if result is None or isinstance(result, Thing | Term) else type(result).__name__


def _type_of_term(value: Value) -> str | None:
    """The type on which all the alternatives agree."""
    kinds = set()
    for leaf in leaves(value):
        if isinstance(leaf, Apply):
            kinds.add(_TYPE_OF_RESULT.get(leaf.function))
        elif isinstance(leaf, Made):
            kinds.add(last_part(leaf.maker) if leaf.maker in _CONSTRUCTORS and leaf.maker != "re.compile" else None)
        elif not isinstance(leaf, Failure):
            kinds.add(_type_of(leaf))
    return kinds.pop() if len(kinds) == 1 else None


def _is_fixed(value: Value) -> bool:
    return all(
        isinstance(term, Made) and term.maker in _CONSTRUCTORS and not any(isinstance(a, External) for a in term.args)
        for term in terms_in(value)
    )


def _decided(solver: Solver, value: Value) -> Value:
    """Follow the choices that are decided when no variable is set."""
    while isinstance(value, Choice):
        try:
            value = value.then if solver.solve(value.test) else value.otherwise
        except UnsettledError:
            break
    return value


def _branches(solver: Solver, value: Value) -> tuple[Branch, ...]:
    def outcome(side: Value) -> str | None:
        try:
            return literal(solver.solve(side))
        except UnsettledError:
            return None

    found: list[Branch] = []
    value = _decided(solver, value)
    while isinstance(value, Choice) and value.label and len(found) < _MOST_BRANCHES:
        source, test = value.label
        if UNBOUND in (value.then, value.otherwise):
            return (
                (Branch(one_line(source.segment(test)), outcome(value.then)),)
                if value.then is not UNBOUND and not found
                else ()
            )
        found.append(Branch(one_line(source.segment(test)), outcome(value.then)))
        value = _decided(solver, value.otherwise)
    found.append(Branch(None, outcome(value)))
    return tuple(found) if len(found) > 1 and any(branch.value for branch in found) else ()
