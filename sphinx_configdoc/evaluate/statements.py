"""Run statements. Each gives one of the `outcomes`."""

from __future__ import annotations

import ast
import builtins
import operator
from collections.abc import Callable, Sequence
from typing import Any

from ..source.syntax import alias_statement_name, last_part, on_import
from . import calls, containers, definitions, exceptions, expressions, imports, loops, names, targets
from .objects import Frame, Generic, Scope
from .outcomes import BREAK, CONTINUE, NEXT, Return, in_turn, map_outcome
from .terms import (
    UNBOUND,
    Choice,
    Failure,
    LimitError,
    Term,
    Thing,
    Unknown,
    Value,
    leaves,
)


def run_declaration(frame: Frame, statement: ast.stmt) -> None:
    """Run a statement of a module or class body. Whatever becomes of it, the next one runs too."""
    try:
        with frame.machine.allowance():
            outcome = run(frame, statement)
        if isinstance(outcome, Choice) and frame.module.whole and not frame.machine.state.journals:
            frame.machine.guards.append(outcome)
    except (LimitError, RecursionError):
        names.give_up_on(frame, statement)


def run_documented(frame: Frame, body: Sequence[ast.stmt]) -> Value:
    """Run the body of a documented function. A statement that passes a limit costs only what it would write."""

    def step(index: int) -> Value:
        try:
            with frame.machine.allowance():
                return run(frame, body[index])
        except (LimitError, RecursionError):
            names.give_up_on(frame, body[index])
            return NEXT

    return in_turn(frame, len(body), step)


def run(frame: Frame, statement: ast.stmt) -> Value:
    frame.machine.spend(1)
    handler: Callable[[Frame, Any], Value] = _HANDLERS.get(type(statement), _other)
    return handler(frame, statement) or NEXT


def run_block(frame: Frame, block: Sequence[ast.stmt]) -> Value:
    return in_turn(frame, len(block), lambda index: run(frame, block[index]))


def _assign(frame: Frame, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value is not None:
        value = expressions.evaluate(frame, node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            targets.assign(frame, target, value)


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
    test = expressions.condition(frame, node.test) if test is None else test
    label = expressions.label_for(frame, node.test) if isinstance(test, Term) else None
    if isinstance(test, Failure) and not frame.function:
        test = Unknown((test,))
    return frame.machine.branch(test, lambda: run_block(frame, node.body), lambda: run_block(frame, node.orelse), label)


def _with(frame: Frame, node: ast.With, start: int = 0) -> Value:
    if start == len(node.items):
        return run_block(frame, node.body)
    item = node.items[start]

    def body() -> Value:
        return _with(frame, node, start + 1)

    manager = item.context_expr
    call = calls.prepare(frame, manager) if isinstance(manager, ast.Call) else None
    if item.optional_vars:
        targets.assign(frame, item.optional_vars, frame.machine.unknown(*(call.values if call else ())))
    if call is None:
        return body()
    if call.written == "contextlib.suppress":
        return exceptions.run_guarded(frame, node.body, [(call.values, lambda: NEXT)], lambda: NEXT)
    if (outcome := frame.machine.observer.within(call, body)) is not None:
        return outcome
    calls.dispatch(call)
    return body()


def _match(frame: Frame, node: ast.Match) -> Value:
    subject = expressions.operand(frame, node.subject)
    machine = frame.machine

    def matches(pattern: ast.pattern) -> Value:
        match pattern:
            case ast.MatchValue(value=value):
                return machine.apply(operator.eq, subject, expressions.operand(frame, value))
            case ast.MatchSingleton(value=constant):
                return expressions.compare(frame, operator.is_, subject, constant)
            case ast.MatchOr(patterns=patterns):
                return machine.apply(any, [matches(inner) for inner in patterns])
            case ast.MatchAs(pattern=inner, name=name):
                if name:
                    names.bind(frame, name, subject)
                return matches(inner) if inner else True
        for part in ast.walk(pattern):
            if name := getattr(part, "name", None) or getattr(part, "rest", None):
                names.bind(frame, name, containers.unknown_part(frame, subject))
        return machine.unknown(subject)

    def from_case(index: int) -> Value:
        if index == len(node.cases):
            return NEXT
        case = node.cases[index]
        test = matches(case.pattern)
        if guard := case.guard:
            test = machine.branch(test, lambda: expressions.condition(frame, guard), lambda: False)
        return machine.branch(test, lambda: run_block(frame, case.body), lambda: from_case(index + 1))

    return from_case(0)


def _raise(frame: Frame, node: ast.Raise) -> Value:
    raised = node.exc.func if isinstance(node.exc, ast.Call) else node.exc
    name = names.written_name(frame, raised)[0] if raised else ""
    error = getattr(builtins, last_part(name), None) if name.startswith("builtins.") else None
    return frame.machine.risky(Failure(error if isinstance(error, type) else None, deliberate=True))


def _assert(frame: Frame, node: ast.Assert) -> Value:
    test = expressions.condition(frame, node.test)
    return frame.machine.branch(test, lambda: NEXT, lambda: frame.machine.risky(Failure(AssertionError, True)))


def _borrow(frame: Frame, node: ast.Global | ast.Nonlocal) -> None:
    for name in node.names:
        scope: Scope = frame.module.scope
        outer = frame.outer if isinstance(node, ast.Nonlocal) else None
        while outer is not None and (outer.is_class or name not in outer.scope.names):
            outer = outer.outer
        frame.machine.modules.lookup(frame.module, name)
        frame.borrowed[name] = outer.scope if outer else scope


def _other(frame: Frame, node: Any) -> None:
    if name := alias_statement_name(node):
        value = expressions.operand(frame, node.value)
        names.bind(frame, name, value if isinstance(value, Thing) else Generic("typing.Any", ()))
    elif not isinstance(node, ast.Pass):
        raise LimitError


_HANDLERS: dict[type[ast.stmt], Callable[[Frame, Any], Value]] = {
    ast.Assign: _assign,
    ast.AnnAssign: _assign,
    ast.AugAssign: lambda frame, node: targets.augment(frame, node),
    ast.Expr: _expression,
    ast.Delete: _delete,
    ast.If: _if,
    ast.For: lambda frame, node: loops.run_for(frame, node),
    ast.While: lambda frame, node: loops.run_while(frame, node),
    ast.With: _with,
    ast.Match: _match,
    ast.Try: lambda frame, node: exceptions.run_try(frame, node),
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.Return: lambda frame, node: Return(expressions.evaluate(frame, node.value) if node.value else None),
    ast.Break: lambda frame, node: BREAK,
    ast.Continue: lambda frame, node: CONTINUE,
    ast.Import: imports.run_import,
    ast.ImportFrom: imports.run_import_from,
    ast.Global: _borrow,
    ast.Nonlocal: _borrow,
    ast.FunctionDef: lambda frame, node: names.bind(frame, node.name, definitions.make_function(frame, node)),
    ast.AsyncFunctionDef: lambda frame, node: names.bind(frame, node.name, definitions.make_function(frame, node)),
    ast.ClassDef: lambda frame, node: names.bind(frame, node.name, definitions.make_class(frame, node)),
}
