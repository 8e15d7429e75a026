"""traitlets: only traits tagged `config=True` are options, and a method may supply the default."""

from __future__ import annotations

import ast
from dataclasses import replace

from ..evaluate import Bound, Class, Function, Instance, Unknown, call_value, prepare
from ..source.syntax import dotted, last_part, string_of
from .declarations import Declaration, pick
from .drafts import Context, Draft
from .factories import Factory


def has_traits(cls: Class) -> bool:
    return any(getattr(ancestor, "name", "").startswith("traitlets.") for ancestor in cls.lineage)


def refine(context: Context, cls: Class, owner: Class, name: str, draft: Draft) -> bool:
    """Complete the draft of a class attribute, or return False if it is no configurable trait."""
    call = draft.spot.value
    keywords = []
    while isinstance(call, ast.Call):
        keywords += call.keywords
        call = call.func.value if isinstance(call.func, ast.Attribute) and call.func.attr == "tag" else None
    is_tagged = any(item.arg == "config" and getattr(item.value, "value", None) is True for item in keywords)
    if not is_tagged and not (draft.declaration and draft.declaration.value_of("config") is True):
        return False
    if draft.declaration is None or draft.declaration.returns_value:  # a trait type that no row describes
        bare = ast.Call(ast.Name("trait", ast.Load()), [], keywords)
        prepared = replace(prepare(draft.frame, bare), callee=None, node=None)
        draft.declaration = Declaration(prepared, Factory(fallback=Unknown()), pick(prepared, {}))
    draft.kind, draft.setter = "field", f"c.{cls.node.name}.{name} = {{value}}"
    draft.annotation = None  # it names the trait's class, not the value's
    lineage = cls.readable_lineage
    for ancestor in lineage[: lineage.index(owner) + 1]:
        if method := _default_method(ancestor, name):
            draft.value = context.machine.attempt(call_value, draft.frame, Bound(Instance(cls), method))
            draft.settled_elsewhere = True
            break
    return True


def _default_method(cls: Class, name: str) -> Function | None:
    for method_name, method in cls.scope.names.items():
        if isinstance(method, Function) and not isinstance(method.node, ast.Lambda):
            decorators = [item for item in method.node.decorator_list if isinstance(item, ast.Call)]
            if method_name == f"_{name}_default" or any(
                last_part(dotted(item.func)) == "default" and name in map(string_of, item.args) for item in decorators
            ):
                return method
    return None
