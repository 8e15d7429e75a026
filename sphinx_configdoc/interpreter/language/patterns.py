"""Run `match`."""

from __future__ import annotations

import ast
import operator

from ..runtime import containers, names
from ..values.frames import Frame
from ..values.terms import Value
from . import comparisons, expressions, statements
from .outcomes import NEXT


def run_match(frame: Frame, node: ast.Match) -> Value:
    """Run the first case that fits the subject, or each one that may."""
    subject = expressions.operand(frame, node.subject)
    machine = frame.machine

    def from_case(index: int) -> Value:
        if index == len(node.cases):
            return NEXT
        case = node.cases[index]
        test = _matches(frame, subject, case.pattern)
        if guard := case.guard:
            test = machine.branch(test, lambda: expressions.condition(frame, guard), lambda: False)
        return machine.branch(test, lambda: statements.run_block(frame, case.body), lambda: from_case(index + 1))

    return from_case(0)


def _matches(frame: Frame, subject: Value, pattern: ast.pattern) -> Value:
    machine = frame.machine
    match pattern:
        case ast.MatchValue(value=value):
            return machine.apply(operator.eq, subject, expressions.operand(frame, value))
        case ast.MatchSingleton(value=constant):
            return comparisons.compare(frame, operator.is_, subject, constant)
        case ast.MatchOr(patterns=alternatives):
            return _matches_any(frame, subject, alternatives)
        case ast.MatchAs(pattern=inner, name=name):
            test = _matches(frame, subject, inner) if inner else True
            if name:
                machine.branch(test, lambda: names.bind(frame, name, subject), lambda: None)
            return test
    _capture_unknown_parts(frame, subject, pattern)
    return machine.unknown(subject)


def _matches_any(frame: Frame, subject: Value, alternatives: list[ast.pattern]) -> Value:
    first, *others = alternatives
    test = _matches(frame, subject, first)
    if not others:
        return test
    return frame.machine.branch(test, lambda: True, lambda: _matches_any(frame, subject, others))


def _capture_unknown_parts(frame: Frame, subject: Value, pattern: ast.pattern) -> None:
    for part in ast.walk(pattern):
        name = getattr(part, "name", None) or getattr(part, "rest", None)
        if name:
            names.bind(frame, name, containers.unknown_part(frame, [subject, names.peek(frame, name)]))
