"""traitlets: only traits tagged `config=True` are options, and a method may supply the default."""

from __future__ import annotations

from collections.abc import Callable

from sphinx_configdoc.interpreter import Bound, Call, Class, Value
from sphinx_configdoc.loaders.python.collect.classes import ClassReader
from sphinx_configdoc.loaders.python.declarations import facts
from sphinx_configdoc.loaders.python.declarations.arguments import sort_arguments
from sphinx_configdoc.loaders.python.library import NOT_MINE, Library, first_match
from sphinx_configdoc.source.syntax import last_part

from .reader import DEFAULT_DECORATORS, TraitsReader
from .traits import TRAITS, Trait

#: Base classes that bring no option.
_BASES = ("traitlets.*HasTraits", "traitlets.config.*Configurable")
_MODULES = ("traitlets", "traitlets.traitlets")


class Traitlets(Library):
    """The traits of a `Configurable`."""

    known = _BASES
    factories = {f"{module}.{name}": trait for module in _MODULES for name, trait in TRAITS.items()}

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if first_match(name, _BASES):
            return None
        if isinstance(call.callee, Bound) and last_part(call.written) == "tag":
            return self._tag(call, call.callee.receiver)
        return NOT_MINE

    def _tag(self, call: Call, trait: Value) -> Value:
        """A tag is only metadata, so it changes neither the default nor the bounds."""
        declaration = self.context.registry.declaration_of(trait)
        if declaration is None or not isinstance(declaration.factory, Trait):
            return NOT_MINE
        tags = sort_arguments(call, {})
        for fact in (facts.DESCRIPTION, facts.DEPRECATED, facts.HIDDEN, facts.ADDED):
            if fact in tags.facts:
                declaration.facts[fact] = tags.facts[fact]
        if "config" in tags.others:
            declaration.arguments.others["config"] = tags.others["config"]
        return trait

    def keeps_function(self, decorator: str) -> bool:
        return decorator in DEFAULT_DECORATORS

    def reader_of(self, cls: Class) -> ClassReader | None:
        if any(getattr(ancestor, "name", "").startswith("traitlets.") for ancestor in cls.lineage):
            return TraitsReader(self.context, cls)
        if len(cls.readable_lineage) < len(cls.lineage) and self._holds_traits(cls):  # its base is not installed
            return TraitsReader(self.context, cls)
        return None

    def _holds_traits(self, cls: Class) -> bool:
        declarations = filter(None, map(self.context.registry.declaration_of, cls.scope.names.values()))
        return any(isinstance(declaration.factory, Trait) for declaration in declarations)
