"""Keep a hidden value out of a run, so that nothing can be computed from it."""

from __future__ import annotations

from ..values.frames import Frame
from ..values.objects import Instance, Member, OpaqueCall, Stream
from ..values.terms import MUTABLE, Concealed, Object, Unknown, Value


def conceal(frame: Frame, value: Value) -> Value:
    """An unknown value in its place, which still depends on the same variables."""
    value = frame.machine.state.resolved(value)
    if isinstance(value, Instance):
        _conceal_attributes(frame, value, set())
        return value
    return _concealed(frame, value)


def _concealed(frame: Frame, value: Value) -> Value:
    state = frame.machine.state
    if isinstance(value, Object) and not isinstance(value, Member | Stream):
        return value
    if isinstance(value, Unknown) and not isinstance(value, OpaqueCall):
        return value  # it may stand for a declaration, whose default is concealed where that is written
    concealed = Concealed((state.freeze(value),))
    state.relate(concealed, [part for part in state.mutables_in([value]) if isinstance(part, MUTABLE)])
    return concealed


def _conceal_attributes(frame: Frame, instance: Instance, seen: set[Instance]) -> None:
    seen.add(instance)
    state = frame.machine.state
    for name, attribute in list(instance.scope.names.items()):
        if not isinstance(attribute, Instance):
            state.assign(instance.scope, name, _concealed(frame, state.resolved(attribute)))
        elif attribute not in seen:
            _conceal_attributes(frame, attribute, seen)
