"""The options that a class takes or assigns in `__init__`."""

from __future__ import annotations

import ast
import re
from itertools import filterfalse

from ....evaluate import UNBOUND, Class, Function, Unknown, is_sentinel, parameters_of, variables_in
from ....source.comments import Spot
from ....source.syntax import default_nodes, flatten, targets_of
from ..context import Context
from ..drafts import Draft, not_computed, spot_of
from .conventions import NAMED_FOR_OPTIONS
from .docstrings import documented_fields
from .functions import assigned_drafts
from .helpers import names_loaded


def with_constructor(context: Context, cls: Class, listed: list[Draft]) -> list[Draft]:
    """The class's attributes and properties, with what its constructor adds to them or changes."""
    initialiser = cls.find("__init__")
    if not isinstance(initialiser, Function) or isinstance(initialiser.node, ast.Lambda):
        return listed
    problems = context.machine.problems
    before = len(problems)
    assigned = assigned_drafts(context, initialiser, cls)
    _apply_to_attributes(listed, assigned)
    parameters = _parameter_drafts(context, cls, initialiser)
    offered = _offered(cls, parameters, assigned)
    loop = _unfollowed_loop(initialiser, assigned)
    if loop:
        offered = offered + _new_among(_documented_drafts(context, initialiser, cls, loop), offered)
    result = _weighed(listed, _new_among(offered, listed))
    result += [draft for draft in _new_among(assigned, result) if _is_surely_option(draft, parameters)]
    if set(result).isdisjoint(assigned):
        del problems[before:]  # they are about code that declares nothing
    if loop:
        message = "this loop sets attributes that may be missing or lack defaults; document the table that it reads"
        context.incomplete(initialiser.frame, loop, message)
    return result


def _unfollowed_loop(initialiser: Function, assigned: list[Draft]) -> ast.For | None:
    """A loop that calls `setattr` over some table of its own, and whose names are not known."""
    if any(draft.spot.value is None for draft in assigned):
        return None
    given = {part.arg for part in ast.walk(initialiser.node.args) if isinstance(part, ast.arg)} - {"self"}
    for loop in ast.walk(initialiser.node):
        if isinstance(loop, ast.For) and "setattr" in names_loaded(loop.body) and not given & names_loaded([loop.iter]):
            return loop
    return None


def _documented_drafts(context: Context, initialiser: Function, cls: Class, loop: ast.For) -> list[Draft]:
    """The fields that the docstring describes stand in for those that the loop sets."""
    drafts = []
    for name in documented_fields(cls):
        spot = Spot(initialiser.frame.source, name, loop.lineno, loop.lineno, owns_above=False, owns_beside=False)
        draft = Draft(name, spot, initialiser.frame, Unknown(), kind="field", amendments=[not_computed])
        if name.isidentifier():
            drafts.append(context.counted(draft))
    return drafts


def _new_among(drafts: list[Draft], listed: list[Draft]) -> list[Draft]:
    names = {draft.name for draft in listed}
    return [draft for draft in drafts if draft.name not in names]


def _public(drafts: list[Draft]) -> list[Draft]:
    return [draft for draft in drafts if not draft.name.startswith("_")]


def _offered(cls: Class, parameters: list[Draft], assigned: list[Draft]) -> list[Draft]:
    """Beside parameters, assignments are the object's own state, unless the class is mostly a list of defaults."""
    if not parameters:
        return assigned
    others = _new_among(assigned, parameters)
    if NAMED_FOR_OPTIONS.search(cls.node.name) and len(_public(others)) > len(parameters):
        return [*parameters, *others]
    return parameters


def _weighed(listed: list[Draft], offered: list[Draft]) -> list[Draft]:
    """The constructor's options count if they outnumber the class's own, whose constants then give way."""
    constants = list(filter(_may_be_constant, _public(listed)))
    tables = list(filter(_is_table, constants))
    count = len(list(filterfalse(_looks_like_state, _public(offered))))
    proper = len(_public(listed)) - len(tables)
    if proper and count <= proper:
        return list(listed)
    if count >= len(constants) and not any(draft.name.isupper() for draft in offered):
        listed = [draft for draft in listed if draft not in tables]
        for draft in constants:
            draft.doubtful = True
    return [*listed, *offered]


def _may_be_constant(draft: Draft) -> bool:
    is_plain = draft.kind == "attribute" and draft.declaration is None
    return draft.name.isupper() and is_plain and not _reads_variables(draft)


def _is_table(draft: Draft) -> bool:
    return isinstance(draft.value, list | tuple | set | frozenset | dict)


def _looks_like_state(draft: Draft) -> bool:
    """`self.connection = None` and `self.seen = []` say little about what the class is for."""
    return draft.kind == "named" and draft.expression in ("None", "[]", "{}", "set()")


def _reads_variables(draft: Draft) -> bool:
    machine = draft.frame.machine
    return bool(variables_in(machine.attempt(machine.state.freeze, draft.value)))


def _is_surely_option(draft: Draft, parameters: list[Draft]) -> bool:
    if draft.declaration and not draft.declaration.returns_value:
        return True
    return not parameters and _reads_variables(draft)


def _apply_to_attributes(listed: list[Draft], assigned: list[Draft]) -> None:
    """An attribute that `__init__` assigns again has that value, and setting it on the class does nothing."""
    by_name = {draft.name: draft for draft in assigned}
    for draft in listed:
        again = by_name.get(draft.name)
        if again is None or draft.kind != "attribute" or draft.declaration:
            continue
        if re.search(rf"\.{re.escape(draft.name)}\b", again.expression or "") and isinstance(again.value, Unknown):
            continue  # the class's value is its fallback
        if again.is_override:
            draft.conditional |= again.value is not draft.value
            draft.value = again.value
        elif again.value is not draft.value:
            draft.value, draft.expression = again.value, again.expression
            draft.setter = None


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


def _parameter_drafts(context: Context, cls: Class, initialiser: Function) -> list[Draft]:
    defaults = default_nodes(initialiser.node)
    if not defaults:
        return []
    stored = set_on_instances(cls)
    drafts = []
    for parameter in parameters_of(initialiser)[1:]:
        name = parameter.arg
        draft = _parameter_draft(context, initialiser, parameter, defaults.get(name))
        draft.setter = _setter(cls, initialiser, name)
        if name in stored:
            statement = stored[name][0]
            lines = statement.lineno, statement.end_lineno or 0
            draft.other_spots = [Spot(draft.frame.source, name, *lines, floor=initialiser.node.lineno)]
        drafts.append(context.counted(draft))
    return drafts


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


def _parameter_draft(context: Context, function: Function, parameter: ast.arg, default: ast.expr | None) -> Draft:
    frame, name = function.frame, parameter.arg
    last = default or parameter.annotation or ast.copy_location(ast.Name(name, ast.Load()), parameter)
    draft = Draft(name, spot_of(frame, name, parameter, last, function.node.lineno), frame, kind="field")
    draft.value = function.defaults.get(name, UNBOUND)
    if is_sentinel(context.machine.state.resolved(draft.value)):
        draft.value = Unknown()
    if default:
        draft.expression = frame.source.segment(default)
    if parameter.annotation:
        draft.annotation = frame, parameter.annotation
    return draft
