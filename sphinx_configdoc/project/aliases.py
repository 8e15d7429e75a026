"""Link aliases and the options that they stand for."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..model.entry import Entry, TargetInfo, alias_chain
from ..model.problems import Code, Problem, did_you_mean
from ..secrets.redact import hide

#: Entries by their full names.
_Known = dict[str, Entry]


def with_aliases(reading: TargetInfo, namespace: Sequence[Entry], near: Callable[[str], Sequence[Entry]]) -> TargetInfo:
    """Return the reading, with each option's other names, and each alias completed from its option.

    `near` returns the options of the module that a dotted name leads into.
    """
    known = {entry.full_name: entry for entry in (*namespace, *reading.entries)}
    aliases = [entry for entry in known.values() if entry.option.alias_of]
    if not aliases:
        return reading
    for entry in reading.entries:  # the namespace's other aliases would pull in unrelated modules
        while (name := alias_chain(entry, known)[-1].option.alias_of) and name not in known:
            known = {other.full_name: other for other in near(name)} | known
            if name not in known:
                break
    other_names: dict[str, list[Entry]] = {}
    for alias in aliases:
        for link in alias_chain(alias, known)[1:]:
            other_names.setdefault(link.full_name, []).append(alias)
    known |= {name: _named(known[name], others) for name, others in other_names.items()}
    chains = [alias_chain(_named(entry, other_names.get(entry.full_name, [])), known) for entry in reading.entries]
    problems = filter(None, (_fault(chain, known) for chain in chains))
    return replace(reading, entries=tuple(map(_completed, chains)), problems=(*reading.problems, *problems))


def _named(entry: Entry, aliases: list[Entry]) -> Entry:
    """Return the entry with the names of its public aliases. It is hidden if any alias is."""
    if not aliases:
        return entry
    names = sorted(alias.full_name for alias in aliases if not alias.private)
    option = replace(entry.option, aliases=tuple(sorted({*entry.option.aliases, *names})))
    named = replace(entry, option=option, read_as=(*entry.read_as, *names))
    return hide(named) if any(alias.option.hidden for alias in aliases) else named


def _fault(chain: list[Entry], known: _Known) -> Problem | None:
    alias, dead_end = chain[0], chain[-1].option.alias_of
    if not dead_end or alias.option.default is not None:  # as in a dump, whose other modules are not at hand
        return None
    reason = "leads in a circle"
    if dead_end not in known:
        reason = f"points at {dead_end}, which is no option{did_you_mean(dead_end, known)}"
    message = f"the alias {alias.option.name} {reason}"
    return Problem(Code.ALIAS, message, alias.path, alias.option.line, alias.full_name)


def _completed(chain: list[Entry]) -> Entry:
    """Return the chain's first entry, with the facts of the option that ends it and the nearest description."""
    alias, original = chain[0], chain[-1]
    if original is alias or original.option.alias_of:
        return alias
    prose = next((link.prose for link in chain if link.prose.text), alias.prose)
    facts = {key: getattr(original.option, key) for key in ("default", "made_from", "required", "env")}
    facts |= {key: getattr(alias.option, key) or getattr(original.option, key) for key in ("type", "choices")}
    details = ("computed", "from_hidden", "branches", "default_texts", "depends_on")
    option = replace(alias.option, description=prose.text, **facts)
    completed = replace(alias, option=option, prose=prose, **{key: getattr(original, key) for key in details})
    if alias.option.hidden or original.option.hidden:
        return hide(completed, original.option.expression if original.option.hidden else None)
    return completed
