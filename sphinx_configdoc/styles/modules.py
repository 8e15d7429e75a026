"""The options of a module: its assignments, nested classes, re-exports, layers and registrations."""

from __future__ import annotations

import ast
import re

from ..evaluate import UNBOUND, Class, Instance, Module
from ..source.files import absolute_module
from . import classes, registrations
from .assignments import draft_for
from .bindings import Binding, Bindings
from .drafts import Context, Draft
from .members import is_model


class _ModuleBindings(Bindings):
    def __init__(self, context: Context, module: Module, importers: tuple[Module, ...] = ()) -> None:
        super().__init__(context.machine.modules.frame(module))
        self.context = context
        self.chain = (*importers, module)
        self.read(self.frame.source.tree.body)

    def _of(self, node: ast.ImportFrom) -> _ModuleBindings | None:
        origin = self.context.machine.modules.get(absolute_module(self.frame.module.location, node))
        if not isinstance(origin, Module) or not origin.source or origin in self.chain:
            return None
        cache = self.context.module_bindings
        if origin.name not in cache:
            cache[origin.name] = _ModuleBindings(self.context, origin, self.chain)
        found = cache[origin.name]
        assert isinstance(found, _ModuleBindings)
        return found

    def star_import(self, node: ast.ImportFrom) -> dict[str, Binding]:
        layer = self._of(node)
        if layer is None:
            return {}
        exported = set(self.context.machine.modules.exports(layer.frame.module) or ())
        return {name: binding for name, binding in layer.options().items() if name in exported}

    def options(self, unused_imports: bool = False) -> dict[str, Binding]:
        """The assigned names, and the imported ones that the module passes on."""
        modules = self.context.machine.modules
        listed = modules.exports(self.frame.module) or [] if "__all__" in self.found else None
        result = {}
        for name, binding in self.found.items():
            if binding.imported:
                node, original = binding.imported
                is_passed_on = name in (listed or ()) or any(a.asname == a.name == name for a in node.names)
                if unused_imports and listed is None:
                    is_passed_on |= len(re.findall(rf"\b{re.escape(name)}\b", self.frame.source.text)) == 1
                if (is_passed_on or binding.sites) and (origin := self._follow(node, original, is_passed_on, 0)):
                    binding = origin.extended(binding) if binding.sites else origin
            if binding.sites:
                result[name] = binding
        return result

    def _follow(self, node: ast.ImportFrom, name: str, must_exist: bool, depth: int) -> Binding | None:
        origin = self._of(node)
        if origin is None:
            modules = self.context.machine.modules
            wanted = absolute_module(self.frame.module.location, node)
            is_lost = not isinstance(modules.get(wanted), Module) and not modules.sources.is_standard(wanted)
            if must_exist and is_lost and not self.context.recorder.knows(f"{wanted}.{name}"):
                reason = modules.unreadable.get(wanted, "it was not found")
                self.context.incomplete(
                    self.frame, node, f"{name} is re-exported from {wanted}, which cannot be read: {reason}"
                )
            return None
        binding = origin.found.get(name)
        if binding and binding.imported and not binding.sites and depth < 16:
            return origin._follow(*binding.imported, must_exist, depth + 1)
        return binding if binding and binding.sites else None


def module_drafts(context: Context, module: Module, is_namespace: bool) -> list[Draft]:
    machine = context.machine
    machine.modules.run_whole(module)
    registrations.run_listing(context, module)
    registered = list(context.recorder.declared)
    drafts: list[Draft] = []
    instances: dict[str, str] = {}
    for name, binding in _ModuleBindings(context, module).options(is_namespace).items():
        value = module.scope.names.get(name, UNBOUND)
        if binding.definition:
            if isinstance(cls := machine.state.resolved(value), Class):
                drafts += classes.nested_drafts(context, cls, name, binding.chosen.spot)
        elif isinstance(value, Instance) and is_model(value.of) and value.of.frame.module is module:
            if draft := draft_for(context, name, binding, value):
                if draft.declaration or value.keywords != {}:
                    drafts.append(draft)
                else:
                    instances[value.of.node.name] = name
        elif draft := draft_for(context, name, binding, value):
            drafts.append(draft)
    is_overridden = "settings" in module.name  # a framework reads the user's own module of the same names
    for draft in drafts:
        head, dot, rest = draft.name.partition(".")
        draft.read_as = [
            f"{module.name}.{draft.name}",
            *([f"{module.name}.{instances[head]}.{rest}"] if head in instances else []),
        ]
        if draft.kind == "attribute":
            owner = "" if is_overridden and draft.name.isupper() and not dot else f"{module.name}."
            draft.setter = f"{owner}{draft.name} = {{value}}"
    return registrations.with_registered(context, drafts, registered)
