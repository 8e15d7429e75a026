"""Write a `.env.example` that python-dotenv and a shell both read safely, and know one that we wrote."""

import re
import textwrap
from collections.abc import Iterator

from ..content import env_effects
from ..content.copied_lines import PLACEHOLDER, copied_value, is_shell_name, text_for
from ..content.entry import choices_label, entry_content
from ..content.phrases import as_text
from ..content.plain_text import first_sentence
from ..model.entry import Entry, EnvVar, TargetInfo, Use, uses_by_variable, without_aliases
from ..source.comments.prose import printable
from ..source.files import one_line
from .update_file import Kind, is_signed, signed

DOTENV = Kind("this target's .env file", lambda old, new: is_signed(old, new) or _is_unsigned(old, new))
#: The rows that are said in other words, or are of no use in this file.
_LEFT_OUT = ("default", "choices", "flags", "variable", "alias", "names", "readers", "places", "tags")
_OPENING = (
    "Environment variables of {target}. Uncomment a line to set one. Where it has no value, or {placeholder}, put in "
    "your own. Docker's --env-file keeps quotes as part of the value, so take them off for it."
)
#: A file from before such files had a checksum is known by this wording and the next, which must stay as they are.
_UNSIGNED_OPENING = (
    "Environment variables of {target}. Uncomment a line to set one. Where it has no value, or <value>, put in "
    "your own. Docker's --env-file keeps quotes as part of the value, so take them off for it."
)
_SUMMARY = re.compile(r"## [^\s:]+(?:: .*)?")
_FACT = re.compile(
    r"## (?:(?:One|Any) of |- |(?:Allowed|Examples?|History): |Setting this also |Uncomment .* with |A shell cannot )"
    r"|(?:## |; )(?:default: |(?:required|deprecated|an integer|a number|JSON)(?:;|$)|a yes-or-no |a comma-sep"
    r"|text, used as|on its own, |any non-empty |anything else |any other text |overrides a value |wins over )"
    r"| (?:gives \S+|(?:turns|leaves) it o(?:n|ff))(?:;|$| \(letter)"
)
_ASSIGNMENT = re.compile(r"# \w+=([\w./:,@%+=-]*|'[^']*'|\"[^\"]*\")")
#: An assignment may have these although the comments above it do not.
_USUAL_WORDS = {"0", "1", "true", "false", "null", "value"}


def _quoted(text: str) -> str | None:
    """Return the text quoted so that a shell and python-dotenv both read it unchanged, or None if it cannot be."""
    if re.fullmatch(r"[\w./:,@%+=-]*", text, re.ASCII):
        return text
    if not text.isprintable() or "${" in text or "\\" in text:  # python-dotenv expands these even in single quotes
        return None
    if "'" not in text:
        return f"'{text}'"
    if re.search(r'["$`!]', text):
        return None
    return f'"{text}"'


def comment(*texts: str) -> list[str]:
    """Return the texts as lines of prose. The "##" keeps them inert for someone who uncomments the whole file."""
    wrapper = textwrap.TextWrapper(100, break_long_words=False, break_on_hyphens=False)
    return [f"## {line}" for text in texts for line in wrapper.wrap(printable(" ".join(text.split())))]


def _explanation(entry: Entry, variable: EnvVar) -> list[str]:
    option = entry.option
    label = "" if entry.is_variable else entry.shown_name
    summary = f"{label}: {first_sentence(option.description)}".strip(": ")
    notes = [as_text(env_effects.effect_on(entry, variable, str))]
    if variable.name in entry.depends_on:
        notes.append("affects the default, and does not replace it")
    if option.required:
        notes.append("required")
    if option.deprecated is not None:
        notes.append("deprecated")
    if option.default or option.is_partly_hidden:
        notes.append(f"default: {option.default or one_line(option.expression or '')}")
    return comment(summary, "; ".join(filter(None, notes)), *_allowed_values(entry))


