"""Run `try` and `with`. A statement's risks become a term that says whether, and what, it raises."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable, Sequence

from sphinx_configdoc.interpreter import assumptions
from sphinx_configdoc.interpreter.analysis.solver import first_error
from sphinx_configdoc.interpreter.analysis.widening import invalidate_writes
from sphinx_configdoc.interpreter.state import Journal, Write
from sphinx_configdoc.interpreter.values import operations
from sphinx_configdoc.interpreter.values.objects import (
    Bound,
    Call,
    External,
    Frame,
    Function,
    Generator,
    Instance,
    Memo,
    OpaqueCall,
    Scope,
)
from sphinx_configdoc.interpreter.values.queries import terms_in
from sphinx_configdoc.interpreter.values.terms import (
    UNBOUND,
    Apply,
    Failure,
    NotModelledError,
    Unknown,
    Value,
    Variable,
)
from sphinx_configdoc.source.syntax import flatten

from ..modules.imports import Catcher, catches_only_import_errors
from ..observer import Watch
from ..runtime import attributes, calls, names
from ..side_effects import escapes
from . import expressions, statements, targets
from .outcomes import NEXT, followed_by, map_outcome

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
        invalidate_writes(machine.state, _written_in_part(frame, body[start], journal))
        return _handle(frame, error, handlers)

    return machine.branch(completion.test, succeeded, failed)


def _catcher(frame: Frame, handlers: Sequence[Handler]) -> Catcher:
    is_narrow = all(catches_only_import_errors(classes) for classes, _ in handlers)
    return Catcher(frame.module, is_broad=frame.machine.catches_broadly or not is_narrow)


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
    if isinstance(statement, ast.Import | ast.ImportFrom):
        writes = journal.writes.items()
        return Journal(writes={key: write for key, write in writes if _is_side_effect(frame, write)})
    is_simple = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
    if is_simple and len(journal.writes) == 1 and all(write.name for write in journal.writes.values()):
        return Journal()
    return journal


def _is_side_effect(frame: Frame, write: Write) -> bool:
    """Tell whether an import's write is the doing of the imported module, which stays even if that then fails."""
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


def run_with(frame: Frame, node: ast.With) -> Value:
    """Run the statement's first manager around the rest of it."""
    block = _Block(frame, node)
    written = node.items[0].context_expr
    if not isinstance(written, ast.Call):
        return frame.machine.each_case(expressions.operand(frame, written), block.run_under)
    call = calls.prepare(frame, written)
    if call.written == "contextlib.suppress":
        return block.run_catching(call.values)
    if frame.machine.watch is Watch.ALL:
        outcome = frame.machine.observer.within(call, lambda: block.run(Unknown(tuple(call.values))))
        if outcome is not None:
            return outcome
    return frame.machine.each_case(calls.dispatch(call), block.run_under)


class _Block:
    """What stands under one manager: the body, or the further managers with it."""

    def __init__(self, frame: Frame, node: ast.With) -> None:
        self.frame = frame
        self.target = node.items[0].optional_vars
        self.own_body = node.body
        self.body = node.body
        if len(node.items) > 1:
            self.body = [ast.copy_location(ast.With(node.items[1:], node.body), node)]

    def run(self, entered: Value) -> Value:
        """Bind the name after `as`, and run the body."""
        self._bind(entered)
        return statements.run_block(self.frame, self.body)

    def run_catching(self, classes: list[Value]) -> Value:
        """Run the body, which ends quietly at an exception of one of the classes; or of any, if none is given."""
        return run_guarded(self.frame, self.body, [(classes, lambda: NEXT)], lambda: NEXT)

    def run_under(self, manager: Value) -> Value:
        """Enter the manager, run the body, and leave it."""
        if isinstance(manager, Instance):
            enter, leave = manager.of.method("__enter__"), manager.of.method("__exit__")
            if enter and leave:
                return self._under_instance(manager, enter, leave)
        first = manager.inputs[0] if isinstance(manager, Unknown) and manager.inputs else None
        if isinstance(first, Generator) and first.is_manager:
            return self._under_generator(first.run)
        return self._under_unknown(manager)

    def _bind(self, entered: Value) -> None:
        if self.target:
            targets.assign(self.frame, self.target, entered)

    def _under_instance(self, manager: Instance, enter: Function, leave: Function) -> Value:
        self._bind(calls.run_hook(self.frame, Bound(manager, enter)))
        may_see_error = _may_swallow(leave) or self.frame.machine.risks is not None
        error = Unknown() if may_see_error else None
        outcome = self.run_catching([]) if _may_swallow(leave) else statements.run_block(self.frame, self.body)
        calls.run_hook(self.frame, Bound(manager, leave), error, error, error)
        return outcome

    def _under_generator(self, run: Callable[[Callable[[Value], Value]], Value]) -> Value:
        """Return the body runs in the place of the `yield`."""
        noted = Scope()
        run(lambda entered: self.frame.machine.state.assign(noted, "outcome", self.run(entered)))
        if not any(isinstance(inner, ast.Return | ast.Break | ast.Continue) for inner in flatten(self.own_body)):
            return NEXT
        return map_outcome(noted.names.get("outcome", UNBOUND), _as_ending)

    def _under_unknown(self, manager: Value) -> Value:
        frame = self.frame
        is_harmless = isinstance(manager, OpaqueCall) and assumptions.is_pure(manager.maker)

        def touch(method: str) -> None:
            if not is_harmless:
                callee = attributes.get_attribute(frame, manager, method, to_call=True)
                escapes.unknown_call(Call(frame, None, callee, []))

        touch("__enter__")
        outcome = self.run(escapes.share(frame, frame.machine.unknown(manager), [manager]))
        touch("__exit__")
        return outcome


def _may_swallow(leave: Function) -> bool:
    if isinstance(leave.node, ast.Lambda):
        return True
    returned = [inner.value for inner in flatten(leave.node.body) if isinstance(inner, ast.Return) and inner.value]
    return not all(isinstance(value, ast.Constant) and not value.value for value in returned)


def _as_ending(ending: Value) -> Value:
    if isinstance(ending, Unknown):
        raise NotModelledError("its context manager decides how it ends")
    return NEXT if ending is UNBOUND else ending
