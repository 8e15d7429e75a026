"""The configurable traits of a class."""

from __future__ import annotations

import ast
from dataclasses import replace
from functools import cached_property

from sphinx_configdoc.interpreter import Class, Function, Instance, Unknown, Value, prepare, terms_in, written_name
from sphinx_configdoc.loaders.python.candidate import Candidate, Origin
from sphinx_configdoc.loaders.python.candidate import Trait as Mark
from sphinx_configdoc.loaders.python.collect.classes import ClassReader
from sphinx_configdoc.loaders.python.collect.nested import Nesting
from sphinx_configdoc.loaders.python.declarations.arguments import sort_arguments
from sphinx_configdoc.loaders.python.declarations.declaration import Declaration, Factory
from sphinx_configdoc.source.syntax import string_of

from ..shared.models import Reach, aside, call_hook
from .traits import Trait, has_own_rules, held

DEFAULT_DECORATORS = ("traitlets.default", "traitlets.traitlets.default")


class TraitsReader(ClassReader):
    """Reads a subclass of `HasTraits`."""

    is_managed = True

    def refine(self, owner: Class, name: str, candidate: Candidate, nesting: Nesting) -> list[Candidate]:
        keywords = _keywords_with_tags(candidate.span.value)
        if not _is_configurable(candidate, keywords):
            return [self._not_settable(owner, name, candidate)]
        trait = self.context.machine.resolved(candidate.value)
        declaration = candidate.declaration
        if declaration is None or declaration.returns_value:
            declaration = _of_unknown_trait(candidate, keywords)
        setter = f"c.{self.cls.node.name}.{name} = {{value}}"
        # The annotation names the trait's class, not the value's.
        candidate = replace(
            candidate, declaration=declaration, kind="field", origin=Origin.FIELD, setter=setter, annotation=None
        )
        return [self._with_default(owner, name, candidate, declaration, trait)]

    def _not_settable(self, owner: Class, name: str, candidate: Candidate) -> Candidate:
        """Return an attribute without `config=True`. No method is run for its default."""
        candidate = replace(candidate, kind="field", origin=Origin.FIELD, trait=Mark.NOT_SETTABLE, annotation=None)
        if name in self._set_on_creation or self._default_method(owner, name):
            return replace(candidate, value=Unknown(), settled_elsewhere=True)
        declaration = candidate.declaration
        if declaration is None or not isinstance(declaration.factory, Trait):
            return candidate
        return self._with_default(owner, name, candidate, declaration, self.context.machine.resolved(candidate.value))

    def _with_default(
        self, owner: Class, name: str, candidate: Candidate, declaration: Declaration, trait: Value
    ) -> Candidate:
        context, factory = self.context, declaration.factory
        if name in self._set_on_creation:
            default: Value = Unknown()
        elif method := self._default_method(owner, name):
            default = aside(context, lambda: call_hook(method, Instance(self.cls)))
            candidate = replace(candidate, settled_elsewhere=True)
        elif isinstance(factory, Trait):
            default = Unknown() if has_own_rules(declaration, trait) else factory.given(declaration)
            if default is factory.fallback or type(default) is Unknown or not any(terms_in(default)):
                candidate = candidate.stating(computed=False)
        else:
            return candidate
        if isinstance(factory, Trait):
            default = context.machine.attempt(held, context, declaration, default, trait)
        return replace(candidate, value=default, is_evaluated=True)

    @cached_property
    def _set_on_creation(self) -> set[str]:
        """The traits that the project's own `__init__` assigns by name."""
        reach = Reach(self.cls)
        for ancestor in self.cls.readable_lineage:
            initialiser = ancestor.scope.names.get("__init__")
            if isinstance(initialiser, Function) and not ancestor.name.startswith("traitlets."):
                reach.add(initialiser)
        return reach.written

    def _default_method(self, owner: Class, name: str) -> Function | None:
        lineage = self.cls.readable_lineage
        for ancestor in lineage[: lineage.index(owner) + 1]:
            for method_name, method in ancestor.scope.names.items():
                if isinstance(method, Function) and _gives_default(method_name, method, name):
                    return method
        return None


def _keywords_with_tags(node: ast.expr | None) -> list[ast.keyword]:
    keywords = []
    while isinstance(node, ast.Call):
        keywords += node.keywords
        if not isinstance(node.func, ast.Attribute) or node.func.attr != "tag":
            break
        node = node.func.value
    return keywords


def _is_configurable(candidate: Candidate, keywords: list[ast.keyword]) -> bool:
    if any(item.arg == "config" and getattr(item.value, "value", None) is True for item in keywords):
        return True
    return candidate.declaration is not None and candidate.declaration.keyword("config") is True


def _of_unknown_trait(candidate: Candidate, keywords: list[ast.keyword]) -> Declaration:
    """A trait type that no row describes still takes the usual keywords."""
    bare = ast.Call(ast.Name("trait", ast.Load()), [], keywords)
    call = replace(prepare(candidate.frame, bare), callee=None, node=None)
    return Declaration(call, Factory(fallback=Unknown()), sort_arguments(call, {}))


def _gives_default(method_name: str, method: Function, trait: str) -> bool:
    for decorator in getattr(method.node, "decorator_list", ()):
        if isinstance(decorator, ast.Call) and written_name(method.frame, decorator.func)[0] in DEFAULT_DECORATORS:
            if trait in map(string_of, decorator.args):
                return True
    return method_name == f"_{trait}_default"
