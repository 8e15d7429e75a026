"""Bring a user's file up to date, so that nothing of theirs is lost and a failure leaves it as it was.

A whole file is replaced only if its text alone shows that it is our own output of one `Kind`, with nothing of the
user's in it. A format with comments is `signed`. JSON has to come back whole from our own reading and writing.
"""

import contextlib
import difflib
import errno
import json
import os
import re
import secrets
import shutil
import textwrap
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..model import history as history_file
from ..model.decoding import DUMP_FORMAT, from_json
from ..model.entry import Config
from ..model.problems import Code, did_you_mean, refuse

_SIGNATURE = re.compile(r"^## configdoc (?P<what>.+), checksum \w+ *\n", re.MULTILINE)
#: Every release writes these for an option, and a person has no reason to.
_WORKED_OUT = {"expression", "scope_reason", "read_by"}
_BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")
_MARKER = re.compile(r"<!--\s*(?:configdoc\s+(?P<target>(?:(?!-->).)+?)|/configdoc)\s*-->")
_COMMENT_WORD = re.compile(r"(?:<!|<-|!--)\W*(?:end\W*)?([a-z]+(?:[-_ ]doc\b)?)")
_INLINE_CODE = re.compile(r"(`+).*?\1")
_CLOSING = "<!-- /configdoc -->"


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


def read_text(path: Path) -> str:
    """Read the file with its own line ends and byte order mark. One that is missing or blank is empty."""
    if not path.exists() or _is_stream(path):
        return ""
    content = path.read_bytes()
    try:
        text = content.decode("utf-8")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise refuse(Code.DUMP, "the file is not UTF-8; save it as that", path, line) from None
    return text if text.removeprefix(_BOM).strip() else ""


def lines_of(text: str) -> list[str]:
    """Return the lines with their ends. Unlike `splitlines`, this breaks only where Markdown does."""
    return _LINE.findall(text)


def in_place_of(old: str, text: str, kind: Kind, path: Path) -> str:
    """Give the text the line ends and the byte order mark of the file, which must be empty or our own output."""
    plain = _LINE_END.sub("\n", old.removeprefix(_BOM))
    if old and not kind.recognises(plain, text):
        message = f"this would overwrite a file that is not {kind.name} as configdoc wrote it"
        raise refuse(Code.DUMP, f"{message}; name another file, or move this one away", path)
    start = _BOM if old.startswith(_BOM) else ""
    return start + text.replace("\n", _line_end(old))


def between_markers(old: str, text: str, targets: Collection[str], path: Path) -> str:
    """Put the text between the markers of the target, which may go by any of `targets`."""
    lines = lines_of(old)
    opening, closing = _marked_span(lines, targets, path)
    marker = lines[opening].removeprefix(_BOM)
    margin = marker[: marker.index("<")]
    body = textwrap.indent(f"\n{text}\n", margin).replace("\n", _line_end(marker))
    return "".join([*lines[: opening + 1], body, *lines[closing:]])


def _line_end(text: str) -> str:
    found = _LINE_END.search(text)
    return found[0] if found else "\n"


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device()


def save(path: Path, text: str) -> None:
    """Replace the file's content. Its permissions stay, and so does a link to it."""
    content = text.encode("utf-8", "backslashreplace")
    try:
        if _is_stream(path):
            path.write_bytes(content)  # a pipe or a device, which must not be replaced
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise refuse(Code.DUMP, f"cannot write the file: {error.strerror}", path) from None


def _replace(path: Path, content: bytes) -> None:
    if os.path.lexists(path) and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = path.with_name(f".configdoc-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                _copy_permissions(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(original: Path, draft: Path) -> None:
    status = original.stat()
    with contextlib.suppress(PermissionError, AttributeError):  # only root may, and Windows has no such call
        os.chown(draft, status.st_uid, status.st_gid)
    shutil.copymode(original, draft)


def _marked_span(lines: list[str], targets: Collection[str], path: Path) -> tuple[int, int]:
    """Find the opening and the closing marker of the target, which may go by any of `targets`."""
    markers = _markers(lines, path)
    openings = [index for index in markers if markers[index] in targets]
    if not openings:
        target, others = next(iter(targets)), filter(None, markers.values())
        hint = did_you_mean(target, others) or f"; add it and {_CLOSING}, outside any code block"
        raise refuse(Code.DUMP, f"there is no line <!-- configdoc {target} -->{hint}", path)
    opening, *rest = (index for index in markers if index >= openings[0])
    if len(openings) > 1:
        message = f"a second <!-- configdoc {markers[opening]} -->; the first is on line {opening + 1}"
        raise refuse(Code.DUMP, message, path, openings[1] + 1)
    if not rest or markers[rest[0]]:
        raise refuse(Code.DUMP, f"this marker has no {_CLOSING}", path, opening + 1)
    if len(rest) > 1 and not markers[rest[1]]:
        raise refuse(Code.DUMP, f"a second {_CLOSING}, which closes nothing", path, rest[1] + 1)
    return opening, rest[0]


def _markers(lines: list[str], path: Path) -> dict[int, str | None]:
    """Return the target of each marker by the index of its line. A closing marker has None.

    Passing over a faulty one would pair those around it, and lose the prose between them.
    """
    markers: dict[int, str | None] = {}
    for index, line, is_code in _outside_fences(lines):
        is_open = bool(markers and markers[max(markers)])
        if is_code and not is_open:
            continue
        if not is_code and (marker := _MARKER.fullmatch(line)):
            markers[index] = marker["target"]
        elif _is_nearly_marker(line):
            advice = f"write <!-- configdoc TARGET --> or {_CLOSING} on a line of its own, not indented as code"
            raise refuse(Code.DUMP, f"this is nearly a marker; {advice}", path, index + 1)
    return markers


def _is_nearly_marker(line: str) -> bool:
    words = _COMMENT_WORD.findall(_INLINE_CODE.sub("", line).lower())
    return bool(difflib.get_close_matches("configdoc", words, cutoff=0.85))


def _outside_fences(lines: list[str]) -> Iterator[tuple[int, str, bool]]:
    """Yield the place and the text of each line outside fenced code, and whether it is indented code."""
    from markdown_it import MarkdownIt  # the other formats start faster without it

    texts = [line.removeprefix(_BOM) for line in lines]
    tokens = MarkdownIt("commonmark").parse("".join(texts))
    kinds = {index: token.type for token in tokens for index in range(*token.map or (0, 0))}
    for index, text in enumerate(texts):
        if kinds.get(index) != "fence":
            yield index, text.strip(), kinds.get(index) == "code_block"
