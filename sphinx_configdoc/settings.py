"""The settings behind conf.py, the command line and `load`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

from .options import ARGUMENT_FACTS
from .problems import Code, did_you_mean, refuse

PREFIX = "configdoc_"
Markup = Literal["auto", "rst", "myst", "plain"]
REQUIREMENTS = ("description", "group", "scope", "entry", "declaration")
FACTORY_KEYS = tuple(key for key, fact in ARGUMENT_FACTS.items() if fact.in_rows)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field is a setting of conf.py, without `configdoc_`. `extension/conf_values.py` describes them."""

    search_paths: Sequence[str] = field(default_factory=list)
    markup: Markup = "auto"
    hide_values: Sequence[str] = field(default_factory=list)
    show_values: Sequence[str] = field(default_factory=list)
    factories: Mapping[str, Mapping[str, int | str]] = field(default_factory=dict)
    namespace: str | None = None
    components: Mapping[str, Sequence[str]] = field(default_factory=dict)
    source_url: str | None = None
    autodoc_modules: Sequence[str] = field(default_factory=list)
    object_type: str = "py:data"
    hand_written: Mapping[str, Sequence[str]] = field(default_factory=dict)
    history: Sequence[str] = field(default_factory=list)
    require: Sequence[str] = field(default_factory=list)

    @classmethod
    def from_values(cls, values: Mapping[str, Any], base: Path | None = None) -> Settings:
        """Check `values`, named without the prefix, and resolve the paths against `base`."""
        for name, value in values.items():
            if complaint := objection(name, value):
                raise refuse(Code.SETTING, complaint)
        usable = dict(values)
        folder = (base or Path.cwd()).absolute()
        for name in ("search_paths", "history"):
            usable[name] = [os.path.normpath(folder / path) for path in values.get(name, ())]
        for name in ("hide_values", "show_values"):
            if isinstance(usable.get(name), str):
                usable[name] = [usable[name]]
        return cls(**usable)


NAMES = tuple(setting.name for setting in fields(Settings))


def objection(name: str, value: Any) -> str | None:
    """What is wrong with one setting, if anything."""
    if name not in NAMES:
        return f"there is no setting {PREFIX + name!r}{did_you_mean(PREFIX + name, (PREFIX + n for n in NAMES))}"
    is_valid, expected = _RULES[name]
    return None if is_valid(value) else f"{PREFIX}{name} must be {expected}, not {value!r}"


def _is_list(value: Any, of: type | tuple[type, ...] = str) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, of) for item in value)


def _is_table(value: Any, is_row: Callable[[Any], bool]) -> bool:
    return isinstance(value, Mapping) and all(isinstance(key, str) and is_row(row) for key, row in value.items())


def _is_factory(row: Any) -> bool:
    return _is_table(row, lambda place: isinstance(place, int | str)) and set(row) <= set(FACTORY_KEYS)


_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "search_paths": (lambda value: _is_list(value, (str, os.PathLike)), "a list of folders"),
    "markup": (lambda value: value in get_args(Markup), f"one of {', '.join(get_args(Markup))}"),
    "hide_values": (lambda value: isinstance(value, str) or _is_list(value), "a list of names or globs"),
    "show_values": (lambda value: isinstance(value, str) or _is_list(value), "a list of names or globs"),
    "factories": (
        lambda value: _is_table(value, _is_factory),
        f"a dict from callees to the position or keyword of any of {', '.join(FACTORY_KEYS)}",
    ),
    "namespace": (lambda value: isinstance(value, str | None), "a module name"),
    "components": (lambda value: _is_table(value, _is_list), "a dict from names to lists of packages"),
    "source_url": (lambda value: value is None or (isinstance(value, str) and "{path}" in value), "a text with {path}"),
    "autodoc_modules": (_is_list, "a list of module names"),
    "object_type": (lambda value: isinstance(value, str), "the name of an object type"),
    "hand_written": (lambda value: _is_table(value, _is_list), "a dict from object types to lists of targets"),
    "history": (lambda value: _is_list(value, (str, os.PathLike)), "a list of files"),
    "require": (
        lambda value: _is_list(value) and set(value) <= set(REQUIREMENTS),
        f"a list with any of {', '.join(REQUIREMENTS)}",
    ),
}
