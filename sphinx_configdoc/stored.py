"""Open the JSON files that users keep: dumps, baselines and histories."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from .problems import Code, refuse

DUMP_FORMAT = 1


def read_stored(path: Path, kind: str, key: str, newest: int) -> dict[str, Any]:
    """A JSON file of ours, checked for its kind and its format."""
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise refuse(Code.DUMP, f"cannot read the {kind}: {error.strerror}", path) from None
    except (ValueError, RecursionError) as error:
        message = f"not a {kind}: it is truncated or is not JSON ({getattr(error, 'msg', error)})"
        raise refuse(Code.DUMP, message, path, getattr(error, "lineno", 1)) from None
    _check_format(data, path, kind, newest)
    if not isinstance(data.get(key), list):
        raise refuse(Code.DUMP, f"not a {kind}: it has no list of {key}", path)
    return dict(data)


def _check_format(data: Any, path: Path, kind: str, newest: int) -> None:
    if not isinstance(data, dict) or type(data.get("format")) is not int or data["format"] < 1:
        raise refuse(Code.DUMP, f"not a {kind}: it has no format number", path)
    if data["format"] > newest:
        raise refuse(Code.DUMP, f"the {kind} has format {data['format']}, which needs a newer sphinx-configdoc", path)
