"""Run `for` and `while`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from . import containers, expressions, statements, targets
from .objects import Frame
from .outcomes import BREAK, CONTINUE, NEXT, Return, followed_by, in_turn, map_outcome
from .terms import (
    Choice,
    LimitError,
    Signal,
    Term,
    Unknown,
    Value,
    leaves,
)

_EXHAUSTED = Signal("exhausted")


def _loop(frame: Frame, node: ast.For | ast.While, count: int, before_turn: Callable[[int], Value]) -> Value:
    """Run up to `count` turns. `before_turn` gives NEXT, or `_EXHAUSTED` to leave by the `else`."""

    def turn(index: int) -> Value:
        frame.machine.spend(2)
        outcome = followed_by(frame, before_turn(index), lambda: statements.run_block(frame, node.body))
        return map_outcome(outcome, lambda ending: NEXT if ending is CONTINUE else ending)

    outcome = map_outcome(in_turn(frame, count, turn), lambda ending: NEXT if ending is _EXHAUSTED else ending)
    if node.orelse:
        outcome = followed_by(frame, outcome, lambda: statements.run_block(frame, node.orelse))
    return map_outcome(outcome, lambda ending: NEXT if ending is BREAK else ending)


def _uncertainly(frame: Frame, because: Value, work: Callable[[], Value]) -> Value:
    """Run something that happens an unknown number of times."""
    endings = [ending for outcome in frame.machine.maybe(work, because, rounds=8) for ending in leaves(outcome)]
    returned = [ending.value for ending in endings if isinstance(ending, Return)]
    if not returned:
        return NEXT
    return Choice(frame.machine.unknown(because), Return(frame.machine.unknown(because, *returned)), NEXT)


def run_for(frame: Frame, node: ast.For) -> Value:
    iterable = expressions.operand(frame, node.iter)

    def known(items: list[Value]) -> Value:
        def bind(index: int) -> Value:
            if isinstance(iterable, list) and (
                frame.machine.state.is_replaced(iterable)
                or len(iterable) != len(items)
                or (index < len(items) and iterable[index] is not items[index])
            ):
                raise LimitError  # a list that changes under its own loop is not modelled
            if index == len(items):
                return _EXHAUSTED
            targets.assign(frame, node.target, items[index])
            return NEXT

        return _loop(frame, node, len(items) + 1, bind)

    def one_turn() -> Value:
        targets.assign(frame, node.target, containers.unknown_part(frame, iterable))
        return Choice(Unknown(), statements.run_block(frame, node.body), statements.run_block(frame, node.orelse))

    if isinstance(iterable, list) and frame.machine.state.is_replaced(iterable):
        iterable = frame.machine.apply(list, iterable)
    return containers.over(frame, iterable, known, lambda: _uncertainly(frame, iterable, one_turn))


def run_while(frame: Frame, node: ast.While) -> Value:
    def check(index: int) -> Value:
        test = expressions.condition(frame, node.test)
        if not isinstance(test, Term):
            return NEXT if test else _EXHAUSTED

        def one_turn() -> Value:
            expressions.evaluate(frame, node.test)
            return Choice(Unknown(), statements.run_block(frame, node.body), statements.run_block(frame, node.orelse))

        return map_outcome(_uncertainly(frame, test, one_turn), lambda ending: BREAK if ending is NEXT else ending)

    return _loop(frame, node, 1 << 60, check)
