"""Options that are declared by a call, whether or not its result is assigned."""

from __future__ import annotations

import ast
import heapq
from collections.abc import Iterable

from ....evaluate import Argument, Choice, Class, Unknown, literal, variables_in
from .. import facts, stated, values
from ..context import Context
from ..declarations import Declaration
from ..drafts import Draft, is_statement, spot_of, text_after
from ..option_objects import is_credible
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
        kept = _beside_guesses(plain, objects)
        result = list(heapq.merge(objects, kept, key=lambda draft: draft.spot.first))
    else:
        result = [*objects, *filter(_is_never_a_helper, plain)]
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


def _beside_guesses(plain: list[Draft], objects: list[Draft]) -> list[Draft]:
    """A guess removes no described option. What seems only to serve the option objects is listed only if described."""
    declarations = [draft.declaration for draft in objects if draft.declaration]
    mentioned = _names_loaded(declaration.call.node for declaration in declarations)
    help_texts = _names_loaded(given.node for given in _descriptions(declarations))
    used = _names_loaded({draft.spot.source.tree for draft in plain})
    is_outnumbered = len([draft for draft in plain if draft.name not in mentioned]) <= len(objects)
    for draft in plain:
        is_working_part = draft.name in used or not _is_data(draft)
        if not _is_never_a_helper(draft) and (draft.name in mentioned or (is_outnumbered and is_working_part)):
            draft.doubtful = True
    machinery = help_texts | _names_of_classes(declarations)
    return [draft for draft in plain if draft.name.partition(".")[0] not in machinery]


def _names_of_classes(declarations: list[Declaration]) -> set[str]:
    """The classes that make the options, whose own attributes are none."""
    classes = {callee for declaration in declarations if isinstance(callee := declaration.call.callee, Class)}
    return {ancestor.node.name for cls in classes for ancestor in cls.readable_lineage}


def _descriptions(declarations: list[Declaration]) -> list[Argument]:
    """The descriptions that are given by a name, alone or as in `TEXT.format(...)`."""
    given = [declaration.facts.get(facts.DESCRIPTION) for declaration in declarations]
    return [argument for argument in given if argument and isinstance(argument.node, ast.Name | ast.Call)]


def _is_data(draft: Draft) -> bool:
    return literal(draft.frame.machine.settle(draft.value)) is not None


def _names_loaded(roots: Iterable[ast.AST | None]) -> set[str]:
    nodes = (node for root in roots if root for node in ast.walk(root))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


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
    spot = spot_of(call.frame, name, call.node, call.node, floor)
    return context.counted(Draft(name, spot, call.frame, declaration=declaration, kind="named"))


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
