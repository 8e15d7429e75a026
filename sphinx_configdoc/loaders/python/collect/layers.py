"""The bindings of a module, with those that it takes from other modules and passes on."""

from __future__ import annotations

import ast
import re

from sphinx_configdoc.interpreter import Module
from sphinx_configdoc.source.files import absolute_module

from ..context import Context
from .bindings import Binding, Bindings

_LONGEST_CHAIN = 16


class ModuleBindings(Bindings):
    """Follows star imports, as layered settings use them, and re-exports."""

    def __init__(self, context: Context, module: Module, importer: ModuleBindings | None = None) -> None:
        self._modules = context.machine.modules
        super().__init__(self._modules.frame(module))
        self._context = context
        self._chain: tuple[Module, ...] = (*importer._chain, module) if importer else (module,)
        self._cache: dict[str, ModuleBindings] = importer._cache if importer else {}
        self.read(self.frame.source.tree.body)

    def star_import(self, node: ast.ImportFrom) -> dict[str, Binding]:
        layer = self._origin(node)
        if layer is None:
            return {}
        exported = set(self._modules.exports(layer.frame.module) or ())
        return {name: binding for name, binding in layer.options().items() if name in exported}

    def options(self, unused_imports: bool = False) -> dict[str, Binding]:
        """The assigned names, and the imported ones that the module passes on."""
        listed = None
        if "__all__" in self.found:
            listed = self._modules.exports(self.frame.module) or []
        result = {}
        for name, binding in self.found.items():
            if binding.imported:
                is_passed_on = self._passes_on(name, binding.imported[0], listed, unused_imports)
                binding = self._with_origin(binding, is_passed_on)
            if binding.sites:
                result[name] = binding
        return result

    def _passes_on(self, name: str, node: ast.ImportFrom, listed: list[str] | None, unused_imports: bool) -> bool:
        if any(alias.asname == alias.name == name for alias in node.names):
            return True
        if listed is not None:
            return name in listed
        return unused_imports and len(re.findall(rf"\b{re.escape(name)}\b", self.frame.source.text)) == 1

    def _with_origin(self, binding: Binding, is_passed_on: bool) -> Binding:
        assert binding.imported
        if not is_passed_on and not binding.sites:
            return binding
        origin = self._follow(*binding.imported, is_passed_on, 0)
        if origin is None:
            return binding
        return origin.extended(binding) if binding.sites else origin

    def _origin(self, node: ast.ImportFrom) -> ModuleBindings | None:
        module = self._modules.get(absolute_module(self.frame.module.location, node))
        if not isinstance(module, Module) or not module.source or module in self._chain:
            return None
        if module.name not in self._cache:
            self._cache[module.name] = ModuleBindings(self._context, module, self)
        return self._cache[module.name]

    def _follow(self, node: ast.ImportFrom, name: str, must_exist: bool, depth: int) -> Binding | None:
        origin = self._origin(node)
        if origin is None:
            if must_exist:
                self._warn_if_lost(node, name)
            return None
        binding = origin.found.get(name)
        if binding is None or binding.sites:
            return binding
        if binding.imported and depth < _LONGEST_CHAIN:
            return origin._follow(*binding.imported, must_exist, depth + 1)
        return None

    def _warn_if_lost(self, node: ast.ImportFrom, name: str) -> None:
        wanted = absolute_module(self.frame.module.location, node)
        if isinstance(self._modules.get(wanted), Module) or self._context.is_understood(f"{wanted}.{name}"):
            return
        reason = self._modules.unreadable.get(wanted, "it was not found")
        message = f"{name} is re-exported from {wanted}, which cannot be read: {reason}"
        self._context.incomplete(self.frame, node, message)
