"""Whether an import inside `try` may raise."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.syntax import blocks_of, dotted

from ..values.frames import Frame
from ..values.objects import External, Module
from ..values.terms import UNBOUND, Value

_PLATFORM_MODULES = ("fcntl", "grp", "msvcrt", "pwd", "resource", "syslog", "termios", "winreg", "winsound")
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")


class Catcher(NamedTuple):
    """The innermost `try` that is open."""

    module: Module
    #: It, or one around it, catches more than import errors. Any statement of an imported module then counts.
    is_broad: bool


def catches_only_import_errors(classes: Sequence[Value]) -> bool:
    """Whether a handler of these classes lets every other exception pass."""
    names = [cls.name if isinstance(cls, External) else "" for cls in classes]
    return bool(names) and all(name.removeprefix("builtins.") in _IMPORT_ERRORS for name in names)


def note_named_import(frame: Frame, statement: ast.Import | ast.ImportFrom) -> None:
    """An import that a `try` is written around probes the machine. One further in fails only for a reason."""
    machine = frame.machine
    if machine.risks is None:
        return
    is_further_in = machine.catcher and machine.catcher.module is not frame.module and not frame.function
    if not is_further_in or _Search(frame).import_may_fail(frame.module, statement):
        machine.unknown()


def note_star_import(frame: Frame, module: Module) -> None:
    """Note what running the module has not shown: an absent import, and all of a module that is read in part."""
    machine = frame.machine
    if machine.risks is None:
        return
    is_unseen = machine.catches_broadly and not module.in_order
    if is_unseen or _Search(frame).module_may_fail(module):
        machine.unknown()


class _Search:
    """Looks for a cause of an import error, through the modules that have run."""

    def __init__(self, frame: Frame) -> None:
        self._machine = frame.machine
        self._modules = frame.machine.modules
        self._seen: set[Module] = set()

    def module_may_fail(self, module: Module) -> bool:
        if module in self._seen or not module.source:
            return False
        self._seen.add(module)
        body = module.source.tree.body
        if any(isinstance(statement, ast.Raise) for statement in body) or _raises_import_error(module):
            return True
        return any(self.import_may_fail(module, statement) for statement in _unguarded_imports(body))

    def import_may_fail(self, importer: Module, statement: ast.Import | ast.ImportFrom) -> bool:
        if isinstance(statement, ast.Import):
            return any(self._name_may_fail(alias.name) for alias in statement.names)
        origin = absolute_module(importer.location, statement)
        if self._name_may_fail(origin):
            return True
        module = self._modules.followed(origin)
        return module is not None and any(self._lacks(module, alias.name) for alias in statement.names)

    def _name_may_fail(self, name: str) -> bool:
        if module := self._modules.followed(name):
            return self.module_may_fail(module)
        sources = self._modules.sources
        package = name.partition(".")[0]
        if sources.is_standard(name):
            return package in _PLATFORM_MODULES
        if self._machine.observer.knows(name):
            return False
        if self._machine.catches_broadly:  # its statements have not been seen
            return True
        return sources.find(name if package == self._machine.package else package) is None

    def _lacks(self, module: Module, name: str) -> bool:
        if name == "*" or module.scope.names.get(name, UNBOUND) is not UNBOUND:
            return False
        return not module.location.folders or self._name_may_fail(f"{module.name}.{name}")


def _unguarded_imports(body: Sequence[ast.stmt]) -> Iterator[ast.Import | ast.ImportFrom]:
    """The imports that may run with the module, but for those whose failure it handles itself."""
    for statement in body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            yield statement
        guarded = statement.body if isinstance(statement, ast.Try) and _handles_failure(statement) else None
        for block, _ in blocks_of(statement):
            if block is not guarded:
                yield from _unguarded_imports(block)


def _handles_failure(statement: ast.Try) -> bool:
    for handler in statement.handlers:
        if any(isinstance(node, ast.Raise) for node in ast.walk(handler)):
            return False
        if handler.type is None or _mentions(handler.type, (*_IMPORT_ERRORS, "Exception", "BaseException")):
            return True
    return False


def _raises_import_error(module: Module) -> bool:
    """Whether any code of the module raises an import error, or derives a class from one."""
    assert module.source
    if not any(name in module.source.text for name in _IMPORT_ERRORS):
        return False
    for node in ast.walk(module.source.tree):
        if isinstance(node, ast.Raise) and node.exc and _mentions(node.exc, _IMPORT_ERRORS):
            return True
        if isinstance(node, ast.ClassDef) and any(_mentions(base, _IMPORT_ERRORS) for base in node.bases):
            return True
    return False


def _mentions(expression: ast.expr, names: Sequence[str]) -> bool:
    return any(dotted(node) in names for node in ast.walk(expression))
