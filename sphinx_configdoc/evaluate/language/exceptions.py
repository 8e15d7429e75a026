"""Run `try`: a statement's risks become a term that says whether, and what, it raises."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence

from ..answers.solver import first_error
from ..journal import Journal
from ..merging import blur
from ..pure import operations
from ..runtime import names
from ..values.frames import Frame
from ..values.objects import External
from ..values.queries import variables_in
from ..values.terms import Apply, Failure, Unknown, Value
from . import expressions, statements
from .outcomes import followed_by

#: The exception classes that a handler names (none for a bare `except`), and its body.
Handler = tuple[Sequence[Value], Callable[[], Value]]


def run_try(frame: Frame, node: ast.Try | ast.TryStar) -> Value:
    """Run a `try` statement with all its clauses."""
    handlers = [_handler(frame, clause) for clause in node.handlers]
    outcome = run_guarded(frame, node.body, handlers, lambda: statements.run_block(frame, node.orelse))
    if not node.finalbody:
        return outcome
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
    frame: Frame, body: Sequence[ast.stmt], handlers: Sequence[Handler], orelse: Callable[[], Value], start: int = 0
) -> Value:
    """Run the body from `start` on, turning to the handlers wherever a statement may raise."""
    if start == len(body):
        return orelse()
    machine = frame.machine
    outer_risks = machine.risks
    risks: list[Value] = []
    machine.risks = risks
    try:
        with machine.state.trial() as journal, machine.conditions.under(Unknown()) as completion:
            outcome = statements.run(frame, body[start])
    finally:
        machine.risks = outer_risks
    error = _error_among(frame, risks)
    completion.test = machine.apply(operator.is_, error, None)

    def succeeded() -> Value:
        machine.state.redo(journal)
        return followed_by(frame, outcome, lambda: run_guarded(frame, body, handlers, orelse, start + 1))

    def failed() -> Value:
        if not _is_atomic(body[start], journal):
            blur(machine.state, journal)
        return _handle(frame, error, handlers)

    return machine.branch(completion.test, succeeded, failed)


def _error_among(frame: Frame, risks: list[Value]) -> Value:
    """The ancestry of the first exception that the risks raise, or None, or a term for one of these."""
    error = Apply(first_error, tuple(risks))
    if variables_in(error):
        return error
    settled = frame.machine.settle(error)
    return error if isinstance(settled, Unknown) else settled


def _is_atomic(statement: ast.stmt, journal: Journal) -> bool:
    """Whether the statement, if it raises, has written nothing."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return True
    is_simple = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
    return is_simple and len(journal.writes) == 1 and all(write.name for write in journal.writes.values())


def _handle(frame: Frame, error: Value, handlers: Sequence[Handler]) -> Value:
    machine = frame.machine
    if not handlers:
        return machine.risky(Failure(None, deliberate=True))
    classes, body = handlers[0]
    is_caught: Value = True
    if classes:
        tests = [_catches(frame, machine.state.resolved(cls), error) for cls in classes]
        is_caught = machine.apply(any, tests)
    return machine.branch(is_caught, body, lambda: _handle(frame, error, handlers[1:]))


def _catches(frame: Frame, caught: Value, error: Value) -> Value:
    name = caught.name if isinstance(caught, External) else ""
    if name == "builtins.Exception" and isinstance(error, str):
        return f"{name} " in error
    if name in ("builtins.Exception", "builtins.BaseException"):
        return True
    if name.startswith("builtins.") and not name.endswith(("IOError", "EnvironmentError")):
        return frame.machine.apply(operations.contains, f"{name} ", error)
    return Unknown()
