"""Read one target by itself, with the loader that fits it."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from ..libraries import LIBRARIES
from ..loaders.dump_file import load_dump
from ..loaders.entries import assemble
from ..loaders.files import load_data_file
from ..loaders.python import load_python
from ..loaders.python.suggestions import better_targets
from ..loaders.records import Loader, Request
from ..loaders.targets import find_target
from ..model.entry import TargetInfo
from ..model.file_kinds import PYTHON, file_kind
from ..model.problems import ConfigDocError
from ..secrets.redact import redacted
from ..secrets.stored import without_derived
from .hints import with_hints

#: The first that takes a target reads it.
LOADERS: tuple[Loader, ...] = (load_dump, load_data_file, partial(load_python, libraries=LIBRARIES))


def read_target(request: Request) -> TargetInfo:
    """Return the target's entries as its hints describe them, without hidden values."""
    loaded = next(filter(None, (load(request) for load in LOADERS)))
    hints = request.settings.hints_of(
        loaded.target, request.text, loaded.path + "".join(loaded.target.partition(":")[1:])
    )
    reading = redacted(with_hints(assemble(loaded), hints), request.settings, loaded.secrets)
    if file_kind(loaded.path) == PYTHON:
        return reading
    return replace(reading, entries=tuple(without_derived(reading.entries)))


def where_else(request: Request, reading: TargetInfo) -> str:
    """Return the end of the message about a target without public options: the objects beside it that have some."""
    if file_kind(reading.path) != PYTHON:
        return ""
    target = find_target(request.sources, request.text, request.module)

    def count_options(inner: str) -> int:
        try:
            return len(read_target(replace(request, text=f"{reading.path}:{inner}", module=reading.module)).listed())
        except ConfigDocError:
            return 0

    if better := better_targets(request.sources.open(target.location).tree, target.location.name, count_options):
        return f"; did you mean {' or '.join(better)}?"
    return "" if target.inner else "; for options inside a class, dict or function, use module:Object"
