"""Sum a value up: its default, its type, and the cases in which the source leaves it open."""

import operator
from typing import NamedTuple

from sphinx_configdoc.model import limits
from sphinx_configdoc.model.entry import Branch
from sphinx_configdoc.source.files import one_line
from sphinx_configdoc.source.syntax import last_part

from ..values import operations
from ..values.objects import External, Instance, Member
from ..values.queries import leaves, literal, terms_in, variables_in
from ..values.terms import UNBOUND, Apply, Choice, Failure, Object, OpaqueCall, Term, Value
from .solver import RaisesError, Solver, UnsettledError

#: Calls whose result is fixed by their arguments, though it has no literal.
_CONSTRUCTORS = (
    *("datetime.timedelta", "datetime.date", "datetime.time", "datetime.datetime", "decimal.Decimal"),
    *("fractions.Fraction", "pathlib.Path", "pathlib.PurePath", "pathlib.PurePosixPath", "re.compile", "uuid.UUID"),
    *("collections.OrderedDict", "collections.defaultdict", "collections.deque", "types.MappingProxyType"),
)
_ARITHMETIC = (operator.add, operator.sub, operator.truediv, operations.mul)
_TYPE_OF_RESULT: dict[object, str] = {
    **dict.fromkeys(operations.TESTS, "bool"),
    **{kind: kind.__name__ for kind in operations.TYPES.values()},
    operations.concatenate: "str",
}


class Summary(NamedTuple):
    """What is known of a value when no variable is set."""

    default: str | None = None
    type: str | None = None
    required: bool = False
    computed: bool = False
    branches: tuple[Branch, ...] = ()
    #: The value itself, as far as it is decided.
    value: Value = UNBOUND


def summarise(value: Value) -> Summary:
    """Return what can be said of a frozen value with no variable set."""
    if value is UNBOUND:
        return Summary(required=True)
    solver = Solver({})
    try:
        result = solver.solve(value)
    except RaisesError as raised:
        is_required = bool(raised.failure.missing or variables_in(value))
        return Summary(type=_type_of_term(value), required=is_required, computed=not is_required)
    except UnsettledError:
        branches, decided = _branches(solver, value), solver.decided(value)
        return Summary(type=_type_of_term(value), computed=not _is_fixed(decided), branches=branches, value=decided)
    return Summary(literal(result), _type_of(result) or _type_of_term(value), value=result)


def _type_of(result: Value) -> str | None:
    if isinstance(result, Instance):
        is_descriptor = result.of.find("__get__") is not UNBOUND  # it stands for a value, and is not one
        return None if is_descriptor else result.of.node.name
    if isinstance(result, Member):
        return result.owner.node.name
    if isinstance(result, Apply):
        return _TYPE_OF_RESULT.get(result.function)
    if isinstance(result, OpaqueCall) and result.maker in _CONSTRUCTORS and result.maker != "re.compile":
        return last_part(result.maker)
    return None if isinstance(result, Object | Term | None) else type(result).__name__


def _type_of_term(value: Value) -> str | None:
    """Return the type on which all the alternatives agree."""
    kinds = {_type_of(leaf) for leaf in leaves(value) if not isinstance(leaf, Failure)}
    return kinds.pop() if len(kinds) == 1 else None


def _is_fixed(value: Value) -> bool:
    terms = list(terms_in(value))
    for term in terms:
        is_sum = isinstance(term, Apply) and term.function in _ARITHMETIC
        is_made = isinstance(term, OpaqueCall) and term.maker in _CONSTRUCTORS
        if not is_sum and not is_made:
            return False
        if any(isinstance(argument, External) for argument in getattr(term, "args", ())):
            return False
    return not terms or any(isinstance(term, OpaqueCall) for term in terms)


def _branches(solver: Solver, value: Value) -> tuple[Branch, ...]:
    """Return the open conditions that decide the value, each with what it gives."""
    found: list[Branch] = []
    value = solver.decided(value)
    while isinstance(value, Choice) and value.label and len(found) < limits.BRANCHES_SHOWN:
        if value.then is UNBOUND:
            return ()
        source, test = value.label
        branch = Branch(one_line(source.segment(test)), solver.literal(value.then))
        if value.otherwise is UNBOUND:
            return () if found else (branch,)
        found.append(branch)
        value = solver.decided(value.otherwise)
    if not found:
        return ()
    found.append(Branch(None, solver.literal(value)))
    return tuple(found) if any(branch.value for branch in found) else ()
