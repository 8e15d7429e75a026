"""Run `import` statements. They bind names; `modules` reads what a name means once it is needed."""

from __future__ import annotations

import ast

from ..source.files import absolute_module
from . import names, pure
from .objects import External, Frame, Import, Module
from .outcomes import NEXT
from .terms import (
    Failure,
    Value,
)


def run_import(frame: Frame, node: ast.Import) -> None:
    frame.machine.unknown()  # whether it is installed is the machine's affair
    for alias in node.names:
        top = alias.name.partition(".")[0]
        frame.machine.modules.note_import(alias.name)
        names.bind(frame, alias.asname or top, Import(alias.name if alias.asname else top))


def run_import_from(frame: Frame, node: ast.ImportFrom) -> Value:
    modules = frame.machine.modules
    origin = absolute_module(frame.module.location, node)
    modules.note_import(origin, *(f"{origin}.{alias.name}" for alias in node.names))
    if node.names[0].name != "*":
        frame.machine.unknown()
        for alias in node.names:
            names.bind(frame, alias.asname or alias.name, Import(origin, alias.name))
        return NEXT
    module = modules.get(origin)
    exported = modules.exports(module) if isinstance(module, Module) else pure.STAR_NAMES.get(origin)
    if isinstance(module, Module) and frame.module.whole:
        modules.run_whole(module)
    for name in exported or ():
        names.bind(frame, name, Import(origin, name))
    if exported is None and not modules.sources.is_standard(origin) and not frame.machine.observer.knows(origin):
        if frame.machine.risks is not None and isinstance(module, External) and origin not in modules.unreadable:
            return frame.machine.risky(Failure(ModuleNotFoundError))  # optional local overrides that are absent
        if frame.module.whole:
            reason = modules.unreadable.get(origin) or (
                "not found" if isinstance(module, External) else "computed __all__"
            )
            names.blur_module(frame, frame.module, node, f"the star import from {origin} ({reason})")
    return NEXT
