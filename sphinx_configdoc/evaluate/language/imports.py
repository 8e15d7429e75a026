"""Run `import` statements. They bind names; `modules` reads what a name means once it is needed."""

from __future__ import annotations

import ast

from ...source.files import absolute_module
from ..pure import tables
from ..runtime import effects, names
from ..values.frames import Frame
from ..values.objects import Import, Module
from ..values.terms import Failure, Value
from .outcomes import NEXT


def run_import(frame: Frame, node: ast.Import) -> None:
    """Bind the names of `import a.b` and `import a.b as c`."""
    frame.machine.unknown()  # whether it is installed is the machine's affair
    for alias in node.names:
        top = alias.name.partition(".")[0]
        frame.machine.modules.note_import(alias.name)
        names.bind(frame, alias.asname or top, Import(alias.name if alias.asname else top))


def run_import_from(frame: Frame, node: ast.ImportFrom) -> Value:
    """Bind the names of `from a import b` and `from a import *`."""
    origin = absolute_module(frame.module.location, node)
    possible_submodules = [f"{origin}.{alias.name}" for alias in node.names]
    frame.machine.modules.note_import(origin, *possible_submodules)
    if node.names[0].name == "*":
        return _import_star(frame, node, origin)
    frame.machine.unknown()  # whether it is installed is the machine's affair
    for alias in node.names:
        names.bind(frame, alias.asname or alias.name, Import(origin, alias.name))
    return NEXT


def _import_star(frame: Frame, node: ast.ImportFrom, origin: str) -> Value:
    modules = frame.machine.modules
    module = modules.get(origin)
    if isinstance(module, Module):
        exported = modules.exports(module)
        if frame.module.whole:
            modules.run_whole(module)
    else:
        exported = tables.STAR_NAMES.get(origin)
    if exported is None:
        return _import_unknown_names(frame, node, origin, is_found=isinstance(module, Module))
    for name in exported:
        names.bind(frame, name, Import(origin, name))
    return NEXT


def _import_unknown_names(frame: Frame, node: ast.ImportFrom, origin: str, is_found: bool) -> Value:
    machine = frame.machine
    if machine.modules.sources.is_standard(origin) or machine.observer.knows(origin):
        return NEXT
    if origin in machine.modules.unreadable:
        reason = str(machine.modules.unreadable[origin])
    elif is_found:
        reason = "computed __all__"
    elif machine.risks is not None:
        return machine.risky(Failure(ModuleNotFoundError))  # optional local overrides that are absent
    else:
        reason = "not found"
    if frame.module.whole:
        effects.blur_module(frame, frame.module, node, f"the star import from {origin} ({reason})")
    return NEXT
