"""Options that are declared by a call, whether or not its result is assigned."""

from __future__ import annotations

import heapq

from ....evaluate import Choice, Unknown, variables_in
from .. import facts, stated, values
from ..context import Context
from ..declarations import Declaration
from ..drafts import Draft, is_statement, spot_of, text_after
from ..option_objects import is_credible
from .helpers import beside_guesses, is_never_a_helper
from .omissions import warn_of_held_options


def with_registered(
    context: Context, drafts: list[Draft], registered: list[Declaration], floor: int = 0
) -> list[Draft]:
    """Add the declarations that no draft holds, and drop the helper constants beside them."""
    declared = _declared_drafts(context, drafts, registered, floor)
    objects = list(filter(_displaces_plain, declared))
    plain = [draft for draft in drafts if not _displaces_plain(draft)]
    if not objects:
        result = drafts
    elif all(draft.declaration and draft.declaration.guessed for draft in objects):
        kept = beside_guesses(plain, objects)
        result = list(heapq.merge(objects, kept, key=lambda draft: draft.spot.first))
    else:
        result = [*objects, *filter(is_never_a_helper, plain)]
    warn_of_held_options(context, result, plain)
    return _merged(result)


def _declared_drafts(context: Context, drafts: list[Draft], registered: list[Declaration], floor: int) -> list[Draft]:
    """A draft for each declaration, in the order of the calls."""
    held = {draft.declaration.arguments: draft for draft in drafts if draft.declaration}
    declared: list[Draft] = []
    for declaration in registered:
        if draft := held.pop(declaration.arguments, None):
            declared.append(_named(draft, declaration))
        elif draft := _unassigned(context, declaration, floor):
            declared.append(draft)
    return declared + [_named(draft, draft.declaration) for draft in held.values() if draft.declaration]


def _displaces_plain(draft: Draft) -> bool:
    declaration = draft.declaration
    if declaration is None or draft.kind == "field":
        return False
    return not declaration.returns_value and not declaration.factory.among_plain


def _named(draft: Draft, declaration: Declaration) -> Draft:
    """Users set an option object by its registered name, unless that is just its environment variable."""
    if not _displaces_plain(draft):
        return draft
    draft.setter = None
    name = declaration.name
    variables = variables_in(draft.frame.machine.state.freeze(values.from_getter(declaration)))
    is_flag_only = facts.NAME not in declaration.facts
    if name and not is_flag_only and name not in variables and "." not in draft.name:
        draft.name = name
        draft.kind = "named"
    return draft


def _unassigned(context: Context, declaration: Declaration, floor: int) -> Draft | None:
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
    spot = spot_of(call.frame, name, call.node, call.node, floor)
    return context.counted(Draft(name, spot, call.frame, declaration=declaration, kind="named"))


def _warn_if_nameless(context: Context, declaration: Declaration) -> None:
    call = declaration.call
    if declaration.describable and facts.DEFAULT in declaration.facts and is_statement(call.frame, call.node):
        message = "this call seems to declare an option, but not which; give it a row in configdoc_factories"
        context.incomplete(call.frame, call.node, message)


def _merged(drafts: list[Draft]) -> list[Draft]:
    """One draft per name. A name that two branches or two sections declare needs care."""
    by_name: dict[str, Draft] = {}
    for draft in drafts:
        first = by_name.setdefault(draft.name, draft)
        if first is draft or not first.declaration or not draft.declaration:
            continue
        group = stated.section(draft.declaration)
        if group and group != stated.section(first.declaration):
            draft.name = f"{group}.{draft.name}"
            by_name[draft.name] = draft
        else:
            first.value = Choice(Unknown(), values.value_of(first), values.value_of(draft))
            first.settled_elsewhere = True
    return list(by_name.values())
