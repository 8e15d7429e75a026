"""Run `for` and `while`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial

from ..errors import NotModelledError
from ..observer import Watch
from ..runtime import containers, effects, uncertainty
from ..values.frames import Frame
from ..values.objects import Listing
from ..values.queries import leaves
from ..values.terms import Choice, Signal, Term, Unknown, Value
from . import expressions, statements, targets
from .outcomes import BREAK, CONTINUE, NEXT, Return, followed_by, in_turn, replace_ending

_EXHAUSTED = Signal("exhausted")
#: More turns than any budget allows.
_ENDLESS = 1 << 60
_MOST_UNORDERED = 32


def run_for(frame: Frame, node: ast.For) -> Value:
    """Run a loop over each item, or forget what it writes if the items are not known."""
    iterable = expressions.operand(frame, node.iter)
    if containers.is_choice_of_listings(iterable):
        return frame.machine.each_case(iterable, partial(_run_over, frame, node))
    return _run_over(frame, node, iterable)


def _run_over(frame: Frame, node: ast.For, iterable: Value) -> Value:
    if isinstance(iterable, list) and frame.machine.state.is_replaced(iterable):
        iterable = frame.machine.apply(list, iterable)

    if isinstance(iterable, Listing) and isinstance(node.iter, ast.Call) and _passes_over(frame, node, iterable.others):
        iterable = iterable.entries

    def known(items: list[Value]) -> Value:
        def bind_item(index: int) -> Value:
            if isinstance(iterable, list) and _has_changed(frame, iterable, items, index):
                raise NotModelledError("a list changes under its own loop")
            if index == len(items):
                return _EXHAUSTED
            targets.assign(frame, node.target, items[index])
            return NEXT

        return _loop(frame, node, len(items) + 1, bind_item)

    def turn_with(item: Value) -> Value:
        targets.assign(frame, node.target, item)
        return _body_or_else(frame, node)

    def one_turn() -> Value:
        outcome: Value = NEXT
        for item in _possible_items(frame, iterable):
            ending = frame.machine.branch(Unknown(), partial(turn_with, item), lambda: NEXT)
            outcome = Choice(Unknown(), ending, outcome)
        return outcome

    return containers.over(frame, iterable, known, lambda: _uncertainly(frame, iterable, one_turn))


def _passes_over(frame: Frame, node: ast.For, items: tuple[Value, ...]) -> bool:
    """Whether the body does nothing for any of these items."""
    machine = frame.machine
    for item in items:
        with machine.state.trial(), machine.watching(Watch.NOTHING):
            targets.assign(frame, node.target, item)
            with machine.state.trial() as journal:
                outcome = statements.run_block(frame, node.body)
        if journal.writes or outcome not in (NEXT, CONTINUE):
            return False
    return True


def _possible_items(frame: Frame, iterable: Value) -> list[Value]:
    """The items of a small set, whose order alone is unknown; or else one that stands for any item."""
    is_set = isinstance(iterable, set | frozenset) and frame.machine.state.is_concrete(iterable)
    if is_set and len(iterable) <= _MOST_UNORDERED:
        return sorted(iterable, key=repr)
    return [containers.unknown_part(frame, iterable)]


def _has_changed(frame: Frame, iterable: list[Value], items: list[Value], index: int) -> bool:
    """Whether a list has changed under its own loop, which began with these items."""
    if frame.machine.state.is_replaced(iterable) or len(iterable) != len(items):
        return True
    return index < len(items) and iterable[index] is not items[index]


def run_while(frame: Frame, node: ast.While) -> Value:
    """Run a loop for as long as its test is known, and from then on forget what it writes."""

    def one_turn() -> Value:
        expressions.evaluate(frame, node.test)
        return _body_or_else(frame, node)

    def check(index: int) -> Value:
        test = expressions.condition(frame, node.test)
        if isinstance(test, Term):
            return replace_ending(_uncertainly(frame, test, one_turn), NEXT, BREAK)
        return NEXT if test else _EXHAUSTED

    return _loop(frame, node, _ENDLESS, check)


def _loop(frame: Frame, node: ast.For | ast.While, count: int, before_turn: Callable[[int], Value]) -> Value:
    """Run up to `count` turns. `before_turn` gives NEXT, or `_EXHAUSTED` to leave by the `else`."""

    def turn(index: int) -> Value:
        frame.machine.spend(2)
        outcome = followed_by(frame, before_turn(index), lambda: statements.run_block(frame, node.body))
        return replace_ending(outcome, CONTINUE, NEXT)

    outcome = replace_ending(in_turn(frame, count, turn), _EXHAUSTED, NEXT)
    if node.orelse:
        outcome = followed_by(frame, outcome, lambda: statements.run_block(frame, node.orelse))
    return replace_ending(outcome, BREAK, NEXT)


def _body_or_else(frame: Frame, node: ast.For | ast.While) -> Value:
    return Choice(Unknown(), statements.run_block(frame, node.body), statements.run_block(frame, node.orelse))


def _uncertainly(frame: Frame, because: Value, work: Callable[[], Value]) -> Value:
    """Run something that happens an unknown number of times."""
    machine = frame.machine
    returned = []
    for outcome in uncertainty.maybe(machine, work, because, uncertainty.ROUNDS):
        returned += [ending.value for ending in leaves(outcome) if isinstance(ending, Return)]
    if not returned:
        return NEXT
    result = effects.share(frame, machine.unknown(because, *returned), returned)
    return Choice(machine.unknown(because), Return(result), NEXT)
