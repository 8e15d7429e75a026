"""Run `for`, `while` and comprehensions."""

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial

from sphinx_configdoc.model import limits

from ..values.objects import Frame, Generator, Scope, Stream
from ..values.queries import leaves
from ..values.terms import Choice, GaveUpError, Listing, Signal, Term, Unknown, Value
from . import containers, expressions, invalidation, statements
from .observer import Watch
from .outcomes import BREAK, CONTINUE, NEXT, Return, followed_by, replace_ending

_EXHAUSTED = Signal("exhausted")
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def run_for(frame: Frame, node: ast.For) -> Value:
    """Run a loop over each item, or forget what it writes if the items are not known."""
    return _each_iterable(frame, node.iter, partial(_run_over, frame, node))


def _each_iterable(frame: Frame, node: ast.expr, act: Callable[[Value], Value]) -> Value:
    """Act on the iterable; or on each, if the environment decides whose names it lists."""
    iterable = expressions.operand(frame, node)
    is_listing = any(isinstance(leaf, Listing) for leaf in leaves(iterable))
    return frame.machine.each_case(iterable, act) if is_listing else act(iterable)


def _run_over(frame: Frame, node: ast.For, iterable: Value) -> Value:
    machine = frame.machine
    if isinstance(iterable, list) and not machine.is_concrete(iterable):
        iterable = machine.apply(list, iterable)
    if isinstance(iterable, Listing) and isinstance(node.iter, ast.Call) and _passes_over(frame, node, iterable.others):
        iterable = iterable.entries

    def bind_item(items: list[Value], index: int) -> Value:
        if isinstance(iterable, list) and _has_changed(frame, iterable, items, index):
            raise GaveUpError("a list changes under its own loop")
        if index == len(items):
            return _EXHAUSTED
        statements.assign(frame, node.target, items[index])
        return NEXT

    unknown = partial(_run_over_unknown, frame, node, iterable)
    return containers.over(frame, iterable, lambda items: _loop(frame, node, partial(bind_item, items)), unknown)


def _run_over_unknown(frame: Frame, node: ast.For, iterable: Value) -> Value:
    """Run the body for each item of a small set, whose order alone is unknown; or for one that stands for any."""
    is_set = isinstance(iterable, set | frozenset) and frame.machine.is_concrete(iterable)
    is_small = is_set and len(iterable) <= limits.ITEMS_TRIED

    def turn_with(item: Value) -> Value:
        statements.assign(frame, node.target, item)
        return _body_or_else(frame, node)

    def turns() -> list[Value]:
        items = sorted(iterable, key=repr) if is_small else [containers.unknown_part(frame, iterable)]
        return [frame.machine.branch(Unknown(), partial(turn_with, item), lambda: NEXT) for item in items]

    return _uncertainly(frame, iterable, turns)


def _has_changed(frame: Frame, iterable: list[Value], items: list[Value], index: int) -> bool:
    """Tell whether a list has changed under its own loop, which began with these items."""
    if not frame.machine.is_concrete(iterable) or len(iterable) != len(items):
        return True
    return index < len(items) and iterable[index] is not items[index]


def _passes_over(frame: Frame, node: ast.For, items: tuple[Value, ...]) -> bool:
    """Tell whether the body does nothing for any of these items."""
    machine = frame.machine
    for item in items:
        with machine.trial(), machine.using(watch=Watch.NOTHING):
            statements.assign(frame, node.target, item)
            with machine.trial() as journal:
                outcome = statements.run_block(frame, node.body)
        if journal.writes or outcome not in (NEXT, CONTINUE):
            return False
    return True


def run_while(frame: Frame, node: ast.While) -> Value:
    """Run a loop for as long as its test is known, and from then on forget what it writes."""

    def turns() -> list[Value]:
        expressions.evaluate(frame, node.test)
        return [_body_or_else(frame, node)]

    def check(index: int) -> Value:
        test = expressions.condition(frame, node.test)
        if isinstance(test, Term):
            return replace_ending(_uncertainly(frame, test, turns), NEXT, BREAK)
        return NEXT if test else _EXHAUSTED

    return _loop(frame, node, check)


