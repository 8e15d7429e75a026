"""Invalidate those names of a module that code elsewhere may have changed, which was skipped or stopped.

Only the words of that code are known. The module may be read before or after it, so they are kept.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from sphinx_configdoc.source.syntax import last_part

from ...values.objects import Bound, Class, Function, Import, Instance, Memo, Module
from ...values.queries import loaded
from ...values.terms import CONTAINERS, MUTABLE, SCALARS, UNBOUND, Unknown, Value
from .. import escapes, invalidation
from .index import Outline

if TYPE_CHECKING:
    from .loading import Modules


class Unseen:
    """What the code that did not run has named in other modules."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._machine = modules.machine
        #: The skipped neighbours that import each module.
        self._importers: dict[str, dict[str, Outline]] = {}
        #: The names that they import. Each may be defined in another module than the one that they take it from.
        self._imported: set[str] = set()
        #: The names that stopped code takes from other modules. Each is True in the environments where it did.
        self._used = Memo(born=-1)

    def add_importers(self, outlines: dict[str, Outline]) -> None:
        """Account for neighbours of the target that were imported, but skipped."""
        words: set[str] = set()
        for name, outline in outlines.items():
            words.update(map(last_part, outline.imports))
            for imported in outline.imports:
                self._importers.setdefault(imported, {})[name] = outline
        self._imported |= words
        for module in self._modules.loaded() if words else ():
            if last_part(module.name) in words or not words.isdisjoint(module.scope.names):
                self.invalidate(module, list(module.scope.names))

    def add_uses(self, words: set[str]) -> None:
        """Account for stopped code that takes these names from other modules."""
        new = {word for word in words if self._used.names.get(word) is not True}
        for word in sorted(new):
            self._machine.assign(self._used, word, True)
        for module in self._modules.loaded() if new else ():
            if not new.isdisjoint(self._modules.index(module).binding):
                self.invalidate(module, list(module.scope.names))

    def invalidate(self, module: Module, wanted: list[str]) -> None:
        """Invalidate those of the names that such code has named, or that a definition uses which it has named."""
        outlines = [outline for name, outline in self._importers.get(module.name, {}).items() if name != module.name]
        # A name may come from any module, but one from the target comes with the target's name.
        used = self._used.names if not module.whole or last_part(module.name) in self._used.names else {}
        if not (outlines or used or self._imported) or not module.source:
            return
        index = self._modules.index(module)
        for name in wanted:
            value = module.scope.names.get(name, UNBOUND)
            if value is UNBOUND or name.startswith("__") or isinstance(value, Unknown):
                continue
            if name in used and isinstance(value, (Function, Bound, Instance, *CONTAINERS)):
                invalidation.invalidate_mentions(self._modules.frame(module), value)
            if isinstance(value, Function) or (isinstance(value, Import) and not outlines):
                continue
            is_stored = any(name in outline.words and name in outline.stored for outline in outlines)
            parts = _named_containers(value, used, outlines) if isinstance(value, Class) else changeable_parts(value)
            if not (is_stored or parts or name in index.rebound):
                continue
            users = set(index.definitions_at(index.mentioning(name)))
            named = (used.keys(), *(outline.words for outline in outlines))
            if any(name in words or not words.isdisjoint(users) for words in named) or users & self._imported:
                self._machine.attempt(self.invalidate_name, module, name, parts, is_stored)

    def invalidate_name(self, module: Module, name: str, parts: list[Value], is_stored: bool) -> None:
        """Invalidate these parts of a name's value. With `is_stored`, the name or its attributes may be assigned."""
        state, value = self._machine.state, module.scope.names.get(name, UNBOUND)
        if is_stored and isinstance(owner := state.resolved(value), Instance | Class):
            escapes.invalidate_attributes(self._modules.frame(module), owner)
        elif is_stored or name in self._modules.index(module).rebound:
            state.assign(module.scope, name, Unknown((value,)))
        state.forget(parts)


def changeable_parts(value: Value) -> list[Value]:
    """Return what code can change in place if it has the value: the value itself, or an object's attributes."""
    if isinstance(value, Instance | Class):
        return loaded(value.scope.names.values())
    return [] if type(value) in SCALARS else loaded([value])


def _named_containers(cls: Class, used: dict[str, Value], outlines: list[Outline]) -> list[Value]:
    """Return those containers of a class that its own code, stopped code or a skipped module names as attributes."""
    held = {name: part for name, part in cls.scope.names.items() if isinstance(part, MUTABLE)}
    named = held.keys() & {*used, *invalidation.mentions_of(cls.node).attributes} if held else set()
    return [held[name] for name in held if name in named or any(f".{name}" in outline.code for outline in outlines)]
