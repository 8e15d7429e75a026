"""What the libraries with annotated fields share: inherited fields, fields that hold models, and their keywords."""

from __future__ import annotations

from dataclasses import replace
from typing import Protocol

from ....evaluate import UNBOUND, Argument, Call, Class, Instance, Unknown, Value
from .. import facts, values
from ..annotations import annotation_of, outermost_name
from ..drafts import Draft
from .bindings import Binding
from .classes import ClassReader, Members, override, own_bindings
from .docstrings import introduction
from .nested import Nesting


class Variables(Protocol):
    """The environment variables of a field, which lead to those of its own fields."""

    def below(self, keys: list[str]) -> Variables | None:
        """The variables of the inner field that has these names."""

    def feed(self, reader: ModelReader, name: str, draft: Draft) -> None:
        """Let the variables set the draft of a field."""


class ModelReader(ClassReader):
    """Reads a class that derives from a library's base, so that the annotations of every ancestor are fields."""

    is_model = True
    is_managed = True

    def adds_fields(self, ancestor: Class) -> bool:
        """Whether the annotations of this ancestor count."""
        return True

    def own_fields(self, ancestor: Class) -> dict[str, Binding]:
        """The fields that the body of one ancestor declares."""
        return {name: binding for name, binding in own_bindings(ancestor).items() if _is_annotated(binding)}

    def is_option(self, owner: Class, name: str, draft: Draft) -> bool:
        """Complete the draft of a field, or return False if users cannot set it."""
        return draft.declaration is None or draft.declaration.keyword("init") is not False

    def names_of(self, name: str, draft: Draft, outer: Variables | None) -> tuple[str | None, Variables | None]:
        """The keyword that sets a field, and its variables. Either is None where it is unknown."""
        return name, outer.below([name]) if outer else None

    def members(self) -> Members:
        # Each base's whole table of fields is copied, so in a diamond the first base's wins even where it only
        # inherited it.
        tables: dict[Class, Members] = {}
        for ancestor in reversed(self.cls.readable_lineage):
            members: Members = {}
            for base in reversed(ancestor.readable_lineage[1:]):
                members |= tables.get(base, {})
            if self.adds_fields(ancestor):
                for name, binding in self.own_fields(ancestor).items():
                    override(members, name, ancestor, binding)
            tables[ancestor] = members
        return tables[self.cls]

    def value_of(self, owner: Class, name: str) -> Value:
        return owner.scope.names.get(name, UNBOUND)

    def refine(self, owner: Class, name: str, draft: Draft, nesting: Nesting) -> list[Draft]:
        draft.kind = "field"
        inner = annotation_of(self.context, draft).only_member
        if not self.is_option(owner, name, draft):
            return []
        _apply_overrides(draft, name, nesting)
        keyword, variables = self.names_of(name, draft, nesting.variables)
        if keyword:
            draft.setter = nesting.setter.replace("{value}", f"{keyword}={{value}}")
        if isinstance(inner, Class) and self.context.reader_of(inner).is_model and inner not in nesting.enclosing:
            return self._inner_fields(inner, draft, nesting, variables)
        if variables:
            variables.feed(self, name, draft)
        return [draft]

    def _inner_fields(self, model: Class, draft: Draft, nesting: Nesting, variables: Variables | None) -> list[Draft]:
        default = self.context.machine.state.resolved(values.value_of(draft))
        setter = (draft.setter or "").replace("{value}", f"{model.node.name}({{value}})")
        deeper = Nesting(f"{draft.name}.", nesting.enclosing, _overrides(model, default), variables, setter)
        self.context.group_prose[draft.name] = draft.documented or introduction(model)
        fields = self.context.reader_of(model).drafts(deeper)
        is_hidden = draft.declaration is not None and draft.declaration.value_of(facts.HIDDEN) is True
        for field in fields:
            field.containers.append(draft.spot)
            field.secret |= is_hidden
        if default is None or not fields:
            return [draft, *fields]
        return fields


class DecoratedReader(ModelReader):
    """Reads a class to which a decorator gives fields and a constructor."""

    def is_decorated(self, cls: Class) -> bool:
        """Whether the class has the library's decorator."""
        raise NotImplementedError

    def adds_fields(self, ancestor: Class) -> bool:
        return self.is_decorated(ancestor)

    def constructor_fields(self) -> list[str] | None:
        if self.is_decorated(self.cls) and "__init__" not in self.cls.scope.names:
            return annotated_names(self.cls)
        return None

    def initialise(self, instance: Instance, call: Call) -> bool:
        fields = self.constructor_fields()
        if fields is None:
            return False
        instance.scope.names.update(zip(fields, call.values, strict=False))
        instance.scope.names.update(call.keywords)
        return True


def annotated_names(cls: Class) -> list[str]:
    """The annotated attributes of the class and its ancestors, without class variables."""
    names = [
        name
        for ancestor in reversed(cls.readable_lineage)
        for name, statement in ancestor.annotated_fields()
        if outermost_name(statement.annotation) != "ClassVar"
    ]
    return list(dict.fromkeys(names))


def _is_annotated(binding: Binding) -> bool:
    if not binding.sites or binding.annotation is None:
        return False
    return outermost_name(binding.annotation[1]) not in ("ClassVar", "KW_ONLY")


def _apply_overrides(draft: Draft, name: str, nesting: Nesting) -> None:
    argument = Argument(Unknown()) if nesting.overrides is None else nesting.overrides.get(name)
    if argument is None:
        return
    draft.value = argument.value
    draft.expression = argument.text
    draft.settled_elsewhere = True
    if draft.declaration:
        draft.declaration = replace(draft.declaration, returns_value=True)


def _overrides(model: Class, default: Value) -> dict[str, Argument] | None:
    """The fields that the enclosing field's default sets; None if those are unknown."""
    if default is UNBOUND or default is None:
        return {}
    if not isinstance(default, Instance) or default.of is not model:
        return None
    given = {name: Argument(value) for name, value in default.scope.names.items()}
    given |= default.keywords or {}
    return given if given.keys() <= set(annotated_names(model)) else None
