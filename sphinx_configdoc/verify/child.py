"""The program that imports a target. It runs under the user's Python, so it needs the standard library alone.

It takes a folder that holds request.json, and writes its answers there, where nothing that the target prints can
mix with them.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import importlib
import inspect
import io
import json
import os
import re
import signal
import sys
import threading
import traceback
from collections.abc import Iterator, Mapping
from enum import Enum
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

_DOTENV = re.compile(r"\.env(\..+)?|.+\.env")
_ABSENT = object()
#: The methods by which an option object hands out its value, and the attributes in which it may keep it.
_METHODS = ("get", "get_value", "read", "__call__")
_ATTRIBUTES = ("value", "_value")
_DEFAULT_NAMES = ("default", "_default", "defval", "default_value", "default_val", "dflt")
_DESCRIBING_KEYS = {"help", "doc", "description", "desc", "type", "env", "choices"}
_SCALARS = (bool, int, float, complex, str, bytes, type(None))


def main() -> None:
    """Answer the request, and exit without waiting for the target's threads or exit handlers."""
    folder = Path(sys.argv.pop())
    request = json.loads((folder / "request.json").read_bytes())
    _prepare(request)
    forker = _Forker(folder, request)
    if request["trials"] and hasattr(os, "fork"):
        forker.watch()
    try:
        module = importlib.import_module(request["module"])
    except BaseException as error:
        forker.answer({"failure": _described(error)})
    if forker.trial is None:
        seen = _observe(module, request["inner"], request["run"])
    if forker.trial is not None:  # looking at a value may have read a variable, and so have forked
        seen = _observe(module, request["inner"], forker.trial)
    forker.answer({"seen": seen})


def _prepare(request: dict[str, Any]) -> None:
    for name in set(os.environ) - {*request["given"], *request["run"]["environment"]}:
        del os.environ[name]  # Python sets LC_CTYPE for itself
    usual = [folder for folder in sys.path if Path(folder).resolve() != Path(__file__).resolve().parent]
    sys.path[:] = [*request["first_paths"], *usual, *request["last_paths"]]
    sys.argv[:] = [request["module"]]
    sys.modules.pop(request["module"].partition(".")[0], None)  # it may be named like one that this program uses
    _empty_dotenv_files()


