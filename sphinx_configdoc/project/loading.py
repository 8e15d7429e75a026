"""Read one target by itself, with the loader that fits it."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path

from ..libraries import LIBRARIES
from ..loaders import Target, better_targets, find_target, load_dump, load_python
from ..loaders.describe import assemble
from ..loaders.records import Loaded
from ..model.entry import TargetInfo
from ..model.problems import Code, ConfigDocError, refuse
from ..model.settings import Settings
from ..secrets.redact import redacted
from ..secrets.stored import without_derived
from ..source.sources import Sources

#: Each object that is tried is a run of its own, and the likeliest come first.
_SECONDS_FOR_A_HINT = 2


def read_target(sources: Sources, text: str, module: str | None, settings: Settings) -> TargetInfo:
    """The target's entries, without hidden values."""
    if _is_dump(sources, text):
        loaded = load_dump(sources, Path(text).absolute(), module)
        reading = redacted(assemble(loaded), settings, loaded.secrets)
        return replace(reading, entries=tuple(without_derived(reading.entries)))
    loaded = _load_source(sources, find_target(sources, text, module), settings)
    return redacted(assemble(loaded), settings, loaded.secrets)


def where_else(sources: Sources, text: str, module: str | None, settings: Settings) -> str:
    """For a target that has no public option, a hint to append to the message: the objects beside it that have."""
    if _is_dump(sources, text):
        return ""
    target = find_target(sources, text, module)
    deadline = time.process_time() + _SECONDS_FOR_A_HINT

    def count_options(inner: str) -> int:
        if time.process_time() > deadline:
            return 0
        try:
            return len(assemble(_load_source(sources, replace(target, inner=inner), settings)).listed())
        except ConfigDocError:
            return 0

    if better := better_targets(sources.open(target.location).tree, target.location.name, count_options):
        return f"; did you mean {' or '.join(better)}?"
    return "" if target.inner else "; for options inside a class, dict or function, use module:Object"


def _is_dump(sources: Sources, text: str) -> bool:
    if not text.endswith(".json"):
        return False
    return sources.exists(Path(text).absolute()) or not sources.find(text)  # a module may be called "json"


def _load_source(sources: Sources, target: Target, settings: Settings) -> Loaded:
    try:
        return load_python(sources, target, settings, LIBRARIES)
    except RecursionError:
        raise refuse(Code.SOURCE, "the file is nested too deeply to read", target.location.file) from None
