"""An option as a style finds it, before comments are read and values settled."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field, replace
from typing import Literal

from .. import limits
from ..evaluate import UNBOUND, Argument, Frame, Machine, Value
from ..model import Text
from ..problems import Code, Problem, refuse
from ..source.comments import Spot
from .annotations import Annotation, read_annotation
from .bindings import Bindings
from .declarations import Declaration
from .recorder import Recorder


@dataclass(eq=False)
class Draft:
    name: str
    #: Where the option is declared; it gives the file and the line.
    spot: Spot
    frame: Frame
    value: Value = UNBOUND
    expression: str | None = None
    #: Other places that may describe it, the likeliest first.
    other_spots: list[Spot] = field(default_factory=list)
    #: The enclosing classes, innermost first, whose markers it takes on.
    containers: list[Spot] = field(default_factory=list)
    annotation: tuple[Frame, ast.expr] | None = None
    declaration: Declaration | None = None
    #: From the docstring of its class.
    documented: Text | None = None
    group: str | None = None
    kind: Literal["attribute", "field", "named"] = "attribute"
    #: `value` is final, whatever the declaration says.
    settled_elsewhere: bool = False
    #: The expression is only one of several that may apply.
    conditional: bool = False
    #: It looks like a second name for a function, so it is an option only if a comment describes it.
    doubtful: bool = False
    #: Variables that a settings class reads it from, and whether a validator may change what they give.
    variables: list[str] = field(default_factory=list)
    validated: bool = False
    #: Its value is a hidden one, or part of one.
    secret: bool = False
    #: The line that sets it, with `{value}` for the value.
    setter: str | None = None
    read_as: list[str] = field(default_factory=list)


@dataclass
class Context:
    """What all styles share while one target is read."""

    machine: Machine
    recorder: Recorder
    group_prose: dict[str, Text] = field(default_factory=dict)
    #: The names that each module read so far binds.
    module_bindings: dict[str, Bindings] = field(default_factory=dict)
    count: int = 0
    _annotations: dict[Draft, Annotation] = field(default_factory=dict)

    def incomplete(self, frame: Frame, node: ast.AST | None, message: str) -> None:
        self.machine.problems.append(
            Problem(Code.INCOMPLETE, message, str(frame.source.path), getattr(node, "lineno", 1))
        )

    def annotation_of(self, draft: Draft) -> Annotation:
        """Read the draft's annotation once, and add what `Annotated[int, Field(...)]` declares."""
        if draft.annotation is None:
            return Annotation()
        if draft not in self._annotations:
            self._annotations[draft] = read_annotation(*draft.annotation)
            is_assigned = draft.value is not UNBOUND and (not draft.declaration or draft.declaration.returns_value)
            for declaration in filter(None, map(self.recorder.declaration_of, self._annotations[draft].metadata)):
                facts = {**declaration.facts, **(draft.declaration.facts if draft.declaration else {})}
                if is_assigned:
                    facts["default"] = Argument(draft.value, draft.spot.value, draft.frame)
                draft.declaration = replace(declaration, facts=facts)
        return self._annotations[draft]

    def counted(self, draft: Draft) -> Draft:
        self.count += 1
        if self.count > limits.OPTIONS_PER_TARGET:
            message = f"the target has more than the limit of {limits.OPTIONS_PER_TARGET} options"
            raise refuse(Code.SOURCE, message, draft.spot.source.path, draft.spot.first)
        return draft


def spot_of(frame: Frame, name: str, first: ast.AST, last: ast.expr, floor: int = 0) -> Spot:
    """The spot of an element, a key or a call, which may share its lines with other code."""
    source = frame.source
    start, column, end = getattr(first, "lineno", 1), getattr(first, "col_offset", 0), last.end_lineno or last.lineno
    before = source.lines[start - 1].encode()[:column].strip()
    after = source.lines[end - 1].encode()[last.end_col_offset :].partition(b"#")[0].strip(b" \t,)")
    return Spot(
        source, name, start, end, last, floor=floor, owns_above=not before, owns_beside=not after and not before
    )
