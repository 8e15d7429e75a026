"""A project's own way of declaring options, which is known only by its names. It is asked after every library."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import replace

from sphinx_configdoc.interpreter import (
    UNBOUND,
    Argument,
    Call,
    Class,
    External,
    Function,
    Unknown,
    Value,
    evaluate,
    from_variable,
    written_name,
)
from sphinx_configdoc.source.syntax import last_part

from ..candidate import Candidate
from ..collect.classes import ClassReader
from ..library import Library
from . import facts
from .following import follow, warn_of_decorator, warn_of_parameters, warn_of_suspects

_NAMES_A_PREFIX = re.compile("prefix|namespace|section", re.IGNORECASE)
_DEPRECATES = re.compile(r"(?i)_*(?:deprecate(?!d)|mark_?(?:as_?)?deprecated)")
_READS_VARIABLE = re.compile(r"getenv(?:_[a-z]+)?")


class Inferred(Library):
    """Takes every call and every class that no library has claimed."""

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        verb = last_part(call.written) or last_part(name)
        if _DEPRECATES.match(verb) and self._deprecate(call):
            with self.context.registry.collecting():  # it declares nothing anew
                return proceed()
        if isinstance(call.callee, External):
            if self.context.machine.modules.sources.is_standard(name):
                return proceed()
            if self._is_compiled_reader(call, name):
                return _read_by_compiled(call, verb)
        return follow(self.context, call, proceed)

    def _is_compiled_reader(self, call: Call, name: str) -> bool:
        """Return whether it is `getenv_bool("NAME")` or the like, from a compiled part of the target's package."""
        if name.partition(".")[0] != self.context.package or not _READS_VARIABLE.fullmatch(last_part(name)):
            return False
        return len(call.args) in (1, 2) and not call.kwargs and isinstance(call.values[0], str)

    def _deprecate(self, call: Call) -> bool:
        """Apply `deprecate_option("name", msg="...")` to that option, and return whether there is one."""
        declarations = self.context.registry.named(call.values[0]) if call.args else []
        message = call.kwargs.get("msg") or call.kwargs.get("message")
        for declaration in declarations:
            declaration.facts[facts.DEPRECATED] = Argument(True)
            if message:
                declaration.facts[facts.DEPRECATION_MESSAGE] = message
        return bool(declarations)

    def within(self, call: Call, name: str, body: Callable[[], Value]) -> Value | None:
        """Run the body of `with config_prefix("display"):`, with that text before the names that it declares."""
        if not call.args or not _NAMES_A_PREFIX.search(last_part(call.written)):
            return None
        prefix = self.context.machine.settle(call.values[0])
        if not isinstance(prefix, str):
            return None
        registry = self.context.registry
        outer = registry.prefix
        registry.prefix += prefix if prefix.endswith((".", "_", "-")) else f"{prefix}."
        machine = self.context.machine
        count = registry.count
        try:
            with machine.trial() as journal:
                outcome = body()
        finally:
            registry.prefix = outer
        if registry.count == count:
            return None  # an ordinary manager, which has to run
        machine.redo(journal)
        return outcome

    def decorated(self, function: Function, decorator: ast.Call) -> None:
        """Take a function under `@option("name")` as the default, if other options come from that factory."""
        registry = self.context.registry
        written = written_name(function.frame, decorator.func)[0]
        if isinstance(function.node, ast.Lambda):
            return
        if all(known.call.written != written for known in registry.declared):
            warn_of_decorator(self.context, function, decorator)
            return
        declaration = registry.declaration_of(evaluate(function.frame, decorator))
        if declaration is None:
            return
        if not declaration.text_of(facts.DESCRIPTION):
            declaration.facts[facts.DESCRIPTION] = Argument(ast.get_docstring(function.node))
        declaration.facts.pop(facts.DEFAULT, None)
        declaration.facts[facts.DEFAULT_FACTORY] = Argument(replace(function, wrapped=False))
        declaration.inner_default = UNBOUND

    def reader_of(self, cls: Class) -> ClassReader:
        return ClassReader(self.context, cls)

    def after_listing(self, candidates: list[Candidate]) -> list[Candidate]:
        warn_of_suspects(self.context, candidates)
        warn_of_parameters(self.context, candidates)
        return candidates


def _read_by_compiled(call: Call, verb: str) -> Value:
    """Return the default if the variable is unset. What becomes of its text is not known."""
    name, *rest = call.values
    unset: Value = None if verb == "getenv" else Unknown()
    return from_variable(name, lambda text: Unknown((text,)), rest[0] if rest else unset)
