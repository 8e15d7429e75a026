"""Run statements, and assign to their targets. Each statement gives one of the `outcomes`."""

import ast
import builtins
import operator
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from sphinx_configdoc.model import limits
from sphinx_configdoc.source.syntax import alias_statement_name, last_part, on_import

from ..values import operations
from ..values.objects import Bound, Environ, Frame, Generic, Import, Instance, Namespace, Scope
from ..values.queries import leaves
from ..values.terms import MUTABLE, UNBOUND, Apply, Choice, Failure, GaveUpError, Object, Term, Unknown, Value
from . import attributes, calls, containers, definitions, escapes, exceptions, expressions, invalidation, loops, names
from .modules import imports, own_files
from .outcomes import BREAK, CONTINUE, NEXT, Return, followed_by, is_raise, map_outcome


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
    return budget.share(at_least=at_least)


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


def _assignment(frame: Frame, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value:
        frame.machine.conditions.note(node)
        value = expressions.evaluate(frame, node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            assign(frame, target, value)


def _expression(frame: Frame, node: ast.Expr) -> Value:
    value = expressions.evaluate(frame, node.value)
    if not frame.function or not any(map(is_raise, leaves(value))):
        return NEXT
    return map_outcome(value, lambda leaf: leaf if isinstance(leaf, Failure) else NEXT)  # a validator's call


def _delete(frame: Frame, node: ast.Delete) -> None:
    for target in node.targets:
        assign(frame, target, UNBOUND)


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
        frame.borrowed[name] = names.home_of(frame.outer or frame, name, isinstance(node, ast.Global))
        if frame.borrowed[name] is frame.module.scope:
            frame.machine.modules.will_rebind(frame.module, name)


def _other(frame: Frame, node: Any) -> None:
    if name := alias_statement_name(node):
        value = expressions.operand(frame, node.value)
        names.bind(frame, name, value if isinstance(value, Object) else Generic("typing.Any", ()))
    elif not isinstance(node, ast.Pass):
        raise GaveUpError(f"it holds a statement of the kind {type(node).__name__}")


def _match(frame: Frame, node: ast.Match) -> Value:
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


def assign(frame: Frame, target: ast.expr, value: Value) -> None:
    """Store the value, or delete the target if the value is `UNBOUND`."""
    if isinstance(target, ast.Name):
        names.bind(frame, target.id, value)
    elif isinstance(target, ast.Tuple | ast.List):
        _unpack(frame, target.elts, value)
    elif isinstance(target, ast.Attribute | ast.Subscript):
        _store(frame, target, *_place(frame, target), names.storable(frame, value))


def _place(frame: Frame, target: ast.Attribute | ast.Subscript) -> tuple[Value, Value]:
    """Return the object that is stored into, and the attribute's name or the key."""
    owner = expressions.evaluate(frame, target.value)
    return owner, target.attr if isinstance(target, ast.Attribute) else expressions.evaluate(frame, target.slice)


def _store(frame: Frame, target: ast.Attribute | ast.Subscript, owner: Value, key: Value, value: Value) -> None:
    if isinstance(target, ast.Attribute):
        attributes.set_attribute(frame, owner, key, value, target)
    else:
        containers.set_item(frame, owner, key, value, target)
    if frame.stores:
        _note_store(frame, frame.stores, target, owner, value)


def _note_store(frame: Frame, stores: Scope, target: ast.Attribute | ast.Subscript, owner: Value, value: Value) -> None:
    """Keep what a documented function has stored, and follow what other code stores there later."""
    text = ast.unparse(target)
    if isinstance(owner, Instance) and isinstance(target, ast.Attribute) and value is not UNBOUND:
        owner.scope.mirrors = (owner.scope.mirrors or {}) | {target.attr: (stores, text)}
        if attributes.accessor(owner, target.attr, "setter"):
            value = attributes.get_attribute(frame, owner, target.attr)
        else:
            value = owner.scope.names.get(target.attr, value)
    frame.machine.assign(stores, text, value)


def _unpack(frame: Frame, elements: list[ast.expr], value: Value) -> None:
    def spread(parts: list[Value]) -> None:
        if len(parts) != len(elements):
            parts = [frame.machine.risky(Failure(ValueError))] * len(elements)
        for element, part in zip(elements, parts, strict=True):
            assign(frame, element.value if isinstance(element, ast.Starred) else element, part)

    def unknown() -> None:
        spread([UNBOUND if value is UNBOUND else containers.unknown_part(frame, value) for _ in elements])

    containers.over(frame, value, lambda items: spread(_gather_starred(elements, items)), unknown)


def _gather_starred(elements: list[ast.expr], items: list[Value]) -> list[Value]:
    """Return the items, with those that a starred target takes put into one list."""
    for start, element in enumerate(elements):
        end = start + 1 + len(items) - len(elements)
        if isinstance(element, ast.Starred) and end >= start:
            return [*items[:start], items[start:end], *items[end:]]
    return items


def _augment(frame: Frame, node: ast.AugAssign) -> None:
    """Run an augmented assignment, such as `x += 1`."""
    target = node.target
    if isinstance(target, ast.Attribute | ast.Subscript) and not frame.stores:
        owner, key = _place(frame, target)
        get = attributes.get_attribute if isinstance(target, ast.Attribute) else containers.get_item
        _store(frame, target, owner, key, _augmented(frame, node, get(frame, owner, key)))
    else:
        assign(frame, target, _augmented(frame, node, expressions.evaluate(frame, target)))


def _augmented(frame: Frame, node: ast.AugAssign, old: Value) -> Value:
    machine = frame.machine
    old = machine.resolved(old)
    right = expressions.operand(frame, node.value)
    has_identity = any(machine.state.has_aliases(case) or isinstance(case, Object | Import) for case in leaves(old))
    if isinstance(old, Choice) and not has_identity and not operations.may_be_mutable(old):
        return expressions.binary(frame, node.op, old, right)
    new = machine.each_case(old, lambda case: _updated(frame, node.op, case, right))
    return old if isinstance(old, MUTABLE) and not isinstance(new, Failure) else new


def _updated(frame: Frame, op: ast.operator, old: Value, right: Value) -> Value:
    """Return the result of an operator that changes its left operand in place, if that allows it."""
    machine = frame.machine
    name = f"__i{operations.BINARY[type(op)].__name__.rstrip('_')}__"
    if isinstance(old, Environ | Namespace):
        calls.call_value(frame, Bound(old, "update"), right)
        return old
    if isinstance(old, Instance) and (method := old.of.method(name)):
        return calls.call_hook(frame, Bound(old, method), right)
    may_be_mutable = operations.may_be_mutable(old)
    usual = machine.settle(old) if may_be_mutable and isinstance(old, Term) else old
    if name in operations.MUTATORS and isinstance(usual, MUTABLE):
        result = containers.call_method(frame, old, name, [right], {})
        return result if isinstance(result, Failure) else old
    result = expressions.binary(frame, op, old, right)
    is_open = isinstance(old, Apply | Unknown) and type(right) not in (int, float)
    if is_open and (may_be_mutable or isinstance(right, MUTABLE) or machine.state.has_aliases(old)):
        machine.state.replace(old, Unknown((result,)))  # it may be a container, or a part of an object
        machine.state.share(result, [old, right])
        escapes.change_behind(frame, old, name)
    return result


# The modules of this folder import each other, so their functions are looked up only when they are called.
_HANDLERS: dict[type[ast.stmt], Callable[[Frame, Any], Value]] = {
    ast.Assign: _assignment,
    ast.AnnAssign: _assignment,
    ast.AugAssign: _augment,
    ast.Expr: _expression,
    ast.Delete: _delete,
    ast.If: _if,
    ast.For: lambda frame, node: loops.run_for(frame, node),
    ast.While: lambda frame, node: loops.run_while(frame, node),
    ast.With: lambda frame, node: exceptions.run_with(frame, node),
    ast.Match: _match,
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
    ast.ClassDef: lambda frame, node: definitions.run_class(frame, node),
}
