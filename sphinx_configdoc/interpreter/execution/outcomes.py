"""How a statement ends: `NEXT`, `BREAK`, `CONTINUE`, a `Return`, a `Failure`, or a choice of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..values.objects import Frame
from ..values.queries import choose, leaves, variables_in
from ..values.terms import Choice, Failure, Object, Signal, Value

NEXT = Signal("next")
BREAK = Signal("break")
CONTINUE = Signal("continue")


@dataclass(eq=False, repr=False, slots=True)
class Return(Object):
    """The outcome of a `return` statement."""

    value: Value


def is_raise(value: Value) -> bool:
    """Tell whether the value is the failure of a `raise` statement."""
    return isinstance(value, Failure) and value.deliberate


def followed_by(frame: Frame, outcome: Value, rest: Callable[[], Value]) -> Value:
    """Run the rest wherever the outcome is to go on, and give the outcome of the two together."""
    if outcome is NEXT:
        return rest()
    machine = frame.machine
    endings = leaves(outcome)
    machine.spend(len(endings) // 2)
    stops = [ending for ending in endings if ending is not NEXT]
    if len(stops) == len(endings):
        return outcome
    if machine.risks is None and all(isinstance(ending, Failure) for ending in stops):
        # A guard that raises need not make all that follows conditional.
        machine.guards.append(outcome)
        try:
            later = rest()
        finally:
            machine.guards.remove(outcome)
    else:
        goes_on = map_outcome(outcome, lambda ending: ending is NEXT)
        later = machine.branch(goes_on, rest, lambda: NEXT, outcome.label if outcome.then is NEXT else None)
        if isinstance(later, Choice) and later.test is goes_on:
            later = later.then
    return replace_ending(outcome, NEXT, later)


def guarded(value: Value, guards: Sequence[Value]) -> Value:
    """Return the frozen value, raising for those texts of its own variables that a guard rejects."""
    own = set(variables_in(value))

    def unless_failed(ending: Value) -> Value:
        return ending if isinstance(ending, Failure) else value

    for guard in guards if own else ():
        if set() < set(variables_in(guard)) <= own:
            value = map_outcome(guard, unless_failed)
    return value


def replace_ending(outcome: Value, old: Signal, new: Value) -> Value:
    """Return the outcome, with one way of ending put in the place of another."""
    return map_outcome(outcome, lambda ending: new if ending is old else ending)


def map_outcome(outcome: Value, change: Callable[[Value], Value], done: dict[int, Value] | None = None) -> Value:
    """Return the outcome with each of its alternatives changed. `done` keeps shared parts shared."""
    if not isinstance(outcome, Choice):
        return change(outcome)
    done = {} if done is None else done
    if id(outcome) not in done:
        then, otherwise = map_outcome(outcome.then, change, done), map_outcome(outcome.otherwise, change, done)
        done[id(outcome)] = choose(outcome.test, then, otherwise, outcome.label)
    return done[id(outcome)]
