"""Choose among the options of a directive's targets."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...model import Entry, Reading
from ...problems import Code, did_you_mean

Complain = Callable[[Code, str], None]


class Catalogue:
    """The options of a directive's targets, to be found by name or glob."""

    def __init__(self, readings: Sequence[Reading]) -> None:
        by_full_name = {entry.full_name: entry for reading in readings for entry in reading.entries}
        self.entries = list(by_full_name.values())
        self._by_name: dict[str, list[Entry]] = {}
        for entry in self.entries:
            for name in _names_of(entry):
                self._by_name.setdefault(name, []).append(entry)

    def find(self, patterns: Sequence[str], complain: Complain, where: str) -> list[Entry]:
        """The matches in the order of the patterns. The name of a nested class stands for all its options."""
        found: dict[str, Entry] = {}
        for pattern in patterns:
            matches = self._matching(pattern)
            if not matches:
                hint = did_you_mean(pattern, self._by_name)
                complain(Code.MEMBERS, f"{pattern!r} in {where} matches no option{hint}")
            for entry in matches:
                found[entry.full_name] = entry
        return list(found.values())

    def select(self, options: Mapping[str, Any], complain: Complain, named: Sequence[str] = ()) -> list[Entry]:
        """Apply `:members:` and its kin. A private option is listed where it is asked for by name."""
        chosen = self._members(options, complain)
        private_members = options.get("private-members")
        if private_members != []:  # bare, it asks for all of them
            asked_for = {*options.get("members", ()), *named, *(private_members or ())}
            chosen = [entry for entry in chosen if not entry.private or asked_for & _names_of(entry)]
        if options.get("member-order") == "alphabetical":
            chosen.sort(key=lambda entry: (entry.option.name.lower(), entry.full_name))
        return chosen

    def _matching(self, pattern: str) -> list[Entry]:
        if pattern in self._by_name:
            return self._by_name[pattern]
        return [entry for entry in self.entries if entry.matches([pattern, f"{pattern}.*"])]

    def _members(self, options: Mapping[str, Any], complain: Complain) -> list[Entry]:
        """What `:members:` and `:exclude-members:` leave, in the order of the source."""
        included = self.entries
        if options.get("members"):
            included = self.find(options["members"], complain, ":members:")
        excluded = self.find(options.get("exclude-members", ()), complain, ":exclude-members:")
        wanted = {entry.full_name for entry in included} - {entry.full_name for entry in excluded}
        return [entry for entry in self.entries if entry.full_name in wanted]


def _names_of(entry: Entry) -> set[str]:
    return {entry.option.name, entry.full_name}
