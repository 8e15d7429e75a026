"""Keep a hidden value out of a run, so that nothing can be computed from it."""

from __future__ import annotations

from ..values.frames import Frame
from ..values.objects import Made
from ..values.terms import MUTABLE, Concealed, Thing, Unknown, Value


def conceal(frame: Frame, value: Value) -> Value:
    """An unknown value in its place, which still depends on the same variables."""
    state = frame.machine.state
    value = state.resolved(value)
    if isinstance(value, Thing) or (isinstance(value, Unknown) and not isinstance(value, Made)):
        return value  # it may stand for a declaration, whose default is concealed where that is written
    concealed = Concealed((state.freeze(value),))
    state.relate(concealed, [part for part in state.mutables_in([value]) if isinstance(part, MUTABLE)])
    return concealed
