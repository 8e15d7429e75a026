"""How a statement ends: `NEXT`, `BREAK`, `CONTINUE`, a `Return`, a `Failure`, or a choice of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from .objects import Frame
from .terms import (
    Choice,
    Failure,
    Signal,
    Thing,
    Value,
    choose,
    leaves,
    variables_in,
)

NEXT, BREAK, CONTINUE = Signal("next"), Signal("break"), Signal("continue")


@dataclass(eq=False, slots=True)
class Return(Thing):
    value: Value


def in_turn(frame: Frame, count: int, step: Callable[[int], Value], start: int = 0) -> Value:
    """Take steps for as long as each one's outcome is to go on."""
    for index in range(start, count):
        outcome = step(index)
        if outcome is not NEXT:
            return followed_by(frame, outcome, partial(in_turn, frame, count, step, index + 1))
    return NEXT


def followed_by(frame: Frame, outcome: Value, rest: Callable[[], Value]) -> Value:
    if outcome is NEXT:
        return rest()
    endings = leaves(outcome)
    frame.machine.spend(len(endings) // 2)
    if not any(ending is NEXT for ending in endings):
        return outcome
    if frame.machine.risks is None and all(ending is NEXT or isinstance(ending, Failure) for ending in endings):
        # A guard that raises need not make all that follows conditional.
        frame.machine.guards.append(outcome)
        try:
            later = rest()
        finally:
            frame.machine.guards.remove(outcome)
    else:
        goes_on = map_outcome(outcome, lambda ending: ending is NEXT)
        label = outcome.label if isinstance(outcome, Choice) and outcome.then is NEXT else None
        later = frame.machine.branch(goes_on, rest, lambda: NEXT, label)
        if isinstance(later, Choice) and later.test is goes_on:
            later = later.then
    return map_outcome(outcome, lambda ending: later if ending is NEXT else ending)


def guarded(value: Value, guards: Sequence[Value]) -> Value:
    """The frozen value, raising for those texts of its own variables that a guard rejects."""
    own = set(variables_in(value))
    for guard in guards if own else ():
        if set() < set(variables_in(guard)) <= own:
            value = map_outcome(guard, partial(_unless_failed, value))
    return value


def _unless_failed(value: Value, ending: Value) -> Value:
    return ending if isinstance(ending, Failure) else value


def map_outcome(outcome: Value, change: Callable[[Value], Value]) -> Value:
    if not isinstance(outcome, Choice):
        return change(outcome)
    done: dict[int, Value] = {}

    def mapped(item: Value) -> Value:
        if id(item) not in done:
            is_choice = isinstance(item, Choice)
            done[id(item)] = (
                choose(item.test, mapped(item.then), mapped(item.otherwise), item.label) if is_choice else change(item)
            )
        return done[id(item)]

    return mapped(outcome)
