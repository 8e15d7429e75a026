"""Run `import` statements, and tell whether one inside `try` may raise."""

from __future__ import annotations

import ast
import importlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sphinx_configdoc.interpreter.values import operations
from sphinx_configdoc.interpreter.values.objects import External, Frame, Import, Module
from sphinx_configdoc.interpreter.values.queries import leaves
from sphinx_configdoc.interpreter.values.terms import UNBOUND, Choice, Failure, Value
from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.syntax import blocks_of, dotted

from ..language.outcomes import NEXT, replace_ending
from ..runtime import names
from ..side_effects import invalidation
from . import own_files

_PLATFORM_MODULES = ("fcntl", "grp", "msvcrt", "pwd", "resource", "syslog", "termios", "winreg", "winsound")
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
REDIRECTED = "sys.path or sys.modules is changed, so it may be another module"
_REMEDIES = {REDIRECTED: "put the folder of the right one first in the search paths"}


def run_import(frame: Frame, node: ast.Import) -> Value:
    """Bind the names of `import a.b` and `import a.b as c`."""
    if failure := own_files.failure_of(frame, node, [alias.name for alias in node.names]):
        return failure
    for alias in node.names:
        top = alias.name.partition(".")[0]
        frame.machine.modules.note_import(frame.module, alias.name)
        names.bind(frame, alias.asname or top, Import(alias.name if alias.asname else top))
    note_named_import(frame, node)
    return NEXT


def run_import_from(frame: Frame, node: ast.ImportFrom) -> Value:
    """Bind the names of `from a import b` and `from a import *`."""
    modules = frame.machine.modules
    if failure := own_files.failure_of(frame, node, own_files.imported_by(modules, frame.module, node)):
        return failure
    origin = absolute_module(frame.module.location, node)
    if node.names[0].name == "*":
        return _import_star(frame, node, origin)
    modules.note_import(frame.module, origin, [alias.name for alias in node.names])
    for alias in node.names:
        names.bind(frame, alias.asname or alias.name, modules.imported(frame.module, origin, alias.name))
    note_named_import(frame, node)
    return NEXT


def _import_star(frame: Frame, node: ast.ImportFrom, origin: str) -> Value:
    frame.machine.conditions.note(node)
    modules = frame.machine.modules
    modules.withhold_if_redirected(origin)
    module = modules.get(origin)
    if isinstance(module, Module) and frame.module.whole:
        modules.run_whole(module)
    modules.note_import(frame.module, origin)
    exported = modules.exports(module) if isinstance(module, Module) else _standard_exports(frame, origin)
    if exported is None:
        return _import_unknown_names(frame, node, origin, is_found=isinstance(module, Module))
    has_run = isinstance(module, Module) and module.in_order and not module.location.folders
    _bind_all(frame, origin, exported, has_run)
    if isinstance(module, Module):
        _pass_on_libraries(module, frame.module)
        note_star_import(frame, module)
    return NEXT


def _pass_on_libraries(module: Module, importer: Module) -> None:
    if "__all__" not in module.scope.names:
        libraries = [*importer.starred_libraries, *module.starred_libraries]
        importer.starred_libraries = list(dict.fromkeys(libraries))


def _bind_all(frame: Frame, origin: str, exported: list[str], has_run: bool) -> None:
    for name in exported:
        imported = frame.machine.modules.imported(frame.module, origin, name)
        old = frame.scope.names.get(name, UNBOUND)
        # A name that the module binds only in some branch keeps its old value in the others.
        if isinstance(imported.value, Choice) and any(leaf is UNBOUND for leaf in leaves(imported.value)):
            imported.value = replace_ending(imported.value, UNBOUND, old)
        if imported.value is not UNBOUND or not has_run:
            names.bind(frame, name, imported)


def _standard_exports(frame: Frame, origin: str) -> list[str] | None:
    if origin not in operations.STAR_MODULES or not frame.machine.modules.sources.is_standard(origin):
        return None
    module = importlib.import_module(origin)
    public = [name for name in vars(module) if not name.startswith("_")]
    return list(getattr(module, "__all__", public))


def _import_unknown_names(frame: Frame, node: ast.ImportFrom, origin: str, is_found: bool) -> Value:
    machine = frame.machine
    if machine.observer.knows(origin):
        frame.module.starred_libraries.append(origin)
        note_named_import(frame, node)
        return NEXT
    if machine.modules.sources.is_standard(origin):
        invalidation.invalidate_names(frame, frame.module)
        note_named_import(frame, node)
        return NEXT
    if origin in machine.modules.unreadable:
        reason, remedy = str(machine.modules.unreadable[origin]), "correct that file"
        if origin in machine.modules.sources.withheld:
            remedy = _REMEDIES.get(reason, "if the project ships it, import it without a guard")
            machine.unknown()  # on another machine it is absent, so a handler's layer counts too
    elif is_found:
        reason, remedy = "computed __all__", f"name {origin} as a target of its own"
    elif machine.risks is not None:
        return machine.risky(Failure(ModuleNotFoundError))  # optional local overrides that are absent
    else:
        reason, remedy = "not found", "install its package, or add its folder to the search paths"
    if frame.module.in_order:
        invalidation.invalidate_module(frame, frame.module, node, f"the star import from {origin} ({reason})", remedy)
    return NEXT


class Catcher(NamedTuple):
    """The innermost `try` that is open."""

    module: Module
    #: It, or one around it, catches more than import errors. Any statement of an imported module then counts.
    is_broad: bool


def catches_only_import_errors(classes: Sequence[Value]) -> bool:
    """Tell whether a handler of these classes lets every other exception pass."""
    names = [cls.name if isinstance(cls, External) else "" for cls in classes]
    return bool(names) and all(name.removeprefix("builtins.") in _IMPORT_ERRORS for name in names)


def note_named_import(frame: Frame, statement: ast.Import | ast.ImportFrom) -> None:
    """Note that an import may fail: always if it stands in the `try` itself, and further in only for a reason."""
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
    """Yield the imports that may run with the module, but for those whose failure it handles itself."""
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
    """Tell whether any code of the module raises an import error, or derives a class from one."""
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
