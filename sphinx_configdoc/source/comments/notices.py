"""Find where prose says that an option is deprecated, or in which version it was added."""

import re

_SUBJECT = r"(?:this(?: (?:option|setting|flag|config\w*|variable|parameter|argument|field|feature|value|trait))?|it)"
_DEPRECATION = re.compile(
    rf"""
      ^\W{{0,3}}(?:note\W+)?deprecated\b(?=\s*(?:$|[.,:;!)\]*(–—]|-\s)|\s+(?:in|since|as\ of|use|please|and|by|alias)\b)
    | (?P<aside>[(\[]deprecated(?:[)\]:,;]|\ since\b))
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
_LISTS_VALUES = re.compile(r"""['"`]$|\bor \S+$|, (?:and )?\S+$""")
_LOOSE_END = re.compile(r"[,;]? (?:e\.g\.|for example|like this)[,:]?$|:$")
_NEEDS_THE_WORD = re.compile(r"(?:or|so|as|since|in|by|to|because|which)\b")
_CONJUNCTION = re.compile(r"^(?:and|but) ")
_VERB = re.compile(r"(?:will|may|should|has|is|was|does|no longer [a-z]+s)\b")
_STATE = re.compile(r"(?:no longer|not|always|never|[a-z]{2,}ed)(?:[ .,]|$)")
#: An indented directive, or one with a text of its own, tells of one value or feature, and not of the option.
_ADDED = re.compile(r"(?m)^(?:\.\. version-?added::|(?:`{3,}|:{3,})\{version-?added\}) +(\S++)[^\S\n]*$(?!\n+ )")


def deprecation(text: str, name: str) -> str | None:
    """Return the sentence in which `text` plainly says that the option `name` is deprecated."""
    if "eprecated" not in text and "EPRECATED" not in text:
        return None
    if ".. deprecated::" not in text:
        text = _ITEM_OR_INDENTED_LINE.sub("", text)  # these speak of one value, not of the option
    for part in _BREAK.split(text):
        flat = " ".join(part.split())
        found = _by_name(flat, name)
        if not found and not _OTHER_SUBJECT.match(flat):
            found = _DEPRECATION.search(flat)
        if found and not _is_about_a_part(found):
            return _message(flat[found.start() :])
    return None


def _by_name(text: str, name: str) -> re.Match[str] | None:
    if name.lower() not in text.lower():  # spares most options a pattern of their own
        return None
    return re.search(rf"(?:^|[.!]\s+)(?:the )?\W?{re.escape(name)}\W?(?: \w+)? is deprecated", text, re.IGNORECASE)


def _is_about_a_part(found: re.Match[str]) -> bool:
    """Return whether the match is an aside within a sentence, or after one of several values."""
    if found.lastgroup != "aside":
        return False
    sentence = re.split(r"[.!] ", found.string[: found.start()])[-1].strip()
    if not sentence:
        return False
    after = re.split(r"[)\]]", found.string[found.start() :], maxsplit=1)[-1]
    ends_sentence = re.match(r"\s*(?:$|[.!:]|[A-Z])", after)
    return not ends_sentence or bool(_LISTS_VALUES.search(sentence))


def _message(sentence: str) -> str:
    """Return what the sentence says beyond the word "deprecated"."""
    message = sentence.lstrip(".!:; ")
    if message[0] in "([":
        message = re.split(r"[)\]]", message[1:])[0]
    message = _LOOSE_END.sub(".", message)
    rest = _OPENING_WORD.sub("", message)
    return message if _NEEDS_THE_WORD.match(rest) else rest


def whole_sentence(message: str) -> str:
    """Return the message, with a subject if it lacks one: "and has no effect" becomes "It has no effect."."""
    rest = _CONJUNCTION.sub("", message)
    if _VERB.match(rest):
        rest = f"It {rest}"
    elif _STATE.match(rest):
        rest = f"It is {rest}"
    elif rest == message:
        return message
    return rest if rest.endswith((".", "!")) else f"{rest}."


def added_in(text: str) -> str | None:
    """Return the version of the first `versionadded` that speaks of the whole option."""
    match = _ADDED.search(text) if "added" in text else None
    return match[1] if match else None
