"""Turn a target into frozen records. Nothing that leaves this package holds a syntax tree or a frame."""

from .dump_file import load_dump
from .python import load_python
from .python.suggestions import better_targets
from .targets import Target, find_target

__all__ = ["Target", "better_targets", "find_target", "load_dump", "load_python"]
