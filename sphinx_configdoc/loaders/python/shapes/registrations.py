"""Options that are declared by a call, whether or not its result is assigned."""

from __future__ import annotations

import ast

from ....evaluate import Choice, Unknown, variables_in
from .. import facts, values
from ..context import Context
from ..declarations import Declaration
from ..drafts import Draft, spot_of, text_after

#: A lone call that merely looks like a declaration does not turn this many assignments into helpers.
_PLAIN_PER_GUESS = 8


def with_registered(
    context: Context, drafts: list[Draft], registered: list[Declaration], floor: int = 0
) -> list[Draft]:
    """Add the declarations that no draft holds, and drop the helper constants beside them."""
    declared = _declared_drafts(context, drafts, registered, floor)
    objects = list(filter(_displaces_plain, declared))
    plain = [draft for draft in drafts if not _displaces_plain(draft)]
    if _are_helpers(plain, objects):
        return _merged([*objects, *filter(_is_never_a_helper, plain)])
    unassigned = [draft for draft in objects if draft not in drafts]
    return _merged([*drafts, *unassigned])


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


def _are_helpers(plain: list[Draft], objects: list[Draft]) -> bool:
    """Whether the plain assignments only serve the option objects."""
    if not objects:
        return False
    if not all(draft.declaration and draft.declaration.guessed for draft in objects):
        return True
    mentioned = _names_mentioned(objects)
    unused = [draft for draft in plain if draft.name not in mentioned]
    return len(unused) <= _PLAIN_PER_GUESS * len(objects)


def _names_mentioned(objects: list[Draft]) -> set[str]:
    calls = [draft.declaration.call.node for draft in objects if draft.declaration]
    return {node.id for call in calls if call for node in ast.walk(call) if isinstance(node, ast.Name)}


def _is_never_a_helper(draft: Draft) -> bool:
    """A field, or a described value that a call reads from the environment."""
    if draft.kind == "field":
        return True
    declaration = draft.declaration
    return declaration is not None and declaration.returns_value and facts.DESCRIPTION in declaration.facts


def _named(draft: Draft, declaration: Declaration) -> Draft:
    """Users set an option object by its registered name, unless that is just its environment variable."""
    if not _displaces_plain(draft):
        return draft
    draft.setter = None
    name = declaration.name
    variables = variables_in(draft.frame.machine.state.freeze(values.from_getter(declaration)))
    if name and name not in variables and "." not in draft.name:
        draft.name = name
        draft.kind = "named"
    return draft


def _unassigned(context: Context, declaration: Declaration, floor: int) -> Draft | None:
    call, name = declaration.call, declaration.name
    if facts.NAME not in declaration.facts or call.node is None:
        return None
    if name is None:
        if not call.frame.is_class:
            message = "the name of this option cannot be known without running the code"
            context.incomplete(call.frame, call.node, message)
        return None
    if declaration.instance and text_after(call.frame, call.node).startswith(b"."):
        return None  # made only to be asked for its value
    spot = spot_of(call.frame, name, call.node, call.node, floor)
    return context.counted(Draft(name, spot, call.frame, declaration=declaration, kind="named"))


def _merged(drafts: list[Draft]) -> list[Draft]:
    """One draft per name. A name that two branches or two sections declare needs care."""
    by_name: dict[str, Draft] = {}
    for draft in drafts:
        first = by_name.setdefault(draft.name, draft)
        if first is draft or not first.declaration or not draft.declaration:
            continue
        group = draft.declaration.group
        if group and group != first.declaration.group:
            draft.name = f"{group}.{draft.name}"
            by_name[draft.name] = draft
        else:
            first.value = Choice(Unknown(), values.value_of(first), values.value_of(draft))
            first.settled_elsewhere = True
    return list(by_name.values())
