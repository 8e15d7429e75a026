"""Find options by the names that a page gives: in a directive's options, or in a hand-written entry."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..model.entry import Entry, TargetInfo
from ..model.problems import Code, did_you_mean

Complain = Callable[[Code, str], None]


class Catalogue:
    """The options of a directive's targets, to be found by name or glob."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = list({entry.full_name: entry for entry in entries}.values())
        self._by_name: dict[str, list[Entry]] = {}
        for entry in self.entries:
            for name in set(entry.names):
                self._by_name.setdefault(name, []).append(entry)
        #: The fields of the models in a list or a dict, such as `peers[].url`.
        self._item_fields = [entry for entry in self.entries if "[]." in entry.option.name]

    def named(self, name: str) -> list[Entry]:
        """Return the options that have just this name, key or full name."""
        return self._by_name.get(name, [])

    def find(self, patterns: Sequence[str], complain: Complain, where: str) -> list[Entry]:
        """Return the matches in the order of the patterns. The name of a nested class stands for all its options."""
        found: dict[str, Entry] = {}
        for pattern in patterns:
            matches = self._matching(pattern)
            if not matches:
                hint = did_you_mean(pattern, self._by_name)
                complain(Code.MEMBERS, f"{pattern!r} in {where} matches no option{hint}")
            found |= {entry.full_name: entry for entry in matches}
        return list(found.values())

    def select(self, options: Mapping[str, Any], complain: Complain, named: Sequence[str] = ()) -> list[Entry]:
        """Apply `:members:` and its kin. A private option is listed where it is asked for by name."""
        included = self.find(options["members"], complain, ":members:") if options.get("members") else self.entries
        excluded = self.find(options.get("exclude-members", ()), complain, ":exclude-members:")
        wanted = {entry.full_name for entry in included} - {entry.full_name for entry in excluded}
        chosen = [entry for entry in self.entries if entry.full_name in wanted]  # in the order of the source
        private_members = options.get("private-members")
        if private_members != []:  # bare, it asks for all of them
            asked_for = {*options.get("members", ()), *named, *(private_members or ())}
            chosen = [entry for entry in chosen if not entry.private or asked_for.intersection(entry.names)]
        if options.get("member-order") == "alphabetical":
            chosen.sort(key=lambda entry: (entry.option.name.lower(), entry.full_name))
        return chosen

    def _matching(self, pattern: str) -> list[Entry]:
        if exact := self.named(pattern):
            return exact + [entry for entry in self._item_fields if _fits(entry, f"{pattern}[].*")]
        return [entry for entry in self.entries if _fits(entry, pattern)]


def _fits(entry: Entry, pattern: str) -> bool:
    """Tell whether the name or glob fits the option, or the class or list that holds it."""
    globs = [(pattern + ending).replace("[]", "[[]]") for ending in ("", ".*", "[].*")]
    return entry.matches([pattern, *globs])


class Declared:
    """The options of some targets, by each name that a page may use for them."""

    def __init__(self, readings: Sequence[TargetInfo]) -> None:
        self.entries = [entry for reading in readings for entry in reading.entries]
        self._by_name: dict[str, list[Entry]] = {}
        self._by_words: dict[str, list[Entry]] = {}
        self._by_setter: dict[str, list[Entry]] = {}
        #: The names under which options are nested, as `db.host` is under `db`.
        self.sections: set[str] = set()
        for entry in self.entries:
            for name in {entry.shown_name, entry.option.name, entry.qualname, entry.full_name}:
                self._by_name.setdefault(name, []).append(entry)
            self._by_words.setdefault(_words(entry.shown_name), []).append(entry)
            for setter in (*entry.option.flags, *(variable.name for variable in entry.option.env)):
                self._by_setter.setdefault(setter, []).append(entry)
            for name in (entry.shown_name, entry.full_name):
                self.sections.update(name[: dot.start()] for dot in re.finditer(r"(\[\])?\.", name))
        #: What stands before an option's name in its full name.
        self.owners = {entry.full_name.rpartition(".")[0] for entry in self.entries}

    def named(self, name: str) -> list[Entry]:
        """Return the options of that name. A page may join the parts of a nested name as users do: `broker_url`."""
        return self._by_name.get(name) or self._by_words.get(_words(name), [])

    def set_by(self, name: str) -> list[Entry]:
        """Return the options that a variable or a flag sets."""
        return self._by_setter.get(name, [])

    def suggestion(self, name: str) -> str:
        """Return a "did you mean" for a name that no option has: an option, or else a variable or a flag."""
        return did_you_mean(name, self._by_name) or did_you_mean(name, self._by_setter)


def _words(name: str) -> str:
    return re.sub("[.-]", "_", name)
