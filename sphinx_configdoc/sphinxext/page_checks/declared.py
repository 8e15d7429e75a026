"""Tell which option a hand-written entry is about."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sphinx_configdoc.model.entry import Entry, TargetInfo
from sphinx_configdoc.model.problems import ConfigDocError, did_you_mean

from ..store.store import Store


class Declared:
    """The options of some targets, by each name that a page may use for them."""

    def __init__(self, readings: Sequence[TargetInfo]) -> None:
        self.entries = [entry for reading in readings for entry in reading.entries]
        self._by_name: dict[str, list[Entry]] = {}
        self._by_words: dict[str, list[Entry]] = {}
        self._by_setter: dict[str, list[Entry]] = {}
        self._sections: set[str] = set()
        for entry in self.entries:
            for name in {entry.shown_name, entry.option.name, entry.qualname, entry.full_name}:
                self._by_name.setdefault(name, []).append(entry)
            self._by_words.setdefault(_words(entry.shown_name), []).append(entry)
            for setter in (*entry.option.flags, *(variable.name for variable in entry.option.env)):
                self._by_setter.setdefault(setter, []).append(entry)
            for name in (entry.shown_name, entry.full_name):
                self._sections.update(name[: dot.start()] for dot in re.finditer(r"(\[\])?\.", name))
        #: What stands before an option's name in its full name.
        self.owners = {entry.full_name.rpartition(".")[0] for entry in self.entries}

    def named(self, name: str) -> list[Entry]:
        """The options of that name. A page may join the parts of a nested name as users do: `broker_url`."""
        return self._by_name.get(name) or self._by_words.get(_words(name), [])

    def set_by(self, name: str) -> list[Entry]:
        """The options that a variable or a flag sets."""
        return self._by_setter.get(name, [])

    def is_section(self, name: str) -> bool:
        """Whether options are nested under that name, as `db.host` is under `db`."""
        return name in self._sections

    def suggestion(self, name: str) -> str:
        """A "did you mean" for a name that no option has."""
        return did_you_mean(name, self._by_name)


def _words(name: str) -> str:
    return re.sub("[.-]", "_", name)


def python_options(store: Store, declared: Declared, name: str) -> list[Entry]:
    """The options that a Python object stands for. A page may list them under a package above their module."""
    package, _, last = name.rpartition(".")
    if found := declared.named(name):
        return found
    below = [entry for entry in declared.named(last) if entry.module.startswith(f"{package}.")]
    if not below:
        return []
    try:
        reading = store.project.read_alone(package)
    except ConfigDocError:
        return []
    store.page.inputs |= reading.inputs
    has_its_own = any(entry.full_name == name for entry in reading.entries)
    return [] if has_its_own else below
