"""What changed between two releases of a target."""

from .change import Change, as_json, as_lines, as_markdown, sections
from .comparing import compare, read_dumps

__all__ = ["Change", "as_json", "as_lines", "as_markdown", "compare", "read_dumps", "sections"]
