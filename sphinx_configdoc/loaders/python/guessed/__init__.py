"""A project's own way of declaring options, which is known only by its names. It is asked after every library."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import replace

from ....evaluate import UNBOUND, Argument, Call, Class, External, Function, Value, evaluate, written_name
from ....source.syntax import last_part
from .. import facts
from ..library import Library
from ..shapes.classes import ClassReader
from .following import follow

_NAMES_A_PREFIX = re.compile("prefix|namespace|section", re.IGNORECASE)
_PARSERS = ("argparse.", "optparse.")


class Guessed(Library):
    """Takes every call and every class that no library has claimed."""

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        verb = last_part(call.written) or last_part(name)
        if "deprecat" in verb.lower() and self._deprecate(call):
            return None
        is_standard = isinstance(call.callee, External) and self.context.machine.modules.sources.is_standard(name)
        if is_standard and not name.startswith(_PARSERS):
            return proceed()
        return follow(self.context, call, proceed)

    def _deprecate(self, call: Call) -> bool:
        """`deprecate_option("name", msg="...")`, after that option was declared."""
        declarations = self.context.ledger.named(call.values[0]) if call.args else []
        message = call.kwargs.get("msg") or call.kwargs.get("message")
        for declaration in declarations:
            declaration.facts[facts.DEPRECATED] = Argument(True)
            if message:
                declaration.facts[facts.DEPRECATION_MESSAGE] = message
        return bool(declarations)

    def within(self, call: Call, name: str, body: Callable[[], Value]) -> Value | None:
        """`with config_prefix("display"):` puts its text before the names that its body declares."""
        if not call.args or not _NAMES_A_PREFIX.search(last_part(call.written)):
            return None
        prefix = self.context.machine.settle(call.values[0])
        if not isinstance(prefix, str):
            return None
        ledger = self.context.ledger
        outer = ledger.prefix
        ledger.prefix += prefix if prefix.endswith((".", "_", "-")) else f"{prefix}."
        try:
            return body()
        finally:
            ledger.prefix = outer

    def decorated(self, function: Function, decorator: ast.Call) -> None:
        """`@option("name")` on a function that computes the default, if other options come from the same factory."""
        ledger = self.context.ledger
        written = written_name(function.frame, decorator.func)[0]
        if isinstance(function.node, ast.Lambda) or all(known.call.written != written for known in ledger.declared):
            return
        declaration = ledger.declaration_of(evaluate(function.frame, decorator))
        if declaration is None:
            return
        if docstring := ast.get_docstring(function.node):
            declaration.facts.setdefault(facts.DESCRIPTION, Argument(docstring))
        declaration.facts.pop(facts.DEFAULT, None)
        declaration.facts[facts.DEFAULT_FACTORY] = Argument(replace(function, wrapped=False))
        declaration.inner_default = UNBOUND

    def reader_of(self, cls: Class) -> ClassReader:
        return ClassReader(self.context, cls)
