"""Run `try` and `with`. A statement's risks become a term that says whether, and what, it raises."""

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial

from sphinx_configdoc.source.syntax import flatten

from .. import assumptions
from ..analysis.solver import first_error
from ..state import Journal
from ..values import operations
from ..values.objects import Bound, Call, External, Frame, Function, Generator, Instance, Memo
from ..values.queries import terms_in
from ..values.terms import Apply, Failure, OpaqueCall, Unknown, Value, Variable
from . import attributes, calls, escapes, expressions, names, statements
from .observer import Watch
from .outcomes import NEXT, followed_by

#: The exception classes that a handler names (none for a bare `except`), and its body.
Handler = tuple[Sequence[Value], Callable[[], Value]]
_IMPORT_ERRORS = (External("builtins.ImportError"), External("builtins.ModuleNotFoundError"))


def run_try(frame: Frame, node: ast.Try | ast.TryStar) -> Value:
    """Run a `try` statement with all its clauses."""
    handlers = [_handler(frame, clause) for clause in node.handlers]
    outcome = run_guarded(frame, node.body, handlers, node.orelse)
    return followed_by(frame, statements.run_block(frame, node.finalbody), lambda: outcome)


def _handler(frame: Frame, clause: ast.ExceptHandler) -> Handler:
    def body() -> Value:
        if clause.name:
            names.bind(frame, clause.name, Unknown())
        return statements.run_block(frame, clause.body)

    caught = expressions.evaluate(frame, clause.type) if clause.type else ()
    classes = caught if isinstance(caught, tuple) else (caught,)
    return classes, body


def run_guarded(
    frame: Frame, body: Sequence[ast.stmt], handlers: Sequence[Handler], orelse: Sequence[ast.stmt] = ()
) -> Value:
    """Run the body, turning to the handlers wherever a statement may raise."""
    if not body:
        return statements.run_block(frame, orelse)
    machine = frame.machine
    is_narrow = all(classes and all(cls in _IMPORT_ERRORS for cls in classes) for classes, _ in handlers)
    risks: list[Value] = []
    watched = machine.using(risks=risks, catcher=(frame.module, machine.catches_broadly or not is_narrow))
    with watched, machine.trial() as journal, machine.conditions.under(Unknown()) as completion:
        outcome = statements.run(frame, body[0])
    error = _error_among(frame, risks)
    completion.test = machine.apply(operator.is_, error, None)

    def succeeded() -> Value:
        machine.redo(journal)
        return followed_by(frame, outcome, lambda: run_guarded(frame, body[1:], handlers, orelse))

    def failed() -> Value:
        machine.state.invalidate_writes(_written_in_part(frame, body[0], journal))
        return _handle(frame, error, handlers)

    return machine.branch(completion.test, succeeded, failed)


def _error_among(frame: Frame, risks: list[Value]) -> Value:
    """Return the ancestry of the first exception that the risks raise, or None, or a term for one of these."""
    error = Apply(first_error, tuple(risks))
    for count, term in enumerate(terms_in(error), 1):
        if isinstance(term, Variable):
            return error
        if count % 8 == 0:
            frame.machine.spend(1)
    settled = frame.machine.settle(error)
    return error if isinstance(settled, Unknown) else settled


def _written_in_part(frame: Frame, statement: ast.stmt, journal: Journal) -> Journal:
    """Return the writes that the statement may have made before it raised."""
    writes = journal.writes
    if isinstance(statement, ast.Import | ast.ImportFrom):  # what the imported module did stays, even if it fails
        others = [key for key, write in writes.items() if write.holder is not frame.scope]
        return Journal(writes={key: writes[key] for key in others if not isinstance(writes[key].holder, Memo)})
    is_simple = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
    return Journal() if is_simple and len(writes) == 1 and all(name for _, name in writes) else journal


