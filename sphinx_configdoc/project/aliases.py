"""Link aliases and the options that they stand for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..model import Entry, Inputs, Reading
from ..problems import Code, Problem, did_you_mean
from .hiding import hide


class Aliases:
    def __init__(self, try_read: Callable[[str], tuple[Reading | None, Inputs]]) -> None:
        self._try_read = try_read
        self._entries: dict[str, Entry] = {}
        self._tried: set[str] = set()
        self._inputs = Inputs()

    def resolve(self, reading: Reading, namespace: Reading | None) -> Reading:
        known = [*(namespace.entries if namespace else ()), *reading.entries]
        if not any(entry.option.alias_of for entry in known):
            return reading
        self._entries = {entry.full_name: entry for entry in known}
        self._tried = {reading.target}
        others: dict[str, list[str]] = {}
        for name, entry in list(self._entries.items()):
            if entry.option.alias_of and not entry.private:
                # Only names that are at hand: the namespace's other aliases would pull in unrelated modules.
                for target in self._chain(entry, fetch=entry.module == reading.module):
                    others.setdefault(target.full_name, []).append(name)
        problems: list[Problem] = []
        entries = [
            self._completed(entry, sorted(others.get(entry.full_name, ())), problems) for entry in reading.entries
        ]
        return replace(
            reading,
            entries=tuple(entries),
            problems=(*reading.problems, *problems),
            inputs=reading.inputs | self._inputs,
        )

    def _find(self, name: str, fetch: bool) -> Entry | None:
        module = name
        while fetch and name not in self._entries and "." in module:
            module = module.rpartition(".")[0]
            if module in self._tried:
                break
            reading, inputs = self._try_read(module)
            self._inputs |= inputs
            if reading:
                self._tried.add(module)
                self._entries = {entry.full_name: entry for entry in reading.entries} | self._entries
                break
        return self._entries.get(name)

    def _chain(self, entry: Entry, fetch: bool = True) -> list[Entry]:
        """The options that an alias leads through. It ends at another alias only if it is broken."""
        chain = [entry]
        while (name := chain[-1].option.alias_of) and (target := self._find(name, fetch)):
            if any(target.full_name == link.full_name for link in chain):
                break
            chain.append(target)
        return chain[1:]

    def _completed(self, entry: Entry, aliases: list[str], problems: list[Problem]) -> Entry:
        own = replace(entry.option, aliases=tuple(aliases))
        entry = replace(entry, option=own, read_as=(*entry.read_as, *aliases))
        if not own.alias_of:
            return entry
        chain = self._chain(entry)
        if not chain or chain[-1].option.alias_of:
            last = (chain[-1].option if chain else own).alias_of or ""
            reason = (
                "leads in a circle"
                if last in self._entries
                else f"points at {last}, which is no option{did_you_mean(last, self._entries)}"
            )
            problems.append(
                Problem(Code.ALIAS, f"the alias {own.name} {reason}", entry.path, own.line, entry.full_name)
            )
            return entry
        original = chain[-1]
        prose = next((link.prose for link in (entry, *chain) if link.prose.text), entry.prose)
        option = replace(
            own,
            type=own.type or original.option.type,
            default=original.option.default,
            required=original.option.required,
            env=original.option.env,
            choices=own.choices or original.option.choices,
            description=prose.text,
        )
        entry = replace(
            entry,
            option=option,
            prose=prose,
            computed=original.computed,
            branches=original.branches,
            default_texts=original.default_texts,
        )
        return hide(entry) if own.hidden or original.option.hidden else entry
