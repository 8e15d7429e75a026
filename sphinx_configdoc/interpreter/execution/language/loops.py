"""Run `for`, `while` and comprehensions."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial

from sphinx_configdoc.interpreter.values import operations
from sphinx_configdoc.interpreter.values.objects import Frame, Generator, Listing, Scope, Stream
from sphinx_configdoc.interpreter.values.queries import leaves
from sphinx_configdoc.interpreter.values.terms import Choice, NotModelledError, Signal, Term, Unknown, Value
from sphinx_configdoc.model import limits

from ..observer import Watch
from ..runtime import containers
from ..side_effects import escapes, invalidation
from . import expressions, statements, targets
from .outcomes import BREAK, CONTINUE, NEXT, Return, followed_by, in_turn, replace_ending

_EXHAUSTED = Signal("exhausted")
#: More turns than any budget allows.
_ENDLESS = 1 << 60
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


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
    """Tell whether the body does nothing for any of these items."""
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
    """Return the items of a small set, whose order alone is unknown; or else one that stands for any item."""
    is_set = isinstance(iterable, set | frozenset) and frame.machine.state.is_concrete(iterable)
    if is_set and len(iterable) <= limits.SET_ITEMS_TRIED:
        return sorted(iterable, key=repr)
    return [containers.unknown_part(frame, iterable)]


def _has_changed(frame: Frame, iterable: list[Value], items: list[Value], index: int) -> bool:
    """Tell whether a list has changed under its own loop, which began with these items."""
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
    for outcome in invalidation.run_uncertainly(machine, work, because, repeats=True):
        returned += [ending.value for ending in leaves(outcome) if isinstance(ending, Return)]
    if not returned:
        return NEXT
    result = escapes.share(frame, machine.unknown(because, *returned), returned)
    return Choice(machine.unknown(because), Return(result), NEXT)


def evaluate_comprehension(frame: Frame, node: Comprehension) -> Value:
    """Return the list, set, dict or iterator that a comprehension gives."""
    machine = frame.machine

    def produce() -> Value:
        return _Loops(frame, node).produce(0)

    if isinstance(node, ast.GeneratorExp) and machine.risks is not None:
        machine.unknown()  # which of its items are ever computed is not modelled
    if isinstance(node, ast.GeneratorExp):
        items = invalidation.run_if_harmless(machine, produce, Generator(lambda _: produce(), node, frame))
    else:
        items = machine.state.fresh(produce())
    if isinstance(items, Choice):
        return machine.each_case(items, partial(_collected, frame, node))
    return _collected(frame, node, items)


def _collected(frame: Frame, node: Comprehension, items: Value) -> Value:
    machine = frame.machine
    is_known = isinstance(items, list) and machine.state.is_concrete(items)
    match node:
        case ast.GeneratorExp():
            return Stream(items) if is_known else machine.apply(operations.as_stream, items)
        case ast.DictComp():
            return containers.build_dict(frame, items) if is_known else machine.apply(dict, items)
        case ast.SetComp():
            return machine.apply(set, items)
    return items


class _Loops:
    """The nested `for` clauses of one comprehension. A level is the position of one of them."""

    def __init__(self, frame: Frame, node: Comprehension) -> None:
        self.machine = frame.machine
        self.node = node
        self.outer = frame
        self.inner = Frame(frame.machine, frame.module, Scope(), frame, function=frame.function)

    def produce(self, level: int) -> Value:
        """Return the list of what this loop, and those within it, yield."""
        if level == len(self.node.generators):
            return [self._element()]
        frame = self.inner if level else self.outer
        iterable = expressions.operand(frame, self.node.generators[level].iter)
        if containers.is_choice_of_listings(iterable):
            return self.machine.each_case(iterable, partial(self._over, level))
        return self._over(level, iterable)

    def _over(self, level: int, iterable: Value) -> Value:
        if isinstance(self.node, ast.SetComp) and isinstance(iterable, set | frozenset):
            iterable = self.machine.apply(sorted, iterable)  # any order gives the same set
        is_listing = isinstance(iterable, Listing) and isinstance(self.node.generators[level].iter, ast.Call)
        if is_listing and all(self._turn(level, item) == [] for item in iterable.others):
            iterable = iterable.entries
        known = partial(self._over_known, level)
        unknown = partial(self._over_unknown, level, iterable)
        return containers.over(self.outer, iterable, known, unknown)

    def _element(self) -> Value:
        if isinstance(self.node, ast.DictComp):
            key = expressions.evaluate(self.inner, self.node.key)
            return key, expressions.evaluate(self.inner, self.node.value)
        return expressions.evaluate(self.inner, self.node.elt)

    def _over_known(self, level: int, items: list[Value]) -> Value:
        result: Value = []
        for item in items:
            part = self._turn(level, item)
            if isinstance(result, list) and isinstance(part, list):
                result += part
            else:
                result = self.machine.apply(operator.add, result, part)
        return result

    def _over_unknown(self, level: int, iterable: Value) -> Value:
        def turn() -> Value:
            return self._turn(level, containers.unknown_part(self.outer, iterable))

        results = invalidation.run_uncertainly(self.machine, turn, iterable, repeats=True)
        return containers.unknown_part(self.outer, [iterable, *results])

    def _turn(self, level: int, item: Value) -> Value:
        loop = self.node.generators[level]
        targets.assign(self.inner, loop.target, item)
        return self._filtered(level, loop.ifs)

    def _filtered(self, level: int, tests: Sequence[ast.expr]) -> Value:
        if not tests:
            return self.produce(level + 1)
        test = expressions.condition(self.inner, tests[0])
        return self.machine.branch(test, lambda: self._filtered(level, tests[1:]), list)
