"""A name that may be an option, as a collector finds it."""

from __future__ import annotations

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal

from sphinx_configdoc.interpreter import UNBOUND, Frame, Value
from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.source.comments.attach import SourceSpan
from sphinx_configdoc.source.syntax import FunctionNode, docstring_node

from .declarations.declaration import Declaration
from .declarations.facts import HIDDEN

if TYPE_CHECKING:
    from .describe.annotations import Annotation


class Origin(IntEnum):
    """How the source gives a candidate. Of the kinds that one owner has, the first is its primary one."""

    DECLARATION = auto()
    FIELD = auto()
    #: Assigned in the body of a module or a class, or a key of a dict.
    ATTRIBUTE = auto()
    PARAMETER = auto()
    PROPERTY = auto()
    INSTANCE_ATTRIBUTE = auto()
    LOCAL = auto()


class Trait(Enum):
    """What a collector has seen that speaks against a candidate. `select` decides what follows."""

    #: Its library says that users do not set it, as with a hidden flag or a field with `init=False`.
    NOT_SETTABLE = auto()
    #: It is a part of the program: a module, a logger, a type alias, a parser.
    MACHINERY = auto()
    #: It is a field of a class that cannot be made without arguments.
    RECORD = auto()
    #: It looks like a working name, a constant table or a second name for a function.
    AUXILIARY = auto()


#: The facts of a default that the source does not state, which is not the same as computed.
NOT_COMPUTED: Mapping[str, Any] = {"computed": False}


@dataclass(frozen=True, eq=False)
class Candidate:
    """A name that may be an option, before its comments are read and its value is worked out."""

    name: str
    #: Where the option is declared; it gives the file and the line.
    span: SourceSpan
    frame: Frame
    value: Value = UNBOUND
    expression: str | None = None
    origin: Origin = Origin.ATTRIBUTE
    trait: Trait | None = None
    #: Other places that may describe it, the likeliest first.
    other_spans: tuple[SourceSpan, ...] = ()
    #: The groups that it is in, innermost first. It takes on their markers and their deprecation.
    holders: tuple[Candidate, ...] = ()
    #: The annotation as written, and (once `with_annotation` has read it) what it says.
    annotation: tuple[Frame, ast.expr] | None = None
    annotated: Annotation | None = None
    declaration: Declaration | None = None
    #: From the docstring of its class.
    documented: Text | None = None
    group: str | None = None
    kind: Literal["attribute", "field", "named"] = "attribute"
    #: `value` is final, whatever the declaration says.
    settled_elsewhere: bool = False
    #: `value` is what the declaration and its library come to, and the expression still describes it.
    is_evaluated: bool = False
    #: The expression is only one of several that may apply.
    conditional: bool = False
    #: A function stores it only under a condition that is not known to hold by default.
    is_override: bool = False
    #: Its object keeps it as a user gives it, as with `self.port = port`.
    stored: bool = False
    #: A function computes it, or other code of its object changes it.
    is_state: bool = False
    #: Its value is a hidden one, or part of one.
    secret: bool = False
    #: The line that sets it, with `{value}` for the value.
    setter: str | None = None
    #: It is an option object that takes a value by assignment to the instance that holds it.
    assignable: bool = False
    read_as: tuple[str, ...] = ()
    #: Fields of `Option` and of `Entry` that a library states, and that win over what is worked out.
    facts: Mapping[str, Any] = field(default_factory=dict)

    @property
    def is_declared(self) -> bool:
        """Whether a call makes an option of it, and does not merely return a value."""
        declaration = self.declaration
        return declaration is not None and not declaration.returns_value and not declaration.factory.among_plain

    @property
    def is_hidden(self) -> bool:
        """Whether its declaration says to hide the value."""
        return self.declaration is not None and self.declaration.value_of(HIDDEN) is True

    @property
    def is_private(self) -> bool:
        """Whether a part of its name begins with an underscore."""
        return self.name.startswith("_") or "._" in self.name

    @property
    def spans(self) -> tuple[SourceSpan, ...]:
        """Every place whose comments may bear on it."""
        return self.span, *self.other_spans, *(holder.span for holder in self.holders)

    def stating(self, **facts: Any) -> Candidate:
        """Return the candidate with these facts over its own."""
        return replace(self, facts={**self.facts, **facts})


def span_of(frame: Frame, name: str, first: ast.AST, last: ast.expr, floor: int = 0) -> SourceSpan:
    """Return the span of an element, a key or a call, which may share its lines with other code."""
    lines = getattr(first, "lineno", 1), last.end_lineno or last.lineno
    starts_line = not text_before(frame, first).strip()
    ends_line = not text_after(frame, last).partition(b"#")[0].strip(b" \t,)")
    return SourceSpan(frame.source, name, *lines, last, None, floor, starts_line, starts_line and ends_line)


def span_at(frame: Frame, name: str, line: int) -> SourceSpan:
    """Return the span of a name that is not written at its line, and so has no comment there."""
    return SourceSpan(frame.source, name, line, line, owns_above=False, owns_beside=False)


def span_of_definition(frame: Frame, node: FunctionNode | ast.ClassDef, floor: int = 0) -> SourceSpan:
    """Return the span of a definition's decorators and first line. That of a function has its docstring too."""
    first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
    docstring = docstring_node(node.body[0]) if isinstance(node, FunctionNode) else None
    return SourceSpan(frame.source, node.name, first, node.lineno, docstring=docstring, floor=floor)


def is_statement(frame: Frame, node: ast.AST | None) -> bool:
    """Return whether a call is a statement of its own, so that its result is not used."""
    if node is None or text_before(frame, node).strip():
        return False
    return node in _bare_expressions(frame.source.tree)


@lru_cache(maxsize=4)
def _bare_expressions(tree: ast.Module) -> frozenset[ast.AST]:
    return frozenset(node.value for node in ast.walk(tree) if isinstance(node, ast.Expr))


def text_before(frame: Frame, node: ast.AST) -> bytes:
    """Return what stands before a node on its first line. Columns count bytes."""
    line = frame.source.lines[getattr(node, "lineno", 1) - 1]
    return line.encode()[: getattr(node, "col_offset", 0)]


def text_after(frame: Frame, node: ast.expr) -> bytes:
    """Return what stands after a node on its last line."""
    line = frame.source.lines[(node.end_lineno or node.lineno) - 1]
    return line.encode()[node.end_col_offset :]
