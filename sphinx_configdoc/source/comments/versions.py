"""Find the version in which prose says that an option was added."""

from __future__ import annotations

import re

#: An indented directive belongs to one value or item, and not to the option.
_ADDED = re.compile(r"^(?:\.\. version-?added::|(?:`{3,}|:{3,})\{version-?added\}) +(\S+)(.*)", re.MULTILINE)


def added_in(text: str) -> str | None:
    """The version of the first `versionadded` that speaks of the whole option."""
    if "added" not in text:
        return None
    for match in _ADDED.finditer(text):
        # With a text of its own, the directive tells of one feature of the option.
        following = text[match.end() :].lstrip("\n")
        has_text = match[2].strip() or following[:1] == " "
        if not has_text:
            return match[1]
    return None
