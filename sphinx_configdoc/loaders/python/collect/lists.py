"""The options in a list of option objects, or of pairs of a name and its declaration."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from sphinx_configdoc.interpreter import Frame, Value
from sphinx_configdoc.source.comments.attach import SourceSpan

from ..candidate import Candidate, span_of
from ..context import Context
from .trees import declaration_at


def list_candidates(context: Context, frame: Frame, elements: Sequence[Value], statement: ast.stmt) -> list[Candidate]:
    """One candidate for each element that declares a named option."""
    candidates = []
    for element, node in zip(elements, _nodes(statement, len(elements)), strict=True):
        if candidate := _candidate(context, frame, element, node, statement.lineno):
            candidates.append(context.counted(candidate))
    if candidates and (len(candidates) < len(elements) or not context.machine.is_concrete(elements)):
        message = "not every element of this list can be read as an option; a row in configdoc_factories may help"
        context.incomplete(frame, statement, message)
    return candidates


def _nodes(statement: ast.stmt, count: int) -> Sequence[ast.expr | None]:
    """Where each element is written, if the list is one display."""
    written = getattr(getattr(statement, "value", None), "elts", [])
    if len(written) == count and not any(isinstance(node, ast.Starred) for node in written):
        return list(written)
    return [None] * count


def _is_named_pair(element: Value) -> bool:
    return isinstance(element, tuple | list) and len(element) == 2 and isinstance(element[0], str)


def _candidate(context: Context, frame: Frame, element: Value, node: ast.expr | None, line: int) -> Candidate | None:
    name, inner = None, node
    if _is_named_pair(element):
        name, element = element
        inner = node.elts[-1] if isinstance(node, ast.Tuple | ast.List) else None
    declaration = declaration_at(context, frame, element, inner)
    if declaration is None or not (name := name or declaration.name):
        return None
    if node is None and declaration.call.node:
        frame, node = declaration.call.frame, declaration.call.node
    span = SourceSpan(frame.source, name, line, line, owns_above=False, owns_beside=False)
    if node:
        span = span_of(frame, name, node, node, line)
    return Candidate(name, span, frame, element, declaration=declaration, kind="named")
