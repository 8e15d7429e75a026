"""The settings behind conf.py, the command line and `load`."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, get_args

from .file_kinds import ENDING
from .hints import Hints, fits, objection_to
from .option import ARGUMENT_FACTS
from .problems import Code, did_you_mean, refuse

PREFIX = "configdoc_"
HIDE_VALUES = f"{PREFIX}hide_values"
_HIDING_WORD = re.compile("conf(ig)?docs?.*(hid|secret|redact|mask|censor|conceal|sensitive|novalue)")
Markup = Literal["auto", "rst", "myst", "plain"]
REQUIREMENTS = ("description", "group", "scope", "entry", "declaration")
FACTORY_KEYS = tuple(key for key, fact in ARGUMENT_FACTS.items() if fact.in_rows)


def _is_names(value: Any) -> bool:
    """Tell whether each text is one name. Several in one text would match nothing."""
    if isinstance(value, str):
        return not re.search(r"[,=\s]", value)
    return _is_list(value) and not any(re.search("[,=\n]", name) for name in value)


def _is_list(value: Any, of: type | tuple[type, ...] = str) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, of) for item in value)


def _is_paths(value: Any) -> bool:
    return _is_list(value, (str, os.PathLike))


def _is_table(value: Any, is_row: Callable[[Any], bool] = _is_list) -> bool:
    return isinstance(value, Mapping) and all(isinstance(key, str) and is_row(row) for key, row in value.items())


def _is_factories(value: Any) -> bool:
    is_typed = _is_table(value, lambda row: _is_table(row, lambda place: isinstance(place, int | str)))
    return is_typed and all(key in FACTORY_KEYS for row in value.values() for key in row)


def _setting(default: Any, is_valid: Callable[[Any], bool], expected: str) -> Any:
    """Return a field, with the test of its values and the words for those that pass it."""
    return field(default_factory=lambda: copy(default), metadata={"rule": (is_valid, expected)})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Each field is a setting of conf.py, without `configdoc_`. docs/settings.md is made from this class."""

    #: Folders to search before ``sys.path``, relative to conf.py. A ``src`` folder inside one is searched too.
    search_paths: Sequence[str] = _setting([], _is_paths, "a list of folders")
    #: How to read descriptions: ``auto``, ``rst``, ``myst`` or ``plain``. ``auto`` reads ``#:`` comments, docstrings
    #: and help that is plainly reST as reST, and all else as forgiving text.
    markup: Markup = _setting("auto", lambda value: value in get_args(Markup), f"one of {', '.join(get_args(Markup))}")
    #: Names or globs of the options, and of the keys within dicts, whose values appear in no output.
    hide_values: Sequence[str] = _setting([], _is_names, "a list of names or globs, each a text of its own")
    #: Names or globs whose values are published although they look secret. A request to hide wins.
    show_values: Sequence[str] = _setting([], _is_names, "a list of names or globs, each a text of its own")
    #: Hints for the targets that no rule fits, such as ``{"shop.config": {"exclude": ["VERSION"]}}``. They hold for
    #: pages, checks and commands.
    targets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    #: Calls that declare an option. Each key is a callee's dotted name or a glob. Its value gives the position or
    #: keyword of each fact: ``{"app.opt": {"name": 0, "default": 1, "description": "help"}}``.
    factories: Mapping[str, Mapping[str, int | str]] = _setting(
        {}, _is_factories, f"a dict from callees to the position or keyword of any of {', '.join(FACTORY_KEYS)}"
    )
    #: Files written by ``configdoc history``, relative to conf.py. Entries then say which version added or changed
    #: them.
    history: Sequence[str] = _setting([], _is_paths, "a list of files")
    #: The module that holds the project's cross-cutting options, often as aliases.
    namespace: str | None = _setting(None, lambda value: isinstance(value, str | None), "a module name")
    #: Each component's display name, with its packages: ``{"TorchDynamo": ["torch._dynamo"]}``. With two or more,
    #: their source is scanned to find who reads each option.
    components: Mapping[str, Sequence[str]] = _setting({}, _is_table, "a dict from names to lists of packages")
    #: What an entry is, unless its directive has ``:object-type:``. It is ``py:data``, ``confval``, or a type that the
    #: project registers.
    object_type: str = _setting("py:data", lambda value: isinstance(value, str), "the name of an object type")
    #: The address of a line of source, with ``{path}`` and ``{line}`` in it. ``linkcode_resolve`` is asked first.
    source_url: str | None = _setting(
        None, lambda value: value is None or (isinstance(value, str) and "{path}" in value), "a text with {path}"
    )
    #: Hand-written entries to check against the source. Each key is an object type, with the targets that its
    #: entries describe: ``{"setting": ["shop.defaults"]}``.
    hand_written: Mapping[str, Sequence[str]] = _setting({}, _is_table, "a dict from object types to lists of targets")
    #: Markdown, reST or ``.env`` files to check against the targets of ``configdoc_targets``: paths or globs, relative
    #: to conf.py. They need not be pages of the build.
    pages: Sequence[str] = _setting([], _is_paths, "a list of files or globs")
    #: Modules whose existing ``autodata`` and ``automodule`` entries get their real descriptions and have their
    #: typed annotations checked.
    autodoc_modules: Sequence[str] = _setting([], _is_list, "a list of module names")
    #: What to warn about when an option lacks it: ``description``, ``group``, ``scope`` or ``entry``. With
    #: ``declaration``, a hand-written entry that no target declares gets a warning too.
    require: Sequence[str] = _setting(
        [],
        lambda value: _is_list(value) and set(value) <= set(REQUIREMENTS),
        f"a list with any of {', '.join(REQUIREMENTS)}",
    )

    def hints_of(self, *names: str) -> Hints:
        """Return the hints of the target that goes by any of the names. A later row wins over an earlier one."""
        given: dict[str, Any] = {}
        for key, row in self.targets.items():
            if any(fits(name.replace(":", "."), key.replace(":", ".")) for name in names):
                given |= row
        return Hints(**given)


_FIELDS = {setting.name: setting for setting in fields(Settings)}
NAMES = tuple(_FIELDS)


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
    is_valid, expected = _FIELDS[name].metadata["rule"]
    return None if is_valid(value) else f"{prefix}{name} must be {expected}"


def means_hiding(name: str) -> bool:
    """Tell whether a name is `configdoc_hide_values`, or an attempt at it."""
    letters = re.sub("[-_]", "", name.lower())
    return bool(_HIDING_WORD.search(letters) or did_you_mean(letters, ["configdochidevalues"]))