def _empty_dotenv_files() -> None:
    """Make every .env file read as empty, since it is part of the environment."""
    real_open = io.open

    def open_without_dotenv(file: Any, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(file, (str, os.PathLike)) and _DOTENV.fullmatch(Path(os.fsdecode(file)).name):
            file = os.devnull
        return real_open(file, *arguments, **keywords)

    builtins.open = io.open = open_without_dotenv


def _described(error: BaseException) -> dict[str, Any]:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    try:
        message = str(error)
    except Exception:
        message = ""
    return {"kind": type(error).__name__, "message": message, "places": places}


class _Forker(dict):  # type: ignore[type-arg]  # not subscriptable in every Python
    """Tries many environments in one import, as the store behind `os.environ`.

    Until the target first touches a variable, its run is the same whether that is set or not. So the process forks at
    that moment for each trial that sets the variable. A trial that gets no answer here is left to a process of its own.
    """

    def __init__(self, folder: Path, request: dict[str, Any]) -> None:
        #: The trial that this process runs; None in the first process.
        self.trial: dict[str, Any] | None = None
        self._folder = folder
        self._request = request
        self._process = os.getpid()
        self._can_fork = True
        #: The ids of the trials that have been started, and of those that ended with the target's module.
        self._forked: set[str] = set()
        self._ended_early: set[str] = set()

    def watch(self) -> None:
        """Have every use of `os.environ`, and the end of the target's module, reported here."""
        self.update(os.environb)
        os.environ._data = os.environb._data = self  # type: ignore[attr-defined]
        run_module = SourceFileLoader.exec_module

        def run_and_tell(loader: SourceFileLoader, module: ModuleType) -> None:
            run_module(loader, module)
            if loader.name == self._request["module"] and not self._request["inner"]:
                self._end_early(sys.modules[loader.name])

        SourceFileLoader.exec_module = run_and_tell  # type: ignore[method-assign, assignment]

    def answer(self, answer: dict[str, Any]) -> NoReturn:
        """Write this process's answer, and exit."""
        if os.getpid() == self._process:  # the target may fork too
            trial = self.trial or self._request["run"]
            (self._folder / f"{trial['id']}.json").write_bytes(json.dumps(answer).encode())
        os._exit(0)

    def __getitem__(self, name: bytes) -> Any:
        self._touch(os.fsdecode(name))
        return super().__getitem__(name)

    def __setitem__(self, name: bytes, text: bytes) -> None:
        self._touch(os.fsdecode(name))
        super().__setitem__(name, text)

    def __delitem__(self, name: bytes) -> None:
        self._touch(os.fsdecode(name))
        super().__delitem__(name)

    def __iter__(self) -> Iterator[bytes]:
        self._touch(None)
        return super().__iter__()

    def _touch(self, name: str | None) -> None:
        """Start the trials that set the variable. None stands for all variables."""
        for trial in self._request["trials"]:
            if self.trial is None and (name is None or name in trial["environment"]):
                if trial["id"] in self._ended_early:  # the rest of the import matters to it after all
                    (self._folder / f"{trial['id']}.json").unlink(missing_ok=True)
                self._fork(trial)

    def _fork(self, trial: dict[str, Any]) -> None:
        """Run the trial to its end in a new process, unless that has been tried."""
        is_new = trial["id"] not in self._forked
        self._forked.add(trial["id"])
        is_main_line = os.getpid() == self._process and threading.current_thread() is threading.main_thread()
        if not (is_new and is_main_line and self._can_fork):
            return
        if process := os.fork():
            _, status = os.waitpid(process, 0)
            self._can_fork = not os.WIFSIGNALED(status)  # a copy of a process with threads may hang or crash
            return
        self.trial = trial
        self._process = os.getpid()
        signal.alarm(self._request["seconds"])
        os.environ.update(trial["environment"])

    def _end_early(self, module: ModuleType) -> None:
        """End a trial with the target's module, as a package that imports its own config module may go on for long.

        The answer "early" tells which options the rest of the import changes.
        """
        if self.trial is None:
            self._fork({**self._request["run"], "id": "early"})
        if self.trial is not None:
            self.answer({"seen": _observe(module, "", self.trial)})
        self._ended_early = set(self._forked)


def _observe(module: ModuleType, inner: str, trial: dict[str, Any]) -> dict[str, Any]:
    """Return what can be seen of each of the trial's options, as the fields of the parent's `Observation`."""
    finder = _Finder(module, inner)
    wants_default = not trial["environment"]
    seen = {}
    for name, kind in trial["options"].items():
        try:
            if trial["assigns"]:
                finder.assign(name, kind)
            seen[name] = _observation(finder.value_of(name, kind), wants_default)
        except BaseException as error:
            seen[name] = {"raised": type(error).__name__}
    return seen


class _Finder:
    """Follows the names of options through modules, classes and dicts. It makes each class once."""

    def __init__(self, module: ModuleType, inner: str) -> None:
        self._target: Any = module
        for part in filter(None, inner.split(".")):
            self._target = getattr(self._target, part, _ABSENT)
        self._instances: dict[type, Any] = {}

    def value_of(self, name: str, kind: str) -> Any:
        """Return the option's value or object, or `_ABSENT`."""
        if inspect.isroutine(self._target):
            return _ABSENT
        if kind == "named" and not isinstance(self._target, Mapping):
            registered = self._registered(name)
            if registered is not _ABSENT or not isinstance(self._target, type):
                return registered
        holder, last = self._holder_of(name, kind)
        return self._member(holder, last, kind)

    def assign(self, name: str, kind: str) -> None:
        """Set the option in code."""
        if not _is_plain(self.value_of(name, kind)):
            raise TypeError("assigning would replace the option's object")
        holder, last = self._holder_of(name, kind)
        setattr(holder, last, "set in code")

    def _holder_of(self, name: str, kind: str) -> tuple[Any, str]:
        holder = self._target
        while "." in name and not (isinstance(holder, Mapping) and name in holder):
            first, _, name = name.partition(".")
            holder = self._member(holder, first, kind)
        return holder, name

    def _member(self, holder: Any, name: str, kind: str) -> Any:
        if isinstance(holder, Mapping):
            return holder.get(name, _ABSENT)
        if not isinstance(holder, type):
            return getattr(holder, name, _ABSENT)
        if parameter := _own_parameter(holder, name):
            return parameter.default
        is_on_class = kind == "attribute" or isinstance(getattr(holder, name, None), type)
        try:
            if holder not in self._instances:
                self._instances[holder] = holder()
        except Exception:
            if not is_on_class:
                raise
            return getattr(holder, name, _ABSENT)
        return getattr(self._instances[holder], name, _ABSENT)

    def _registered(self, name: str) -> Any:
        """Return the one option object that carries the name, among the target's values and their items."""
        found = {}
        for value in list(getattr(self._target, "__dict__", {}).values()):
            items = value.values() if type(value) is dict else value if type(value) in (list, tuple) else [value]
            for candidate in items:
                with contextlib.suppress(Exception):
                    if name in (getattr(candidate, "name", None), getattr(candidate, "key", None)):
                        found[id(candidate)] = candidate
        return found.popitem()[1] if len(found) == 1 else _ABSENT


def _own_parameter(cls: type, name: str) -> inspect.Parameter | None:
    """Return the parameter of a hand-written `__init__` that is the option, if there is one."""
    is_field = any(name in getattr(ancestor, "__annotations__", ()) for ancestor in cls.__mro__)
    initialiser = inspect.unwrap(cls.__init__)  # type: ignore[misc]
    is_hand_written = inspect.isfunction(initialiser) and not initialiser.__code__.co_filename.startswith("<")
    if is_field or hasattr(cls, name) or not is_hand_written:
        return None
    return inspect.signature(initialiser).parameters.get(name)


def _observation(value: Any, wants_default: bool) -> dict[str, Any]:
    if value is _ABSENT:
        return {}
    readings, sure = _readings(value, wants_default)
    literals = [text for text in map(_literal_of, readings) if text is not None]
    return {"literals": literals, "is_sure": bool(literals and sure) and all(map(_is_plain, sure))}


def _readings(value: Any, wants_default: bool) -> tuple[list[Any], list[Any]]:
    """Return the values that an option may be taken to have, the likeliest first, and those that can refute a claim."""
    if isinstance(value, dict) and wants_default:  # it may describe the option: {"default": 3, "help": "..."}
        defaults = [value[key] for key in _DEFAULT_NAMES if key in value]
        readings = [value, *defaults] if _DESCRIBING_KEYS.isdisjoint(value) else [*defaults, value]
        return readings, readings[:1]
    if _literal_of(value) is not None:
        return [value], [value]
    if method := _accessor(value):
        readings = [method()]
        return readings, readings
    defaults = _attributes(value, _DEFAULT_NAMES) if wants_default else []
    return [*defaults, *_attributes(value, _ATTRIBUTES)], defaults


def _accessor(option: Any) -> Any:
    """Return the method that gives an option object's value without arguments, if it has one."""
    if isinstance(option, type):
        return None
    for method in [option] if inspect.isfunction(option) else _attributes(option, _METHODS):
        with contextlib.suppress(TypeError, ValueError):
            inspect.signature(method).bind()
            return method
    return None


def _attributes(option: Any, names: tuple[str, ...]) -> list[Any]:
    found = []
    for name in names:
        with contextlib.suppress(Exception):
            found.append(getattr(option, name))
    return found


def _is_plain(value: Any) -> bool:
    """Return whether the value is wholly of the types that literals have."""
    if type(value) in (dict, list, tuple, set):
        return all(map(_is_plain, value.items() if type(value) is dict else value))
    return type(value) in _SCALARS


def _literal_of(value: Any) -> str | None:
    """Return the literal of the value, or of the plain one behind an enum member or a frozenset."""
    try:
        return repr(_as_plain(value))
    except (ValueError, TypeError, RecursionError):
        return None


def _as_plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return _as_plain(value.value)
    if isinstance(value, Mapping):
        return dict(map(_as_plain, value.items()))
    for kind in (list, tuple, set, frozenset):
        if isinstance(value, kind):
            return (set if kind is frozenset else kind)(map(_as_plain, value))
    for scalar in _SCALARS:
        if isinstance(value, scalar):  # a subclass may write itself otherwise, and `inf` is no literal
            return ast.literal_eval(scalar.__repr__(value))  # type: ignore[call-arg]
    raise ValueError("no literal")


if __name__ == "__main__":
    main()
