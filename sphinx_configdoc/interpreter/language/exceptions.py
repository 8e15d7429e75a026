"""Run `try`: a statement's risks become a term that says whether, and what, it raises."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence

from ..answers.solver import first_error
from ..journal import Journal, Write
from ..merging import blur
from ..pure import operations
from ..runtime import names
from ..values.frames import Frame
from ..values.objects import External, Memo
from ..values.queries import terms_in
from ..values.terms import Apply, Failure, Unknown, Value, Variable
from . import expressions, statements
from .import_risks import Catcher, catches_only_import_errors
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
    outer = machine.risks, machine.catcher
    risks: list[Value] = []
    machine.risks, machine.catcher = risks, _catcher(frame, handlers)
    try:
        with machine.state.trial() as journal, machine.conditions.under(Unknown()) as completion:
            outcome = statements.run(frame, body[start])
    finally:
        machine.risks, machine.catcher = outer
    error = _error_among(frame, risks)
    completion.test = machine.apply(operator.is_, error, None)

    def succeeded() -> Value:
        machine.state.redo(journal)
        return followed_by(frame, outcome, lambda: run_guarded(frame, body, handlers, orelse, start + 1))

    def failed() -> Value:
        blur(machine.state, _written_in_part(frame, body[start], journal))
        return _handle(frame, error, handlers)

    return machine.branch(completion.test, succeeded, failed)


def _catcher(frame: Frame, handlers: Sequence[Handler]) -> Catcher:
    is_narrow = all(catches_only_import_errors(classes) for classes, _ in handlers)
    return Catcher(frame.module, is_broad=frame.machine.catches_broadly or not is_narrow)


def _error_among(frame: Frame, risks: list[Value]) -> Value:
    """The ancestry of the first exception that the risks raise, or None, or a term for one of these."""
    error = Apply(first_error, tuple(risks))
    for count, term in enumerate(terms_in(error), 1):
        if isinstance(term, Variable):
            return error
        if count % 8 == 0:
            frame.machine.spend(1)
    settled = frame.machine.settle(error)
    return error if isinstance(settled, Unknown) else settled


def _written_in_part(frame: Frame, statement: ast.stmt, journal: Journal) -> Journal:
    """The writes that the statement may have made before it raised."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        writes = journal.writes.items()
        return Journal(writes={key: write for key, write in writes if _is_side_effect(frame, write)})
    is_simple = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
    if is_simple and len(journal.writes) == 1 and all(write.name for write in journal.writes.values()):
        return Journal()
    return journal


def _is_side_effect(frame: Frame, write: Write) -> bool:
    """Whether an import's write is the doing of the imported module, which stays even if that then fails."""
    return write.holder is not frame.scope and not isinstance(write.holder, Memo)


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
