"""The options in a list of option objects, or of pairs of a name and its declaration."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from ....evaluate import Frame, Value
from ....source.comments import Spot
from ..context import Context
from ..drafts import Draft, spot_of
from .trees import declaration_at


def list_drafts(context: Context, frame: Frame, elements: Sequence[Value], statement: ast.stmt) -> list[Draft]:
    """One draft for each element that declares a named option."""
    drafts = []
    for element, node in zip(elements, _nodes(statement, len(elements)), strict=True):
        if draft := _draft(context, frame, element, node, statement.lineno):
            drafts.append(context.counted(draft))
    if drafts and (len(drafts) < len(elements) or not context.machine.state.is_concrete(elements)):
        message = "not every element of this list can be read as an option; a row in configdoc_factories may help"
        context.incomplete(frame, statement, message)
    return drafts


def _nodes(statement: ast.stmt, count: int) -> Sequence[ast.expr | None]:
    """Where each element is written, if the list is one display."""
    written = getattr(getattr(statement, "value", None), "elts", [])
    if len(written) == count and not any(isinstance(node, ast.Starred) for node in written):
        return list(written)
    return [None] * count


def _is_named_pair(element: Value) -> bool:
    return isinstance(element, tuple | list) and len(element) == 2 and isinstance(element[0], str)


def _draft(context: Context, frame: Frame, element: Value, node: ast.expr | None, line: int) -> Draft | None:
    name, inner = None, node
    if _is_named_pair(element):
        name, element = element
        inner = node.elts[-1] if isinstance(node, ast.Tuple | ast.List) else None
    declaration = declaration_at(context, frame, element, inner)
    if declaration is None or not (name := name or declaration.name):
        return None
    if node is None and declaration.call.node:
        frame, node = declaration.call.frame, declaration.call.node
    spot = Spot(frame.source, name, line, line, owns_above=False, owns_beside=False)
    if node:
        spot = spot_of(frame, name, node, node, line)
    return Draft(name, spot, frame, element, declaration=declaration, kind="named")
