"""Evaluate comprehensions and generator expressions."""

from __future__ import annotations

import ast
import operator
from collections.abc import Sequence
from functools import partial

from ..pure import operations
from ..runtime import containers, uncertainty
from ..values.frames import Frame
from ..values.objects import Listing, Paused, Scope, Stream
from ..values.terms import Choice, Value
from . import expressions, targets

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


def evaluate_comprehension(frame: Frame, node: Comprehension) -> Value:
    """The list, set, dict or iterator that a comprehension gives."""
    machine = frame.machine

    def produce() -> Value:
        return _Loops(frame, node).produce(0)

    if isinstance(node, ast.GeneratorExp) and machine.risks is not None:
        machine.unknown()  # which of its items are ever computed is not modelled
    if isinstance(node, ast.GeneratorExp):
        items = uncertainty.perhaps(machine, produce, Paused(lambda _: produce(), node, frame))
    else:
        items = machine.state.fresh(produce())
    if isinstance(items, Choice):
        return machine.each_case(items, partial(_collect, frame, node))
    return _collect(frame, node, items)


def _collect(frame: Frame, node: Comprehension, items: Value) -> Value:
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
        """The list of what this loop, and those within it, yield."""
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

        results = uncertainty.maybe(self.machine, turn, iterable, uncertainty.ROUNDS)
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
