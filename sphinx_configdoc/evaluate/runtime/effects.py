"""What code that is not followed may have changed."""

from __future__ import annotations

import ast

from ...problems import Code, Problem
from ..pure import tables
from ..values.frames import Call, Frame
from ..values.objects import Bound, Class, Function, Globals, Import, Made, Module
from ..values.terms import UNBOUND, Unknown, Value
from . import names


def unknown_call(call: Call, maker: str = "", may_change: bool = True) -> Value:
    """The result is unknown, and so is whatever the callee could reach through its arguments."""
    machine = call.frame.machine
    values = [*call.values, *call.keywords.values()]
    callee = call.callee.receiver if isinstance(call.callee, Bound) else call.callee
    inputs = tuple(_without_imports(call.frame, value) for value in (callee, *values))
    if may_change:
        _forget_arguments(call, values, inputs)
    if isinstance(call.callee, Bound) and call.callee.method in tables.MUTATORS and not call.complete:
        machine.state.forget([callee], inputs)
    if maker:
        return machine.risky(Made(inputs, maker, tuple(call.values), call.keywords))
    return machine.risky(Unknown(inputs))


def _without_imports(frame: Frame, value: Value) -> Value:
    return frame.machine.state.freeze(value) if names.is_loaded(value) else None


def _forget_arguments(call: Call, values: list[Value], because: tuple[Value, ...]) -> None:
    call.frame.machine.state.forget(filter(names.is_loaded, values), because)
    for value in values:
        if isinstance(value, Globals):
            blur_module(call.frame, value.module, call.node, f"the call of {call.written or 'a function'}")


def blur_module(frame: Frame, module: Module, node: ast.AST | None, what: str) -> None:
    """Any name of the module may have been rebound, or added."""
    state = frame.machine.state
    for name, value in list(module.scope.names.items()):
        is_definition = isinstance(value, Function | Class | Module) or not names.is_loaded(value)
        if not is_definition and value is not UNBOUND and not name.startswith("__"):
            state.assign(module.scope, name, Unknown((state.freeze(value),)))
    if module.whole:
        message = f"{what} may add or change options of {module.name}, which cannot be known without running it"
        _report_incomplete(frame, node, message)


def give_up_on(frame: Frame, node: ast.AST) -> None:
    """The statement was cut short. Whatever it, or a function that it names, could have written is unknown."""
    sweep = _Sweep(frame)
    sweep.run(node)
    is_assignment = isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign)
    may_declare = sweep.met_globals or not is_assignment
    if may_declare and (frame.module.whole or frame.stores):
        message = "this statement is too costly to follow, so options that it declares may be missing"
        _report_incomplete(frame, node, message)


class _Sweep:
    """Goes through a statement and the definitions that it names, forgetting all that they mention."""

    def __init__(self, frame: Frame) -> None:
        self.frame = frame
        self.state = frame.machine.state
        self.met_globals = False
        self._seen: set[ast.AST] = set()
        self._pending: list[Function | Class] = []

    def run(self, statement: ast.AST) -> None:
        """Sweep the statement, and then each definition that has come up."""
        for node in ast.walk(statement):
            self._visit(node, self.frame)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self.state.assign(self.frame.scope, node.id, Unknown())
        while self._pending:
            definition = self._pending.pop()
            for node in ast.walk(definition.node):
                self._visit(node, definition.frame)

    def _visit(self, node: ast.AST, where: Frame) -> None:
        match node:
            case ast.Global():
                for name in node.names:
                    self.state.assign(where.module.scope, name, Unknown())
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()) if self.frame.stores:
                self.state.assign(self.frame.stores, ast.unparse(node), Unknown())
            case ast.Name():
                self._visit_name(node.id, where)

    def _visit_name(self, name: str, where: Frame) -> None:
        if name == "globals":
            self.met_globals = True
        value = where.scope.names.get(name, where.module.scope.names.get(name))
        if isinstance(value, Function | Class):
            if value.node not in self._seen:
                self._seen.add(value.node)
                self._pending.append(value)
        elif not isinstance(value, Import) or name.isupper():
            outcome = self.frame.machine.attempt(self.state.forget, [value])
            if isinstance(outcome, Unknown):  # even that costs too much
                self.state.assign(where.module.scope, name, Unknown())


def _report_incomplete(frame: Frame, node: ast.AST | None, message: str) -> None:
    line = getattr(node, "lineno", 1)
    frame.machine.problems.append(Problem(Code.INCOMPLETE, message, str(frame.source.path), line))
