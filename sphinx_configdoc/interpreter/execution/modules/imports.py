"""Run `import` statements, and tell whether one inside `try` may raise."""

import ast
import importlib
import re
from collections.abc import Iterator, Sequence

from sphinx_configdoc.source.files import absolute_module
from sphinx_configdoc.source.syntax import blocks_of, names_loaded

from ...values import operations
from ...values.objects import Frame, Import, Module
from ...values.queries import is_partly_bound
from ...values.terms import UNBOUND, Failure, Value
from .. import invalidation, names
from ..outcomes import NEXT, replace_ending
from . import own_files

_PLATFORM_MODULES = ("fcntl", "grp", "msvcrt", "pwd", "resource", "syslog", "termios", "winreg", "winsound")
_CATCHING_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}
#: A line that names an import error other than to catch it.
_USES_IMPORT_ERROR = r"(?m)^(?![ \t]*(except|with)\b(?!.*raise)).*\b(Import|ModuleNotFound)Error\b"
REDIRECTED = "sys.path or sys.modules is changed, so it may be another module"
_PUT_FIRST = "put the folder of the right one first in the search paths"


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
    machine, modules = frame.machine, frame.machine.modules
    machine.conditions.note(node)
    modules.withhold_if_redirected(origin)
    module = modules.get(origin)
    if isinstance(module, Module) and frame.module.whole:
        modules.run_whole(module)
    modules.note_import(frame.module, origin)
    exported = modules.exports(module) if isinstance(module, Module) else _standard_exports(frame, origin)
    if exported is None:
        return _import_unknown_names(frame, node, origin, is_found=isinstance(module, Module))
    _bind_all(frame, origin, exported, isinstance(module, Module) and module.in_order and not module.location.folders)
    if isinstance(module, Module):
        if "__all__" not in module.scope.names:
            frame.module.starred_libraries = [*dict.fromkeys(frame.module.starred_libraries + module.starred_libraries)]
        is_unseen = machine.catches_broadly and not module.in_order
        if machine.risks is not None and (is_unseen or _module_may_fail(frame, module, set())):
            machine.unknown()
    return NEXT


def _module_may_fail(frame: Frame, module: Module, seen: set[Module]) -> bool:
    """Tell whether a module, or one that it imports and that has run, shows a cause for an import error."""
    if module in seen or not module.source:
        return False
    seen.add(module)
    if any(isinstance(statement, ast.Raise) for statement in module.body):
        return True
    if re.search(_USES_IMPORT_ERROR, frame.machine.modules.index(module).code):
        return True
    return any(_import_may_fail(frame, module, statement, seen) for statement in _unguarded_imports(module.body))


def _import_may_fail(frame: Frame, importer: Module, node: ast.Import | ast.ImportFrom, seen: set[Module]) -> bool:
    if isinstance(node, ast.Import):
        return any(_name_may_fail(frame, alias.name, seen) for alias in node.names)
    origin = absolute_module(importer.location, node)
    wanted = [origin]
    if module := frame.machine.modules.followed(origin):
        lacking = {alias.name for alias in node.names if module.scope.names.get(alias.name, UNBOUND) is UNBOUND} - {"*"}
        if lacking and not module.location.folders:
            return True
        wanted += [f"{origin}.{name}" for name in sorted(lacking)]
    return any(_name_may_fail(frame, name, seen) for name in wanted)


def _name_may_fail(frame: Frame, name: str, seen: set[Module]) -> bool:
    machine, sources = frame.machine, frame.machine.modules.sources
    package = name.partition(".")[0]
    if module := machine.modules.followed(name):
        return _module_may_fail(frame, module, seen)
    if machine.modules.is_opaque(name):
        return package in _PLATFORM_MODULES
    # Its statements have not been seen, and a broad handler catches whatever they raise.
    return machine.catches_broadly or sources.find(name if package == machine.package else package) is None


def _bind_all(frame: Frame, origin: str, exported: list[str], has_run: bool) -> None:
    for name in exported:
        imported = frame.machine.modules.imported(frame.module, origin, name)
        old = frame.scope.names.get(name, UNBOUND)
        # A name that the module binds only in some branch keeps its old value in the others.
        if is_partly_bound(imported.value):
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
            remedy = _PUT_FIRST if reason == REDIRECTED else "if the project ships it, import it without a guard"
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


def note_named_import(frame: Frame, statement: ast.Import | ast.ImportFrom) -> None:
    """Note that an import may fail: always if it stands in the `try` itself, and further in only for a reason."""
    machine = frame.machine
    if machine.risks is None:
        return
    is_further_in = machine.catcher[0] is not frame.module and not frame.function
    if not is_further_in or _import_may_fail(frame, frame.module, statement, set()):
        machine.unknown()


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
        if handler.type is None or _CATCHING_IMPORT_ERRORS & names_loaded([handler.type]):
            return True
    return False
