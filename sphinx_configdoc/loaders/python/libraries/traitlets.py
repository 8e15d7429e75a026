"""traitlets: only traits tagged `config=True` are options, and a method may supply the default."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace

from ....evaluate import Argument, Bound, Call, Class, Function, Instance, Unknown, Value, call_value, prepare
from ....source.syntax import dotted, last_part, string_of
from .. import facts
from ..arguments import Arguments, Signature, sort_arguments
from ..declarations import Declaration, Factory
from ..drafts import Draft
from ..library import NOT_MINE, Library, first_match
from ..shapes.classes import ClassReader
from ..shapes.nested import Nesting

#: The type and the fallback of each trait that takes its default first.
_SIMPLE: dict[str, tuple[str | None, Value]] = {
    **dict.fromkeys(("Unicode", "CUnicode"), ("str", "")),
    **dict.fromkeys(("Bytes", "CBytes"), ("bytes", b"")),
    **dict.fromkeys(("Bool", "CBool"), ("bool", False)),
    **dict.fromkeys(("Int", "Integer", "CInt", "Long"), ("int", 0)),
    **dict.fromkeys(("Float", "CFloat"), ("float", 0.0)),
    "Any": (None, None),
    "Type": ("type", Unknown()),
    **dict.fromkeys(("Callable", "ObjectName", "CRegExp"), (None, Unknown())),
}
#: Base classes that bring no option.
_BASES = ("traitlets.*HasTraits", "traitlets.config.*Configurable")


@dataclass(frozen=True)
class _Container(Factory):
    """Its first argument is its default, or the trait of its elements."""

    def read(self, call: Call, signature: Signature | None) -> Arguments:
        arguments = super().read(call, signature)
        if call.args and not _is_element_type(call.args[0]):
            first = sort_arguments(call, {facts.DEFAULT: 0}).facts[facts.DEFAULT]
            arguments.facts.setdefault(facts.DEFAULT, first)
        return arguments


def _is_element_type(argument: Argument) -> bool:
    node = argument.node
    if argument.value is None:
        return True
    if isinstance(node, ast.Call):
        if isinstance(argument.value, Unknown | Instance):
            return True
        node = node.func
    return node is not None and last_part(dotted(node)).istitle()


class _Reader(ClassReader):
    is_managed = True

    def refine(self, owner: Class, name: str, draft: Draft, nesting: Nesting) -> list[Draft]:
        keywords = _keywords_with_tags(draft.spot.value)
        if not _is_configurable(draft, keywords):
            return []
        if draft.declaration is None or draft.declaration.returns_value:
            draft.declaration = _of_unknown_trait(draft, keywords)
        draft.kind = "field"
        draft.setter = f"c.{self.cls.node.name}.{name} = {{value}}"
        draft.annotation = None  # it names the trait's class, not the value's
        if method := self._default_method(owner, name):
            draft.value = self.context.machine.attempt(call_value, draft.frame, Bound(Instance(self.cls), method))
            draft.settled_elsewhere = True
        return [draft]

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


def _is_configurable(draft: Draft, keywords: list[ast.keyword]) -> bool:
    if any(item.arg == "config" and getattr(item.value, "value", None) is True for item in keywords):
        return True
    return draft.declaration is not None and draft.declaration.keyword("config") is True


def _of_unknown_trait(draft: Draft, keywords: list[ast.keyword]) -> Declaration:
    """A trait type that no row describes still takes the usual keywords."""
    bare = ast.Call(ast.Name("trait", ast.Load()), [], keywords)
    call = replace(prepare(draft.frame, bare), callee=None, node=None)
    return Declaration(call, Factory(fallback=Unknown()), sort_arguments(call, {}))


def _gives_default(method_name: str, method: Function, trait: str) -> bool:
    if isinstance(method.node, ast.Lambda):
        return False
    for decorator in method.node.decorator_list:
        if isinstance(decorator, ast.Call) and last_part(dotted(decorator.func)) == "default":
            if trait in map(string_of, decorator.args):
                return True
    return method_name == f"_{trait}_default"


class Traitlets(Library):
    """The traits of a `Configurable`."""

    known = _BASES
    factories = {
        **{f"traitlets.*{name}": Factory({facts.DEFAULT: 0}, *row) for name, row in _SIMPLE.items()},
        "traitlets.*List": _Container({facts.DEFAULT: 1}, "list", []),
        "traitlets.*Set": _Container({facts.DEFAULT: 1}, "set", set()),
        "traitlets.*Dict": _Container({facts.DEFAULT: 3}, "dict", {}),
        "traitlets.*Tuple": _Container({}, "tuple", Unknown()),
        "traitlets.*Enum": Factory({facts.CHOICES: (0, "values"), facts.DEFAULT: 1}, fallback=Unknown()),
        "traitlets.*Instance": Factory(fallback=Unknown()),
        "traitlets.*Union": Factory(fallback=Unknown()),
    }

    def call(self, call: Call, name: str, proceed: Callable[[], Value]) -> Value:
        if first_match(name, _BASES):
            return None
        if isinstance(call.callee, Bound) and last_part(call.written) == "tag":
            return self._tag(call, call.callee.receiver)
        return NOT_MINE

    def _tag(self, call: Call, trait: Value) -> Value:
        declaration = self.context.ledger.declaration_of(trait)
        if declaration is None:
            return NOT_MINE
        tags = sort_arguments(call, {})
        declaration.facts.update(tags.facts)
        declaration.arguments.others.update(tags.others)
        return trait

    def keeps_function(self, decorator: str) -> bool:
        return last_part(decorator) == "default"

    def reader_of(self, cls: Class) -> ClassReader | None:
        if any(getattr(ancestor, "name", "").startswith("traitlets.") for ancestor in cls.lineage):
            return _Reader(self.context, cls)
        return None
