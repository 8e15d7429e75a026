"""Options that are declared by a call, whether or not its result is assigned."""

from __future__ import annotations

import heapq

from sphinx_configdoc.interpreter import Choice, Unknown, variables_in

from ..candidate import Candidate, is_statement, span_of, text_after
from ..context import Context
from ..declarations import defaults, facts
from ..declarations.declaration import Declaration
from ..declarations.option_objects import is_credible
from ..describe import stated
from .helpers import beside_guesses, is_never_a_helper
from .omissions import warn_of_held_options


def with_registered(
    context: Context, candidates: list[Candidate], registered: list[Declaration], floor: int = 0
) -> list[Candidate]:
    """Add the declarations that no candidate holds, and drop the helper constants beside them."""
    declared = _declared_candidates(context, candidates, registered, floor)
    objects = list(filter(_displaces_plain, declared))
    plain = [candidate for candidate in candidates if not _displaces_plain(candidate)]
    if not objects:
        result = candidates
    elif all(candidate.declaration and candidate.declaration.inferred for candidate in objects):
        kept = beside_guesses(plain, objects)
        result = list(heapq.merge(objects, kept, key=lambda candidate: candidate.span.first))
    else:
        result = [*objects, *filter(is_never_a_helper, plain)]
    warn_of_held_options(context, result, plain)
    return _merged(result)


def _declared_candidates(
    context: Context, candidates: list[Candidate], registered: list[Declaration], floor: int
) -> list[Candidate]:
    """A candidate for each declaration, in the order of the calls."""
    held = {candidate.declaration.arguments: candidate for candidate in candidates if candidate.declaration}
    declared: list[Candidate] = []
    for declaration in registered:
        if candidate := held.pop(declaration.arguments, None):
            declared.append(_named(candidate, declaration))
        elif candidate := _unassigned(context, declaration, floor):
            declared.append(candidate)
    return declared + [_named(candidate, candidate.declaration) for candidate in held.values() if candidate.declaration]


def _displaces_plain(candidate: Candidate) -> bool:
    declaration = candidate.declaration
    if declaration is None or candidate.kind == "field":
        return False
    return not declaration.returns_value and not declaration.factory.among_plain


def _named(candidate: Candidate, declaration: Declaration) -> Candidate:
    """Users set an option object by its registered name, unless that is just its environment variable."""
    if not _displaces_plain(candidate):
        return candidate
    candidate.setter = None
    name = declaration.name
    variables = variables_in(candidate.frame.machine.freeze(defaults.from_getter(declaration)))
    is_flag_only = facts.NAME not in declaration.facts
    if name and not is_flag_only and name not in variables and "." not in candidate.name:
        candidate.name = name
        candidate.kind = "named"
    return candidate


def _unassigned(context: Context, declaration: Declaration, floor: int) -> Candidate | None:
    call, name = declaration.call, declaration.name
    if call.node is None or not is_credible(context, declaration):
        return None
    if facts.NAME not in declaration.facts and not declaration.flags:
        _warn_if_nameless(context, declaration)
        return None
    if name is None:
        if not call.frame.is_class:
            message = "the name of this option cannot be known without running the code; a dump file can list it"
            context.incomplete(call.frame, call.node, message)
        return None
    if declaration.instance and text_after(call.frame, call.node).startswith(b"."):
        return None  # made only to be asked for its value
    span = span_of(call.frame, name, call.node, call.node, floor)
    return context.counted(Candidate(name, span, call.frame, declaration=declaration, kind="named"))


def _warn_if_nameless(context: Context, declaration: Declaration) -> None:
    call = declaration.call
    if declaration.describable and facts.DEFAULT in declaration.facts and is_statement(call.frame, call.node):
        message = "this call seems to declare an option, but not which; give it a row in configdoc_factories"
        context.incomplete(call.frame, call.node, message)


def _merged(candidates: list[Candidate]) -> list[Candidate]:
    """One candidate per name. A name that two branches or two sections declare needs care."""
    by_name: dict[str, Candidate] = {}
    for candidate in candidates:
        first = by_name.setdefault(candidate.name, candidate)
        if first is candidate or not first.declaration or not candidate.declaration:
            continue
        group = stated.section(candidate.declaration)
        if group and group != stated.section(first.declaration):
            candidate.name = f"{group}.{candidate.name}"
            by_name[candidate.name] = candidate
        else:
            first.value = Choice(Unknown(), defaults.value_of(first), defaults.value_of(candidate))
            first.settled_elsewhere = True
    return list(by_name.values())
