"""Tell from a text alone whether it is our own output of one kind, with nothing of the user's in it.

A format with comments is `signed`. JSON has to come back whole from our own reading and writing.
"""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from ..model import history as history_file
from ..model.decoding import DUMP_FORMAT, from_json
from ..model.entry import Config

_SIGNATURE = re.compile(r"^## configdoc (?P<what>.+), checksum \w+ *\n", re.MULTILINE)
#: Every release writes these for an option, and a person has no reason to.
_WORKED_OUT = {"expression", "scope_reason", "read_by"}


@dataclass(frozen=True)
class Kind:
    """A kind of file that is written whole."""

    #: As a message names it.
    name: str
    #: Takes the file's text, and the text that is to replace it.
    test: Callable[[str, str], bool]

    def recognises(self, old: str, new: str) -> bool:
        """Tell whether `new` may replace `old`. A text that the test cannot read is not ours."""
        try:
            return self.test(old, new)
        except (ValueError, TypeError, KeyError, RecursionError):
            return False


def signed(heading: str, body: str, what: str) -> str:
    """Join the texts with a comment that says what they are, and has a checksum by which an edit shows."""
    return f"{heading}## configdoc {what}, checksum {checksum(heading + body)}\n{body}"


def is_signed(old: str, new: str) -> bool:
    """Tell whether `old` is signed as what `new` is, and is unedited."""
    found, wanted = _SIGNATURE.search(old + "\n"), _SIGNATURE.search(new)
    if not found or not wanted:
        return False
    return signed(old[: found.start()], old[found.end() :], wanted["what"]).split() == old.split()


def checksum(text: str) -> str:
    """Leave out white space, which editors and git change unasked."""
    words = " ".join(text.split())
    return f"{zlib.crc32(words.encode('utf-8', 'backslashreplace')):08x}"


def _is_dump(old: str, new: str) -> bool:
    stored = json.loads(old)
    config = from_json(stored, Config, "")
    rewritten = asdict(config) | {"format": DUMP_FORMAT, "target": json.loads(new)["target"]}
    is_generated = all(option.keys() >= _WORKED_OUT for option in stored["options"])
    return is_generated and "format" in stored and _is_within(stored, rewritten)


def _is_history(old: str, new: str) -> bool:
    stored = json.loads(old)
    history = from_json(stored, history_file.History, "")
    rewritten = json.loads(history_file.to_json(history)) | {"target": json.loads(new)["target"]}
    return bool(stored == rewritten)


def _is_within(stored: Any, rewritten: Any) -> bool:
    """Tell whether rewriting kept all that was stored. It may add keys that an older release did not write."""
    if isinstance(stored, dict):
        return all(_is_within(value, rewritten[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return all(map(_is_within, stored, rewritten))
    return bool(stored == rewritten)


DUMP = Kind("this target's dump", _is_dump)
HISTORY = Kind("this target's history", _is_history)
