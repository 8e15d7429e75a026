"""Run `try`: a statement's risks become a term that says whether, and what, it raises."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence

from . import expressions, names, pure, statements
from .objects import External, Frame
from .outcomes import followed_by
from .solve import first_error
from .state import Journal
from .terms import Apply, Failure, Unknown, Value, variables_in

#: The exception classes that a handler names (none for a bare `except`), and its body.
Handler = tuple[Sequence[Value], Callable[[], Value]]


def run_try(frame: Frame, node: ast.Try) -> Value:
    def handler(clause: ast.ExceptHandler) -> Handler:
        def body() -> Value:
            if clause.name:
                names.bind(frame, clause.name, Unknown())
            return statements.run_block(frame, clause.body)

        caught = expressions.evaluate(frame, clause.type) if clause.type else ()
        return (caught if isinstance(caught, tuple) else (caught,)), body

    outcome = run_guarded(
        frame, node.body, [*map(handler, node.handlers)], lambda: statements.run_block(frame, node.orelse)
    )
    if not node.finalbody:
        return outcome
    return followed_by(frame, statements.run_block(frame, node.finalbody), lambda: outcome)


def run_guarded(
    frame: Frame, body: Sequence[ast.stmt], handlers: Sequence[Handler], orelse: Callable[[], Value], start: int = 0
) -> Value:
    if start == len(body):
        return orelse()
    machine = frame.machine
    outer, risks = machine.risks, list[Value]()
    machine.risks = risks
    try:
        with machine.state.trial() as journal:
            outcome = statements.run(frame, body[start])
    finally:
        machine.risks = outer
    error: Value = Apply(first_error, tuple(risks))
    if not variables_in(error):
        settled = machine.settle(error)
        error = error if isinstance(settled, Unknown) else settled

    def succeeded() -> Value:
        machine.state.redo(journal)
        return followed_by(frame, outcome, lambda: run_guarded(frame, body, handlers, orelse, start + 1))

    def failed() -> Value:
        if not _is_atomic(frame, body[start], journal):
            machine.state.blur(journal)
        return _handle(frame, error, handlers)

    return machine.branch(machine.apply(operator.is_, error, None), succeeded, failed)


def _is_atomic(frame: Frame, statement: ast.stmt, journal: Journal) -> bool:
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
    caught = (
        machine.apply(any, [_catches(frame, machine.state.resolved(c), error) for c in classes]) if classes else True
    )
    return machine.branch(caught, body, lambda: _handle(frame, error, handlers[1:]))


def _catches(frame: Frame, caught: Value, error: Value) -> Value:
    name = caught.name if isinstance(caught, External) else ""
    if name in ("builtins.Exception", "builtins.BaseException"):
        return True
    if name.startswith("builtins.") and not name.endswith(("IOError", "EnvironmentError")):
        return frame.machine.apply(pure.contains, f"{name} ", error)
    return Unknown()
