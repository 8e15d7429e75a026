"""Write a file so that a failure leaves it as it was."""

from __future__ import annotations

import contextlib
import errno
import os
import secrets
import shutil
from pathlib import Path

from ..problems import Code, refuse


def save(path: Path, text: str, kind: str) -> None:
    """Replace the file's content. Its permissions stay, and so does a link to it."""
    content = text.encode("utf-8", "backslashreplace")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # a pipe or a device, which must not be replaced
        else:
            _replace(Path(os.path.realpath(path)), content)
    except OSError as error:
        raise refuse(Code.DUMP, f"cannot write the {kind}: {error.strerror}", path) from None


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
