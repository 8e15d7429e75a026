"""Run statements. Each gives one of the `outcomes`."""

from __future__ import annotations

import ast
import builtins
import operator
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import alias_statement_name, last_part, on_import

from ..values.objects import Frame, Generic
from ..values.queries import is_raise, leaves
from ..values.terms import UNBOUND, Choice, Failure, GaveUpError, NotModelledError, Object, Unknown, Value
from . import classes, containers, exceptions, expressions, functions, invalidation, loops, names, targets
from .modules import imports, own_files
from .outcomes import BREAK, CONTINUE, NEXT, Return, followed_by, map_outcome


def run_declaration(frame: Frame, statement: ast.stmt) -> None:
    """Run a statement of a module or class body. Whatever becomes of it, the next one runs too."""
    outcome = run_or_give_up(frame, statement)
    if isinstance(outcome, Choice) and frame.module.whole and not frame.machine.state.journals:
        frame.machine.guards.append(outcome)


def run_or_give_up(frame: Frame, statement: ast.stmt) -> Value:
    """Run a statement on steps of its own. If it passes a limit, that costs only what it would write."""
    try:
        if frame.outer is None and own_files.is_override(frame, statement):
            return NEXT
        with _share(frame, statement):
            return run(frame, statement)
    except (GaveUpError, RecursionError) as error:
        invalidation.give_up_on(frame, statement, error)
        return NEXT


def _share(frame: Frame, statement: ast.stmt) -> AbstractContextManager[None]:
    """Give a statement its steps. However many went before, they are enough for a literal of any size."""
    budget = frame.machine.budget
    if budget.in_callback:
        return nullcontext()
    is_targets = frame.module.whole or frame.module is frame.machine.modules.target
    at_least = limits.STEPS_PER_DECLARATION if is_targets else limits.STEPS_AT_LEAST
    if budget.left < limits.STEPS_PER_HOOK and isinstance(statement, ast.Assign | ast.AnnAssign):
        at_least += len(list(ast.walk(statement)))
    return budget.share(limits.STEPS_PER_STATEMENT, at_least)


def run(frame: Frame, statement: ast.stmt) -> Value:
    """Run one statement and give its outcome."""
    frame.machine.spend(1)
    handler: Callable[[Frame, Any], Value] = _HANDLERS.get(type(statement), _other)
    return handler(frame, statement) or NEXT


def run_block(frame: Frame, block: Sequence[ast.stmt], step: Callable[[Frame, ast.stmt], Value] = run) -> Value:
    """Run statements for as long as each one goes on to the next."""
    for position, statement in enumerate(block, 1):
        outcome = step(frame, statement)
        if outcome is not NEXT:
            return followed_by(frame, outcome, partial(run_block, frame, block[position:], step))
    return NEXT


