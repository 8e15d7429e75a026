"""What a directive asks of its entries."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from docutils import nodes

from ..object_types import PYTHON_DATA, ObjectType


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
