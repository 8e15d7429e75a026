"""A name that holds a group of options: an instance of a class of options, or a wrapper around such a class."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from sphinx_configdoc.interpreter import UNBOUND, Class, Frame, Instance, Unknown, Value, literal, operand, variables_in
from sphinx_configdoc.source.syntax import dotted, last_part

from ..candidate import Candidate
from ..context import Context
from ..declarations import defaults
from ..declarations.option_objects import declaration_for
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
    value = context.machine.resolved(value)
    is_declared = context.registry.declaration_of(value) is not None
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
        if declaration is None or declaration.returns_value or not declaration.inferred:
            continue
        if declaration.name in (None, defaults.first_capitals(declaration)):
            return True
    return False


def classes_in(groups: Iterable[Group | None]) -> set[Class]:
    """The classes that the groups stand for, which are not listed again under their own names."""
    return {ancestor for group in groups if group for ancestor in group.cls.readable_lineage}


def group_candidates(context: Context, group: Group, holder: Candidate, outer: Nesting) -> list[Candidate]:
    """The options of the group that `holder` holds."""
    if group.cls in outer.enclosing:
        return [holder]
    path = f"{holder.name}[]" if group.repeats else holder.name
    candidates = context.reader_of(group.cls).candidates(Nesting(f"{path}.", outer.enclosing))
    context.group_prose[path] = holder.documented or introduction(group.cls)
    for candidate in candidates:
        candidate.containers += (holder.span,)
        if group.instance:
            take_from_instance(candidate, group.instance, candidate.name.removeprefix(f"{path}."))
    return [holder, *candidates] if group.repeats else candidates


def take_from_instance(candidate: Candidate, instance: Instance, name: str) -> None:
    """What the instance itself was given wins over what its class says."""
    declaration = candidate.declaration
    if declaration and declaration.instance and declaration.instance.of.find("__set__") is not UNBOUND:
        candidate.assignable = True
    own = instance.scope.names.get(name, UNBOUND)
    stated = defaults.final_value(candidate) if candidate.with_variables else candidate.value
    if own is UNBOUND or _reads_the_same(candidate.frame, own, stated):
        return
    if declaration and declaration.instance and isinstance(own, Unknown):
        return
    candidate.value = own
    candidate.with_variables = None
    candidate.expression = None
    candidate.settled_elsewhere = True
    if declaration:
        candidate.declaration = replace(declaration, returns_value=True)


def _reads_the_same(frame: Frame, one: Value, other: Value) -> bool:
    if one is other:
        return True
    machine = frame.machine
    first, second = [machine.attempt(machine.freeze, value) for value in (one, other)]
    if isinstance(first, Instance) and isinstance(second, Instance):
        return first.of is second.of
    texts = {literal(machine.settle(first)), literal(machine.settle(second))}
    return len(texts) == 1 and variables_in(first) == variables_in(second)