def _loop(frame: Frame, node: ast.For | ast.While, before_turn: Callable[[int], Value]) -> Value:
    """Run the turns of a loop. `before_turn` gives NEXT, or `_EXHAUSTED` to leave by the `else`."""

    def turns_from(index: int) -> Value:
        outcome: Value = NEXT
        while outcome is NEXT:
            frame.machine.spend(2)
            outcome = followed_by(frame, before_turn(index), lambda: statements.run_block(frame, node.body))
            outcome = replace_ending(outcome, CONTINUE, NEXT)
            index += 1
        return followed_by(frame, outcome, lambda: turns_from(index))

    outcome = replace_ending(turns_from(0), _EXHAUSTED, NEXT)
    if node.orelse:
        outcome = followed_by(frame, outcome, lambda: statements.run_block(frame, node.orelse))
    return replace_ending(outcome, BREAK, NEXT)


def _body_or_else(frame: Frame, node: ast.For | ast.While) -> Value:
    return Choice(Unknown(), statements.run_block(frame, node.body), statements.run_block(frame, node.orelse))


def _uncertainly(frame: Frame, because: Value, turns: Callable[[], list[Value]]) -> Value:
    """Run turns that happen an unknown number of times, and give the outcome of their loop."""
    machine = frame.machine
    rounds = invalidation.run_uncertainly(machine, turns, because, repeats=True)
    endings = [ending for outcomes in rounds for outcome in outcomes for ending in leaves(outcome)]
    returned = [ending.value for ending in endings if isinstance(ending, Return)]
    if not returned:
        return NEXT
    return Choice(machine.unknown(because), Return(machine.any_of(returned, because, *returned)), NEXT)


def evaluate_comprehension(frame: Frame, node: Comprehension) -> Value:
    """Return the list, set, dict or iterator that a comprehension gives."""
    machine = frame.machine

    def produce() -> Value:
        return _Loops(frame, node).produce(0)

    if isinstance(node, ast.GeneratorExp):
        machine.unknown()  # which of its items are ever computed, and could raise, is not modelled
        items = invalidation.run_if_harmless(machine, produce, Generator(lambda _: produce(), node, frame))
    else:
        items = machine.state.fresh(produce())
    collect = partial(_collected, frame, node)
    return machine.each_case(items, collect) if isinstance(items, Choice) else collect(items)


def _collected(frame: Frame, node: Comprehension, items: Value) -> Value:
    machine = frame.machine
    is_known = isinstance(items, list) and machine.is_concrete(items)
    match node:
        case ast.GeneratorExp():
            return Stream(items) if is_known else machine.apply(Stream, items)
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
        node = self.node
        if level < len(node.generators):
            frame = self.inner if level else self.outer
            return _each_iterable(frame, node.generators[level].iter, partial(self._over, level))
        if isinstance(node, ast.DictComp):
            return [(expressions.evaluate(self.inner, node.key), expressions.evaluate(self.inner, node.value))]
        return [expressions.evaluate(self.inner, node.elt)]

    def _over(self, level: int, iterable: Value) -> Value:
        if isinstance(self.node, ast.SetComp) and isinstance(iterable, set | frozenset):
            iterable = self.machine.apply(sorted, iterable)  # any order gives the same set
        is_listing = isinstance(iterable, Listing) and isinstance(self.node.generators[level].iter, ast.Call)
        if is_listing and all(self._turn(level, item) == [] for item in iterable.others):
            iterable = iterable.entries
        known = partial(self._over_known, level)
        unknown = partial(self._over_unknown, level, iterable)
        return containers.over(self.outer, iterable, known, unknown)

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
        statements.assign(self.inner, loop.target, item)
        return self._filtered(level, loop.ifs)

    def _filtered(self, level: int, tests: Sequence[ast.expr]) -> Value:
        if not tests:
            return self.produce(level + 1)
        test = expressions.condition(self.inner, tests[0])
        return self.machine.branch(test, lambda: self._filtered(level, tests[1:]), list)
