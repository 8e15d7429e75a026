"""The options that a class takes or assigns in `__init__`."""

from __future__ import annotations

import ast
import re
from itertools import filterfalse

from sphinx_configdoc.interpreter import UNBOUND, Class, Function, Unknown, is_sentinel, parameters_of, variables_in
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.syntax import default_nodes, flatten, targets_of

from ..candidate import Candidate, not_computed, span_of
from ..context import Context
from .conventions import NAMED_FOR_OPTIONS
from .docstrings import documented_fields
from .functions import assigned_candidates
from .helpers import names_loaded


def with_constructor(context: Context, cls: Class, listed: list[Candidate]) -> list[Candidate]:
    """The class's attributes and properties, with what its constructor adds to them or changes."""
    initialiser = cls.find("__init__")
    if not isinstance(initialiser, Function) or isinstance(initialiser.node, ast.Lambda):
        return listed
    problems = context.machine.problems
    before = len(problems)
    assigned = assigned_candidates(context, initialiser, cls)
    _apply_to_attributes(listed, assigned)
    parameters = _parameter_candidates(context, cls, initialiser)
    offered = _offered(cls, parameters, assigned)
    loop = _unfollowed_loop(initialiser, assigned)
    if loop:
        offered = offered + _new_among(_documented_candidates(context, initialiser, cls, loop), offered)
    result = _weighed(listed, _new_among(offered, listed))
    result += [candidate for candidate in _new_among(assigned, result) if _is_surely_option(candidate, parameters)]
    if set(result).isdisjoint(assigned):
        del problems[before:]  # they are about code that declares nothing
    if loop:
        message = "this loop sets attributes that may be missing or lack defaults; document the table that it reads"
        context.incomplete(initialiser.frame, loop, message)
    return result


def _unfollowed_loop(initialiser: Function, assigned: list[Candidate]) -> ast.For | None:
    """A loop that calls `setattr` over some table of its own, and whose names are not known."""
    if any(candidate.span.value is None for candidate in assigned):
        return None
    given = {part.arg for part in ast.walk(initialiser.node.args) if isinstance(part, ast.arg)} - {"self"}
    for loop in ast.walk(initialiser.node):
        if isinstance(loop, ast.For) and "setattr" in names_loaded(loop.body) and not given & names_loaded([loop.iter]):
            return loop
    return None


def _documented_candidates(context: Context, initialiser: Function, cls: Class, loop: ast.For) -> list[Candidate]:
    """The fields that the docstring describes stand in for those that the loop sets."""
    candidates = []
    for name in documented_fields(cls):
        span = SourceSpan(initialiser.frame.source, name, loop.lineno, loop.lineno, owns_above=False, owns_beside=False)
        candidate = Candidate(name, span, initialiser.frame, Unknown(), kind="field", amendments=(not_computed,))
        if name.isidentifier():
            candidates.append(context.counted(candidate))
    return candidates


def _new_among(candidates: list[Candidate], listed: list[Candidate]) -> list[Candidate]:
    names = {candidate.name for candidate in listed}
    return [candidate for candidate in candidates if candidate.name not in names]


def _public(candidates: list[Candidate]) -> list[Candidate]:
    return [candidate for candidate in candidates if not candidate.name.startswith("_")]


def _offered(cls: Class, parameters: list[Candidate], assigned: list[Candidate]) -> list[Candidate]:
    """Beside parameters, assignments are the object's own state, unless the class is mostly a list of defaults."""
    if not parameters:
        return assigned
    others = _new_among(assigned, parameters)
    if NAMED_FOR_OPTIONS.search(cls.node.name) and len(_public(others)) > len(parameters):
        return [*parameters, *others]
    return parameters


def _weighed(listed: list[Candidate], offered: list[Candidate]) -> list[Candidate]:
    """The constructor's options count if they outnumber the class's own, whose constants then give way."""
    constants = list(filter(_may_be_constant, _public(listed)))
    tables = list(filter(_is_table, constants))
    count = len(list(filterfalse(_looks_like_state, _public(offered))))
    proper = len(_public(listed)) - len(tables)
    if proper and count <= proper:
        return list(listed)
    if count >= len(constants) and not any(candidate.name.isupper() for candidate in offered):
        listed = [candidate for candidate in listed if candidate not in tables]
        for candidate in constants:
            candidate.doubtful = True
    return [*listed, *offered]


