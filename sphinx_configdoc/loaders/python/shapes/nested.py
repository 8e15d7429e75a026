"""A class that is defined inside the target: a group of options, one option, or neither."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ....evaluate import UNBOUND, Argument, Call, Class, Unknown, Value, leaves
from ....source.comments import Spot
from .. import facts
from ..arguments import Arguments
from ..context import Context
from ..declarations import Declaration
from ..drafts import Draft
from ..homemade import Homemade
from .bindings import Bindings
from .docstrings import introduction

if TYPE_CHECKING:
    from .models import Variables


@dataclass(frozen=True)
class Nesting:
    """Where a class's fields stand within the target."""

    prefix: str = ""
    enclosing: tuple[Class, ...] = ()
    #: Defaults that the enclosing field gives, as in `db: Db = Db(host="x")`; None if they are unknown.
    overrides: dict[str, Argument] | None = field(default_factory=dict)
    #: The variables of the enclosing field.
    variables: Variables | None = None
    #: The line that sets a field of this class, with `{value}` for the keyword and its value.
    setter: str = "{value}"


def defined_drafts(
    context: Context, value: Value, name: str, spot: Spot, outer: Nesting, listed_elsewhere: Set[Class]
) -> list[Draft]:
    """The options of the class that a name holds. Where branches define several, no default is certain."""
    classes = [case for case in leaves(context.machine.state.resolved(value)) if isinstance(case, Class)]
    by_name: dict[str, Draft] = {}
    for cls in classes:
        if cls not in listed_elsewhere:
            for draft in nested_drafts(context, cls, name, spot, outer):
                by_name.setdefault(draft.name, draft)
    if len(classes) > 1:
        for draft in by_name.values():
            draft.value = Unknown()
            draft.settled_elsewhere = True
    return list(by_name.values())


def nested_drafts(context: Context, cls: Class, name: str, spot: Spot, outer: Nesting | None = None) -> list[Draft]:
    """The options of the class that is defined at `spot`."""
    outer = outer or Nesting()
    if option := _as_one_option(context, cls, spot):
        return [option]
    reader = context.reader_of(cls)
    if not reader.is_namespace() or cls in outer.enclosing:
        return []
    path = outer.prefix + name
    drafts = reader.drafts(Nesting(f"{path}.", outer.enclosing, setter=f"{name}({{value}})"))
    context.group_prose[path] = introduction(cls)
    for draft in drafts:
        draft.containers.append(spot)
    return drafts


def _as_one_option(context: Context, cls: Class, spot: Spot) -> Draft | None:
    """`class Workers(Setting): name = "workers"; default = 1; desc = "..."`."""
    carried = {facts.BY_PARAMETER.get(name) for name in cls.scope.names}
    if not cls.bases or not {facts.NAME, facts.DESCRIPTION} <= carried:
        return None
    if context.reader_of(cls).is_model or all(cls.find(name) is UNBOUND for name in facts.DEFAULT.parameters):
        return None
    declaration = Declaration(Call(cls.frame, None, cls, []), Homemade(), _attributes_as_arguments(cls), guessed=True)
    if not declaration.name:
        return None
    return context.counted(Draft(declaration.name, spot, cls.frame, declaration=declaration, kind="named"))


def _attributes_as_arguments(cls: Class) -> Arguments:
    arguments = Arguments()
    for ancestor in reversed(cls.readable_lineage):
        for name, binding in Bindings(ancestor.frame).read(ancestor.node.body).items():
            if not binding.sites or cls.find(name) is UNBOUND:
                continue
            argument = Argument(cls.find(name), binding.chosen.value, ancestor.frame)
            if name in facts.BY_PARAMETER:
                arguments.facts[facts.BY_PARAMETER[name]] = argument
            else:
                arguments.others[name] = argument
    return arguments
