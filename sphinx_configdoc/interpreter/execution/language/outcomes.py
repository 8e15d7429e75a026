"""How a statement ends: `NEXT`, `BREAK`, `CONTINUE`, a `Return`, a `Failure`, or a choice of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from sphinx_configdoc.interpreter.values.objects import Frame
from sphinx_configdoc.interpreter.values.queries import choose, leaves, variables_in
from sphinx_configdoc.interpreter.values.terms import Choice, Failure, Label, Object, Signal, Value

NEXT = Signal("next")
BREAK = Signal("break")
CONTINUE = Signal("continue")


@dataclass(eq=False, slots=True)
class Return(Object):
    """The outcome of a `return` statement."""

    value: Value


def in_turn(frame: Frame, count: int, step: Callable[[int], Value], start: int = 0) -> Value:
    """Take steps for as long as each one's outcome is to go on."""
    for index in range(start, count):
        outcome = step(index)
        if outcome is not NEXT:
            return followed_by(frame, outcome, partial(in_turn, frame, count, step, index + 1))
    return NEXT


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
    if machine.risks is None and _are_failures(stops):
        # A guard that raises need not make all that follows conditional.
        machine.guards.append(outcome)
        try:
            later = rest()
        finally:
            machine.guards.remove(outcome)
    else:
        goes_on = map_outcome(outcome, lambda ending: ending is NEXT)
        later = machine.branch(goes_on, rest, lambda: NEXT, _label_of_going_on(outcome))
        if isinstance(later, Choice) and later.test is goes_on:
            later = later.then
    return replace_ending(outcome, NEXT, later)


def _are_failures(endings: list[Value]) -> bool:
    return all(isinstance(ending, Failure) for ending in endings)


def _label_of_going_on(outcome: Value) -> Label | None:
    if isinstance(outcome, Choice) and outcome.then is NEXT:
        return outcome.label
    return None


def guarded(value: Value, guards: Sequence[Value]) -> Value:
    """Return the frozen value, raising for those texts of its own variables that a guard rejects."""
    own = set(variables_in(value))
    if not own:
        return value
    for guard in guards:
        checked = set(variables_in(guard))
        if checked and checked <= own:
            value = map_outcome(guard, partial(_unless_failed, value))
    return value


def _unless_failed(value: Value, ending: Value) -> Value:
    return ending if isinstance(ending, Failure) else value


def replace_ending(outcome: Value, old: Signal, new: Value) -> Value:
    """Return the outcome, with one way of ending put in the place of another."""
    if not isinstance(outcome, Choice):
        return new if outcome is old else outcome
    return map_outcome(outcome, lambda ending: new if ending is old else ending)


def map_outcome(outcome: Value, change: Callable[[Value], Value]) -> Value:
    """Return the outcome with each of its alternatives changed."""
    if not isinstance(outcome, Choice):
        return change(outcome)
    done: dict[int, Value] = {}

    def mapped(item: Value) -> Value:
        if id(item) in done:
            return done[id(item)]
        if isinstance(item, Choice):
            result = choose(item.test, mapped(item.then), mapped(item.otherwise), item.label)
        else:
            result = change(item)
        done[id(item)] = result
        return result

    return mapped(outcome)