def _handle(frame: Frame, error: Value, handlers: Sequence[Handler]) -> Value:
    machine = frame.machine
    if not handlers:
        return machine.risky(Failure(None, deliberate=True))
    classes, body = handlers[0]
    tests = [_catches(frame, machine.resolved(cls), error) for cls in classes]
    return machine.branch(not tests or machine.apply(any, tests), body, lambda: _handle(frame, error, handlers[1:]))


def _catches(frame: Frame, caught: Value, error: Value) -> Value:
    name = caught.name if isinstance(caught, External) else ""
    if name == "builtins.Exception" and isinstance(error, str):
        return f"{name} " in error
    if name in ("builtins.Exception", "builtins.BaseException"):
        return True
    if name.startswith("builtins.") and not name.endswith(("IOError", "EnvironmentError")):
        return frame.machine.apply(operations.contains, f"{name} ", error)
    return Unknown()


def run_with(frame: Frame, node: ast.With) -> Value:
    """Run the statement's first manager around the rest of it."""
    if node.items[1:]:
        inner = ast.copy_location(ast.With(node.items[1:], node.body), node)
        node = ast.With(node.items[:1], [inner])
    written = node.items[0].context_expr
    if not isinstance(written, ast.Call):
        return frame.machine.each_case(expressions.operand(frame, written), partial(_run_under, frame, node))
    call = calls.prepare(frame, written)
    if call.written == "contextlib.suppress":
        return run_guarded(frame, node.body, [(call.values, lambda: NEXT)])
    if frame.machine.watch is Watch.ALL:
        outcome = frame.machine.observer.within(call, lambda: _run_block(frame, node, Unknown(tuple(call.values))))
        if outcome is not None:
            return outcome
    return frame.machine.each_case(calls.dispatch(call), partial(_run_under, frame, node))


def _run_block(frame: Frame, node: ast.With, entered: Value, swallows: bool = False) -> Value:
    """Bind the name after `as`, and run the body. With `swallows`, it ends quietly at any exception."""
    if target := node.items[0].optional_vars:
        statements.assign(frame, target, entered)
    return run_guarded(frame, node.body, [((), lambda: NEXT)]) if swallows else statements.run_block(frame, node.body)


def _run_under(frame: Frame, node: ast.With, manager: Value) -> Value:
    """Enter the manager, run the body, and leave it."""
    if isinstance(manager, Instance):
        enter, leave = manager.of.method("__enter__"), manager.of.method("__exit__")
        if enter and leave:
            swallows = _may_swallow(leave)
            outcome = _run_block(frame, node, calls.run_hook(frame, Bound(manager, enter)), swallows)
            error = Unknown() if swallows or frame.machine.risks is not None else None
            calls.run_hook(frame, Bound(manager, leave), error, error, error)
            return outcome
    first = manager.inputs[0] if isinstance(manager, Unknown) and manager.inputs else None
    may_leave = any(isinstance(inner, ast.Return | ast.Break | ast.Continue) for inner in flatten(node.body))
    if not isinstance(first, Generator) or not first.is_manager or may_leave:
        return _under_unknown(frame, node, manager)
    first.run(partial(_run_block, frame, node))  # the body runs in the place of its `yield`
    return NEXT


def _under_unknown(frame: Frame, node: ast.With, manager: Value) -> Value:
    def touch(method: str) -> None:
        if not (isinstance(manager, OpaqueCall) and assumptions.is_pure(manager.maker)):
            escapes.unknown_call(Call(frame, None, attributes.get_attribute(frame, manager, method, to_call=True), []))

    touch("__enter__")
    outcome = _run_block(frame, node, frame.machine.any_of([manager], manager))
    touch("__exit__")
    return outcome


def _may_swallow(leave: Function) -> bool:
    if isinstance(leave.node, ast.Lambda):
        return True
    returned = [inner.value for inner in flatten(leave.node.body) if isinstance(inner, ast.Return) and inner.value]
    return not all(isinstance(value, ast.Constant) and not value.value for value in returned)
