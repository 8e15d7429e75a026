"""Find where prose says that an option is deprecated."""

from __future__ import annotations

import re

_SUBJECT = r"(?:this(?: (?:option|setting|flag|config\w*|variable|parameter|argument|field|feature|value|trait))?|it)"
_DEPRECATION = re.compile(
    rf"""
      ^\W{{0,3}}(?:note\W+)?deprecated\b(?=\s*(?:$|[.,:;!)\]*(–—]|-\s)|\s+(?:in|since|as\ of|use|please|and|by|alias)\b)
    | [(\[]deprecated(?:[)\]:,;]|\ since\b)
    | (?:^|[.!;]\s+|\bnote\s+){_SUBJECT.replace(" ", "[ ]")}\s+(?:is|has\ been|was)\s+(?:now\s+)?deprecated\b
    | (?<=[.!]\s)deprecated(?:[.,;]|\ since\b|:\s+use\b)
    | ^\.\.\ deprecated::
    """,
    re.IGNORECASE | re.VERBOSE,
)
_OTHER_SUBJECT = re.compile(r"\W*deprecated\W+(?!this\b|it\b)(?:\S+\s+){2,8}(?:is|are)\s+deprecated", re.IGNORECASE)
_ITEM_OR_INDENTED_LINE = re.compile(r"^(?:[-*+] | ).*$", re.MULTILINE)
#: A paragraph, or a line that opens with the word, is read on its own.
_BREAK = re.compile(r"\n\s*\n|\n(?=\W{0,3}(?:Deprecated|DEPRECATED)\b)")
_OPENING_WORD = re.compile(r"^\W*(?:note\W+)?deprecated(?:\W*$|[.,:;!*]+\s*|\s+-\s+)", re.IGNORECASE)


def deprecation(text: str, name: str) -> str | None:
    """The sentence in which `text` plainly says that the option `name` is deprecated."""
    if "eprecated" not in text and "EPRECATED" not in text:
        return None
    by_name = re.compile(rf"(?:^|[.!]\s+)(?:the )?\W?{re.escape(name)}\W?(?: \w+)? is deprecated", re.IGNORECASE)
    if ".. deprecated::" not in text:
        text = _ITEM_OR_INDENTED_LINE.sub("", text)  # these speak of one value, not of the option
    for part in _BREAK.split(text):
        flat = " ".join(part.split())
        found = by_name.search(flat)
        if not found and not _OTHER_SUBJECT.match(flat):
            found = _DEPRECATION.search(flat)
        if found:
            return _message(flat[found.start() :])
    return None


def _message(sentence: str) -> str:
    """What the sentence says beyond the word "deprecated"."""
    message = sentence.lstrip(".!:; ")
    if message[0] in "([":
        message = re.split(r"[)\]]", message[1:])[0]
    return _OPENING_WORD.sub("", message)
