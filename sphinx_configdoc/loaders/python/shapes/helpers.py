"""Which plain assignments only serve the option objects beside them."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from ....evaluate import Argument, Class, literal
from .. import facts
from ..declarations import Declaration
from ..drafts import Draft


def beside_guesses(plain: list[Draft], objects: list[Draft]) -> list[Draft]:
    """A guess removes no described option. What seems only to serve the option objects is listed only if described."""
    declarations = [draft.declaration for draft in objects if draft.declaration]
    mentioned = names_loaded(declaration.call.node for declaration in declarations)
    for draft in _serving(plain, mentioned, len(objects)):
        draft.doubtful = not is_never_a_helper(draft)
    machinery = names_loaded(given.node for given in _descriptions(declarations)) | _names_of_classes(declarations)
    return [draft for draft in plain if draft.name.partition(".")[0] not in machinery]


def _serving(plain: list[Draft], mentioned: set[str], objects: int) -> list[Draft]:
    """Those that a declaration names. Among mostly option objects, also all that is not data left for others."""
    named = [draft for draft in plain if draft.name in mentioned]
    others = [draft for draft in plain if draft.name not in mentioned]
    if len(others) > objects:
        return named
    used = names_loaded({draft.spot.source.tree for draft in others})
    return named + [draft for draft in others if draft.name in used or not _is_data(draft)]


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


def names_loaded(roots: Iterable[ast.AST | None]) -> set[str]:
    """The names that the code reads."""
    nodes = (node for root in roots if root for node in ast.walk(root))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def is_never_a_helper(draft: Draft) -> bool:
    """A field, or a described value that a call reads from the environment."""
    if draft.kind == "field":
        return True
    declaration = draft.declaration
    return declaration is not None and declaration.returns_value and facts.DESCRIPTION in declaration.facts
