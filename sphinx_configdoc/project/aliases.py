"""Link aliases and the options that they stand for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..model.entry import Entry, Inputs, TargetInfo
from ..model.problems import Code, Problem, did_you_mean
from ..secrets.redact import hide


class Aliases:
    """Follows aliases to their options, and reads other modules with `try_read` where it has to."""

    def __init__(self, try_read: Callable[[str], tuple[TargetInfo | None, Inputs]]) -> None:
        self._try_read = try_read
        self._entries: dict[str, Entry] = {}
        self._tried: set[str] = set()
        self._inputs = Inputs()

    def resolve(self, reading: TargetInfo, namespace: TargetInfo | None) -> TargetInfo:
        """Return the reading, with each option's other names, and each alias completed from its option."""
        known = reading.entries
        if namespace:
            known = namespace.entries + known
        if not any(entry.option.alias_of for entry in known):
            return reading
        self._entries = {entry.full_name: entry for entry in known}
        self._tried = {reading.target}
        other_names = self._other_names(reading.module)
        problems = list(reading.problems)
        entries = []
        for entry in reading.entries:
            named = _with_aliases(entry, sorted(other_names.get(entry.full_name, ())))
            if any(self._entries[name].option.hidden for name in other_names.get(entry.full_name, ())):
                named = hide(named)
            entries.append(self._completed(named, problems))
        return replace(reading, entries=tuple(entries), problems=tuple(problems), inputs=reading.inputs | self._inputs)

    def _other_names(self, module: str) -> dict[str, list[str]]:
        """Return the public aliases that lead to each option."""
        names: dict[str, list[str]] = {}
        for name, entry in list(self._entries.items()):
            if not entry.option.alias_of or entry.private:
                continue
            # Only names that are at hand: the namespace's other aliases would pull in unrelated modules.
            for target in self._chain(entry, fetch=entry.module == module):
                names.setdefault(target.full_name, []).append(name)
        return names

    def _find(self, name: str, fetch: bool) -> Entry | None:
        if fetch and name not in self._entries:
            self._fetch(name)
        return self._entries.get(name)

    def _fetch(self, name: str) -> None:
        """Add the options of the longest part of `name` that is a module."""
        module = name
        while "." in module:
            module = module.rpartition(".")[0]
            if module in self._tried:
                return
            reading, inputs = self._try_read(module)
            self._inputs |= inputs
            if reading:
                self._tried.add(module)
                self._entries = {entry.full_name: entry for entry in reading.entries} | self._entries
                return

    def _chain(self, entry: Entry, fetch: bool = True) -> list[Entry]:
        """Return the options that an alias leads through. It ends at another alias only if it is broken."""
        chain = [entry]
        while (name := chain[-1].option.alias_of) and (target := self._find(name, fetch)):
            if any(target.full_name == link.full_name for link in chain):
                break
            chain.append(target)
        return chain[1:]

    def _completed(self, entry: Entry, problems: list[Problem]) -> Entry:
        if not entry.option.alias_of:
            return entry
        chain = [entry, *self._chain(entry)]
        if dead_end := chain[-1].option.alias_of:
            is_complete = entry.option.default is not None  # as in a dump, whose other modules are not at hand
            if not is_complete:
                problems.append(self._broken(entry, dead_end))
            return entry
        return _with_original_facts(chain)

    def _broken(self, alias: Entry, dead_end: str) -> Problem:
        if dead_end in self._entries:
            reason = "leads in a circle"
        else:
            reason = f"points at {dead_end}, which is no option{did_you_mean(dead_end, self._entries)}"
        message = f"the alias {alias.option.name} {reason}"
        return Problem(Code.ALIAS, message, alias.path, alias.option.line, alias.full_name)


def _with_aliases(entry: Entry, aliases: list[str]) -> Entry:
    option = replace(entry.option, aliases=tuple(sorted({*entry.option.aliases, *aliases})))
    return replace(entry, option=option, read_as=(*entry.read_as, *aliases))


def _with_original_facts(chain: list[Entry]) -> Entry:
    """Return the alias that begins the chain, with the facts of the option that ends it and the nearest description."""
    alias, original = chain[0], chain[-1]
    prose = next((link.prose for link in chain if link.prose.text), alias.prose)
    option = replace(
        alias.option,
        type=alias.option.type or original.option.type,
        default=original.option.default,
        made_from=original.option.made_from,
        required=original.option.required,
        env=original.option.env,
        choices=alias.option.choices or original.option.choices,
        description=prose.text,
    )
    completed = replace(
        alias,
        option=option,
        prose=prose,
        computed=original.computed,
        from_hidden=original.from_hidden,
        branches=original.branches,
        default_texts=original.default_texts,
        depends_on=original.depends_on,
    )
    if alias.option.hidden or original.option.hidden:
        return hide(completed, original.option.expression if original.option.hidden else None)
    return completed
