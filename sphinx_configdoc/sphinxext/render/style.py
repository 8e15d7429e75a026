"""What a directive asks of its entries."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from docutils import nodes

from ..object_types import PYTHON_DATA, ObjectType
from ..store.reporting import FileLine


@dataclass(kw_only=True)
class Style:
    """How one entry is to be shown."""

    object_type: ObjectType = PYTHON_DATA
    no_index: bool = False
    no_index_entry: bool = False
    no_value: bool = False
    in_contents: bool = False
    #: The writer's text in place of the type and the value. If it is empty, the name stands alone.
    annotation: str | None = None
    #: The writer's text after the description.
    addition: Sequence[nodes.Node] = field(default_factory=list)
    #: The writer's text stands in place of the description.
    replaces: bool = False
    #: The targets that are to lead to the entry.
    labels: Sequence[nodes.target] = ()
    #: The line of the entry's own `configdoc-option`.
    where: FileLine | None = None
    #: As in `Shown`.
    undeclared_in: str | None = None

    @property
    def shows_value(self) -> bool:
        """Whether the writer lets the entry tell the option's value."""
        return not self.no_value and self.annotation != ""
