"""Read `[tool.configdoc]` of pyproject.toml, and merge conf.py and the flags over it, for a build or a command."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ..model.problems import Code, ConfigDocError, did_you_mean, refuse
from ..model.settings import HIDE_VALUES, NAMES, PREFIX, Settings, means_hiding, objection, resolved
from ..source.locate import split_file_target
from ..source.pages import line_in_conf, text_of

_TABLE = ("tool", "configdoc")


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
    path = _nearest_pyproject(folder)
    if path is None:
        return {}
    values = resolved(_read_pyproject(path), path.parent)
    # Those who read `hand_written` look for its files from conf.py's folder.
    way = Path(os.path.relpath(path.parent, folder.resolve()))
    for targets in values.get("hand_written", {}).values():
        targets[:] = [str(way / name.lstrip("/")) if split_file_target(name, path.parent) else name for name in targets]
    return values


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
    path = None if setting in text_of(conf_file) else _nearest_pyproject(folder)
    name = setting.removeprefix(PREFIX)
    if path and name in _read_pyproject(path):
        return str(path), _line_in_pyproject(path, name) or 1
    return str(conf_file), line_in_conf(conf_file, setting)


def _nearest_pyproject(folder: Path) -> Path | None:
    """Find the pyproject.toml at or above a folder."""
    folder = folder.resolve()
    paths = (above / "pyproject.toml" for above in (folder, *folder.parents))
    return next((path for path in paths if path.is_file()), None)


def _read_pyproject(path: Path) -> dict[str, Any]:
    """Return the file's settings. Any fault is an error, since it may have cost a list of values to hide."""
    values: dict[str, Any] = {}
    for key, value in _own_table(path).items():
        name = key.replace("-", "_")
        if name in ("factories", "targets") and isinstance(value, dict):
            value = {callee: _with_underscores(row) for callee, row in value.items()}
        if complaint := objection(name, value, prefix=""):
            raise _fault(complaint, path, key)
        if name in values:
            raise _fault(f"{name} is set twice", path, key)
        values[name] = value
    return values


def _line_in_pyproject(path: Path, key: str) -> int | None:
    """Find the line that sets a key or opens its table, by preference in or after `[tool.configdoc]`."""
    text = text_of(path)
    spellings = "[-_]".join(map(re.escape, re.split("[-_]", key)))
    pattern = re.compile(rf"^[^#\n]*?(?<![\w-]){spellings}[\"']?\s*[=.\]]", re.MULTILINE)
    found = pattern.search(text, max(text.find("[tool.configdoc"), 0)) or pattern.search(text)
    return text.count("\n", 0, found.start()) + 1 if found else None


def _own_table(path: Path) -> Mapping[str, Any]:
    own: Mapping[str, Any] = {}
    for keys, table in _tables(_parsed(path), ()):
        if keys == _TABLE:
            own = table
        elif keys[:2] != _TABLE and _is_meant_for_us(keys, table):
            message = f"[{'.'.join(keys)}] is not read; put sphinx-configdoc's settings in [tool.configdoc]"
            raise _fault(message, path, keys[-1] if keys else "")
        elif keys == _TABLE[:1] and not isinstance(table.get("configdoc", {}), dict):
            raise _fault("tool.configdoc must be one table, [tool.configdoc]", path, "configdoc")
    return own


def _parsed(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise refuse(Code.SETTING, f"cannot read the file: {error.strerror}", path) from None
    except ValueError as error:  # its message may quote the file
        place = re.search(r"at line (\d+)", str(error))
        message = "the file is not valid TOML in UTF-8, so the values to hide are not known"
        raise refuse(Code.SETTING, message, path, int(place[1]) if place else None) from None


def _tables(value: Any, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    if isinstance(value, dict):
        yield keys, value
        for key, inner in value.items():
            yield from _tables(inner, (*keys, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _tables(inner, keys)


def _is_meant_for_us(keys: tuple[str, ...], table: Mapping[str, Any]) -> bool:
    """Tell a misnamed table of settings from one that only names the package, as a dependency's does."""
    names = [key.replace("-", "_") for key in table]
    if any(means_hiding(name) for name in names if "hid" in name):
        return True
    is_named_for_us = any(did_you_mean(re.sub("sphinx|[-_]", "", key.lower()), ["configdoc"]) for key in keys[-1:])
    return is_named_for_us and any(name in NAMES or means_hiding(PREFIX + name) for name in names)


def _with_underscores(row: Any) -> Any:
    return {key.replace("-", "_"): place for key, place in row.items()} if isinstance(row, dict) else row


def _fault(message: str, path: Path, key: str) -> ConfigDocError:
    return refuse(Code.SETTING, message, path, _line_in_pyproject(path, key))
