"""What an annotation says about an option."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ...evaluate import UNBOUND, Argument, Class, External, Frame, Generic, Instance, Made, Value, operand
from ...source.files import one_line, parse_expression
from ...source.syntax import dotted, last_part, string_of
from . import facts
from .choices import choices_in
from .context import Context
from .drafts import Draft
from .meanings import with_meanings

_WRAPPERS = ("Annotated", "Final", "ClassVar", "InitVar", "Required", "NotRequired", "ReadOnly")
_DEEPEST = 8


@dataclass
class Annotation:
    """An annotation, taken apart."""

    text: str | None = None
    #: The types that it unites, with aliases followed and wrappers removed.
    members: list[Value] = field(default_factory=list)
    #: The further arguments of `Annotated`.
    metadata: list[Value] = field(default_factory=list)
    secret: bool = False

    @property
    def only_member(self) -> Value:
        """The one type beside None, if there is just one."""
        members = [member for member in self.members if member is not None]
        return members[0] if len(members) == 1 else None

    @property
    def choices(self) -> list[Any]:
        """The values that it allows, if those can be listed and are more than yes, no and None."""
        found: list[Any] = []
        for member in self.members:
            values = _values_of(member)
            if values is None:
                return []
            found += values
        if all(isinstance(value, bool | None) for value in found):
            return []
        return found

    @property
    def doc(self) -> str | None:
        """The text of `Doc("...")`, or the `help=` of any other object in the metadata."""
        return next(filter(None, map(_description_in, self.metadata)), None)


def _values_of(member: Value) -> list[Any] | None:
    if member is None:
        return [None]
    if member == External("builtins.bool"):
        return [True, False]
    return choices_in(member)


def _description_in(item: Value) -> str | None:
    keywords: dict[str, Value] = {}
    if isinstance(item, Made):
        keywords = item.kwargs
    elif isinstance(item, Instance) and item.keywords:
        keywords = {name: argument.value for name, argument in item.keywords.items()}
    texts = [keywords.get(name) for name in facts.DESCRIPTION.parameters]
    if isinstance(item, Made) and last_part(item.maker) == "Doc":
        texts += item.args
    return next((text for text in texts if isinstance(text, str)), None)


def annotation_of(context: Context, draft: Draft) -> Annotation:
    """Read the draft's annotation once, and add what `Annotated[int, Field(...)]` declares."""
    if draft.annotation is None:
        return Annotation()
    if draft.annotated is None:
        draft.annotated = read_annotation(context, *draft.annotation)
        _declare_from_metadata(context, draft, draft.annotated.metadata)
        draft.amendments.append(partial(with_meanings, draft.annotated.members))
    return draft.annotated


def _declare_from_metadata(context: Context, draft: Draft, metadata: list[Value]) -> None:
    holds_value = draft.declaration is None or draft.declaration.returns_value
    is_assigned = holds_value and draft.value is not UNBOUND
    for declaration in filter(None, map(context.ledger.declaration_of, metadata)):
        arguments = declaration.arguments.updated((draft.declaration or declaration).arguments)
        if is_assigned:
            arguments.facts[facts.DEFAULT] = Argument(draft.value, draft.spot.value, draft.frame)
        draft.declaration = replace(declaration, arguments=arguments)


def outermost_name(node: ast.expr) -> str:
    """`ClassVar` for `typing.ClassVar[int]`, quoted or not."""
    node = _unquoted(node)
    if isinstance(node, ast.Subscript):
        node = node.value
    return last_part(dotted(node))


def read_annotation(context: Context, frame: Frame, node: ast.expr) -> Annotation:
    """Take the annotation at `node` apart."""
    parsed = _unquoted(node)
    bare = _without_wrappers(parsed)
    annotation = Annotation()
    if last_part(dotted(bare)) not in _WRAPPERS:
        spelled = one_line(frame.source.segment(bare)) if parsed is node else ast.unparse(bare)
        annotation.text = string_of(bare) or spelled
    _collect(frame, _evaluated(frame, parsed), annotation, 0)
    names = [dotted(part) for part in ast.walk(bare)]
    names += [name for member in annotation.members for name in _type_names(member)]
    annotation.secret = any(map(context.is_secret_type, names))
    return annotation


def _without_wrappers(node: ast.expr) -> ast.expr:
    while isinstance(node, ast.Subscript) and last_part(dotted(node.value)) in _WRAPPERS:
        node = node.slice
        if isinstance(node, ast.Tuple) and node.elts:
            node = node.elts[0]
    return node


def _unquoted(node: ast.expr) -> ast.expr:
    if text := string_of(node):
        return parse_expression(text) or node
    return node


def _evaluated(frame: Frame, node: ast.expr) -> Value:
    return frame.machine.attempt(operand, frame, node)


def _collect(frame: Frame, value: Value, annotation: Annotation, depth: int) -> None:
    value = frame.machine.state.resolved(value)
    if isinstance(value, str) and depth < _DEEPEST and (node := parse_expression(value)):
        _collect(frame, _evaluated(frame, node), annotation, depth + 1)
    elif isinstance(value, Generic) and value.args and depth < _DEEPEST:
        _collect_generic(frame, value, annotation, depth)
    else:
        annotation.members.append(value)


def _collect_generic(frame: Frame, generic: Generic, annotation: Annotation, depth: int) -> None:
    kind = last_part(generic.origin)
    if kind in _WRAPPERS:
        annotation.metadata += generic.args[1:]
        _collect(frame, generic.args[0], annotation, depth + 1)
    elif kind == "Optional":
        for member in (*generic.args, None):
            _collect(frame, member, annotation, depth + 1)
    elif kind == "Union":  # `a | b | c` nests, but is no deeper for that
        for member in generic.args:
            _collect(frame, member, annotation, depth)
    else:
        annotation.members.append(generic)


def _type_names(member: Value) -> list[str]:
    if isinstance(member, Generic):
        return [member.origin]
    if isinstance(member, External):
        return [member.name]
    if isinstance(member, Class):
        return member.external_bases
    return []
