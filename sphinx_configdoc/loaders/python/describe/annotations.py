"""What an annotation says about an option."""

import ast
import operator
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Apply,
    Argument,
    Class,
    External,
    Frame,
    Generic,
    Instance,
    OpaqueCall,
    Value,
    operand,
    written_name,
)
from sphinx_configdoc.model import limits
from sphinx_configdoc.source.comments import prose
from sphinx_configdoc.source.files import one_line, parse_expression
from sphinx_configdoc.source.syntax import last_part, string_of

from ..candidate import Candidate
from ..context import Context
from ..declarations import facts
from ..declarations.arguments import Arguments
from ..declarations.declaration import Declaration
from .choices import choices_in

_WRAPPERS = ("Annotated", "Final", "ClassVar", "InitVar", "Required", "NotRequired", "ReadOnly")
_DESCRIBING = (facts.DESCRIPTION, facts.EXAMPLES, facts.DEPRECATED, facts.HIDDEN)
_DEPRECATIONS = ("warnings.deprecated", "typing_extensions.deprecated")
#: One of the types that an annotation unites, with the arguments of an `Annotated` around it alone.
_Part = tuple[Value, list[Value]]


@dataclass
class Annotation:
    """An annotation, taken apart."""

    text: str | None = None
    #: Aliases are followed, and wrappers removed.
    parts: list[_Part] = field(default_factory=list)
    #: The further arguments of each `Annotated` around the whole, innermost first.
    outer_metadata: list[Value] = field(default_factory=list)
    #: The whole is a `NewType` or a `type` alias.
    is_alias: bool = False
    secret: bool = False

    @property
    def members(self) -> list[Value]:
        """The types that it unites."""
        return [member for member, _ in self.parts]

    @property
    def only_member(self) -> Value:
        """The one type beside None, if there is just one."""
        members = [member for member in self.members if member is not None]
        return members[0] if len(members) == 1 else None

    @property
    def metadata(self) -> list[Value]:
        """The arguments of `Annotated` that apply to every value but None, innermost first."""
        if self.only_member is None:
            return self.outer_metadata
        return [*(item for _, metadata in self.parts for item in metadata), *self.outer_metadata]

    @property
    def choices(self) -> list[Any]:
        """The values that it allows, if those can be listed and are more than yes, no and None."""
        allowed = list(map(_values_of, self.members))
        found = {repr(value): value for values in allowed for value in values or ()}
        is_switch = all(isinstance(value, bool | None) for value in found.values())
        return [] if is_switch or None in allowed else list(found.values())

    @property
    def doc(self) -> str | None:
        """The text of `Doc("...")`, or the `help=` of any other object in the metadata."""
        return next(filter(None, map(_description_in, reversed(self.metadata))), None)

    @property
    def deprecation(self) -> str | None:
        """The message of `deprecated("...")` in the metadata; empty if it is unknown."""
        for item in reversed(self.metadata):
            if isinstance(item, OpaqueCall) and item.maker in _DEPRECATIONS:
                return prose.printable(next((text for text in item.args if isinstance(text, str)), ""))
        return None


def _values_of(member: Value) -> list[Any] | None:
    if member == External("builtins.bool"):
        return [True, False]
    return [None] if member is None else choices_in(member)


def _description_in(item: Value) -> str | None:
    texts: list[Value] = []
    if isinstance(item, OpaqueCall):
        texts += map(item.kwargs.get, facts.DESCRIPTION.parameters)
        texts += item.args if last_part(item.maker) == "Doc" else ()
    elif isinstance(item, Instance) and item.keywords:
        texts += [item.keywords[name].value for name in facts.DESCRIPTION.parameters if name in item.keywords]
    return next((text for text in texts if isinstance(text, str)), None)


def with_annotation(context: Context, candidate: Candidate) -> Candidate:
    """Return the candidate with its annotation read, and with what `Annotated[int, Field(...)]` declares."""
    if candidate.annotation is None or candidate.annotated is not None:
        return candidate
    annotated = read_annotation(context, *candidate.annotation)
    return replace(candidate, annotated=annotated, declaration=_declaration(context, candidate, annotated))


def annotation_of(candidate: Candidate) -> Annotation:
    """Return what `with_annotation` has read, which is empty if there is no annotation."""
    return candidate.annotated or Annotation()


def _declaration(context: Context, candidate: Candidate, annotation: Annotation) -> Declaration | None:
    declarations = [
        _as_placed(declaration, any(item is outer for outer in annotation.outer_metadata), annotation.is_alias)
        for item in annotation.metadata
        if (declaration := context.registry.declaration_of(item))
    ]
    if not declarations:
        return candidate.declaration
    arguments = Arguments()
    for declaration in filter(None, (*declarations, candidate.declaration)):
        arguments = arguments.updated(declaration.arguments)
    holds_value = candidate.declaration is None or candidate.declaration.returns_value
    if holds_value and candidate.value is not UNBOUND:
        arguments.facts[facts.DEFAULT] = Argument(candidate.value, candidate.span.value, candidate.frame)
    return replace(declarations[-1], arguments=arguments)


def _as_placed(declaration: Declaration, is_outer: bool, is_alias: bool) -> Declaration:
    """Return what counts of a call in `Annotated`: behind an alias not its names, and in a union no default either."""
    if is_outer and not is_alias:
        return declaration
    arguments = declaration.arguments
    kept = {fact: argument for fact, argument in arguments.facts.items() if is_outer or fact in _DESCRIBING}
    others = {name: argument for name, argument in arguments.others.items() if name == "strict"}
    return replace(declaration, arguments=replace(arguments, facts=kept, others=others))


