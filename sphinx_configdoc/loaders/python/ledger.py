"""The declarations that a run has made."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ...evaluate import Call, Unknown, Value, leaves
from .declarations import Declaration


class Ledger:
    """Finds a declaration again by the value that its call returned, by that call's node, or by its name."""

    def __init__(self) -> None:
        #: The declarations made by the target itself, in order.
        self.declared: list[Declaration] = []
        #: What stands before the names that are declared now, as within `with prefix("display"):`.
        self.prefix = ""
        #: Each result is kept alive, so that its id stays its own.
        self._by_result: dict[int, tuple[Value, Declaration]] = {}
        self._by_node: dict[ast.AST, Declaration] = {}
        #: The declarations made within each call that is running.
        self._running: list[list[Declaration]] = []

    def record(self, declaration: Declaration, result: Value) -> Value:
        """Note a declaration that is made now, and return the value that stands for it."""
        declaration.guards = tuple(declaration.call.frame.machine.guards)
        declaration.prefix = self.prefix
        return self.record_again(declaration, result)

    def record_again(self, declaration: Declaration, result: Value) -> Value:
        """Note a declaration that an inner call made, under the outer call's result."""
        self._by_result[id(result)] = result, declaration
        self.hand_up(declaration, declaration.call)
        return result

    def record_read(self, declaration: Declaration) -> None:
        """Note a call that returns an option's value, and no object that stands for the option."""
        declaration.returns_value = True
        if declaration.call.node:
            self._by_node[declaration.call.node] = declaration

    def hand_up(self, declaration: Declaration, call: Call) -> None:
        """Give a declaration to the call that runs around `call`, or else to the target."""
        if call.frame.function and self._running:
            self._running[-1].append(declaration)
        elif call.frame.module.whole or call.frame.function:
            self.declared.append(declaration)

    @contextmanager
    def collecting(self) -> Iterator[list[Declaration]]:
        """Gather what is declared within a call."""
        inner: list[Declaration] = []
        self._running.append(inner)
        try:
            yield inner
        finally:
            self._running.pop()

    def is_result(self, value: Value) -> bool:
        """Whether a declaring call returned this very value."""
        return id(value) in self._by_result

    def declaration_of(self, value: Value, node: ast.AST | None = None) -> Declaration | None:
        """The declaration that a value stands for, or else the one that the call at `node` read it by."""
        cases = leaves(value)
        found = [self._by_result[id(case)][1] for case in cases if self.is_result(case)]
        if not found:
            return self._by_node.get(node) if node else None
        if len(cases) > 1:  # which one applies is open
            return replace(found[0], inner_default=Unknown((value,)))
        return found[0]

    def named(self, names: Value) -> list[Declaration]:
        """The target's declarations with the name, or with any of a list of names."""
        listed = names if isinstance(names, list) else [names]
        wanted = [self.prefix + name for name in listed if isinstance(name, str)]
        if not wanted:
            return []
        return [declaration for declaration in self.declared if declaration.name in wanted]
