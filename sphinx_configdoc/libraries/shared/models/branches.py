"""The branches of a hook that the defaults alone rule out."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sphinx_configdoc.interpreter import Class, Function, Instance, Value, evaluate, function_frame

_HARMLESS_NAMES = ("isinstance", "len", "bool", "int", "float", "str", "list", "tuple", "dict", "set")


@dataclass(frozen=True)
class Branches:
    """Decides the tests that read nothing but attributes with a known value."""

    cls: Class
    known: Mapping[str, Value]

    def live_nodes(self, function: Function, subject: str) -> Iterator[ast.AST]:
        """All that may run of the function, in which `subject` names the instance."""
        pending = list(ast.iter_child_nodes(function.node))
        while pending:
            node = pending.pop()
            yield node
            outcome = self._outcome(function, subject, node.test) if isinstance(node, ast.If) and self.known else None
            if isinstance(node, ast.If) and outcome is not None:
                pending += [node.test, *(node.body if outcome else node.orelse)]
            else:
                pending += ast.iter_child_nodes(node)

    def _outcome(self, function: Function, subject: str, test: ast.expr) -> bool | None:
        if isinstance(test, ast.BoolOp):
            outcomes = [self._outcome(function, subject, part) for part in test.values]
            deciding = isinstance(test.op, ast.Or)
            if deciding in outcomes:
                return deciding
            return None if None in outcomes else not deciding
        if not self._reads_only_known(subject, test):
            return None
        frame = function_frame(function)
        instance = Instance(self.cls)
        instance.scope.names.update(self.known)
        frame.scope.names[subject] = instance
        outcome = frame.machine.attempt(lambda: frame.machine.truth(evaluate(frame, test)))
        return outcome if isinstance(outcome, bool) else None

    def _reads_only_known(self, subject: str, test: ast.expr) -> bool:
        nodes = list(ast.walk(test))
        owners = [node.value for node in nodes if isinstance(node, ast.Attribute) and node.attr in self.known]
        others = [node for node in nodes if isinstance(node, ast.Name) and node.id not in _HARMLESS_NAMES]
        return all(node.id == subject and node in owners for node in others)
