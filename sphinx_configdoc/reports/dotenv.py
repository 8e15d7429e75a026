"""A `.env.example` that python-dotenv and a shell both read safely."""

from __future__ import annotations

import re
import textwrap

from ..model import EnvVar, Option, Reading, Use, uses_by_variable, without_aliases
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
    if re.search(r'["$`!]', text):
        return None
    return f'"{text}"'


def _comment(text: str) -> list[str]:
    lines = textwrap.wrap(" ".join(text.split()), 100, break_long_words=False, break_on_hyphens=False)
    # The "##" keeps prose inert for someone who uncomments the whole file.
    return [f"## {line}" for line in lines]


def _explanation(option: Option, variable: EnvVar) -> list[str]:
    summary = f"{option.name}: {first_sentence(option.description)}".rstrip(": ")
    notes = []
    if effect := as_text(Phrases().effect(option, variable)):
        notes.append(effect)
    if option.required:
        notes.append("required")
    if option.deprecated is not None:
        notes.append("deprecated")
    if option.default:
        notes.append(f"default: {option.default}")
    return _comment(summary) + _comment("; ".join(notes))


def _assignment(name: str, uses: list[Use]) -> list[str]:
    """The variable, with a text only if one gives the default of every option that it sets."""
    if not is_shell_name(name):
        return _comment(f"A shell cannot assign {name!r}.")
    texts = {entry.default_texts.get(name, "") for entry, _ in uses}
    if len(texts) == 1 and (quoted := _quoted(texts.pop())):
        return [f"# {name}={quoted}"]
    return [f"# {name}="]


def to_dotenv(reading: Reading, private: bool) -> str:
    """Every assignment is commented out: setting a variable, even to nothing, is not the same as leaving it unset."""
    lines = _comment(f"Environment variables of {reading.target}. Uncomment a line to set one.")
    for name, uses in uses_by_variable(reading.listed(private)).items():
        lines.append("")
        for entry, variable in without_aliases(uses):
            lines += _explanation(entry.option, variable)
        lines += _assignment(name, uses)
    return "\n".join(lines) + "\n"