def _allowed_values(entry: Entry) -> Iterator[str]:
    option = entry.option
    if option.choices and not any(option.choice_descriptions):  # the rows leave out those that a type shows
        yield f"{choices_label(option)} {', '.join(map(repr, option.choices))}"
    for row in entry_content(entry).rows:
        if row.kind == "choices" and row.items:
            yield from (row.label, *(f"- {as_text(item)}" for item in row.items))
        elif row.kind not in _LEFT_OUT:
            yield as_text(row.as_phrase())


def _companions(entry: Entry) -> str:
    """Return any note on the other fields that are reset by setting this field of a nested model."""
    if entry.companions is None:
        return f"Setting this also resets {', '.join(entry.set_with)}."
    names = ", ".join(companion.variable for companion in entry.companions)
    return names and f"Uncomment {names} with this one, or what they set is reset."


def _text(entry: Entry, variable: EnvVar) -> str | None:
    """Return a text that gives the default, else one that gives an example or a choice."""
    if variable.name in entry.default_texts:
        return entry.default_texts[variable.name]
    has_default = entry.option.default not in (None, "None")
    value = entry.option.default if has_default else copied_value(entry)
    return text_for(entry, variable, value) if value else None


def _assignment(name: str, uses: list[Use]) -> list[str]:
    """Return the variable, with a text only if that suits every option that it sets."""
    if not is_shell_name(name):
        return comment(f"A shell cannot assign {name!r}.")
    first, *others = {_text(entry, variable) for entry, variable in uses}
    if first is not None and not others and (quoted := _quoted(first)) is not None:
        return [f"# {name}={quoted}"]
    is_limited = any(entry.option.choices or entry.option.constraints for entry, _variable in uses)
    takes_any_text = not is_limited and all(variable.other_text == "text" for _entry, variable in uses)
    if first is None and not others and takes_any_text:
        return [f"# {name}="]
    return [f"# {name}={_quoted(PLACEHOLDER)}"]


def to_dotenv(reading: TargetInfo, private: bool) -> str:
    """Return a `.env.example`. Each assignment is commented out, since even an empty variable is a set one."""
    heading = comment(_OPENING.format(target=reading.target, placeholder=PLACEHOLDER))
    lines = []
    for name, uses in uses_by_variable(reading.listed(private)).items():
        own_uses = [use for use in uses if use[0].is_variable] or without_aliases(uses)
        lines.append("")
        for entry, variable in own_uses:
            lines += _explanation(entry, variable)
        lines += comment(*(_companions(entry) for entry, _variable in own_uses))
        lines += _assignment(name, own_uses)
    return signed("\n".join([*heading, ""]), "\n".join([*lines, ""]), f"env of {reading.target}")


def _is_unsigned(old: str, new: str) -> bool:
    """Tell whether `old` is a file without a checksum for the target of `new`, with no sign of an edit."""
    heading, *blocks = old.strip().split("\n\n")
    target = _prose(new).removeprefix("Environment variables of ").partition(". Uncomment")[0]
    current = new.strip().split("\n\n")
    is_unedited = all(block in current or _is_generated(block, new) for block in blocks)
    return is_unedited and _prose(heading) == _UNSIGNED_OPENING.format(target=target)


def _prose(text: str) -> str:
    return " ".join(line.removeprefix("## ") for line in text.splitlines())


def _is_generated(block: str, new: str) -> bool:
    """Tell whether the block has a summary and facts for each option, and then a value that those name."""
    *comments, last = block.split("\n")
    roles = "".join(map(_role, ["", *comments], comments))
    if not re.fullmatch("S|(?:SF+)+", roles):
        return False
    assignment = _ASSIGNMENT.fullmatch(last)
    if not assignment:
        return last.startswith("## A shell cannot assign ")
    return last in new.splitlines() or _words(assignment[1]) <= _words(" ".join(comments)) | _USUAL_WORDS


def _role(previous: str, line: str) -> str:
    """Give S for a summary, F for a fact or the rest of a wrapped line, and ? for what we never wrote."""
    if not line.startswith("## "):
        return "?"
    first_word = line.split(" ")[1]
    is_wrapped = len(f"{previous.removeprefix('## ')} {first_word}") > 100
    if previous and (is_wrapped or _FACT.search(line)):
        return "F"
    return "S" if _SUMMARY.fullmatch(line) else "?"


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
