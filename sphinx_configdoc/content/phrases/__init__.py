"""An option's facts in plain words, for pages and exports alike."""

from .copied_lines import is_shell_name, python_line, shell_line
from .facts import Phrases, shown_value
from .parts import InlineCode, OptionName, Phrase, Translate, VariableName, as_text, fill, join, join_code, with_code
from .rows import ROW_ORDER, Row
from .versions import StatedVersion

__all__ = [
    "ROW_ORDER",
    "InlineCode",
    "OptionName",
    "Phrase",
    "Phrases",
    "Row",
    "StatedVersion",
    "Translate",
    "VariableName",
    "as_text",
    "fill",
    "is_shell_name",
    "join",
    "join_code",
    "python_line",
    "shell_line",
    "shown_value",
    "with_code",
]
