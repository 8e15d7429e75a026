"""What the library learns of pydantic during a run, and its readers need."""

from __future__ import annotations

from dataclasses import dataclass, field

from sphinx_configdoc.interpreter import Call, Instance

#: The decorators that make a function a validator.
DECORATORS = tuple(f"pydantic*.{verb}validator" for verb in ("", "field_", "model_", "root_"))


@dataclass
class Findings:
    """What the run has shown so far."""

    #: `pydantic` itself is version 1, as some class takes `BaseSettings` from it.
    is_version_1: bool = False
    #: The calls of pydantic's own `__init__` that an instance's `__init__` made.
    initialisers: dict[Instance, list[Call]] = field(default_factory=dict)