def outermost_name(frame: Frame, node: ast.expr) -> str:
    """Return `ClassVar` for `typing.ClassVar[int]`, also if it is quoted, renamed or inside `Annotated`."""
    node = _unquoted(node)
    if not isinstance(node, ast.Subscript):
        return _bare_name(frame, node)
    name = _bare_name(frame, node.value)
    if name == "Annotated" and isinstance(node.slice, ast.Tuple) and node.slice.elts:
        return outermost_name(frame, node.slice.elts[0])
    return name


def _bare_name(frame: Frame, node: ast.expr) -> str:
    return last_part(written_name(frame, node)[0])


def read_annotation(context: Context, frame: Frame, node: ast.expr) -> Annotation:
    """Take the annotation at `node` apart."""
    parsed = _unquoted(node)
    bare = _without_wrappers(frame, parsed)
    annotation = take_apart(frame, _evaluated(frame, parsed))
    if _bare_name(frame, bare) not in _WRAPPERS:
        spelled = one_line(frame.source.segment(bare)) if parsed is node else ast.unparse(bare)
        annotation.text = string_of(bare) or spelled
    names = [*_written_names(frame, bare), *_type_names(context, frame, annotation, 0)]
    annotation.secret = any(map(context.is_secret_type, names))
    return annotation


def take_apart(frame: Frame, value: Value) -> Annotation:
    """Return the annotation that has this value. Quoted names in it are looked up in `frame`."""
    inner, metadata = _unwrapped(frame, value)
    is_alias = isinstance(frame.machine.resolved(value), OpaqueCall)
    return Annotation(parts=list(_parts(frame, inner, [], 0)), outer_metadata=metadata, is_alias=is_alias)


def elements_of(frame: Frame, generic: Generic) -> list[Annotation]:
    """Return the types between the brackets of a collection. The dots of `tuple[int, ...]` are one of them."""
    if generic.written is None:
        return [take_apart(frame, argument) for argument in generic.args]
    frame, node = generic.written
    elements = node.elts if isinstance(node, ast.Tuple) else [node]
    return [take_apart(frame, _evaluated(frame, element)) for element in elements]


def _without_wrappers(frame: Frame, node: ast.expr) -> ast.expr:
    while isinstance(node, ast.Subscript) and _bare_name(frame, node.value) in _WRAPPERS:
        node = node.slice
        if isinstance(node, ast.Tuple) and node.elts:
            node = node.elts[0]
    return node


def _unquoted(node: ast.expr) -> ast.expr:
    text = string_of(node)
    return (text and parse_expression(text)) or node


def _evaluated(frame: Frame, node: ast.expr) -> Value:
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, ast.BitOr):
        return frame.machine.attempt(operand, frame, node)
    sides: list[Value] = []  # here `|` is a union, even of types that are not known as such
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        sides.insert(0, _evaluated(frame, node.right))
        node = node.left
    return Generic("typing.Union", (_evaluated(frame, node), *sides))


def _unwrapped(frame: Frame, value: Value) -> tuple[Value, list[Value]]:
    """Return the type inside quotes and wrappers, and the metadata that those gave."""
    metadata: list[Value] = []
    for _ in range(limits.CLASS_NESTING):
        value = frame.machine.resolved(value)
        if isinstance(value, str) and (node := parse_expression(value)):
            value = _evaluated(frame, node)
        elif isinstance(value, Generic) and value.args and last_part(value.origin) in _WRAPPERS:
            metadata[:0] = map(frame.machine.resolved, value.args[1:])
            value = value.args[0]
        elif isinstance(value, OpaqueCall) and last_part(value.maker) in ("NewType", "TypeAliasType") and value.args:
            value = value.args[-1]
        else:
            break
    return value, metadata


def _parts(frame: Frame, value: Value, around: list[Value], depth: int) -> Iterator[_Part]:
    members = _united(value) if depth < limits.CLASS_NESTING else ()
    if not members:
        yield value, around
    for member in members:
        inner, metadata = _unwrapped(frame, member)
        yield from _parts(frame, inner, [*metadata, *around], depth + 1)


def _united(value: Value) -> list[Value]:
    """Return the members of a union. `a | b | c` nests, but is no deeper for that."""
    if isinstance(value, Generic) and last_part(value.origin) == "Optional":
        return [*value.args, None]
    is_union = isinstance(value, Generic) and last_part(value.origin) == "Union"
    if is_union or (isinstance(value, Apply) and value.function is operator.or_):
        return [inner for member in value.args for inner in _united(member) or [member]]
    return []


def _written_names(frame: Frame, node: ast.expr) -> list[str]:
    return [written_name(frame, part)[0] for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute)]


def _type_names(context: Context, frame: Frame, annotation: Annotation, depth: int) -> Iterator[str]:
    """Yield the dotted names of the types, their bases and their elements."""
    for member in annotation.members:
        if isinstance(member, External):
            yield member.name
        elif isinstance(member, Class):
            yield from member.external_bases
        elif isinstance(member, Generic) and last_part(member.origin) != "Literal":
            yield member.origin
            is_worth_reading = depth < limits.CLASS_NESTING // 2 and not _leads_elsewhere(context, member)
            for element in elements_of(frame, member) if is_worth_reading else ():
                yield from _type_names(context, frame, element, depth + 1)
            if member.written:
                yield from _written_names(*member.written)


def _leads_elsewhere(context: Context, generic: Generic) -> bool:
    """Return whether the elements name a type of another installed package, which could take long to read."""
    if generic.written is None:
        return False
    frame, node = generic.written
    imported = [written_name(frame, part) for part in ast.walk(node) if isinstance(part, ast.Name)]
    foreign = [name for name, is_imported in imported if is_imported and not context.is_understood(name)]
    is_lone_file = frame.module.name == context.package and not frame.module.location.folders
    return not is_lone_file and any(name.partition(".")[0] != context.package for name in foreign)