def _assign(frame: Frame, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value:
        frame.machine.conditions.note(node)
        value = expressions.evaluate(frame, node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            targets.assign(frame, target, value)


def _expression(frame: Frame, node: ast.Expr) -> Value:
    value = expressions.evaluate(frame, node.value)
    if not frame.function or not any(map(is_raise, leaves(value))):
        return NEXT
    return map_outcome(value, lambda leaf: leaf if isinstance(leaf, Failure) else NEXT)  # a validator's call


def _delete(frame: Frame, node: ast.Delete) -> None:
    for target in node.targets:
        targets.assign(frame, target, UNBOUND)


def _if(frame: Frame, node: ast.If) -> Value:
    test: Value = on_import(node.test)
    if test is None:
        test = expressions.condition(frame, node.test)
    label = expressions.label_for(frame, node.test, test)
    if isinstance(test, Failure) and not frame.function:
        test = Unknown((test,))
    return frame.machine.branch(test, lambda: run_block(frame, node.body), lambda: run_block(frame, node.orelse), label)


def _raise(frame: Frame, node: ast.Raise) -> Value:
    name = names.written_name(frame, getattr(node.exc, "func", node.exc))[0] if node.exc else ""
    error = getattr(builtins, last_part(name), None) if name.startswith("builtins.") else None
    return frame.machine.risky(Failure(error if isinstance(error, type) else None, deliberate=True))


def _assert(frame: Frame, node: ast.Assert) -> Value:
    test = expressions.condition(frame, node.test)
    failure = Failure(AssertionError, deliberate=True)
    return frame.machine.branch(test, lambda: NEXT, lambda: frame.machine.risky(failure))


def _borrow(frame: Frame, node: ast.Global | ast.Nonlocal) -> None:
    for name in node.names:
        outer = frame.outer if isinstance(node, ast.Nonlocal) else None
        while outer is not None and (outer.is_class or name not in outer.scope.names):
            outer = outer.outer
        if outer is None:
            frame.machine.modules.will_rebind(frame.module, name)
        frame.borrowed[name] = outer.scope if outer else frame.module.scope


def _other(frame: Frame, node: Any) -> None:
    if name := alias_statement_name(node):
        value = expressions.operand(frame, node.value)
        names.bind(frame, name, value if isinstance(value, Object) else Generic("typing.Any", ()))
    elif not isinstance(node, ast.Pass):
        raise NotModelledError(f"it holds a statement of the kind {type(node).__name__}")


# The modules of the language import each other, so their functions are looked up only when they are called.
_HANDLERS: dict[type[ast.stmt], Callable[[Frame, Any], Value]] = {
    ast.Assign: _assign,
    ast.AnnAssign: _assign,
    ast.AugAssign: lambda frame, node: targets.augment(frame, node),
    ast.Expr: _expression,
    ast.Delete: _delete,
    ast.If: _if,
    ast.For: lambda frame, node: loops.run_for(frame, node),
    ast.While: lambda frame, node: loops.run_while(frame, node),
    ast.With: lambda frame, node: exceptions.run_with(frame, node),
    ast.Match: lambda frame, node: run_match(frame, node),
    ast.Try: lambda frame, node: exceptions.run_try(frame, node),
    ast.TryStar: lambda frame, node: exceptions.run_try(frame, node),
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.Return: lambda frame, node: Return(expressions.evaluate(frame, node.value) if node.value else None),
    ast.Break: lambda frame, node: BREAK,
    ast.Continue: lambda frame, node: CONTINUE,
    ast.Import: lambda frame, node: imports.run_import(frame, node),
    ast.ImportFrom: lambda frame, node: imports.run_import_from(frame, node),
    ast.Global: _borrow,
    ast.Nonlocal: _borrow,
    ast.FunctionDef: lambda frame, node: functions.run_def(frame, node),
    ast.AsyncFunctionDef: lambda frame, node: functions.run_def(frame, node),
    ast.ClassDef: lambda frame, node: classes.run_class(frame, node),
}


def run_match(frame: Frame, node: ast.Match) -> Value:
    """Run the first case that fits the subject, or each one that may."""
    subject = expressions.operand(frame, node.subject)
    machine = frame.machine

    def from_case(index: int) -> Value:
        if index == len(node.cases):
            return NEXT
        case = node.cases[index]
        test = _fits(frame, subject, case.pattern)
        if guard := case.guard:
            test = machine.branch(test, lambda: expressions.condition(frame, guard), lambda: False)
        return machine.branch(test, lambda: run_block(frame, case.body), lambda: from_case(index + 1))

    return from_case(0)


def _fits(frame: Frame, subject: Value, pattern: ast.pattern) -> Value:
    machine = frame.machine
    match pattern:
        case ast.MatchValue(value=value):
            return machine.apply(operator.eq, subject, expressions.operand(frame, value))
        case ast.MatchSingleton(value=constant):
            return expressions.compare(frame, operator.is_, subject, constant)
        case ast.MatchOr(patterns=[first, *others]):
            rest = partial(_fits, frame, subject, ast.MatchOr(others) if others[1:] else others[0])
            return machine.branch(_fits(frame, subject, first), lambda: True, rest)
        case ast.MatchAs(pattern=inner, name=name):
            test = _fits(frame, subject, inner) if inner else True
            if name:
                machine.branch(test, lambda: names.bind(frame, name, subject), lambda: None)
            return test
    for part in ast.walk(pattern):
        if captured := getattr(part, "name", None) or getattr(part, "rest", None):
            names.bind(frame, captured, containers.unknown_part(frame, [subject, names.peek(frame, captured)]))
    return machine.unknown(subject)
