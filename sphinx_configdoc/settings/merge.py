"""Merge the settings of pyproject.toml, conf.py and the flags, for a build and for a command alike."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..model.problems import Code, refuse
from ..model.settings import HIDE_VALUES, PREFIX, Settings, means_hiding, objection, resolved
from ..source.locate import split_file_target
from ..source.pages import line_in_conf, text_of
from .pyproject import line_in_pyproject, nearest_pyproject, read_pyproject


def merged_settings(folder: Path, *layers: Mapping[str, Any]) -> Settings:
    """Return the nearest pyproject.toml's settings with each layer over them. The lists of values to hide add up."""
    merged = _from_pyproject(folder)
    for layer in layers:
        values = resolved(layer, folder)
        hidden = [*merged.get("hide_values", ()), *values.get("hide_values", ())]
        merged |= values
        merged["hide_values"] = list(dict.fromkeys(hidden))
    return Settings(**merged)


def _from_pyproject(folder: Path) -> dict[str, Any]:
    path = nearest_pyproject(folder)
    if path is None:
        return {}
    values = resolved(read_pyproject(path), path.parent)
    if "hand_written" in values:
        listed = values["hand_written"].items()
        values["hand_written"] = {kind: _moved(targets, path.parent, folder) for kind, targets in listed}
    return values


def _moved(targets: Sequence[str], home: Path, folder: Path) -> list[str]:
    """Spell the file targets from conf.py's folder, where those who read them begin."""
    way = Path(os.path.relpath(home, folder.resolve()))
    return [str(way / target.lstrip("/")) if split_file_target(target, home) else target for target in targets]


def check_hiding(conf: Mapping[str, Any], conf_file: Path | None) -> None:
    """Raise if the names that conf.py or `-D` gives hold a faulty or misspelt list of values to hide."""
    for name, value in conf.items():
        complaint = None
        if name == HIDE_VALUES:
            complaint = objection("hide_values", value)
        elif isinstance(value, str | list | tuple | set | frozenset | dict) and _is_misspelt(name, conf):
            complaint = f"there is no setting {name!r}; did you mean {HIDE_VALUES!r}?"
        if complaint:
            raise refuse(Code.SETTING, complaint, conf_file, line_in_conf(conf_file, name) if conf_file else None)


def _is_misspelt(name: str, conf: Mapping[str, Any]) -> bool:
    if name.lower() in ("hide_values", "hide_value"):
        return HIDE_VALUES not in conf  # else it is a working name
    return not name.startswith("_") and means_hiding(name)


def place_of_setting(folder: Path, setting: str) -> tuple[str, int]:
    """Find the file and line that give a setting; else the first line of conf.py."""
    conf_file = folder.absolute() / "conf.py"
    path = None if setting in text_of(conf_file) else nearest_pyproject(folder)
    name = setting.removeprefix(PREFIX)
    if path and name in read_pyproject(path):
        return str(path), line_in_pyproject(path, name) or 1
    return str(conf_file), line_in_conf(conf_file, setting)
