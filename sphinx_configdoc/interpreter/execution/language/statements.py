"""Run statements. Each gives one of the `outcomes`."""

from __future__ import annotations

import ast
import builtins
import operator
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from sphinx_configdoc.interpreter.values.objects import Frame, Generic
from sphinx_configdoc.interpreter.values.queries import leaves
from sphinx_configdoc.interpreter.values.terms import (
    UNBOUND,
    Choice,
    Failure,
    GaveUpError,
    NotModelledError,
    Object,
    Term,
    Unknown,
    Value,
)
from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import alias_statement_name, last_part, on_import

from ..modules import imports, own_files
from ..runtime import containers, names
from ..side_effects import invalidation
from . import classes, definitions, exceptions, expressions, loops, targets
from .outcomes import BREAK, CONTINUE, NEXT, Return, in_turn, map_outcome


def run_declaration(frame: Frame, statement: ast.stmt) -> None:
    """Run a statement of a module or class body. Whatever becomes of it, the next one runs too."""
    try:
        if _is_override(frame, statement):
            return
        with _share(frame, statement):
            outcome = run(frame, statement)
        if isinstance(outcome, Choice) and frame.module.whole and not frame.machine.state.journals:
            frame.machine.guards.append(outcome)
    except (GaveUpError, RecursionError) as error:
        invalidation.give_up_on(frame, statement, error)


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


def _is_override(frame: Frame, statement: ast.stmt) -> bool:
    """Tell whether the statement only loads a user's own file, which is then noted."""
    if frame.is_class or not isinstance(statement, ast.If | ast.Try | ast.With):
        return False
    override = own_files.override_in(frame, statement)
    if override and frame.module.whole:
        frame.machine.overrides.append(override)
    return override is not None


def run_documented(frame: Frame, body: Sequence[ast.stmt]) -> Value:
    """Run the body of a documented function. A statement that passes a limit costs only what it would write."""

    def step(index: int) -> Value:
        try:
            with _share(frame, body[index]):
                return run(frame, body[index])
        except (GaveUpError, RecursionError) as error:
            invalidation.give_up_on(frame, body[index], error)
            return NEXT

    return in_turn(frame, len(body), step)


def run(frame: Frame, statement: ast.stmt) -> Value:
    """Run one statement and give its outcome."""
    frame.machine.spend(1)
    handler: Callable[[Frame, Any], Value] = _HANDLERS.get(type(statement), _other)
    return handler(frame, statement) or NEXT


def run_block(frame: Frame, block: Sequence[ast.stmt]) -> Value:
    """Run statements for as long as each one goes on to the next."""
    return in_turn(frame, len(block), lambda index: run(frame, block[index]))


def _assign(frame: Frame, node: ast.Assign) -> None:
    frame.machine.conditions.note(node)
    value = expressions.evaluate(frame, node.value)
    for target in node.targets:
        targets.assign(frame, target, value)


def _annotated(frame: Frame, node: ast.AnnAssign) -> None:
    if node.value is not None:
        frame.machine.conditions.note(node)
        targets.assign(frame, node.target, expressions.evaluate(frame, node.value))


def _expression(frame: Frame, node: ast.Expr) -> Value:
    value = expressions.evaluate(frame, node.value)
    if not frame.function or not any(isinstance(leaf, Failure) and leaf.deliberate for leaf in leaves(value)):
        return NEXT
    return map_outcome(value, lambda leaf: leaf if isinstance(leaf, Failure) else NEXT)  # a validator's call


def _delete(frame: Frame, node: ast.Delete) -> None:
    for target in node.targets:
        targets.assign(frame, target, UNBOUND)


def _if(frame: Frame, node: ast.If) -> Value:
    test: Value = on_import(node.test)
    if test is None:
        test = expressions.condition(frame, node.test)
    label = expressions.label_for(frame, node.test) if isinstance(test, Term) else None
    if isinstance(test, Failure) and not frame.function:
        test = Unknown((test,))
    return frame.machine.branch(test, lambda: run_block(frame, node.body), lambda: run_block(frame, node.orelse), label)


def _raise(frame: Frame, node: ast.Raise) -> Value:
    return frame.machine.risky(Failure(_builtin_error(frame, node.exc), deliberate=True))


def _builtin_error(frame: Frame, raised: ast.expr | None) -> type[BaseException] | None:
    if raised is None:
        return None
    if isinstance(raised, ast.Call):
        raised = raised.func
    name, _ = names.written_name(frame, raised)
    if not name.startswith("builtins."):
        return None
    error = getattr(builtins, last_part(name), None)
    return error if isinstance(error, type) else None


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
    ast.AnnAssign: _annotated,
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
    ast.FunctionDef: lambda frame, node: definitions.run_def(frame, node),
    ast.AsyncFunctionDef: lambda frame, node: definitions.run_def(frame, node),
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
        case ast.MatchOr(patterns=alternatives):
            return _fits_any(frame, subject, alternatives)
        case ast.MatchAs(pattern=inner, name=name):
            test = _fits(frame, subject, inner) if inner else True
            if name:
                machine.branch(test, lambda: names.bind(frame, name, subject), lambda: None)
            return test
    _capture_unknown_parts(frame, subject, pattern)
    return machine.unknown(subject)


def _fits_any(frame: Frame, subject: Value, alternatives: list[ast.pattern]) -> Value:
    first, *others = alternatives
    test = _fits(frame, subject, first)
    if not others:
        return test
    return frame.machine.branch(test, lambda: True, lambda: _fits_any(frame, subject, others))


def _capture_unknown_parts(frame: Frame, subject: Value, pattern: ast.pattern) -> None:
    for part in ast.walk(pattern):
        name = getattr(part, "name", None) or getattr(part, "rest", None)
        if name:
            names.bind(frame, name, containers.unknown_part(frame, [subject, names.peek(frame, name)]))
