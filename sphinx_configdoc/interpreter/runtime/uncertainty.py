"""Do work of which it is not known how often, or how far, it happens."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..errors import LimitError
from ..journal import Write
from ..merging import blur
from ..values.objects import Memo, Paused
from ..values.terms import Unknown, Value

if TYPE_CHECKING:
    from ..machine import Machine

#: How often work that may repeat is tried, for it to reach all that it can.
ROUNDS = 8


def perhaps(machine: Machine, work: Callable[[], Value], later: Paused | None = None) -> Value:
    """Do work that may happen only in part, or not at all. Its result holds unless it writes something.

    In that case, `later` is rehearsed whenever the result is used.
    """
    state = machine.state
    with state.trial() as journal:
        result = work()
    if all(map(_is_immaterial, journal.writes.values())):
        state.redo(journal)
        return result
    blur(state, journal)
    if later:
        machine.rehearsals.has_generators = True
    unknown = machine.unknown(result, later)
    state.relate(unknown, state.mutables_in([result]))
    return unknown


def _is_immaterial(write: Write) -> bool:
    """Whether the write only fills a cache, or changes what was unknown anyway."""
    return isinstance(write.holder, Memo | Unknown)


def maybe(machine: Machine, work: Callable[[], Value], because: Value, rounds: int = 1) -> list[Value]:
    """Do work that may happen any number of times: all that it writes becomes unknown."""
    reason = (machine.state.freeze(because),)
    machine.risky(Unknown(reason))
    results = []
    named: set[object] = set()
    count = 0
    for turn in range(rounds):
        with machine.state.trial() as journal, machine.conditions.under(Unknown()):
            results.append(work())
        blur(machine.state, journal, reason)
        # Each round has terms of its own to change, so these are only counted.
        names = {key for key in journal.writes if key[1] is not None}
        if names <= named and len(journal.writes) <= count:
            break
        if turn and turn == rounds - 1:  # each round still reaches something new
            raise LimitError
        named |= names
        count = max(count, len(journal.writes))
    return results
