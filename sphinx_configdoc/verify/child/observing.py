"""Find an option's real value in a target that has been imported, and write it as Python text."""

from __future__ import annotations

import contextlib
import inspect
import math
from collections.abc import Iterator, Mapping
from enum import Enum
from types import ModuleType
from typing import Any

_ABSENT = object()
#: The methods by which an option object hands out its value, and the attributes in which it may keep it.
_METHODS = ("get", "get_value", "read", "__call__")
_ATTRIBUTES = ("value", "_value")
_DEFAULT_NAMES = ("default", "_default", "defval", "default_value", "default_val", "dflt")
_DESCRIBING_KEYS = {"help", "doc", "description", "desc", "type", "env", "choices"}
_SCALARS = (bool, int, float, complex, str, bytes, type(None))
_COLLECTIONS = (list, tuple, set)


def observe(module: ModuleType, inner: str, trial: dict[str, Any]) -> dict[str, Any]:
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
        if not is_plain(self.value_of(name, kind)):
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
        for candidate in _with_items(list(getattr(self._target, "__dict__", {}).values())):
            with contextlib.suppress(Exception):
                if name in (getattr(candidate, "name", None), getattr(candidate, "key", None)):
                    found[id(candidate)] = candidate
        return found.popitem()[1] if len(found) == 1 else _ABSENT


def _with_items(values: list[Any]) -> Iterator[Any]:
    for value in values:
        if type(value) is dict:
            yield from value.values()
        elif type(value) in (list, tuple):
            yield from value
        else:
            yield value


def _own_parameter(cls: type, name: str) -> inspect.Parameter | None:
    """Return the parameter of a hand-written `__init__` that is the option, if there is one."""
    is_field = any(name in getattr(ancestor, "__annotations__", ()) for ancestor in cls.__mro__)
    initialiser = inspect.unwrap(cls.__init__)  # type: ignore[misc]
    if is_field or hasattr(cls, name) or not inspect.isfunction(initialiser):
        return None
    if initialiser.__code__.co_filename.startswith("<"):
        return None
    return inspect.signature(initialiser).parameters.get(name)


def _observation(value: Any, wants_default: bool) -> dict[str, Any]:
    if value is _ABSENT:
        return {}
    if isinstance(value, dict) and wants_default:
        return _of_dict(value)
    if literal_of(value) is not None:
        return _with_literals([value], is_plain(value))
    return _of_object(value, wants_default)


def _of_dict(value: dict[Any, Any]) -> dict[str, Any]:
    """Return the readings of a dict, which is the value or describes it: {"default": 3, "help": "..."}."""
    defaults = [value[key] for key in _DEFAULT_NAMES if key in value]
    likeliest_first = [value, *defaults] if _DESCRIBING_KEYS.isdisjoint(value) else [*defaults, value]
    return _with_literals(likeliest_first, is_plain(likeliest_first[0]))


def _of_object(value: Any, wants_default: bool) -> dict[str, Any]:
    if method := _accessor(value):
        got = method()
        return _with_literals([got], is_plain(got))
    kept = _attributes(value, _ATTRIBUTES)
    defaults = _attributes(value, _DEFAULT_NAMES) if wants_default else []
    return _with_literals([*defaults, *kept], is_sure=bool(defaults) and all(map(is_plain, defaults)))


def _with_literals(values: list[Any], is_sure: bool) -> dict[str, Any]:
    literals = [text for text in map(literal_of, values) if text is not None]
    return {"literals": literals, "is_sure": is_sure and bool(literals)}


def _accessor(option: Any) -> Any:
    """Return the method that gives an option object's value without arguments, if it has one."""
    if isinstance(option, type):
        return None
    methods = [option] if inspect.isfunction(option) else _attributes(option, _METHODS)
    for method in methods:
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


def is_plain(value: Any) -> bool:
    """Return whether the value is wholly of the types that literals have."""
    if type(value) is dict:
        return all(map(is_plain, value.items()))
    if type(value) in _COLLECTIONS:
        return all(map(is_plain, value))
    return type(value) in _SCALARS


def literal_of(value: Any) -> str | None:
    """Return the literal of the value, or of the plain one behind an enum member or a frozenset."""
    try:
        return _as_literal(value)
    except (ValueError, RecursionError):
        return None


def _as_literal(value: Any) -> str:
    if isinstance(value, Enum):
        return _as_literal(value.value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_as_literal(key)}: {_as_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, (list, tuple, set, frozenset)):
        return _bracketed(value, [_as_literal(item) for item in value])
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("no literal")
    for scalar in _SCALARS:
        if isinstance(value, scalar):
            return scalar.__repr__(value)  # type: ignore[call-arg]  # a subclass may write itself otherwise
    raise ValueError("no literal")


def _bracketed(collection: Any, items: list[str]) -> str:
    if isinstance(collection, list):
        return "[" + ", ".join(items) + "]"
    if isinstance(collection, tuple):
        return f"({items[0]},)" if len(items) == 1 else "(" + ", ".join(items) + ")"
    return "{" + ", ".join(sorted(items)) + "}" if items else "set()"
