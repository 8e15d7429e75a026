"""An option's facts in plain words, for pages and exports alike."""

from .copied_lines import is_shell_name, python_line, shell_line
from .facts import Phrases, shown_value
from .parts import InlineCode, OptionName, Phrase, Translate, VariableName, as_text, fill, join, join_code

__all__ = [
    "InlineCode",
    "OptionName",
    "Phrase",
    "Phrases",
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
]
