"""Know a `.env` file from before such files had a checksum, by its wording. That wording must stay as it is."""

from __future__ import annotations

import re

_OPENING = (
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


def is_unsigned_dotenv(old: str, new: str) -> bool:
    """Tell whether `old` is such a file for the target of `new`, with no sign of an edit."""
    heading, *blocks = old.strip().split("\n\n")
    target = _prose(new).removeprefix("Environment variables of ").partition(". Uncomment")[0]
    current = new.strip().split("\n\n")
    is_unedited = all(block in current or _is_generated(block, new) for block in blocks)
    return is_unedited and _prose(heading) == _OPENING.format(target=target)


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
