"""Collect the options that calls declare, whether or not a name holds the result."""

from __future__ import annotations

import heapq
from dataclasses import replace

from sphinx_configdoc.interpreter import Choice, Unknown, variables_in

from ..candidate import Candidate, Origin, is_statement, span_of, text_after
from ..context import Context
from ..declarations import defaults, facts
from ..declarations.declaration import Declaration
from ..declarations.inferred import is_credible
from .tables import warn_of_held_options


def with_declared(
    context: Context, candidates: list[Candidate], registered: list[Declaration], floor: int = 0
) -> list[Candidate]:
    """Return the candidates with the declarations that none of them holds. Those stand in the order of their calls."""
    held = {item.declaration.arguments: item for item in candidates if item.declaration and _is_registered(item)}
    taken = {item.declaration.arguments for item in candidates if item.declaration}
    declared: list[Candidate] = []
    for declaration in registered:
        if candidate := held.pop(declaration.arguments, None):
            declared.append(_by_registered_name(candidate))
        elif declaration.arguments not in taken and (candidate := _unassigned(context, declaration, floor)):
            declared.append(candidate)
    declared += map(_by_registered_name, held.values())
    plain = [candidate for candidate in candidates if not _is_registered(candidate)]
    warn_of_held_options(context, [*declared, *plain])
    return list(heapq.merge(_one_for_each_name(declared), plain, key=lambda candidate: candidate.span.first))


def _is_registered(candidate: Candidate) -> bool:
    return candidate.is_declared and candidate.kind != "field"


def _by_registered_name(candidate: Candidate) -> Candidate:
    """Return an option object under its registered name, by which users set it, unless that is just its variable."""
    declaration = candidate.declaration
    assert declaration
    candidate = replace(candidate, setter=None, origin=Origin.DECLARATION)
    name = declaration.name if facts.NAME in declaration.facts else None
    variables = variables_in(candidate.frame.machine.freeze(defaults.from_getter(declaration)))
    if not name or name in variables or "." in candidate.name:
        return candidate
    return replace(candidate, name=name, kind="named")


def _unassigned(context: Context, declaration: Declaration, floor: int) -> Candidate | None:
    call, name = declaration.call, declaration.name
    if call.node is None or not is_credible(context, declaration):
        return None
    if facts.NAME not in declaration.facts and not declaration.flags:
        if declaration.describable and facts.DEFAULT in declaration.facts and is_statement(call.frame, call.node):
            message = "this call seems to declare an option, but not which; give it a row in configdoc_factories"
            context.incomplete(call.frame, call.node, message)
        return None
    if name is None:
        if not call.frame.is_class:
            message = "the name of this option cannot be known without running the code; a dump file can list it"
            context.incomplete(call.frame, call.node, message)
        return None
    if declaration.instance and text_after(call.frame, call.node).startswith(b"."):
        return None  # made only to be asked for its value
    span = span_of(call.frame, name, call.node, call.node, floor)
    return context.counted(
        Candidate(name, span, call.frame, origin=Origin.DECLARATION, declaration=declaration, kind="named")
    )


def _one_for_each_name(declared: list[Candidate]) -> list[Candidate]:
    """Return the declarations without repeats. Two sections give two options, and two branches an unknown default."""
    by_name: dict[str, Candidate] = {}
    for candidate in declared:
        first = by_name.setdefault(candidate.name, candidate)
        if first is candidate or not first.declaration or not candidate.declaration:
            continue
        group = candidate.declaration.section
        if group and group != first.declaration.section:
            by_name[f"{group}.{candidate.name}"] = replace(candidate, name=f"{group}.{candidate.name}")
        else:
            value = Choice(Unknown(), defaults.value_of(first), defaults.value_of(candidate))
            by_name[first.name] = replace(first, value=value, settled_elsewhere=True)
    return list(by_name.values())
