"""Read one target by itself, with the loader that fits it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..libraries import LIBRARIES
from ..loaders.dump_file import load_dump
from ..loaders.files import load_data_file
from ..loaders.python import load_python
from ..loaders.records import Loader, Request
from ..lookups import load_lookups
from ..model.entry import TargetInfo
from ..model.file_kinds import PYTHON, file_kind
from ..secrets.redact import redacted
from ..secrets.stored import without_derived
from .hints import with_hints


def read_target(request: Request) -> TargetInfo:
    """Return the target's entries as its hints describe them, without hidden values."""
    loaded, secrets = next(filter(None, (load(request) for load in LOADERS)))
    hints = request.settings.hints_of(loaded.target, request.text, loaded.located)
    reading = redacted(with_hints(loaded, hints), request.settings, secrets)
    if file_kind(loaded.path) == PYTHON:
        return reading
    return replace(reading, entries=tuple(without_derived(reading.entries)))


#: The first that takes a target reads it.
LOADERS: tuple[Loader, ...] = (
    partial(load_lookups, read_module=read_target),
    load_dump,
    load_data_file,
    partial(load_python, libraries=LIBRARIES),
)
