"""A name that holds a group of options: an instance of a class of options, or a wrapper around such a class."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ....evaluate import UNBOUND, Class, Frame, Instance, Unknown, Value, literal, operand, variables_in
from ....source.syntax import dotted, last_part
from .. import values
from ..context import Context
from ..drafts import Draft
from ..option_objects import declaration_for
from .bindings import Binding
from .docstrings import introduction
from .nested import Nesting

_HOLDS_MANY = re.compile("(?i)list|dict|sequence|mapping|items|array")


@dataclass(frozen=True)
class Group:
    """The class whose options stand under a name."""

    cls: Class
    instance: Instance | None = None
    #: The name holds a list or a dict of such groups.
    repeats: bool = False


def group_in(context: Context, binding: Binding, value: Value) -> Group | None:
    """The group that a name holds, if it is one."""
    site = binding.chosen
    if not isinstance(site.value, ast.Call):
        return None
    value = context.machine.state.resolved(value)
    is_declared = context.ledger.declaration_of(value) is not None
    if isinstance(value, Instance) and not is_declared and _is_class_of_options(context, value.of, site.frame):
        return Group(value.of, value)
    if not site.frame.is_class:
        return None
    for node, repeats in _classes_named(site.value, repeats=False):
        named = context.machine.attempt(operand, site.frame, node)
        if isinstance(named, Class) and has_option_objects(context, named):
            return Group(named, repeats=repeats)
    return None


def _is_class_of_options(context: Context, cls: Class, frame: Frame) -> bool:
    """An instance of a plain class from another module is more likely one option's value."""
    reader = context.reader_of(cls)
    if reader.is_managed:
        return False
    if cls.frame.module is not frame.module and not has_option_objects(context, cls):
        return False
    return reader.is_namespace() and any(not name.startswith("_") for name in reader.members())


def _classes_named(call: ast.Call, repeats: bool) -> Iterator[tuple[ast.expr, bool]]:
    """What may be the class in `Section(Fan)`, `Section[Fan]()` and `ListOf(Section(Fan))`."""
    callee = call.func
    if isinstance(callee, ast.Subscript):
        yield callee.slice, repeats or bool(_HOLDS_MANY.search(last_part(dotted(callee.value))))
    repeats = repeats or bool(_HOLDS_MANY.search(last_part(dotted(callee))))
    for argument in call.args:
        if isinstance(argument, ast.Call):
            yield from _classes_named(argument, repeats)
        elif dotted(argument):
            yield argument, repeats


def has_option_objects(context: Context, cls: Class) -> bool:
    """Whether the class holds option objects that take their names from it."""
    if context.reader_of(cls).is_managed:
        return False
    held = [value for ancestor in cls.readable_lineage for value in ancestor.scope.names.values()]
    for value in held:
        declaration = declaration_for(context, value)
        if declaration is None or declaration.returns_value or not declaration.guessed:
            continue
        if declaration.name in (None, values.first_capitals(declaration)):
            return True
    return False


def classes_in(groups: Iterable[Group | None]) -> set[Class]:
    """The classes that the groups stand for, which are not listed again under their own names."""
    return {ancestor for group in groups if group for ancestor in group.cls.readable_lineage}


def group_drafts(context: Context, group: Group, holder: Draft, outer: Nesting) -> list[Draft]:
    """The options of the group that `holder` holds."""
    if group.cls in outer.enclosing:
        return [holder]
    path = f"{holder.name}[]" if group.repeats else holder.name
    drafts = context.reader_of(group.cls).drafts(Nesting(f"{path}.", outer.enclosing))
    context.group_prose[path] = holder.documented or introduction(group.cls)
    for draft in drafts:
        draft.containers.append(holder.spot)
        if group.instance:
            take_from_instance(draft, group.instance, draft.name.removeprefix(f"{path}."))
    return [holder, *drafts] if group.repeats else drafts


def take_from_instance(draft: Draft, instance: Instance, name: str) -> None:
    """What the instance itself was given wins over what its class says."""
    declaration = draft.declaration
    if declaration and declaration.instance and declaration.instance.of.find("__set__") is not UNBOUND:
        draft.assignable = True
    own = instance.scope.names.get(name, UNBOUND)
    stated = values.final_value(draft) if draft.with_variables else draft.value
    if own is UNBOUND or _reads_the_same(draft.frame, own, stated):
        return
    if declaration and declaration.instance and isinstance(own, Unknown):
        return
    draft.value = own
    draft.with_variables = None
    draft.expression = None
    draft.settled_elsewhere = True
    if declaration:
        draft.declaration = replace(declaration, returns_value=True)


def _reads_the_same(frame: Frame, one: Value, other: Value) -> bool:
    if one is other:
        return True
    machine = frame.machine
    first, second = [machine.attempt(machine.state.freeze, value) for value in (one, other)]
    if isinstance(first, Instance) and isinstance(second, Instance):
        return first.of is second.of
    texts = {literal(machine.settle(first)), literal(machine.settle(second))}
    return len(texts) == 1 and variables_in(first) == variables_in(second)
