"""The settings behind conf.py, the command line and `load`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

from .file_kinds import ENDING
from .hints import Hints, objection_to
from .option import ARGUMENT_FACTS
from .problems import Code, did_you_mean, refuse

PREFIX = "configdoc_"
HIDE_VALUES = f"{PREFIX}hide_values"
_HIDING_WORD = re.compile("conf(ig)?docs?.*(hid|secret|redact|mask|censor|conceal|sensitive|novalue)")
Markup = Literal["auto", "rst", "myst", "plain"]
REQUIREMENTS = ("description", "group", "scope", "entry", "declaration")
FACTORY_KEYS = tuple(key for key, fact in ARGUMENT_FACTS.items() if fact.in_rows)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field is a setting of conf.py, without `configdoc_`. `sphinxext/conf_values.py` describes them."""

    search_paths: Sequence[str] = field(default_factory=list)
    markup: Markup = "auto"
    hide_values: Sequence[str] = field(default_factory=list)
    show_values: Sequence[str] = field(default_factory=list)
    targets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    factories: Mapping[str, Mapping[str, int | str]] = field(default_factory=dict)
    namespace: str | None = None
    components: Mapping[str, Sequence[str]] = field(default_factory=dict)
    source_url: str | None = None
    autodoc_modules: Sequence[str] = field(default_factory=list)
    object_type: str = "py:data"
    hand_written: Mapping[str, Sequence[str]] = field(default_factory=dict)
    pages: Sequence[str] = field(default_factory=list)
    history: Sequence[str] = field(default_factory=list)
    require: Sequence[str] = field(default_factory=list)

    @classmethod
    def from_values(cls, values: Mapping[str, Any], base: Path | None = None) -> Settings:
        """Check `values`, named without the prefix, and resolve the paths against `base`."""
        return cls(**resolved(values, base or Path.cwd()))

    def hints_of(self, *names: str) -> Hints:
        """Return the hints of the target that goes by any of the names."""
        return Hints.of(names, self.targets)


NAMES = tuple(setting.name for setting in fields(Settings))


def resolved(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Return the values, checked, with their paths absolute and their names in lists."""
    usable = dict(values)
    for name, value in values.items():
        if complaint := objection(name, value):
            raise refuse(Code.SETTING, complaint)
        if name in ("search_paths", "history", "pages"):
            usable[name] = [os.path.normpath(folder.absolute() / path) for path in value]
        if name == "targets":
            usable[name] = {_from_folder(target, folder): hints for target, hints in value.items()}
        if name in ("hide_values", "show_values"):
            listed = [value] if isinstance(value, str) else value
            usable[name] = [word.strip() for word in listed if word.strip()]
    return usable


def _from_folder(target: str, folder: Path) -> str:
    is_file = re.search(rf"/|{ENDING}(?::|$)", target) and (folder / target.partition(":")[0]).exists()
    return os.path.normpath(folder.absolute() / target) if is_file else target


def objection(name: str, value: Any, prefix: str = PREFIX) -> str | None:
    """Say what is wrong with one setting, if anything. The value is not quoted, since it may hold a secret."""
    if name not in NAMES:
        return f"there is no setting {prefix + name!r}{did_you_mean(prefix + name, (prefix + n for n in NAMES))}"
    if name == "targets":
        complaint = objection_to(value)
        return complaint and f"{prefix}{name} {complaint}"
    is_valid, expected = _RULES[name]
    return None if is_valid(value) else f"{prefix}{name} must be {expected}"


def means_hiding(name: str) -> bool:
    """Tell whether a name is `configdoc_hide_values`, or an attempt at it."""
    letters = re.sub("[-_]", "", name.lower())
    return bool(_HIDING_WORD.search(letters) or did_you_mean(letters, ["configdochidevalues"]))


def _is_names(value: Any) -> bool:
    """Tell whether each text is one name. Several in one text would match nothing."""
    if isinstance(value, str):
        return not re.search(r"[,=\s]", value)
    return _is_list(value) and not any(re.search("[,=\n]", name) for name in value)


def _is_list(value: Any, of: type | tuple[type, ...] = str) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, of) for item in value)


def _is_table(value: Any, is_row: Callable[[Any], bool]) -> bool:
    return isinstance(value, Mapping) and all(isinstance(key, str) and is_row(row) for key, row in value.items())


def _is_factory(row: Any) -> bool:
    return _is_table(row, lambda place: isinstance(place, int | str)) and set(row) <= set(FACTORY_KEYS)


_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "search_paths": (lambda value: _is_list(value, (str, os.PathLike)), "a list of folders"),
    "markup": (lambda value: value in get_args(Markup), f"one of {', '.join(get_args(Markup))}"),
    "hide_values": (_is_names, "a list of names or globs, each a text of its own"),
    "show_values": (_is_names, "a list of names or globs, each a text of its own"),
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
    "pages": (lambda value: _is_list(value, (str, os.PathLike)), "a list of files or globs"),
    "history": (lambda value: _is_list(value, (str, os.PathLike)), "a list of files"),
    "require": (
        lambda value: _is_list(value) and set(value) <= set(REQUIREMENTS),
        f"a list with any of {', '.join(REQUIREMENTS)}",
    ),
}
