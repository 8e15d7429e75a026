"""Bring a user's file up to date, so that nothing of theirs is lost and a failure leaves it as it was."""

from __future__ import annotations

import contextlib
import errno
import os
import re
import secrets
import shutil
import textwrap
from collections.abc import Collection
from pathlib import Path

from ..model.problems import Code, refuse
from .markers import marked_span
from .own_output import Kind

_BOM = "\ufeff"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\r|\n")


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
    """The lines with their ends. Unlike `splitlines`, this breaks only where Markdown does."""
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
    opening, closing = marked_span(lines, targets, path)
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
