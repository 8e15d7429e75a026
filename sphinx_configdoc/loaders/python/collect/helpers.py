"""Which plain assignments only serve the option objects beside them."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from sphinx_configdoc.interpreter import Argument, Class, literal

from ..candidate import Candidate
from ..declarations import facts
from ..declarations.declaration import Declaration


def beside_guesses(plain: list[Candidate], objects: list[Candidate]) -> list[Candidate]:
    """A guess removes no described option. What seems only to serve the option objects is listed only if described."""
    declarations = [candidate.declaration for candidate in objects if candidate.declaration]
    mentioned = names_loaded(declaration.call.node for declaration in declarations)
    for candidate in _serving(plain, mentioned, len(objects)):
        candidate.doubtful = not is_never_a_helper(candidate)
    machinery = names_loaded(given.node for given in _descriptions(declarations)) | _names_of_classes(declarations)
    return [candidate for candidate in plain if candidate.name.partition(".")[0] not in machinery]


def _serving(plain: list[Candidate], mentioned: set[str], objects: int) -> list[Candidate]:
    """Those that a declaration names. Among mostly option objects, also all that is not data left for others."""
    named = [candidate for candidate in plain if candidate.name in mentioned]
    others = [candidate for candidate in plain if candidate.name not in mentioned]
    if len(others) > objects:
        return named
    used = names_loaded({candidate.span.source.tree for candidate in others})
    return named + [candidate for candidate in others if candidate.name in used or not _is_data(candidate)]


def _names_of_classes(declarations: list[Declaration]) -> set[str]:
    """The classes that make the options, whose own attributes are none."""
    classes = {callee for declaration in declarations if isinstance(callee := declaration.call.callee, Class)}
    return {ancestor.node.name for cls in classes for ancestor in cls.readable_lineage}


def _descriptions(declarations: list[Declaration]) -> list[Argument]:
    """The descriptions that are given by a name, alone or as in `TEXT.format(...)`."""
    given = [declaration.facts.get(facts.DESCRIPTION) for declaration in declarations]
    return [argument for argument in given if argument and isinstance(argument.node, ast.Name | ast.Call)]


def _is_data(candidate: Candidate) -> bool:
    return literal(candidate.frame.machine.settle(candidate.value)) is not None


def names_loaded(roots: Iterable[ast.AST | None]) -> set[str]:
    """The names that the code reads."""
    nodes = (node for root in roots if root for node in ast.walk(root))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}


def is_never_a_helper(candidate: Candidate) -> bool:
    """A field, or a described value that a call reads from the environment."""
    if candidate.kind == "field":
        return True
    declaration = candidate.declaration
    return declaration is not None and declaration.returns_value and facts.DESCRIPTION in declaration.facts
