"""Run `import` statements. They bind names; `modules` reads what a name means once it is needed."""

from __future__ import annotations

import ast
import importlib

from sphinx_configdoc.source.files import absolute_module

from ..pure import tables
from ..runtime import names, sweeping
from ..values.frames import Frame
from ..values.objects import Import, Module
from ..values.queries import leaves
from ..values.terms import UNBOUND, Choice, Failure, Value
from . import import_risks, overrides, own_files
from .outcomes import NEXT, replace_ending


def run_import(frame: Frame, node: ast.Import) -> Value:
    """Bind the names of `import a.b` and `import a.b as c`."""
    if failure := overrides.failure_of(frame, node, [alias.name for alias in node.names]):
        return failure
    for alias in node.names:
        top = alias.name.partition(".")[0]
        frame.machine.modules.note_import(frame.module, alias.name)
        names.bind(frame, alias.asname or top, Import(alias.name if alias.asname else top))
    import_risks.note_named_import(frame, node)
    return NEXT


def run_import_from(frame: Frame, node: ast.ImportFrom) -> Value:
    """Bind the names of `from a import b` and `from a import *`."""
    modules = frame.machine.modules
    if failure := overrides.failure_of(frame, node, own_files.imported_by(modules, frame.module, node)):
        return failure
    origin = absolute_module(frame.module.location, node)
    if node.names[0].name == "*":
        return _import_star(frame, node, origin)
    modules.note_import(frame.module, origin, [alias.name for alias in node.names])
    for alias in node.names:
        names.bind(frame, alias.asname or alias.name, modules.imported(frame.module, origin, alias.name))
    import_risks.note_named_import(frame, node)
    return NEXT


def _import_star(frame: Frame, node: ast.ImportFrom, origin: str) -> Value:
    frame.machine.conditions.note(node)
    modules = frame.machine.modules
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
        import_risks.note_star_import(frame, module)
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
    if origin not in tables.STAR_MODULES or not frame.machine.modules.sources.is_standard(origin):
        return None
    module = importlib.import_module(origin)
    public = [name for name in vars(module) if not name.startswith("_")]
    return list(getattr(module, "__all__", public))


def _import_unknown_names(frame: Frame, node: ast.ImportFrom, origin: str, is_found: bool) -> Value:
    machine = frame.machine
    if machine.observer.knows(origin):
        frame.module.starred_libraries.append(origin)
        return NEXT
    if machine.modules.sources.is_standard(origin):
        sweeping.blur_names(frame, frame.module)
        return NEXT
    if origin in machine.modules.unreadable:
        reason, remedy = str(machine.modules.unreadable[origin]), "correct that file"
        if origin in machine.modules.sources.withheld:
            remedy = "if the project ships it, import it without a guard"
            machine.unknown()  # on another machine it is absent, so a handler's layer counts too
    elif is_found:
        reason, remedy = "computed __all__", f"name {origin} as a target of its own"
    elif machine.risks is not None:
        return machine.risky(Failure(ModuleNotFoundError))  # optional local overrides that are absent
    else:
        reason, remedy = "not found", "install its package, or add its folder to the search paths"
    if frame.module.in_order:
        sweeping.blur_module(frame, frame.module, node, f"the star import from {origin} ({reason})", remedy)
    return NEXT
