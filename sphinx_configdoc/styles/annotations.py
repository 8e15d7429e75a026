"""What an annotation says about an option."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import Any

from ..evaluate import Class, External, Frame, Generic, Instance, Made, Member, Value, operand
from ..source.files import one_line, parse_expression
from ..source.syntax import dotted, last_part, string_of
from . import factories

_WRAPPERS = ("Annotated", "Final", "ClassVar", "InitVar", "Required", "NotRequired", "ReadOnly")


@dataclass
class Annotation:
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
        found: list[Any] = []
        for member in self.members:
            if member is None or member == External("builtins.bool"):
                found += [None] if member is None else [True, False]
            elif (values := choices_in(member)) is None:
                return []
            else:
                found += values
        return found if any(not isinstance(value, bool | None) for value in found) else []

    @property
    def doc(self) -> str | None:
        """The text of `Doc("...")`, or the `help=` of any other object in the metadata."""
        for item in self.metadata:
            keywords = item.kwargs if isinstance(item, Made) else {}
            if isinstance(item, Instance):
                keywords = {name: argument.value for name, argument in (item.keywords or {}).items()}
            texts = [keywords.get(name) for name in factories.VOCABULARY["description"]]
            texts += item.args if isinstance(item, Made) and last_part(item.maker) == "Doc" else ()
            if text := next((text for text in texts if isinstance(text, str)), None):
                return text
        return None


def is_class_variable(node: ast.expr) -> bool:
    node = _unquoted(node)
    return last_part(dotted(node.value if isinstance(node, ast.Subscript) else node)) in ("ClassVar", "KW_ONLY")


def read_annotation(frame: Frame, node: ast.expr) -> Annotation:
    bare = _unquoted(node)
    is_written_here = bare is node
    while isinstance(bare, ast.Subscript) and last_part(dotted(bare.value)) in _WRAPPERS:
        bare = bare.slice.elts[0] if isinstance(bare.slice, ast.Tuple) and bare.slice.elts else bare.slice
    annotation = Annotation()
    if last_part(dotted(bare)) not in _WRAPPERS:
        annotation.text = string_of(bare) or (
            one_line(frame.source.segment(bare)) if is_written_here else ast.unparse(bare)
        )
    _collect(frame, _evaluated(frame, _unquoted(node)), annotation, 0)
    annotation.secret |= any(last_part(dotted(part)) in factories.SECRET_TYPES for part in ast.walk(bare))
    return annotation


def _unquoted(node: ast.expr) -> ast.expr:
    text = string_of(node)
    return (parse_expression(text) if text else None) or node


def _evaluated(frame: Frame, node: ast.expr) -> Value:
    return frame.machine.attempt(lambda: operand(frame, node))


def _collect(frame: Frame, value: Value, annotation: Annotation, depth: int) -> None:
    value = frame.machine.state.resolved(value)
    if isinstance(value, str) and depth < 8 and (node := parse_expression(value)):
        _collect(frame, _evaluated(frame, node), annotation, depth + 1)
        return
    kind = last_part(value.origin) if isinstance(value, Generic) and value.args and depth < 8 else None
    if kind in _WRAPPERS:
        annotation.metadata += value.args[1:]
        _collect(frame, value.args[0], annotation, depth + 1)
    elif kind in ("Union", "Optional"):
        for member in (*value.args, *[None] * (kind == "Optional")):
            _collect(frame, member, annotation, depth + (kind == "Optional"))
    else:
        annotation.members.append(value)
        names = [kind or "", value.name] if isinstance(value, External) else [kind or ""]
        names += value.external_bases if isinstance(value, Class) else []
        annotation.secret |= any(last_part(name) in factories.SECRET_TYPES for name in names)


def choices_in(value: Value) -> list[Any] | None:
    """The JSON values that a `Literal`, an enum or a collection allows."""
    if isinstance(value, Generic) and last_part(value.origin) == "Literal":
        items = [inner for item in value.args for inner in (item.args if isinstance(item, Generic) else [item])]
    elif isinstance(value, Class) and value.is_enum and not any("Flag" in base for base in value.external_bases):
        items = [member for member in value.scope.names.values() if isinstance(member, Member)]
    elif isinstance(value, list | tuple | dict | set | frozenset):
        items = sorted(value, key=repr) if isinstance(value, set | frozenset) else list(value)
        if all(type(item) in (tuple, list) and len(item) == 2 and isinstance(item[1], str) for item in items):
            items = [item[0] for item in items]  # each value with its explanation
    else:
        return None
    values = [item.value if isinstance(item, Member) else item for item in items]
    is_json = all(
        isinstance(item, str | int | None) or (isinstance(item, float) and item - item == 0) for item in values
    )
    return list({repr(item): item for item in values}.values()) if is_json else None
