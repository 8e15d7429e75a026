"""What changed between two releases of a target."""

from .change import Change
from .comparing import compare
from .writing import as_json, as_lines, as_markdown, sections

__all__ = ["Change", "as_json", "as_lines", "as_markdown", "compare", "sections"]
