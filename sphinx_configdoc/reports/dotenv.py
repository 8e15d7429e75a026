"""A `.env.example` that python-dotenv and a shell both read safely."""

from __future__ import annotations

import re
import textwrap

from ..model import Reading, uses_by_variable, without_aliases
from .forgiving import first_sentence
from .phrases import Phrases, as_text, is_shell_name


def _quoted(text: str) -> str | None:
    """A spelling that both readers take as the text itself. Some texts have none."""
    if re.fullmatch(r"[\w./:,@%+=-]*", text, re.ASCII):
        return text
    if not text.isprintable() or "${" in text or "\\" in text:  # python-dotenv expands these even in single quotes
        return None
    if "'" not in text:
        return f"'{text}'"
    return None if re.search(r'["$`!]', text) else f'"{text}"'


def _comment(text: str) -> list[str]:
    # The "##" keeps prose inert for someone who uncomments the whole file.
    return [
        f"## {line}"
        for line in textwrap.wrap(" ".join(text.split()), 100, break_long_words=False, break_on_hyphens=False)
    ]


def to_dotenv(reading: Reading, private: bool) -> str:
    """Every assignment is commented out: setting a variable, even to nothing, is not the same as leaving it unset."""
    lines = _comment(f"Environment variables of {reading.target}. Uncomment a line to set one.")
    for name, uses in uses_by_variable(reading.listed(private)).items():
        lines.append("")
        for entry, variable in without_aliases(uses):
            option = entry.option
            notes = [as_text(Phrases().effect(option, variable)), "required" * option.required]
            notes += [
                "deprecated" * (option.deprecated is not None),
                f"default: {option.default}" * bool(option.default),
            ]
            lines += _comment(f"{option.name}: {first_sentence(option.description)}".rstrip(": "))
            lines += _comment("; ".join(filter(None, notes)))
        texts = {entry.default_texts.get(name) for entry, _ in uses}
        text = _quoted(texts.pop() or "") if len(texts) == 1 else None
        lines += [f"# {name}={text or ''}"] if is_shell_name(name) else _comment(f"A shell cannot assign {name!r}.")
    return "\n".join(lines) + "\n"