def _may_be_constant(candidate: Candidate) -> bool:
    is_plain = candidate.kind == "attribute" and candidate.declaration is None
    return candidate.name.isupper() and is_plain and not _reads_variables(candidate)


def _is_table(candidate: Candidate) -> bool:
    return isinstance(candidate.value, list | tuple | set | frozenset | dict)


def _looks_like_state(candidate: Candidate) -> bool:
    """`self.connection = None` and `self.seen = []` say little about what the class is for."""
    return candidate.kind == "named" and candidate.expression in ("None", "[]", "{}", "set()")


def _reads_variables(candidate: Candidate) -> bool:
    machine = candidate.frame.machine
    return bool(variables_in(machine.attempt(machine.freeze, candidate.value)))


def _is_surely_option(candidate: Candidate, parameters: list[Candidate]) -> bool:
    if candidate.declaration and not candidate.declaration.returns_value:
        return True
    return not parameters and _reads_variables(candidate)


def _apply_to_attributes(listed: list[Candidate], assigned: list[Candidate]) -> None:
    """An attribute that `__init__` assigns again has that value, and setting it on the class does nothing."""
    by_name = {candidate.name: candidate for candidate in assigned}
    for candidate in listed:
        again = by_name.get(candidate.name)
        if again is None or candidate.kind != "attribute" or candidate.declaration:
            continue
        if re.search(rf"\.{re.escape(candidate.name)}\b", again.expression or "") and isinstance(again.value, Unknown):
            continue  # the class's value is its fallback
        if again.is_override:
            candidate.conditional |= again.value is not candidate.value
            candidate.value = again.value
        elif again.value is not candidate.value:
            candidate.value, candidate.expression = again.value, again.expression
            candidate.setter = None


def set_on_instances(cls: Class) -> dict[str, list[ast.stmt]]:
    """The statements of `__init__` that assign to each attribute."""
    initialiser = cls.find("__init__")
    if not isinstance(initialiser, Function) or isinstance(initialiser.node, ast.Lambda):
        return {}
    found: dict[str, list[ast.stmt]] = {}
    for statement in flatten(initialiser.node.body):
        for target in targets_of(statement):
            if isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
                found.setdefault(target.attr, []).append(statement)
    return found


def _parameter_candidates(context: Context, cls: Class, initialiser: Function) -> list[Candidate]:
    defaults = default_nodes(initialiser.node)
    if not defaults:
        return []
    stored = set_on_instances(cls)
    candidates = []
    for parameter in parameters_of(initialiser)[1:]:
        name = parameter.arg
        candidate = _parameter_candidate(context, initialiser, parameter, defaults.get(name))
        candidate.setter = _setter(cls, initialiser, name)
        if name in stored:
            statement = stored[name][0]
            lines = statement.lineno, statement.end_lineno or 0
            candidate.other_spans = (SourceSpan(candidate.frame.source, name, *lines, floor=initialiser.node.lineno),)
        candidates.append(context.counted(candidate))
    return candidates


def _setter(cls: Class, initialiser: Function, name: str) -> str | None:
    """A call with the one keyword, and a placeholder for each argument that is required."""
    by_position = [parameter.arg for parameter in initialiser.node.args.posonlyargs]
    names = [parameter.arg for parameter in parameters_of(initialiser)[1:]]
    if name in by_position:
        return None
    required = [other for other in names if other != name and other not in initialiser.defaults]
    arguments = [f"<{other}>" if other in by_position else f"{other}=<{other}>" for other in required]
    arguments.append(f"{name}={{value}}")
    return f"{cls.node.name}({', '.join(arguments)})"


def _parameter_candidate(
    context: Context, function: Function, parameter: ast.arg, default: ast.expr | None
) -> Candidate:
    frame, name = function.frame, parameter.arg
    last = default or parameter.annotation or ast.copy_location(ast.Name(name, ast.Load()), parameter)
    candidate = Candidate(name, span_of(frame, name, parameter, last, function.node.lineno), frame, kind="field")
    candidate.value = function.defaults.get(name, UNBOUND)
    if is_sentinel(context.machine.resolved(candidate.value)):
        candidate.value = Unknown()
    if default:
        candidate.expression = frame.source.segment(default)
    if parameter.annotation:
        candidate.annotation = frame, parameter.annotation
    return candidate
