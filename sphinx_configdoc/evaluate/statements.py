"""Run statements. Each gives an outcome: `NEXT`, `BREAK`, `CONTINUE`, a `Return`, a `Failure`, or a choice of them."""

from __future__ import annotations

import ast
import builtins
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..source.files import absolute_module
from ..source.syntax import alias_statement_name, last_part, on_import
from . import calls, containers, definitions, exceptions, expressions, names, pure, targets
from .objects import External, Frame, Generic, Import, Module, Scope
from .terms import (
    UNBOUND,
    Choice,
    Failure,
    LimitError,
    Signal,
    Term,
    Thing,
    Unknown,
    Value,
    choose,
    leaves,
    variables_in,
)

NEXT, BREAK, CONTINUE = Signal("next"), Signal("break"), Signal("continue")


@dataclass(eq=False, slots=True)
class Return(Thing):
    value: Value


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


def in_turn(frame: Frame, count: int, step: Callable[[int], Value], start: int = 0) -> Value:
    """Take steps for as long as each one's outcome is to go on."""
    for index in range(start, count):
        outcome = step(index)
        if outcome is not NEXT:
            return followed_by(frame, outcome, partial(in_turn, frame, count, step, index + 1))
    return NEXT


def followed_by(frame: Frame, outcome: Value, rest: Callable[[], Value]) -> Value:
    if outcome is NEXT:
        return rest()
    endings = leaves(outcome)
    frame.machine.spend(len(endings) // 2)
    if not any(ending is NEXT for ending in endings):
        return outcome
    if frame.machine.risks is None and all(ending is NEXT or isinstance(ending, Failure) for ending in endings):
        # A guard that raises need not make all that follows conditional.
        frame.machine.guards.append(outcome)
        try:
            later = rest()
        finally:
            frame.machine.guards.remove(outcome)
    else:
        goes_on = map_outcome(outcome, lambda ending: ending is NEXT)
        label = outcome.label if isinstance(outcome, Choice) and outcome.then is NEXT else None
        later = frame.machine.branch(goes_on, rest, lambda: NEXT, label)
        if isinstance(later, Choice) and later.test is goes_on:
            later = later.then
    return map_outcome(outcome, lambda ending: later if ending is NEXT else ending)


def guarded(value: Value, guards: Sequence[Value]) -> Value:
    """The frozen value, raising for those texts of its own variables that a guard rejects."""
    own = set(variables_in(value))
    for guard in guards if own else ():
        if set() < set(variables_in(guard)) <= own:
            value = map_outcome(guard, partial(_unless_failed, value))
    return value


def _unless_failed(value: Value, ending: Value) -> Value:
    return ending if isinstance(ending, Failure) else value


def map_outcome(outcome: Value, change: Callable[[Value], Value]) -> Value:
    if not isinstance(outcome, Choice):
        return change(outcome)
    done: dict[int, Value] = {}

    def mapped(item: Value) -> Value:
        if id(item) not in done:
            is_choice = isinstance(item, Choice)
            done[id(item)] = (
                choose(item.test, mapped(item.then), mapped(item.otherwise), item.label) if is_choice else change(item)
            )
        return done[id(item)]

    return mapped(outcome)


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


def _loop(frame: Frame, node: ast.For | ast.While, count: int, before_turn: Callable[[int], Value]) -> Value:
    """Run up to `count` turns. `before_turn` gives NEXT, or `_EXHAUSTED` to leave by the `else`."""

    def turn(index: int) -> Value:
        frame.machine.spend(2)
        outcome = followed_by(frame, before_turn(index), lambda: run_block(frame, node.body))
        return map_outcome(outcome, lambda ending: NEXT if ending is CONTINUE else ending)

    outcome = map_outcome(in_turn(frame, count, turn), lambda ending: NEXT if ending is _EXHAUSTED else ending)
    if node.orelse:
        outcome = followed_by(frame, outcome, lambda: run_block(frame, node.orelse))
    return map_outcome(outcome, lambda ending: NEXT if ending is BREAK else ending)


_EXHAUSTED = Signal("exhausted")


def _uncertainly(frame: Frame, because: Value, work: Callable[[], Value]) -> Value:
    """Run something that happens an unknown number of times."""
    endings = [ending for outcome in frame.machine.maybe(work, because, rounds=8) for ending in leaves(outcome)]
    returned = [ending.value for ending in endings if isinstance(ending, Return)]
    if not returned:
        return NEXT
    return Choice(frame.machine.unknown(because), Return(frame.machine.unknown(because, *returned)), NEXT)


def _for(frame: Frame, node: ast.For) -> Value:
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
        return Choice(Unknown(), run_block(frame, node.body), run_block(frame, node.orelse))

    if isinstance(iterable, list) and frame.machine.state.is_replaced(iterable):
        iterable = frame.machine.apply(list, iterable)
    return containers.over(frame, iterable, known, lambda: _uncertainly(frame, iterable, one_turn))


def _while(frame: Frame, node: ast.While) -> Value:
    def check(index: int) -> Value:
        test = expressions.condition(frame, node.test)
        if not isinstance(test, Term):
            return NEXT if test else _EXHAUSTED

        def one_turn() -> Value:
            expressions.evaluate(frame, node.test)
            return Choice(Unknown(), run_block(frame, node.body), run_block(frame, node.orelse))

        return map_outcome(_uncertainly(frame, test, one_turn), lambda ending: BREAK if ending is NEXT else ending)

    return _loop(frame, node, 1 << 60, check)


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


def _import(frame: Frame, node: ast.Import) -> None:
    frame.machine.unknown()  # whether it is installed is the machine's affair
    for alias in node.names:
        top = alias.name.partition(".")[0]
        frame.machine.modules.note_import(alias.name)
        names.bind(frame, alias.asname or top, Import(alias.name if alias.asname else top))


def _import_from(frame: Frame, node: ast.ImportFrom) -> Value:
    modules = frame.machine.modules
    origin = absolute_module(frame.module.location, node)
    modules.note_import(origin, *(f"{origin}.{alias.name}" for alias in node.names))
    if node.names[0].name != "*":
        frame.machine.unknown()
        for alias in node.names:
            names.bind(frame, alias.asname or alias.name, Import(origin, alias.name))
        return NEXT
    module = modules.get(origin)
    exported = modules.exports(module) if isinstance(module, Module) else pure.STAR_NAMES.get(origin)
    if isinstance(module, Module) and frame.module.whole:
        modules.run_whole(module)
    for name in exported or ():
        names.bind(frame, name, Import(origin, name))
    if exported is None and not modules.sources.is_standard(origin) and not frame.machine.observer.knows(origin):
        if frame.machine.risks is not None and isinstance(module, External) and origin not in modules.unreadable:
            return frame.machine.risky(Failure(ModuleNotFoundError))  # optional local overrides that are absent
        if frame.module.whole:
            reason = modules.unreadable.get(origin) or (
                "not found" if isinstance(module, External) else "computed __all__"
            )
            names.blur_module(frame, frame.module, node, f"the star import from {origin} ({reason})")
    return NEXT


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
    ast.For: _for,
    ast.While: _while,
    ast.With: _with,
    ast.Match: _match,
    ast.Try: lambda frame, node: exceptions.run_try(frame, node),
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.Return: lambda frame, node: Return(expressions.evaluate(frame, node.value) if node.value else None),
    ast.Break: lambda frame, node: BREAK,
    ast.Continue: lambda frame, node: CONTINUE,
    ast.Import: _import,
    ast.ImportFrom: _import_from,
    ast.Global: _borrow,
    ast.Nonlocal: _borrow,
    ast.FunctionDef: lambda frame, node: names.bind(frame, node.name, definitions.make_function(frame, node)),
    ast.AsyncFunctionDef: lambda frame, node: names.bind(frame, node.name, definitions.make_function(frame, node)),
    ast.ClassDef: lambda frame, node: names.bind(frame, node.name, definitions.make_class(frame, node)),
}
