"""attrs."""

from __future__ import annotations

import ast
from dataclasses import replace

from ....evaluate import Class, Unknown
from ....source.syntax import dotted, last_part
from .. import facts
from ..declarations import Factory
from ..drafts import Draft
from ..library import Library
from ..shapes.bindings import Binding
from ..shapes.classes import Members, override, own_bindings
from ..shapes.models import DecoratedReader, ModelReader, Variables

_FIELDS = ("attr.ib", "attr.attrib", "attr.attr", "attr.field", "attrs.field")
_CLASSIC_DECORATORS = ("s", "attrs", "attributes")


def _is_attrs(cls: Class) -> bool:
    return any(name.startswith(("attr.", "attrs.")) for name in cls.decorators)


class _Reader(DecoratedReader):
    def is_decorated(self, cls: Class) -> bool:
        return _is_attrs(cls)

    def members(self) -> Members:
        members: Members = {}
        for ancestor in filter(_is_attrs, reversed(self.cls.readable_lineage)):
            for name, binding in self.own_fields(ancestor).items():
                override(members, name, ancestor, binding)
                members[name] = members.pop(name)  # a redefined field moves to the end
        return members

    def own_fields(self, ancestor: Class) -> dict[str, Binding]:
        declared = {
            name: binding
            for name, binding in own_bindings(ancestor).items()
            if binding.sites and self.context.ledger.declaration_of(ancestor.scope.names.get(name))
        }
        if _takes_only_calls(ancestor, declared):
            return declared
        return super().own_fields(ancestor)

    def is_option(self, owner: Class, name: str, draft: Draft) -> bool:
        self._unwrap_factory(draft)
        if draft.declaration and _has_default_method(owner, name):
            draft.value = Unknown()
            draft.settled_elsewhere = True
        return super().is_option(owner, name, draft)

    def names_of(self, name: str, draft: Draft, outer: Variables | None) -> tuple[str | None, Variables | None]:
        keyword, variables = super().names_of(name, draft, outer)
        alias = draft.declaration.keyword("alias") if draft.declaration else None
        if alias and isinstance(alias, str):
            keyword = alias
        return keyword, variables

    def _unwrap_factory(self, draft: Draft) -> None:
        """`field(default=Factory(list))` means `field(factory=list)`."""
        declaration = draft.declaration
        if declaration is None or facts.DEFAULT not in declaration.facts:
            return
        factory = self.context.ledger.declaration_of(declaration.facts[facts.DEFAULT].value)
        if factory:
            arguments = declaration.arguments.updated(factory.arguments)
            del arguments.facts[facts.DEFAULT]
            draft.declaration = replace(declaration, arguments=arguments)


def _takes_only_calls(cls: Class, declared: dict[str, Binding]) -> bool:
    """Whether only `field()` calls are fields, and no bare annotation."""
    if any("auto_attribs=True" in ast.unparse(decorator) for decorator in cls.node.decorator_list):
        return False
    if any(last_part(name) in _CLASSIC_DECORATORS for name in cls.decorators):
        return True
    return any(not binding.annotation for binding in declared.values())


def _has_default_method(cls: Class, name: str) -> bool:
    methods = [statement for statement in cls.node.body if isinstance(statement, ast.FunctionDef)]
    return any(dotted(decorator) == f"{name}.default" for method in methods for decorator in method.decorator_list)


class Attrs(Library):
    """Classes under `@define` or `@attr.s`, and their `field(...)` and `Factory(...)` calls."""

    packages = ("attr", "attrs")
    factories = {
        **dict.fromkeys(_FIELDS, Factory({facts.DEFAULT: 0})),
        **dict.fromkeys(("attr.Factory", "attrs.Factory"), Factory({facts.DEFAULT_FACTORY: 0})),
    }

    def reader_of(self, cls: Class) -> ModelReader | None:
        if any(map(_is_attrs, cls.readable_lineage)):
            return _Reader(self.context, cls)
        return None
