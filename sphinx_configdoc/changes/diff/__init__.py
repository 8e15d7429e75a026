"""What changed between two releases of a target."""

from .change import Change, as_json, as_lines, as_markdown, no_changes, sections
from .comparing import compare, not_compared

__all__ = ["Change", "as_json", "as_lines", "as_markdown", "compare", "no_changes", "not_compared", "sections"]
