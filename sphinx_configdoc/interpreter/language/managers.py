"""Run `with`."""

from __future__ import annotations

import ast
from collections.abc import Callable

from sphinx_configdoc.source.syntax import flatten

from ..errors import NotModelledError
from ..observer import Watch
from ..pure import purity
from ..runtime import attributes, calls, effects
from ..values.frames import Call, Frame
from ..values.objects import Bound, Function, Instance, OpaqueCall, Paused, Scope
from ..values.terms import UNBOUND, Unknown, Value
from . import exceptions, expressions, statements, targets
from .outcomes import NEXT, map_outcome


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
        return exceptions.run_guarded(self.frame, self.body, [(classes, lambda: NEXT)], lambda: NEXT)

    def run_under(self, manager: Value) -> Value:
        """Enter the manager, run the body, and leave it."""
        if isinstance(manager, Instance):
            enter, leave = manager.of.method("__enter__"), manager.of.method("__exit__")
            if enter and leave:
                return self._under_instance(manager, enter, leave)
        first = manager.inputs[0] if isinstance(manager, Unknown) and manager.inputs else None
        if isinstance(first, Paused) and first.is_manager:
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
        """The body runs in the place of the `yield`."""
        noted = Scope()
        run(lambda entered: self.frame.machine.state.assign(noted, "outcome", self.run(entered)))
        if not any(isinstance(inner, ast.Return | ast.Break | ast.Continue) for inner in flatten(self.own_body)):
            return NEXT
        return map_outcome(noted.names.get("outcome", UNBOUND), _as_ending)

    def _under_unknown(self, manager: Value) -> Value:
        frame = self.frame
        is_harmless = isinstance(manager, OpaqueCall) and purity.is_pure(manager.maker)

        def touch(method: str) -> None:
            if not is_harmless:
                callee = attributes.get_attribute(frame, manager, method, to_call=True)
                effects.unknown_call(Call(frame, None, callee, []))

        touch("__enter__")
        outcome = self.run(effects.share(frame, frame.machine.unknown(manager), [manager]))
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
